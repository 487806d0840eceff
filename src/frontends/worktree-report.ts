// What the terminal and the command line say of worktrees.
import { abbreviateHome } from "../disk/paths.ts";
import type { Worktree } from "../disk/worktrees.ts";
import { somePaths } from "../git/diff.ts";
import type { Work } from "../git/worktrees/inspect.ts";
import type { WorktreeStatus } from "../git/worktrees/list.ts";
import { describeSetAside } from "../git/worktrees/set-aside.ts";
import type { MergeOutcome } from "../sdk/worktrees.ts";
import { formatSize } from "../tools/truncate.ts";
import { counted } from "../util/text.ts";

export const describeOpened = ({ name, branch, path }: Worktree): string =>
  `Working in the worktree ${name}, on the branch ${branch}, in ${abbreviateHome(path)}.`;

export function describeWork({ files, commits, unmergeable }: Work): string {
  const changes = files.length ? `${counted(files.length, "file")} changed` : "no file changed";
  const rest = unmergeable.length ? `, and changes that no merge brings in ${somePaths(unmergeable)}` : "";
  return `${changes}${commits ? `, ${counted(commits, "commit")}` : ""}${rest}`;
}

export function describeMerge({ name, path }: Worktree, outcome: MergeOutcome): string {
  const { merged, into, conflicts, left, setAside, withoutCopies, heldBack, unpushed } = outcome;
  if (!merged) return `${name} conflicts with ${into} in ${somePaths(conflicts)}. The main checkout is untouched.`;
  const stays = ` It stays in ${abbreviateHome(path)}, for what no merge brings: ${somePaths(left)}.`;
  const without = withoutCopies ? `, without the copies that it had committed: ${somePaths(withoutCopies)}` : "";
  const push = unpushed
    ? ` It pins commits of ${somePaths(unpushed)} that are on no remote branch. Run "git submodule update", and push any that are yours.`
    : "";
  const why = heldBack
    ? ` A copied file such as .env, or a secret from one, is repeated in ${somePaths(heldBack)}. Take that out and merge again, or copy the work over yourself.`
    : "";
  return `Merged ${name} into ${into}${without}.${push}${left.length ? stays + why : describeSetAside(setAside)}`;
}

export const describeKept = ({ name }: Worktree): string =>
  `Kept the worktree ${name}. "rein --worktree ${name} -c" goes on in it, and "rein worktree diff|merge|discard ${name}" ends it.`;

export const describeDiscarded = ({ name }: Worktree, tip?: string): string =>
  `Discarded the worktree ${name}.${tip ? ` Its branch was at ${tip.slice(0, 12)}.` : ""}`;

/** With a heading. */
export function worktreeRows(all: WorktreeStatus[]): string[][] {
  const rows = all.map(({ name, state, files, commits, bytes, path, isMissing, base = "" }) => [
    name,
    state,
    base,
    [files && counted(files, "file"), commits && counted(commits, "commit")].filter(Boolean).join(", "),
    formatSize(bytes),
    isMissing ? "(the folder was deleted)" : abbreviateHome(path),
  ]);
  return [["NAME", "STATE", "BASE", "CHANGES", "SIZE", "FOLDER"], ...rows];
}
