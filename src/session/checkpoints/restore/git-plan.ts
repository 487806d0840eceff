// Which of git's state a restore puts back. HEAD, the branches, the index and the stash go back together or not at all.
import { join } from "node:path";
import { entriesOf, fileText } from "../../../env/look.ts";
import { groupBy } from "../../../util/groups.ts";
import { namesIn, pathsBelow, statOf } from "../files.ts";
import { branchesElsewhere, branchOf, settingOf } from "../git/folders.ts";
import { KeptObjects } from "../git/objects.ts";
import { isRefPath } from "../git/refs.ts";
import { below } from "../paths.ts";
import { type Change, isSame, type State, slackOf } from "../state.ts";
import type { RestoreReport } from "../types.ts";
import { reportedPath, type Workspace } from "../workspace.ts";
import type { Disk } from "./disk.ts";
import type { Action } from "./steps.ts";

const TOGETHER = /^(HEAD$|index$|refs\/heads\/|(logs\/)?refs\/stash$|reftable\/)/;
/** Worth a word where someone else's change keeps them. */
const NOTABLE = /^(config$|hooks\/|info\/exclude$|refs\/tags\/)/;
/** What a remote has is no matter of this machine's past. */
const REMOTE = /^(logs\/)?refs\/remotes\//;

const ownFolder = ({ outerGit }: Workspace, repository: string): string =>
  repository === outerGit?.common ? outerGit.own : repository;
const valueIn = (state?: State): string[] => (state?.kind === "ref" ? [state.value] : []);

/** A path's name within its git folder. */
export function gitName(workspace: Workspace, { path, repository = "" }: Change): string {
  const own = ownFolder(workspace, repository);
  return below(path.startsWith(`${own}/`) ? own : repository, path);
}

/** `candidates` has every path that the session changed, also those with nothing to do. */
export async function planGit(
  workspace: Workspace,
  disk: Disk,
  candidates: Action[],
  since: number,
  report: RestoreReport,
): Promise<Action[]> {
  const planned: Action[][] = [];
  for (const [repository, group] of groupBy(candidates, ({ repository = "" }) => repository)) {
    planned.push(await planRepository(workspace, disk, repository, group, since, report));
  }
  return planned.flat();
}

