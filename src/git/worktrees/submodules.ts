// Work in submodules that `git status` does not show. A worktree has its own clone of each, which is deleted with it.
import { join, relative } from "node:path";
import type { Worktree } from "../../disk/worktrees.ts";
import { fileText, infoOf, namesIn, subfolders } from "../../env/look.ts";
import { gitFilesOf } from "../../env/sandbox/policy/repository.ts";
import { type Entry, entriesSince, SUBMODULE } from "../diff.ts";
import { FETCH_ONLY, type Git } from "../git.ts";
import { atGitFolder, endsOfWork } from "./abandoned.ts";
import { gitFolderOf } from "./records.ts";

interface Clone {
  name: string;
  /** Its git folder. */
  folder: string;
  /** That of the main checkout's clone, if there is one. */
  twin?: string;
}

const isGitFolder = (folder: string): boolean => !!infoOf(join(folder, "HEAD"))?.isFile();

/** The clones in a git folder. They stay there after `git submodule deinit`, `git rm`, or the loss of the files. */
function clonesIn(gitFolder: string, twins?: string, within = ""): Clone[] {
  const modules = join(gitFolder, "modules");
  // A submodule's name may have slashes.
  const below = (folder: string): string[] =>
    subfolders(folder).flatMap((one) => (isGitFolder(one) ? one : below(one)));
  return below(modules).flatMap((folder) => {
    const name = relative(modules, folder);
    const twin = twins && isGitFolder(join(twins, "modules", name)) ? join(twins, "modules", name) : undefined;
    return [{ name: within + name, folder, twin }, ...clonesIn(folder, twin, `${within}${name}/`)];
  });
}

function clonesOf(worktree: Worktree): Clone[] {
  const folder = gitFolderOf(worktree);
  return folder ? clonesIn(folder, gitFilesOf(worktree.project).folder) : [];
}

/** The submodules that have files, at any depth. */
async function filledIn(git: Git, root: string, within = ""): Promise<string[]> {
  const found: string[] = [];
  for (const row of await git.list(["-C", join(root, within), "ls-files", "-z", "--stage"])) {
    if (!row.startsWith(SUBMODULE)) continue;
    const path = within + row.slice(row.indexOf("\t") + 1);
    const names = namesIn(join(root, path));
    if (names.length) found.push(path);
    // In a folder that is no repository, git would list the outer one's files again.
    if (await isRepository(git, join(root, path))) found.push(...(await filledIn(git, root, `${path}/`)));
  }
  return found;
}

const isRepository = async (git: Git, folder: string): Promise<boolean> =>
  !!infoOf(join(folder, ".git")) && git.succeeds(["rev-parse", "--resolve-git-dir", join(folder, ".git")]);

const pinned = (entries: Entry[]): string[] => entries.flatMap(({ mode, id }) => (mode === SUBMODULE ? id : []));

/** What the last fetch brought from elsewhere. A tag or a pull request is on no branch of the remote. */
const fetchedInto = (folder: string): string[] =>
  fileText(join(folder, "FETCH_HEAD")).match(/^\w+(?=\t.* of [^.\s]\S*$)/gm) ?? [];

/**
 * The last of each line of commits up to `tips` that no remote has, unless the main checkout's clone has them all.
 * Nothing, where git cannot tell.
 */
async function onlyIn(git: Git, { folder, twin }: Clone, tips: string[]): Promise<string[] | undefined> {
  const list = ["rev-list", "--parents", "--ignore-missing", ...tips, "--not", "--remotes"];
  const { code, output } = await git.attempt([...atGitFolder(folder), ...list, ...fetchedInto(folder).slice(-1000)]);
  if (code) return undefined;
  const parents = new Set(output.match(/(?<= )\w+/g));
  const ends = (output.match(/^\w+/gm) ?? []).filter((commit) => !parents.has(commit));
  if (!twin || !ends.length) return ends;
  const held = ["--not", "--branches", "--tags", "--remotes"];
  const there = await git.attempt([...atGitFolder(twin), "rev-list", "-1", ...ends, ...held]);
  return there.code || there.output ? ends : [];
}

/**
 * Those with commits that exist nowhere else, and those that hold files without being checked out. `tree` has the
 * worktree's files, if its folder is there.
 */
export async function submodulesWithWork(git: Git, worktree: Worktree, head: string, tree?: string): Promise<string[]> {
  const [found, clones]: [string[], Clone[]] = [[], clonesOf(worktree)];
  for (const name of tree ? await filledIn(git, worktree.path) : []) {
    const folder = join(worktree.path, name, ".git");
    if (infoOf(folder)?.isDirectory()) clones.push({ name, folder }, ...clonesIn(folder, undefined, `${name}/`));
    else if (!(await isRepository(git, join(worktree.path, name)))) found.push(name);
  }
  const named = clones.length ? pinned(await entriesSince(git, worktree.start, { head, tree })) : [];
  for (const clone of clones) {
    const tips = ["--branches", "refs/stash", ...named, ...(await endsOfWork(git, clone.folder))];
    if ((await onlyIn(git, clone, tips))?.length !== 0) found.push(clone.name);
  }
  return found;
}

/**
 * Gives the main checkout's clones the commits that `work` pins and no remote has, each line on a branch. Gives the
 * submodules that got some. Where it cannot be done, the worktree stays for them.
 */
export async function bringPinnedCommits(git: Git, worktree: Worktree, work: string): Promise<string[]> {
  const clones = clonesOf(worktree);
  const named = clones.length ? pinned(await entriesSince(git, worktree.start, { head: work })) : [];
  const brought: string[] = [];
  for (const clone of named.length ? clones : []) {
    const ends = await onlyIn(git, clone, named);
    if (!clone.twin || !ends?.length) continue;
    const branches = ends.map((end) => `${end}:refs/heads/${worktree.branch}-${end.slice(0, 8)}`);
    await git.attempt([...atGitFolder(clone.twin), ...FETCH_ONLY, clone.folder, ...branches]);
    // A fetch from a shallow clone may bring nothing and still succeed.
    if ((await onlyIn(git, clone, named))?.length === 0) brought.push(clone.name);
  }
  return brought;
}
