// A merge is worked out among git's objects. The main checkout is then only moved forward to the result.
import { join } from "node:path";
import { beginWrites, CLOCK_TICK_MS, endWrites } from "../../disk/tool-writes.ts";
import { readWorktree, type Worktree } from "../../disk/worktrees.ts";
import { gitHeadOf } from "../../env/git-head.ts";
import { infoOf } from "../../env/look.ts";
import { messageOf } from "../../util/text.ts";
import { type ChangedFile, changedFiles, PATHS_FROM_INPUT, somePaths } from "../diff.ts";
import { FETCH_ONLY, type Git, withGit } from "../git.ts";
import { committedCopies, rewriteWithoutCopies } from "./committed-copies.ts";
import { stagedOnly, strippedInTheWay } from "./hidden-edits.ts";
import { isUsable, mergeableIn, targetOf, withGitFor } from "./inspect.ts";
import { inTurnFor, saveWorktree } from "./records.ts";
import { strayCopies } from "./stray-copies.ts";
import { bringPinnedCommits } from "./submodules.ts";

export interface MergeResult {
  merged: boolean;
  /** The branch that it goes into. */
  into: string;
  /** Where there are any, the main checkout is as it was. */
  conflicts: string[];
  /** The copied files, such as `.env`, that were taken out of the worktree's commits. */
  withoutCopies?: string[];
  /** The files that stay out, because they repeat a copied file or a secret from one. */
  heldBack?: string[];
  /** The submodules whose clone in the main checkout was given commits that no remote is known to have. */
  unpushed?: string[];
}

/** Commits what is uncommitted, under `message`, and merges it. The worktree stays. */
export function mergeWorktree(worktree: Worktree, message: string): Promise<MergeResult> {
  return inTurnFor(worktree.project, async () => {
    Object.assign(worktree, readWorktree(worktree.path));
    if (worktree.merging) await withGit(worktree.project, (git) => finishInterrupted(git, worktree));
    const { work, ...notes } = await withGitFor(worktree, (git) => commitWork(git, worktree, message));
    return withGit(worktree.project, async (git) => {
      const { branch, commit: target } = await targetOf(git, worktree);
      if (!branch) assertSettled(worktree.project, "the main checkout");
      const into = branch ?? "HEAD";
      const merged = await mergeCommits(git, target, work, `Merge branch '${worktree.branch}' into ${into}`);
      if (typeof merged !== "string") return { merged: false, into, conflicts: merged, ...notes };
      const unpushed = await bringPinnedCommits(git, worktree, work);
      const result = { merged: true, into, conflicts: [], ...notes, ...(unpushed.length && { unpushed }) };
      if (merged === target) return result;
      if (branch && branch !== (await git(["branch", "--show-current"]))) await moveBranch(git, branch, merged);
      else {
        await refuseStripped(git, worktree, target, merged);
        await moveCheckout(git, worktree, target, merged);
      }
      return result;
    });
  });
}

/** Merges the base into the worktree, so that conflicts are resolved there. Gives the files that have markers. */
export function bringInBase(worktree: Worktree, message: string): Promise<Pick<MergeResult, "into" | "conflicts">> {
  if (!isUsable(worktree)) throw new Error(`The folder of ${worktree.name} was deleted. Open the worktree first.`);
  return withGitFor(worktree, async (git) => {
    await commitWork(git, worktree, message);
    const { branch, commit } = await targetOf(git, worktree);
    if (!branch) assertSettled(worktree.project, "the main checkout");
    const args = ["merge", "-q", "--no-commit", "--no-ff", "--no-autostash", "--no-verify-signatures"];
    beginWrites(worktree.path);
    const merging = git.attempt([...args, branch ? `refs/heads/${branch}` : commit]);
    const { code, error } = await merging.finally(() => endWrites(worktree.path));
    const conflicts = await unmergedIn(git);
    if (code && !conflicts.length) throw new Error(`Git says: ${error}`);
    saveWorktree(worktree, { conflicts });
    return { into: branch ?? "HEAD", conflicts };
  });
}

