// A worktree for one task. It starts from a checkout's files as they are, and its changes go back there uncommitted.
import { posix } from "node:path";
import { worktreeAt } from "../../disk/worktrees.ts";
import type { Environment } from "../../env/environment.ts";
import { asWord } from "../../env/shell/words.ts";
import { inTurn } from "../../util/in-turn.ts";
import { messageOf } from "../../util/text.ts";
import { changedFiles, entriesSince, SUBMODULE, somePaths, treeOfFiles } from "../diff.ts";
import { type Git, gitIn, withGit } from "../git.ts";
import { withoutCopies } from "./committed-copies.ts";
import { openWorktree } from "./create.ts";
import { strippedInTheWay } from "./hidden-edits.ts";
import { workIn } from "./inspect.ts";
import { isAncestor, mergeTrees } from "./merge.ts";
import { projectOf } from "./records.ts";
import { removeWorktree } from "./remove.ts";
import { describeSetAside, setIgnoredAside } from "./set-aside.ts";
import { strayCopies } from "./stray-copies.ts";

export interface TaskWorktree {
  cwd: string;
  /**
   * Once its session has ended. `run` runs a shell command in the first checkout, and rejects if that fails. Without it,
   * or after a conflict, a worktree with changes stays. Gives a sentence on what became of them.
   */
  finish(run?: (command: string) => Promise<unknown>): Promise<string>;
}

const IDENTITY = ["-c", "user.name=Rein", "-c", "user.email=rein@localhost"];
const oneAtATime = inTurn();

const commitOn = (git: Git, parent: string, tree: string): Promise<string> =>
  git([...IDENTITY, "commit-tree", "-p", parent, "-m", "Uncommitted changes", tree]);

/** `environment` is that of the session in `cwd`, so that what is hidden from it stays out. */
export async function createTaskWorktree(cwd: string, environment: Environment): Promise<TaskWorktree> {
  projectOf(cwd);
  const outer = gitIn(environment, cwd);
  const root = await outer(["rev-parse", "--show-toplevel"]);
  const folder = await outer(["rev-parse", "--show-prefix"]);
  const fromHere = (paths: string[]): string[] => paths.map((one) => posix.relative(`/${folder}`, `/${one}`) || ".");
  const filesNow = (): Promise<string> => treeOfFiles(gitIn(environment, root), worktreeAt(cwd)?.copied);
  const head = await outer.commitOf("HEAD");
  const tree = head && (await filesNow());
  const isDirty = head && tree && tree !== (await outer(["rev-parse", `${head}^{tree}`]));
  const opened = await openWorktree(cwd, "", isDirty ? await commitOn(outer, head, tree) : head);
  const { worktree } = opened;
  const { start, path, branch } = worktree;

  async function apply(work: string, run: (command: string) => Promise<unknown>): Promise<void> {
    const now = await filesNow();
    const merged = await mergeTrees(outer, await commitOn(outer, start, now), work);
    if (merged.conflicts) throw new Error(`They conflict with yours in ${somePaths(fromHere(merged.conflicts))}.`);
    const stripped = await strippedInTheWay(gitIn(environment, root), root, now, merged.tree);
    if (stripped.length)
      throw new Error(`That would drop what a git filter strips from ${somePaths(fromHere(stripped))}.`);
    const git = `git -C ${asWord(root)}`;
    if (merged.tree !== now)
      await run(`${git} diff-tree -p --binary ${now} ${merged.tree} | ${git} apply --whitespace=nowarn`);
  }

  async function finish(run?: (command: string) => Promise<unknown>): Promise<string> {
    opened.release();
    let left: string[] = [];
    const work = await withGit(path, async (git) => {
      // On another commit, as after a bisect, the difference from the start is not its work, and would undo the parent's.
      const tip = (await git.commitOf(`refs/heads/${branch}`)) ?? start;
      if (!(await isAncestor(git, tip, "HEAD"))) return undefined;
      const tree = await treeOfFiles(git, worktree.copied);
      // A patch cannot move a submodule to another commit.
      const submodules = (await entriesSince(git, start, { tree })).filter(({ mode }) => mode === SUBMODULE);
      left = [...(await strayCopies(git, worktree, start, { tree })), ...submodules.map((one) => one.path)];
      return commitOn(git, start, await withoutCopies(git, tree, left, start));
    });
    if (!work)
      return `Nothing was applied, because it left its branch, ${branch}, for another commit. Its files are in ${path}.`;
    const changed = (await changedFiles(outer, start, work)).map((file) => file.path);
    try {
      if (changed.length && !run) throw new Error("It was not done.");
      if (changed.length && run) await oneAtATime(() => apply(work, run));
    } catch (error) {
      return `Its changes were not applied. ${messageOf(error)} They are in ${path}, and "git diff ${start} ${work}" shows them.`;
    }
    const done = changed.length
      ? `Its changes are now in your files: ${somePaths(fromHere(changed), 20)}.`
      : "It changed no file.";
    const rest = await workIn(worktree);
    const staying = [...new Set([...left, ...rest.unmergeable])];
    if (staying.length) return `${done} Its changes in ${somePaths(staying)} stay in ${path}.`;
    const setAside = setIgnoredAside(worktree, rest);
    await removeWorktree(worktree);
    return done + describeSetAside(setAside);
  }

  return { cwd: opened.cwd, finish };
}
