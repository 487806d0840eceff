// Work in submodules that `git status` does not show. A worktree has its own clone of each, which is deleted with it.
import { join } from "node:path";
import { namesIn } from "../../env/look.ts";
import type { Git } from "../git.ts";

const UNPUSHED = ["rev-list", "-1", "--ignore-missing", "--branches", "refs/stash", "--not", "--remotes", "--"];

/** Those with a branch or a stash that no remote has, and those that hold files without being checked out. */
export async function submodulesWithWork(git: Git, root: string, within = ""): Promise<string[]> {
  const found: string[] = [];
  for (const row of await git.list(["-C", join(root, within), "ls-files", "-z", "--stage"])) {
    if (!row.startsWith("160000 ")) continue;
    const path = within + row.slice(row.indexOf("\t") + 1);
    const names = namesIn(join(root, path));
    if (!names.length) continue;
    const unpushed = names.includes(".git") ? await git.attempt(["-C", join(root, path), ...UNPUSHED]) : undefined;
    if (!unpushed || unpushed.code || unpushed.output) found.push(path);
    else found.push(...(await submodulesWithWork(git, root, `${path}/`)));
  }
  return found;
}
