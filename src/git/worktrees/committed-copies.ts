// A model's `git add -A` also commits the files that were copied into its worktree, which must reach no other branch.
import { PATHS_FROM_INPUT } from "../diff.ts";
import type { Git } from "../git.ts";

/** The copies that a commit of `work` changes which `target` lacks. */
export async function committedCopies(git: Git, copied: string[], target: string, work: string): Promise<string[]> {
  if (!copied.length) return [];
  const log = [
    "log",
    "-z",
    "--format=",
    "--name-only",
    "--no-renames",
    "--no-follow",
    "--no-show-signature",
    "--full-history",
    "-c",
  ];
  const paths = await git.list(["--literal-pathspecs", ...log, work, `^${target}`, "--", ...copied]);
  return [...new Set(paths)].sort();
}

/** A tree with the copies as they are in `base`: absent, unless the project has begun to track one. */
export async function withoutCopies(git: Git, tree: string, copied: string[], base: string): Promise<string> {
  if (!copied.length) return tree;
  return git.withIndexCopy(async (copy) => {
    await git(["read-tree", tree], copy);
    await git(["--literal-pathspecs", "reset", "-q", ...PATHS_FROM_INPUT, base], { ...copy, paths: copied });
    return git(["write-tree"], copy);
  });
}

/** Makes the commits that `target` lacks again without the copies, and gives the last. One that had nothing else goes. */
export async function rewriteWithoutCopies(git: Git, copied: string[], target: string, work: string): Promise<string> {
  const rewritten = new Map<string, string>();
  const treeOf = (commit: string): Promise<string> => git(["rev-parse", `${commit}^{tree}`]);
  const rows = await git(["rev-list", "--topo-order", "--reverse", "--parents", work, `^${target}`]);
  for (const [commit = "", ...oldParents] of rows.split("\n").map((row) => row.split(" "))) {
    const parents = [...new Set(oldParents.map((parent) => rewritten.get(parent) ?? parent))];
    const base = (await git.attempt(["merge-base", target, commit])).output || target;
    const oldTree = await treeOf(commit);
    const tree = await withoutCopies(git, oldTree, copied, base);
    if (tree === oldTree && parents.join() === oldParents.join()) continue;
    const [parent] = parents;
    const isEmpty = parent && parents.length === 1 && tree === (await treeOf(parent));
    const hadOnlyCopies = isEmpty && oldTree !== (await treeOf(`${commit}^`));
    rewritten.set(commit, hadOnlyCopies ? parent : await commitLike(git, commit, tree, parents));
  }
  return rewritten.get(work) ?? work;
}

async function commitLike(git: Git, commit: string, tree: string, parents: string[]): Promise<string> {
  const show = [
    "log",
    "-1",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--date=raw",
    "--format=%an%x00%ae%x00%ad%x00%B",
    commit,
  ];
  const [name, email, date, message = ""] = (await git(show)).split("\0");
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
  return git(["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree], { env });
}