async function planRepository(
  workspace: Workspace,
  disk: Disk,
  repository: string,
  group: Action[],
  since: number,
  report: RestoreReport,
): Promise<Action[]> {
  const common = join(workspace.root, repository);
  const own = join(workspace.root, ownFolder(workspace, repository));
  const nameOf = (action: Action): string => gitName(workspace, action);
  const changes = (action: Action): boolean => !isSame(action.before, action.after);
  const removal = group.find((action) => nameOf(action) === "objects" && action.before && !action.after);
  const comesBack = group.some((action) => /^(objects|config)$/.test(nameOf(action)) && changes(action));
  const elsewhere = new Set(branchesElsewhere({ own, common }));

  const ours = group.filter((action) => {
    const name = nameOf(action);
    if (name.startsWith("worktrees/")) return comesBack && !action.before;
    if (REMOTE.test(name)) return !action.before;
    if (!action.before || !elsewhere.has(name.replace(/^logs\//, ""))) return true;
    if (changes(action) && elsewhere.has(name))
      report.leftOut.push({ path: label(name), reason: "another worktree is on it" });
    return false;
  });
  const actions = ours.filter(changes);
  const branches = actions.filter(
    (action) => nameOf(action).startsWith("refs/heads/") && action.before?.kind === "ref",
  );
  // The user has gone over to a branch that the agent made.
  const isHeadLost =
    !actions.some((action) => nameOf(action) === "HEAD") &&
    branches.some((action) => !action.after && !action.isCheckedOut && nameOf(action) === branchOf(own));
  const isEdited = ours.some((action) => action.isEdited && TOGETHER.test(nameOf(action)));

  if (actions.length && !comesBack && isSharedReftable(common)) {
    report.leftOut.push({ path: `${repository}/`, reason: "a reftable repository with remotes or worktrees" });
    return [];
  }
  const pushed = await pushedAmong(workspace, disk, repository, branches, since);
  for (const action of pushed) {
    report.leftOut.push({
      path: label(nameOf(action)),
      reason: "pushed, so its commits stay, and git's state with them",
    });
  }
  if (pushed.length) return [];
  const rest = removal && (await restOf(disk, removal, group));
  if (isEdited || isHeadLost || (removal && !rest)) {
    report.edited.push(repository);
    return [];
  }
  if (rest) return [...actions, ...rest];
  for (const action of ours) if (action.isEdited && NOTABLE.test(nameOf(action))) report.edited.push(action.path);
  return actions;
}

/** A reftable holds all refs at once, so what was pushed, and what is another worktree's, cannot be told apart. */
const isSharedReftable = (common: string): boolean =>
  !!statOf(join(common, "reftable")) &&
  (entriesOf(join(common, "worktrees")).length > 0 || settingOf(common, /^remote\..+\./) !== undefined);

/** What else must go with a repository that the agent made, or `undefined` if someone has put work into it. */
async function restOf(disk: Disk, { repository = "", source }: Action, group: Action[]): Promise<Action[] | undefined> {
  const common = join(disk.root, repository);
  const going = new Set(
    group.flatMap(({ path, before, after }) => (before && !after && !REMOTE.test(below(repository, path)) ? path : [])),
  );
  const refs = disk.refsOf(repository).names.filter((name) => !going.has(`${repository}/${name}`));
  if (refs.some((name) => TOGETHER.test(name)) || entriesOf(join(common, "worktrees")).length) return undefined;
  const changes: Change[] = refs.map((name) => ({ path: `${repository}/${name}`, before: { kind: "ref", value: "" } }));
  for (const top of namesIn(common) ?? []) {
    if (["objects", "packed-refs", "modules", "lfs"].includes(top)) continue;
    for (const place of [`${common}/${top}`, ...pathsBelow(`${common}/${top}`)]) {
      const name = below(common, place);
      const isRef = statOf(place)?.isDirectory() ? /^refs\/.+\//.test(name) : isRefPath(name);
      if (!isRef && !going.has(`${repository}/${name}`)) changes.push({ path: `${repository}/${name}` });
    }
  }
  const rest: Action[] = [];
  for (const change of changes) {
    const before = await disk.stateOf({ ...change, repository });
    if (before?.kind !== "unkept") rest.push({ path: change.path, before, repository, source });
  }
  return rest;
}

/** The branches that would lose a commit which has been pushed. The remote branches' logs tell of each push. */
async function pushedAmong(
  { root }: Workspace,
  disk: Disk,
  repository: string,
  branches: Action[],
  since: number,
): Promise<Action[]> {
  if (!branches[0]) return [];
  const isRecent = (time = 0): boolean => time > since - slackOf(time);
  const logs = pathsBelow(join(root, repository, "logs/refs/remotes"));
  const tips = logs
    .filter((path) => isRecent(statOf(path)?.mtimeMs))
    .flatMap((path) => Array.from(fileText(path).matchAll(/^\w+ (\w+) .*\tupdate by push$/gm), ([, tip = ""]) => tip));
  if (!tips.length) return [];
  const objects = new KeptObjects(branches[0].source, root, join(root, repository));
  objects.create();
  const refs = disk.refsOf(repository);
  const moving = new Set(branches.map(({ path }) => below(repository, path)));
  const staying = refs.names.filter((name) => name.startsWith("refs/heads/") && !moving.has(name));
  const others = [
    ...staying.flatMap((name) => refs.get(name) ?? []),
    ...branches.flatMap(({ after }) => valueIn(after)),
  ];
  const count = async (tip: string[], without: string[]): Promise<string | undefined> => {
    const input = [...tip, ...without.map((hash) => `^${hash}`)].filter((line) => /^\^?[0-9a-f]+$/.test(line));
    const args = ["rev-list", "--count", "--ignore-missing", "--stdin"];
    return (await objects.git(args, input, [objects.original, objects.folder]))?.toString();
  };
  const pushed: Action[] = [];
  for (const action of branches) {
    const [tip, kept] = [valueIn(action.before), action.after ? valueIn(action.after) : others];
    const [dropped, unpushed] = [await count(tip, kept), await count(tip, [...kept, ...tips])];
    // Git cannot walk a shallow history from here.
    if (dropped && unpushed ? dropped !== unpushed : tips.includes(tip[0] ?? "")) pushed.push(action);
  }
  return pushed;
}

const label = (name: string): string =>
  name
    .replace(/^refs\/heads\//, "branch ")
    .replace(/^refs\/tags\//, "tag ")
    .replace(/^(logs\/)?refs\/stash$/, "stash");

/** This worktree's state, and whatever holds a new commit. The work of other worktrees shows in the branches that they are on. */
export function describeOthersGit(workspace: Workspace, changes: Change[]): string[] {
  function isHere(change: Change): boolean {
    const name = gitName(workspace, change);
    if (change.isCheckedOut || /^(HEAD|index)$/.test(name)) return true;
    if (change.after?.kind !== "ref" || !/^refs\/(heads\/|stash$)/.test(name)) return false;
    const { repository = "" } = change;
    const own = join(workspace.root, ownFolder(workspace, repository));
    return !branchesElsewhere({ own, common: join(workspace.root, repository) }).includes(name);
  }
  return describeGit(workspace, changes.filter(isHere));
}

/** The changes to git's state, in a user's words. */
export function describeGit(workspace: Workspace, changes: Change[]): string[] {
  const whole = new Set(
    changes.flatMap(({ before, after, repository }) => ((before ?? after)?.kind === "objects" ? repository : [])),
  );
  const names = changes.flatMap((change) => {
    const { repository, before, after } = change;
    if (!repository || (before ?? after)?.kind === "folder") return [];
    if (whole.has(repository)) return `all of ${reportedPath(workspace, repository)}`;
    const name = gitName(workspace, change);
    if (!TOGETHER.test(name) && !NOTABLE.test(name)) return [];
    const where = reportedPath(workspace, repository) === ".git" ? "" : ` in ${repository}`;
    return (name.startsWith("reftable/") ? "HEAD and branches" : label(name)) + where;
  });
  return [...new Set(names)];
}
