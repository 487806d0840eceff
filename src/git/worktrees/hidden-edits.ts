// Edits to tracked files that no commit of the files would hold.
import type { Stats } from "node:fs";
import { join } from "node:path";
import type { Worktree } from "../../disk/worktrees.ts";
import { infoOf } from "../../env/look.ts";
import { changedFiles } from "../diff.ts";
import type { Git } from "../git.ts";
import { isCopied } from "./copies.ts";

/** `tree` has the worktree's files as git would commit them. */
export const hiddenEdits = async (git: Git, worktree: Worktree, tree: string): Promise<string[]> => [
  ...(await skippedEdits(git, worktree)),
  ...(await stagedOnly(git, worktree, tree)),
  ...(await strippedFiles(git, worktree.path, tree, (_, { ctimeMs }) => ctimeMs > (worktree.readyAt ?? 0))),
];

/** The paths whose change is in the index alone. Where the file has a change too, that replaces it, as in `git commit -a`. */
export async function stagedOnly(git: Git, worktree: Worktree, tree: string): Promise<string[]> {
  const options = ["-z", "--name-only", "--no-renames", "--diff-filter=u", "--ita-invisible-in-index"];
  const staged = await git.list(["diff-index", "--cached", ...options, "HEAD"]);
  if (!staged.length) return [];
  const changed = new Set((await changedFiles(git, "HEAD", tree)).map(({ path }) => path));
  return staged.filter((path) => !changed.has(path) && !isCopied(worktree, path));
}

/** The edited files that are marked skip-worktree or assume-unchanged. */
async function skippedEdits(git: Git, { path: root }: Worktree): Promise<string[]> {
  const marked = (await git.list(["ls-files", "-z", "-v"])).flatMap((row) => (/^[Ssh]/.test(row) ? row.slice(2) : []));
  // A sparse checkout marks the files that it leaves out.
  const paths = marked.filter((path) => infoOf(join(root, path)));
  if (!paths.length) return [];
  return git.withIndexCopy(async (copy) => {
    const update = ["-c", "core.ignoreStat=false", "update-index"];
    for (const unmark of ["--no-skip-worktree", "--no-assume-unchanged"])
      await git([...update, unmark, "-z", "--stdin"], { ...copy, paths });
    await git.attempt([...update, "-q", "--refresh"], copy);
    const edited = new Set(await git.list(["diff-files", "-z", "--name-only"], copy));
    return paths.filter((path) => edited.has(path));
  });
}

/** The files that a checkout of `tree` would not give back, because a filter strips them, as nbstripout does a notebook's output. */
async function strippedFiles(
  git: Git,
  root: string,
  tree: string,
  isWanted: (path: string, info: Stats) => boolean,
): Promise<string[]> {
  return git.withIndexCopy(async (copy, folder) => {
    await git(["read-tree", tree], copy);
    // Git LFS loses nothing, and its files are large.
    const filtered = await git.list(["ls-files", "-z", ":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)"], copy);
    const paths = filtered.filter((path) => {
      const info = infoOf(join(root, path));
      return info?.isFile() && isWanted(path, info);
    });
    if (!paths.length) return [];
    const fresh = `${folder}/files/`;
    await git(["checkout-index", `--prefix=${fresh}`, "-z", "--stdin"], { ...copy, paths });
    const hashesIn = async (prefix: string): Promise<string[]> =>
      (await git(["hash-object", "--no-filters", "--", ...paths.map((path) => prefix + path)])).split("\n");
    const [edited, checkedOut] = [await hashesIn(""), await hashesIn(fresh)];
    return paths.filter((_, at) => edited[at] !== checkedOut[at]);
  });
}

/** Those that going from one tree to another would overwrite. Git takes them for clean, and does so without a word. */
export async function strippedInTheWay(git: Git, root: string, from: string, to: string): Promise<string[]> {
  const changed = new Set((await changedFiles(git, from, to)).map(({ path }) => path));
  return strippedFiles(git, root, from, (path) => changed.has(path));
}
