// A commit that was made on a detached HEAD and then left is known only to HEAD's reflog, which goes with the worktree.
import type { Worktree } from "../../disk/worktrees.ts";
import type { Git } from "../git.ts";
import { gitFolderOf } from "./records.ts";

/** The options that run git in a repository whose files may be gone. */
export const atGitFolder = (folder: string): string[] => [`--git-dir=${folder}`, `--work-tree=${folder}`];

/** Where work on a detached HEAD ended, and where HEAD's latest work did. What an amend or a reset replaced is not among them. */
export async function endsOfWork(git: Git, folder: string): Promise<string[]> {
  const reflog = async (refs: string): Promise<string[]> => {
    const args = [...atGitFolder(folder), "log", "-g", "--no-show-signature", "--format=%H %gs", refs];
    return (await git.attempt(args)).output.split("\n");
  };
  const rows = await reflog("HEAD");
  const entries = rows.map((row) => ({
    commit: commitIn(row),
    from: /^\S+ checkout: moving from (\S+)/.exec(row)?.[1],
  }));
  // The newest is first. A checkout of the same commit leaves nothing behind.
  const moves = entries.filter(({ commit, from }, at) => commit && !(from && commit === entries[at + 1]?.commit));
  const ends = moves.filter(({ commit, from }, at) => !from && (at === 0 || moves[at - 1]?.from === commit));
  // A rebase does not say where HEAD came from. It was detached unless a branch has been at that commit.
  const left = beforeRebases(rows);
  const onBranches = new Set(left.length ? (await reflog("--branches")).map(commitIn) : []);
  return [...new Set([...ends.map(({ commit }) => commit), ...left.filter((commit) => !onBranches.has(commit))])];
}

const commitIn = (row = ""): string => row.split(" ", 1)[0] ?? "";

/** Where HEAD was before each rebase of a branch, which `git rebase BASE BRANCH` checks out by itself. */
function beforeRebases(rows: string[]): string[] {
  const found: string[] = [];
  let isOfBranch = false;
  for (const [at, row] of rows.entries()) {
    const [, step, action] = /^\S+ rebase(?: \((\w+)\))?: (checkout |returning to refs\/heads\/)/.exec(row) ?? [];
    if (!action) continue;
    if (action === "checkout " && (isOfBranch || !step)) found.push(commitIn(rows[at + 1]));
    isOfBranch = action !== "checkout ";
  }
  return found.filter(Boolean);
}

/** The last of each line of commits that no branch or tag has, that the worktree's branch never had, and that `head` has not picked. */
export async function abandonedCommits(git: Git, worktree: Worktree, head: string): Promise<string[]> {
  const folder = gitFolderOf(worktree);
  const ends = folder ? await endsOfWork(git, folder) : [];
  if (!ends.length) return [];
  const former = await git.attempt(["rev-list", "-g", "-1000", `refs/heads/${worktree.branch}`, "--"]);
  const held = [head, ...(former.output.match(/^\w+$/gm) ?? []), "--branches", "--tags", "--remotes"];
  const unheld = async (commits: string[]): Promise<string[]> =>
    (await git(["rev-list", ...commits, "--not", ...held, "--"])).split("\n");
  const loose = await unheld(ends);
  const found: string[] = [];
  for (const end of ends.filter((one) => loose.includes(one))) {
    const compared = await git(["cherry", head, end]);
    if ((await unheld([end])).some((commit) => !compared.includes(`- ${commit}`))) found.push(end);
  }
  return found.map((commit) => `the commit ${commit.slice(0, 12)}`);
}
