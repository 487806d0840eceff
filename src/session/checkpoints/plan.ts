import { join } from "node:path";
import type { History, Version } from "./history.ts";
import { capture, keyOf, type State, statInside } from "./state.ts";
import { MAX_WRITTEN_BYTES } from "./step.ts";
import { digest } from "./store.ts";
import type { FileChange, RestoreOptions, RestoreReport } from "./types.ts";
import { gitFolderOf, type Workspace } from "./workspace.ts";

export interface Action {
  path: string;
  current?: State;
  target: Version;
}

/** What a change means for the user's files. A folder is no file. */
export function changeOf(from: State | undefined, to: State | undefined): FileChange["change"] | undefined {
  const [was, is] = [from, to].map((state) => state !== undefined && state.kind !== "folder");
  if (was) return is ? "changed" : "deleted";
  return is ? "created" : undefined;
}

/** Compares the workspace with where the history began. Actions come with each folder before what it holds. */
export function planRestore(
  { root }: Workspace,
  { paths, leftOut }: History,
  { overwrite }: RestoreOptions,
): { actions: Action[]; report: RestoreReport } {
  const report: RestoreReport = { workspace: root, restored: [], edited: [], unsure: [], leftOut, failed: [] };
  const actions: Action[] = [];
  const keptRepositories = new Set<string | undefined>();

  for (const [path, { first, last, clean }] of [...paths].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const stats = statInside(join(root, path));
    const current = stats && capture(join(root, path), stats, { put: digest }, MAX_WRITTEN_BYTES);
    // The session's work on this path has cancelled out, so whatever is there now is not its doing.
    const isUndone = last && keyOf(last.state) === keyOf(first.state);
    if (isUndone || keyOf(current) === keyOf(first.state)) continue;
    const isClean = clean.has(keyOf(current)) || (current && clean.has(current.stamp));
    const repository = gitFolderOf(path);
    if (first.state?.kind === "unkept") leftOut.push({ path, reason: first.state.reason });
    else if (isClean || overwrite === "all" || (overwrite && last)) actions.push({ path, current, target: first });
    else if (!repository || !keptRepositories.has(repository)) {
      report[last ? "edited" : "unsure"].push(repository ?? path);
      if (repository) keptRepositories.add(repository);
    }
  }
  // Half a repository is of no use to anyone.
  return { actions: actions.filter(({ path }) => !keptRepositories.has(gitFolderOf(path))), report };
}
