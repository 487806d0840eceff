// Before a restore changes anything, a store of its own gets all that it will write and all that it will take away.
// From then on it can be finished, or taken back, whatever happens to the checkpoints.
import { join } from "node:path";
import { groupBy } from "../../../util/groups.ts";
import { startJournal } from "../entry.ts";
import { parseIndex } from "../git/index-file.ts";
import { asLines, KeptObjects } from "../git/objects.ts";
import type { Journal, RestoreLine } from "../journal.ts";
import { isSliceOver, nextSlice } from "../slices.ts";
import { type Change, type Content, isContent, isSame } from "../state.ts";
import type { CheckpointStore } from "../store.ts";
import { deleteStore, newStore, storeOf } from "../stores.ts";
import type { Workspace } from "../workspace.ts";
import { partsOf, readAll } from "./contents.ts";
import { Disk } from "./disk.ts";
import { gitName } from "./git-plan.ts";
import type { Plan } from "./plan.ts";
import type { Action } from "./steps.ts";

export interface Prepared {
  journal: Journal;
  line: RestoreLine;
}

/** Throws, and leaves nothing behind, unless it has everything. */
export async function prepare(
  workspace: Workspace,
  { actions, report }: Plan,
  title: string,
): Promise<Prepared & { started: number }> {
  const started = newStore(workspace, "set-aside");
  const store = storeOf(workspace, "set-aside", started);
  try {
    const journal = startJournal(workspace, store);
    const disk = new Disk(workspace.root);
    const changes: Change[] = [];
    const wanted: { state: Content; store: CheckpointStore; change: Change }[] = [];
    for (const action of actions) {
      if (isSliceOver()) await nextSlice();
      const { path, after, repository, isCheckedOut, source } = action;
      const before = await disk.stateOf(action, store);
      if (before?.kind === "unkept") throw new Error(`${path} cannot be set aside: ${before.reason}.`);
      if (!isSame(before, action.before)) throw new Error(`${path} has changed just now. Try again.`);
      const change = { path, before, after, repository, isCheckedOut };
      changes.push(change);
      if (isContent(after)) wanted.push({ state: after, store: source, change });
    }
    await readAll(workspace, wanted, ({ state, change }, parts) => {
      change.after = { ...state, stamp: "", parts: Array.from(parts, (part) => store.put(part)) };
    });
    const needObjects: string[] = [];
    for (const [repository, group] of groupBy(actions, ({ repository }) => repository)) {
      const own = changes.filter((change) => change.repository === repository);
      if (repository && (await keepObjects(workspace, store, repository, group, own))) needObjects.push(repository);
    }
    const [from, listed] = [Date.now(), { ...report, setAside: journal.id }];
    const line: RestoreLine = { type: "restore", from, to: from, title, changes, report: listed, needObjects };
    journal.append(line, true);
    return { journal, line, started };
  } catch (error) {
    deleteStore(store.folder);
    throw error;
  }
}

/** Keeps the objects of both states. Gives whether the repository lacks some of those that it is to name. */
async function keepObjects(
  workspace: Workspace,
  store: CheckpointStore,
  repository: string,
  actions: Action[],
  changes: Change[],
): Promise<boolean> {
  // The objects lie elsewhere, and have only lost the link that leads to them.
  if (changes.some(({ path, after }) => path === `${repository}/objects` && after?.kind === "link")) return false;
  const { root, maxBytes } = workspace;
  const common = join(root, repository);
  const objects = new KeptObjects(store, root, common);
  const isRemoved = changes.some(({ before }) => before?.kind === "objects");
  const sources = new Map(actions.map(({ source }) => [source.folder, source]));
  for (const source of sources.values()) await objects.add(Infinity, new KeptObjects(source, root, common).folder);
  await objects.add(isRemoved ? Infinity : maxBytes / 4);
  objects.create();

  const [commits, blobs] = [[] as string[][], [] as string[][]];
  for (const change of changes) {
    const { after } = change;
    const name = gitName(workspace, change);
    if (after?.kind === "ref") commits.push([after.value]);
    if (!isContent(after)) continue;
    const bytes = (): Buffer => Buffer.concat([...partsOf({ state: after, store })]);
    if (name === "index") blobs.push(parseIndex(bytes, common)?.objects ?? []);
    if (name === "HEAD") commits.push([bytes().toString().trim()]);
    if (name === "logs/refs/stash")
      commits.push(
        bytes()
          .toString()
          .match(/(?<=^\w+ )\w+/gm) ?? [],
      );
  }
  const named = commits.flat().filter((hash) => /^[0-9a-f]{40,64}$/.test(hash));
  const isComingBack = changes.some(({ after }) => after?.kind === "objects");
  const lacks = async (hashes: string[], folder: string): Promise<boolean | undefined> =>
    hashes.length ? (await objects.sizesIn(folder).end(asLines(hashes)))?.some(Number.isNaN) : false;
  if (!isComingBack && (await lacks([...named, ...blobs.flat()], objects.original)) === false) return false;
  // A partial clone lacks blobs by design, so only a missing commit stops the restore.
  if (await lacks(named, objects.folder))
    throw new Error(`Commits of ${repository} are gone, and there is no copy of them.`);
  return !isRemoved;
}
