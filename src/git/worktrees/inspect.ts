// What a worktree holds that its project does not.
import { join } from "node:path";
import type { Worktree } from "../../disk/worktrees.ts";
import { gitHeadOf } from "../../env/git-head.ts";
import { infoOf } from "../../env/look.ts";
import {
  type ChangedFile,
  changedFiles,
  entriesSince,
  type FilePatch,
  nestedRepositories,
  patchesOf,
  SUBMODULE,
  treeOfFiles,
} from "../diff.ts";
import { type Git, withGit } from "../git.ts";
import { abandonedCommits } from "./abandoned.ts";
import { withoutCopies } from "./committed-copies.ts";
import { editedCopies } from "./copies.ts";
import { hiddenEdits } from "./hidden-edits.ts";
import { gitFolderOf, hasFolder, lostByGit } from "./records.ts";
import { strayCopies } from "./stray-copies.ts";
import { submodulesWithWork } from "./submodules.ts";

export interface Work<File = ChangedFile> {
  /** What a merge would bring, whether or not it is committed. */
  files: File[];
  /** The commits that the base lacks. */
  commits: number;
  isCommitted: boolean;
  /** Work that no merge brings: edits to copied files such as `.env`, to the index alone, to what git skips or filters out, and in nested repositories. Also abandoned commits. */
  unmergeable: string[];
  /** Other files that git ignores, such as `node_modules/`. They go with the worktree. */
  ignored: string[];
}

export const hasWork = ({ files, commits, unmergeable }: Work): boolean =>
  files.length + commits + unmergeable.length > 0;

/** Nothing at all would be lost with it. */
export const isEmpty = (work: Work): boolean => !hasWork(work) && work.ignored.length === 0;

/** The branch to merge into and its commit. Without the base, it is whatever the main checkout is on. */
export async function targetOf(git: Git, { base, project }: Worktree): Promise<{ branch?: string; commit: string }> {
  const commit = base && (await git.commitOf(`refs/heads/${base}`));
  if (commit) return { branch: base, commit };
  const name = gitHeadOf(project)?.branch;
  const head = await withGit(project, (main) => main(["rev-parse", "--verify", "HEAD"]));
  return { branch: name === "detached" ? undefined : name, commit: head };
}

/** Runs git in the worktree, or for one whose folder was deleted, in the project. */
export function withGitFor<Result>(worktree: Worktree, work: (git: Git) => Promise<Result>): Promise<Result> {
  const { path, project } = worktree;
  if (!isUsable(worktree)) return withGit(project, work);
  if (gitFolderOf(worktree)) return withGit(path, work);
  return Promise.reject(lostByGit(worktree));
}

export const isUsable = (worktree: Worktree): boolean => hasFolder(worktree) && worktree.readyAt !== undefined;

export const workIn = (worktree: Worktree): Promise<Work> =>
  withGitFor(worktree, (git) => look(git, worktree, changedFiles));

export const diffOf = (worktree: Worktree): Promise<Work<FilePatch>> =>
  withGitFor(worktree, (git) => look(git, worktree, patchesOf));

/** The files that a merge brings, as a tree, the commit that they are compared with, and the stray copies that it leaves. */
export async function mergeableIn(
  git: Git,
  worktree: Worktree,
  target: string,
  head: string,
): Promise<{ from: string; tree: string; strays: string[]; beingMerged?: string }> {
  const isThere = isUsable(worktree);
  const beingMerged = isThere ? await git.commitOf("MERGE_HEAD") : undefined;
  const from = await git(["merge-base", target, head, ...(beingMerged ? [beingMerged] : [])]);
  const all = isThere ? await treeOfFiles(git) : head;
  const strays = await strayCopies(git, worktree, from, { tree: all });
  return { from, tree: await withoutCopies(git, all, [...worktree.copied, ...strays], from), strays, beingMerged };
}

async function look<File>(
  git: Git,
  worktree: Worktree,
  compare: (git: Git, from: string, to: string) => Promise<File[]>,
): Promise<Work<File>> {
  const { commit: target } = await targetOf(git, worktree);
  const isThere = isUsable(worktree);
  const onBranch = (await git.commitOf(`refs/heads/${worktree.branch}`)) ?? target;
  const head = isThere ? "HEAD" : onBranch;
  const { from, tree, strays, beingMerged } = await mergeableIn(git, worktree, target, head);
  const commits = Number(await git(["rev-list", "--count", head, onBranch, `^${target}`]));
  const rest = isThere ? await besideTree(git, worktree, tree) : { unmergeable: [], ignored: [] };
  const unmergeable = new Set([
    ...strays,
    ...rest.unmergeable,
    ...(await submodulesWithWork(git, worktree, head, isThere ? tree : undefined)),
    ...(await abandonedCommits(git, worktree, head)),
  ]);
  const isCommitted = !isThere || beingMerged !== undefined || tree === (await git(["rev-parse", "HEAD^{tree}"]));
  return { files: await compare(git, from, tree), commits, isCommitted, ...rest, unmergeable: [...unmergeable] };
}

async function besideTree(git: Git, worktree: Worktree, tree: string): Promise<Pick<Work, "unmergeable" | "ignored">> {
  const options = [
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--ignored=matching",
    "--ignore-submodules=none",
    "-unormal",
  ];
  const status = await git.list(["status", ...options]);
  const changes = await entriesSince(git, worktree.start, { tree });
  // A submodule's commits are judged apart. One that `git submodule add` has cloned keeps them outside its folder.
  const added = changes.filter(({ oldMode, mode }) => mode === SUBMODULE && oldMode !== SUBMODULE);
  const nested = [
    ...status.flatMap((row) => /^1 .. S.(?:M.|.U) (?:\S+ ){5}(.*)/s.exec(row)?.[1] ?? []),
    ...added.flatMap(({ path }) => (infoOf(join(worktree.path, path, ".git"))?.isDirectory() ? path : [])),
    ...(await nestedRepositories(git)).filter((path) => !worktree.copied.includes(path)),
  ].filter((path) => infoOf(join(worktree.path, path, ".git")));
  const ignored = status.flatMap((row) => (row.startsWith("! ") ? row.slice(2) : []));
  return {
    unmergeable: [...editedCopies(worktree), ...(await hiddenEdits(git, worktree, tree)), ...nested],
    ignored: ignored.filter((path) => !worktree.copied.includes(path.replace(/\/$/, ""))),
  };
}