const unmergedIn = (git: Git): Promise<string[]> => git.list(["diff-files", "-z", "--name-only", "--diff-filter=U"]);
export const isAncestor = (git: Git, older: string, newer: string): Promise<boolean> =>
  git.succeeds(["merge-base", "--is-ancestor", older, newer]);

const UNDER_WAY = { "rebase-merge": "rebase", "rebase-apply": "rebase", BISECT_START: "bisect" };

/** During a rebase or a bisect, HEAD is only on its way somewhere, and a commit made on it is left behind. */
function assertSettled(checkout: string, name: string): void {
  const folder = gitHeadOf(checkout)?.folder;
  for (const [file, what] of Object.entries(UNDER_WAY))
    if (folder && infoOf(join(folder, file)))
      throw new Error(`A ${what} is in progress in ${name}. Finish it or abort it first.`);
}

/** Gives the commit that has all of the worktree's work, and no copied file in its history. */
async function commitWork(
  git: Git,
  worktree: Worktree,
  message: string,
): Promise<{ work: string } & Pick<MergeResult, "withoutCopies" | "heldBack">> {
  const { name, branch } = worktree;
  const isThere = isUsable(worktree);
  const head = await git.commitOf(isThere ? "HEAD" : `refs/heads/${branch}`);
  if (!head && !isThere) return { work: worktree.start };
  if (!head) throw new Error(`The worktree ${name} is on a branch without a commit. Switch back to ${branch} there.`);
  if (isThere) assertSettled(worktree.path, `the worktree ${name}`);
  const { commit: target } = await targetOf(git, worktree);
  const strays = await strayCopies(git, worktree, target, { head });
  // Such a file may hold work too, which would be nowhere once it is out of the commits.
  if (strays.length && !isThere)
    throw new Error(
      `Nothing was merged. ${name} has committed what a copied file holds in ${somePaths(strays)}, and its folder was deleted. Open the worktree first.`,
    );
  const copied = [...worktree.copied, ...strays];
  const copies = await committedCopies(git, copied, target, head);
  let work = copies.length ? await rewriteWithoutCopies(git, copied, target, head) : head;
  const heldBack: string[] = [];
  if (isThere) {
    const { tree, beingMerged, strays: inFiles } = await mergeableIn(git, worktree, target, head);
    heldBack.push(...inFiles);
    await refuseMarkers(git, tree, [...(worktree.conflicts ?? []), ...(await unmergedIn(git))]);
    if (beingMerged || tree !== (await git(["rev-parse", `${work}^{tree}`]))) {
      const parents = ["-p", work, ...(beingMerged ? ["-p", beingMerged] : [])];
      const subject = beingMerged ? `Merge ${worktree.base ?? beingMerged} into ${branch}` : message;
      work = await git(["commit-tree", ...parents, "-m", subject, tree]);
    }
    if (work !== head) await moveHead(git, work, await stagedOnly(git, worktree, tree));
  } else if (work !== head) await git(["update-ref", `refs/heads/${branch}`, work, head]);
  return { work, ...(copies.length && { withoutCopies: copies }), ...(heldBack.length && { heldBack }) };
}

/** Moves HEAD and the index, but for the `staged` paths. The files stay. */
async function moveHead(git: Git, commit: string, staged: string[]): Promise<void> {
  if (!staged.length) return void (await git(["reset", "-q", "--mixed", commit]));
  await git(["update-ref", "HEAD", commit]);
  const paths = [":/", ...staged.map((path) => `:(exclude,literal)${path}`)];
  await git(["reset", "-q", ...PATHS_FROM_INPUT, commit], { paths });
  await git(["merge", "--quit"]);
}

async function refuseStripped(git: Git, { project, branch }: Worktree, from: string, to: string): Promise<void> {
  const paths = await strippedInTheWay(git, project, from, to);
  if (!paths.length) return;
  throw new Error(
    `Nothing was merged. In the main checkout, ${somePaths(paths)} would lose what no commit holds, such as what a git filter strips. If that may go, run: git merge ${branch}`,
  );
}

