import { randomInt } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { findProgram, runProgram } from "../../disk/programs.ts";
import { beginWrites, endWrites, recordsOf } from "../../disk/tool-writes.ts";
import { inMainCheckout, readWorktree, type Worktree, worktreesOf } from "../../disk/worktrees.ts";
import { infoOf } from "../../env/look.ts";
import { messageOf } from "../../util/text.ts";
import { somePaths } from "../diff.ts";
import { type Git, gitVariables, WITHOUT_HOOKS, withGit } from "../git.ts";
import { copyFiles, filesToCopy } from "./copies.ts";
import {
  assertUnused,
  gitFolderOf,
  hasFolder,
  holdWorktree,
  inTurnFor,
  projectOf,
  saveWorktree,
  worktreesIn,
} from "./records.ts";
import { removeFolder } from "./remove.ts";
import { blobsOfCopies } from "./stray-copies.ts";

export interface OpenedWorktree {
  worktree: Worktree;
  /** The folder in it that matches the one that it was opened from. */
  cwd: string;
  /** What the user should know. */
  notes: string[];
  /** It counts as in use until this is called. */
  release(): void;
}

const NAME = /^(?!.*(\.\.|\.(lock|json)?$))\w[\w.-]{0,63}$/;
const WORDS = [
  "amber brisk calm clear deft fair keen lucky mild neat quick warm",
  "ash bay birch cedar elm fir hazel larch maple oak pine yew",
];

/** Makes the worktree of that name, or opens it if it exists. Without `commit`, a new one starts from the project's HEAD. */
export async function openWorktree(cwd: string, typed = "", commit?: string): Promise<OpenedWorktree> {
  if (typed && !NAME.test(typed))
    throw new Error(`"${typed}" cannot name a worktree. Use letters, digits, "-", "_" and ".", as in fix-login.`);
  if (process.env.REIN_SANDBOXED) throw new Error("A worktree cannot be made from inside Rein's sandbox.");
  const project = projectOf(cwd);
  const notes: string[] = [];
  return withGit(project, async (git) => {
    const [worktree, release] = await inTurnFor(project, async () => {
      const name = typed || (await unusedName(git, project));
      const known = worktreesIn(project).find((one) => one.name === name);
      if (known) assertUnused(known, "Choose another name, or end that session.");
      const one = known ?? (await newRecord(git, project, name, commit));
      if (known?.readyAt && hasFolder(known)) notes.push(`Going on in the worktree ${name}, as it was left.`);
      else {
        if (known?.readyAt) notes.push(`The folder of ${name} had been deleted. It is back, with what was committed.`);
        const gitFolder = known && gitFolderOf(known);
        // Git keeps a worktree locked until it has made it.
        if (gitFolder && (known.readyAt || !infoOf(join(gitFolder, "locked")))) reattach(one, gitFolder);
        else await register(git, one);
      }
      return [one, holdWorktree(one)] as const;
    });
    try {
      if (!worktree.readyAt) {
        const [uncommitted] = await Promise.all([commit ? [] : uncommittedIn(git), fill(git, worktree)]);
        const left = uncommitted.filter(
          (path) => !worktree.copied.some((copy) => `${copy}/`.startsWith(path.replace(/\/?$/, "/"))),
        );
        if (left.length)
          notes.push(`Uncommitted changes stay in the main checkout, and are not in here: ${somePaths(left)}.`);
      }
    } catch (error) {
      release();
      throw new Error(`The files of the worktree ${worktree.name} could not be checked out. ${messageOf(error)}`);
    }
    const same = join(worktree.path, relative(project, inMainCheckout(cwd)));
    return { worktree, cwd: infoOf(same)?.isDirectory() ? same : worktree.path, notes, release };
  });
}

const branchFor = (name: string): string => `rein/${name}`;

async function unusedName(git: Git, project: string): Promise<string> {
  for (let tries = 0; ; tries++) {
    const words = WORDS.map((list) => list.split(" ")).map((list) => list[randomInt(list.length)]);
    const name = [...words, ...(tries > 3 ? [tries] : [])].join("-");
    if (!readWorktree(join(worktreesOf(project), name)) && !(await git.commitOf(branchFor(name)))) return name;
  }
}

async function newRecord(git: Git, project: string, name: string, commit?: string): Promise<Worktree> {
  const [path, branch] = [join(worktreesOf(project), name), branchFor(name)];
  if ((await git(["rev-parse", "--is-bare-repository"])) === "true")
    throw new Error("This folder has a bare repository, and no files to merge into. Start in one of its checkouts.");
  const start = commit ?? (await git.commitOf("HEAD"));
  if (!start) throw new Error("This repository has no commit yet, and a worktree starts from one. Commit first.");
  if (await git.commitOf(`refs/heads/${branch}`))
    throw new Error(`The name ${name} is taken: the branch ${branch} exists. Choose another name.`);
  if (infoOf(path) || readWorktree(path))
    throw new Error(`The name ${name} is taken: ${path} exists. Choose another name.`);
  const base = (await git(["branch", "--show-current"])) || undefined;
  return { version: 1, name, path, project, branch, base, start, copied: [] };
}

/** Makes the branch and an empty folder that git knows. A folder that was never complete holds no work, and goes first. */
async function register(git: Git, worktree: Worktree): Promise<void> {
  const { path, project, branch, start } = worktree;
  await removeFolder(worktree);
  if (!(await git.commitOf(`refs/heads/${branch}`))) await git(["branch", "--no-track", branch, start]);
  mkdirSync(worktreesOf(project), { recursive: true, mode: 0o700 });
  saveWorktree(worktree, { readyAt: undefined, isSetUp: undefined });
  // No sandbox may write there yet. Without a checkout git runs no filter, and without a protocol it fetches nothing.
  const program = findProgram("git", project) ?? "git";
  const command = [program, ...WITHOUT_HOOKS, "worktree", "add", "-q", "--no-checkout", path, branch];
  await runProgram(command, { cwd: project, env: { ...gitVariables(), GIT_ALLOW_PROTOCOL: "" } }).catch((error) => {
    throw new Error(`Git says: ${error.stderr?.trim() || messageOf(error)}`);
  });
}

/** Makes an empty folder for what git still has of a worktree, since some commits may be known only there. */
function reattach(worktree: Worktree, gitFolder: string): void {
  saveWorktree(worktree, { readyAt: undefined, isSetUp: undefined });
  // A merge that was under way went with the files. Ending it now would drop all that it was to bring.
  for (const name of ["index", "index.lock", "MERGE_HEAD"]) rmSync(join(gitFolder, name), { force: true });
  rmSync(worktree.path, { recursive: true, force: true });
  mkdirSync(worktree.path);
  writeFileSync(join(worktree.path, ".git"), `gitdir: ${gitFolder}\n`);
}

async function fill(git: Git, worktree: Worktree): Promise<void> {
  const { path, project } = worktree;
  rmSync(recordsOf(path), { recursive: true, force: true });
  // A model may have made the commit, so code that differs from the project's needs a yes before Rein runs it.
  beginWrites(path);
  try {
    const checkOut = ["-c", "checkout.workers=0", "read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"];
    const [wanted] = await Promise.all([filesToCopy(git, project), withGit(path, (inside) => inside(checkOut))]);
    const copied = copyFiles(worktree, wanted);
    saveWorktree(worktree, { copied, copiedBlobs: blobsOfCopies(worktree, copied), readyAt: Date.now() });
  } finally {
    endWrites(path);
  }
}

async function uncommittedIn(git: Git): Promise<string[]> {
  return (await git.list(["status", "--porcelain", "-z", "--no-renames"])).map((row) => row.slice(3));
}
