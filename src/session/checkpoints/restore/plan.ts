// Decides what a restore does to each path.

import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { namesIn, native, statInside, statOf } from "../files.ts";
import { byPath, childPath, parentPath } from "../paths.ts";
import { isSliceOver, nextSlice } from "../slices.ts";
import { type Change, isContent, isSame, isUnkeptFolder, REASONS, type State } from "../state.ts";
import type { FileChange, LeftOut, RestoreOptions, RestoreReport } from "../types.ts";
import { reportedPath, type Workspace } from "../workspace.ts";
import { withoutSplitDatabases } from "./databases.ts";
import { Disk } from "./disk.ts";
import { describeGit, describeOthersGit, planGit } from "./git-plan.ts";
import { otherNames } from "./hard-links.ts";
import type { History } from "./history.ts";
import { withoutServerData } from "./server-data.ts";
import type { Action, Step } from "./steps.ts";

export interface Plan {
  /** Each folder comes before what it holds. */
  actions: Action[];
  report: RestoreReport;
}

/** What a change means for the user's files. A folder is no file. */
export function changeOf({ path, before, after, repository }: Change): FileChange[] {
  const isFile = (state?: State): boolean => isContent(state) || (state?.kind === "unkept" && state.size !== undefined);
  if (repository || !(isFile(before) || isFile(after))) return [];
  return [{ path, change: !isFile(before) ? "created" : isFile(after) ? "changed" : "deleted" }];
}

export const byOthers = (path: string): LeftOut => ({ path, reason: "changed by someone else or a background job" });

export const matches = (a: State | undefined, b: State | undefined): boolean =>
  isSame(a, b) || (a?.kind === "folder" && b?.kind === "folder");

/** Reverses the session's changes, the last first, as far as each left the path as it is found. */
function goBack(steps: Step[], current: State | undefined): Step | undefined {
  let reached: Step | undefined;
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index] as Step;
    const state = reached ? reached.before : current;
    if (step.by) continue;
    const isAsLeft = matches(step.after, state);
    // A restore and the steps that it took back count as one. So going further brings back neither what it overwrote
    // on request, nor what the user has deleted since.
    const undone =
      step.via === "restore" ? steps.findLastIndex((one, at) => at < index && isSame(one.before, step.after)) : -1;
    if (undone >= 0) index = undone;
    if (isAsLeft) reached = steps[index];
  }
  return reached;
}

/** Someone else's change stays theirs, also once it has been put back on request and redone. */
function ownSteps(all: Step[]): Step[] {
  const steps = all.filter(({ by }) => by !== "other");
  const wasAskedFor = all[0]?.by === "other" && isSame(steps[0]?.after, all[0].before);
  return wasAskedFor && steps.every(({ via }) => via === "restore") ? [] : steps;
}

export async function planRestore(
  workspace: Workspace,
  { paths, leftOut, since, commands }: History,
  overwriteAt: (path: string) => RestoreOptions["overwrite"],
  isNamed: (path: string) => boolean = () => false,
): Promise<Plan> {
  const { root } = workspace;
  const disk = new Disk(root);
  const report: RestoreReport = {
    workspace: root,
    restored: [],
    git: [],
    edited: [],
    unsure: [],
    leftOut: [],
    failed: [],
  };
  const [files, inGit] = [[] as Action[], [] as Action[]];

  for (const [path, all] of paths) {
    if (isSliceOver()) await nextSlice();
    const steps = ownSteps(all);
    const [first, last] = [steps[0] ?? (all[0] as Step), steps.at(-1) ?? (all.at(-1) as Step)];
    const { repository } = last;
    if (repository && !steps.length) continue;
    const kindOf = all.find(({ before, after }) => before?.kind === "ref" || after?.kind === "ref");
    const current = await disk.stateOf({
      ...(kindOf ?? { before: first.before, after: last.after }),
      path,
      repository,
    });
    const base = { path, before: current, repository, isCheckedOut: all.some((step) => step.isCheckedOut) };

    const overwrite = overwriteAt(path);
    // Where the session's work has cancelled out, whatever is there now is not its doing.
    const isCancelled = steps.length > 0 && isSame(first.before, last.after);
    const isForced = !isCancelled && (steps.length ? overwrite : overwrite === "all");
    const reached = isForced ? first : goBack(steps, current);
    const after = reached ? reached.before : current;
    const isEdited = !isCancelled && !isForced && !matches(after, first.before);
    const reason = isSame(after, current) ? undefined : whyItStays(steps, current, after, overwrite === "all");
    if (reason) {
      const isFolder = [current, after].some(isUnkeptFolder);
      if (reason !== REASONS.special) report.leftOut.push({ path: isFolder ? `${path}/` : path, reason });
      continue;
    }
    const action = { ...base, after, source: (reached ?? first).beforeIn, isEdited };
    if (repository) inGit.push(action);
    else if (!isSame(after, current)) files.push(action);
    if (!isEdited || repository || !changeOf({ path, before: first.before, after: current }).length) continue;
    if (steps.length) report.edited.push(path);
    else if (![first.before, last.after].some((state) => state?.kind === "unkept")) report.unsure.push(path);
  }

  const unserved = withoutServerData(root, files, { paths, since, commands }, isNamed, report);
  const whole = withoutSplitDatabases(root, unserved, { paths, since }, overwriteAt, report);
  const planned = [...whole, ...(await planGit(workspace, disk, inGit, since, report))].sort(byPath);
  const actions = withoutObstructed(root, planned, report);
  report.restored = actions.flatMap(changeOf);
  report.git = describeGit(workspace, actions);
  report.edited = [...new Set(report.edited.map((path) => reportedPath(workspace, path)))].sort();
  report.unsure.sort();
  const othersGit = describeOthersGit(workspace, stayingInGit(paths, actions))
    .filter((name) => !report.leftOut.some(({ path }) => path === name))
    .map(byOthers);
  const links = otherNames(root, actions);
  report.leftOut = summarize(workspace, [...report.leftOut.sort(byPath), ...links, ...othersGit, ...leftOut]);
  return { actions, report };
}