async function refuseMarkers(git: Git, tree: string, paths: string[]): Promise<void> {
  if (!paths.length) return;
  const search = ["--literal-pathspecs", "grep", "-lz", "-E", "^(<{7}|>{7}) ", tree, "--", ...paths];
  const marked = (await git.attempt(search)).output.split("\0").filter(Boolean);
  const names = somePaths(marked.map((one) => one.slice(tree.length + 1)));
  if (marked.length) throw new Error(`Conflict markers are left in ${names}. Resolve them, and merge again.`);
}

/** Gives a commit that has both, or the files in conflict. */
async function mergeCommits(git: Git, target: string, work: string, message: string): Promise<string | string[]> {
  if (await isAncestor(git, work, target)) return target;
  if (await isAncestor(git, target, work)) return work;
  const { tree, conflicts } = await mergeTrees(git, target, work);
  return conflicts ?? git(["commit-tree", "-p", target, "-p", work, "-m", message, tree]);
}

/** Takes two commits, and changes no file. */
export async function mergeTrees(
  git: Git,
  target: string,
  work: string,
): Promise<{ tree: string; conflicts?: string[] }> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", target, work];
  const { code, output, error } = await git.attempt(args);
  const [tree, ...conflicts] = output.split("\0").filter(Boolean);
  if (code === 129) throw new Error(`This merge needs git 2.38 or later. By hand, it is: git merge ${work}`);
  if (!tree || code > 1) throw new Error(`Git says: ${error}`);
  return code ? { tree, conflicts } : { tree };
}

/** A fetch moves a branch only forward, and refuses one that is checked out or being rebased somewhere. */
const moveBranch = (git: Git, branch: string, to: string): Promise<string> =>
  git([...FETCH_ONLY, ".", `${to}:refs/heads/${branch}`]);

async function moveCheckout(git: Git, worktree: Worktree, from: string, to: string): Promise<void> {
  const [wasInterrupted, startedAt] = [worktree.merging !== undefined, Date.now() - CLOCK_TICK_MS];
  const isNew = ({ path }: ChangedFile): boolean => (infoOf(join(worktree.project, path))?.ctimeMs ?? 0) >= startedAt;
  saveWorktree(worktree, { merging: { from, to } });
  // What comes in is the model's work, so an extension among it needs a yes before Rein runs it.
  beginWrites(worktree.project);
  const flags = ["-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", "--no-squash"];
  const { code, error } = await git.attempt(["merge", ...flags, to]).finally(() => endWrites(worktree.project));
  // Git looks at all files before it writes one, so only a signal or a failing disk leaves it halfway.
  const isHalfway = code > 0 && (wasInterrupted || code > 128 || (await changedFiles(git, from, to)).some(isNew));
  if (!isHalfway) saveWorktree(worktree, { merging: undefined });
  if (!code) return;
  const state = isHalfway ? "The merge stopped halfway, and merging again finishes it" : "Nothing was merged";
  throw new Error(`${state}. The work is safe on the branch ${worktree.branch}. Git says: ${error}`);
}

/** The files of a merge that are already as it would leave them. */
async function writtenOf(git: Git, from: string, to: string): Promise<string[]> {
  const differing = await git.withIndexCopy(async (copy) => {
    await git(["read-tree", "--reset", to], copy);
    await git.attempt(["update-index", "-q", "--refresh"], copy);
    return new Set(await git.list(["diff-files", "-z", "--name-only"], copy));
  });
  const files = await changedFiles(git, from, to);
  return files.flatMap(({ path, change }) => (change === "deleted" || differing.has(path) ? [] : path));
}

/** Git takes the files that it had written for the user's changes, unless the index has them too. */
async function finishInterrupted(git: Git, worktree: Worktree): Promise<void> {
  const { from = "", to = "" } = worktree.merging ?? {};
  if ((await git.commitOf("HEAD")) !== from) return saveWorktree(worktree, { merging: undefined });
  const paths = await writtenOf(git, from, to);
  try {
    if (paths.length) await git(["--literal-pathspecs", "reset", "-q", ...PATHS_FROM_INPUT, to], { paths });
  } catch (error) {
    throw new Error(`The last merge of ${worktree.name} was interrupted, and cannot go on yet. ${messageOf(error)}`);
  }
  await moveCheckout(git, worktree, from, to);
}