/** What someone else has changed in git and the restore does not, whether or not the session changed it too. */
function stayingInGit(paths: History["paths"], actions: Action[]): Step[] {
  const restored = new Set(actions.map(({ path }) => path));
  return [...paths].flatMap(([path, all]) => {
    const [last, before] = [all.findLast(({ by }) => by === "other"), all[0]?.before];
    return last?.repository && !restored.has(path) && !isSame(before, all.at(-1)?.after) ? { ...last, before } : [];
  });
}

function whyItStays(
  steps: Step[],
  current: State | undefined,
  target: State | undefined,
  isForced: boolean,
): string | undefined {
  if (target?.kind === "unkept") return target.reason;
  // A file that was kept comes back whatever has become of it, since that is set aside at any size.
  const isReplaceable =
    isContent(target) && current?.kind === "unkept" && !!current.stamp && current.size !== undefined;
  if (current?.kind === "unkept" && (!isReplaceable || current.reason === REASONS.unreadable)) return current.reason;
  if (isForced || target || !isContent(current)) return undefined;
  if (steps.some(({ isMovedIn }) => isMovedIn)) return "moved here from a place that is left out";
  const lost = steps.find(({ mayHold }) => mayHold)?.mayHold;
  return lost && `may be all that is left of ${lost}`;
}

/** Someone else's file may stand where a folder is needed, or lie in a folder that is to become a file. */
function withoutObstructed(root: string, planned: Action[], report: RestoreReport): Action[] {
  const byName = new Map(planned.map((action) => [action.path, action]));
  const remains = (path: string): boolean => {
    const action = byName.get(path);
    if (!action || action.after) return true;
    return action.before?.kind === "folder" && holdsMore(path);
  };
  const holdsMore = (path: string): boolean =>
    namesIn(join(root, path))?.some((name) => remains(childPath(path, name))) ?? true;
  const verdicts = new Map<string, boolean>();
  const canBeFolder = (path: string): boolean => {
    if (!path || path.endsWith("..")) return true;
    if (!verdicts.has(path)) {
      const action = byName.get(path);
      const isFolder = action ? !isContent(action.after) : (statInside(join(root, path))?.isDirectory() ?? true);
      verdicts.set(path, isFolder && canBeFolder(parentPath(path)));
    }
    return !!verdicts.get(path);
  };
  return planned.filter(({ path, before, after, repository }) => {
    if (!after || after.kind === "ref") return true;
    if (canBeFolder(parentPath(path)) && !(before?.kind === "folder" && isContent(after) && holdsMore(path)))
      return true;
    if (after.kind !== "folder") report.edited.push(repository ?? path);
    return false;
  });
}

/** Each path once, and folders of dependencies and build output last and by name. */
export function summarize(workspace: Workspace, items: LeftOut[]): LeftOut[] {
  const named = items.map(({ path, reason }) => ({ path: reportedPath(workspace, path), reason }));
  const unique = [...new Map(named.map((item) => [item.path, item])).values()];
  const byName = new Map<string, LeftOut>();
  for (const item of unique.filter(({ reason }) => reason === REASONS.generated)) {
    const name = /[^/]+\/?$/.exec(item.path)?.[0] ?? "";
    byName.set(name, byName.has(name) ? { ...item, path: `**/${name}` } : item);
  }
  return [...unique.filter(({ reason }) => reason !== REASONS.generated), ...[...byName.values()].sort(byPath)];
}

/** Throws if a folder cannot be written, or git is at work. */
export function checkWritable(root: string, actions: Action[]): void {
  const opened = new Set(actions.flatMap(({ path, before }) => (before?.kind === "folder" ? path : [])));
  const checked = new Set<string>();
  for (const { path, repository } of actions) {
    const lock =
      repository && [`${path}.lock`, `${repository}/packed-refs.lock`].find((one) => statOf(join(root, one)));
    if (lock)
      throw new Error(
        `Git is at work, since ${lock.startsWith("../") ? join(root, lock) : lock} exists. Wait for it, or remove that file if git has ended.`,
      );
    let folder = parentPath(path);
    while (folder && !checked.has(folder) && !statInside(join(root, folder))?.isDirectory())
      folder = parentPath(folder);
    if (checked.has(folder) || opened.has(folder)) continue;
    checked.add(folder);
    try {
      if (statOf(join(root, folder))) accessSync(native(join(root, folder)), constants.W_OK | constants.X_OK);
    } catch {
      throw new Error(`The folder ${join(root, folder)} cannot be written.`);
    }
  }
}
