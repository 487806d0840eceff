import { nearest } from "../../disk/folders.ts";
import { readListing } from "./scan.ts";
import { type Change, changedAt, identityOf, keyOf, type State, type Unkept } from "./state.ts";
import type { Ref, Store } from "./store.ts";
import type { LeftOut } from "./types.ts";
import { childPath } from "./workspace.ts";

export interface Attribution {
  /** Whether a tool of the session was running at that time. */
  wasBusy(time: number): boolean;
  snapshotAt: number;
  /** Whether the session's own write changed the path. */
  wrote(path: string): boolean;
  /** When the workspace's own list of names last changed. */
  rootChangedAt: number;
  /** After a kill it is not known how long the last command ran. Bringing a file back does no harm. */
  claimDeletions: boolean;
}

/** The changes between two snapshots, each with whether this session can have made it. */
export function compare(
  store: Store,
  snapshots: [Ref, Ref],
  { wasBusy, snapshotAt, wrote, rootChangedAt, claimDeletions }: Attribution,
): { changes: Change[]; leftOut: LeftOut[] } {
  const changes: Change[] = [];
  const leftOut: LeftOut[] = [];
  const vanished = new Set<string>();
  const listingOf = (state?: State): Ref | undefined => (state?.kind === "folder" ? state.ref : undefined);
  const entriesOf = (ref?: Ref): Map<string, State> => new Map(ref ? readListing(store, ref).entries : []);

  /** Gives whether anything in the folder is the session's work. */
  function visit(folder: string, oldRef: Ref | undefined, newRef: Ref | undefined, busyHere: boolean): boolean {
    if (oldRef === newRef) return false;
    const [old, now] = [entriesOf(oldRef), entriesOf(newRef)];
    // A deletion has no time but its folder's, and that says nothing if a name was added or replaced there later.
    const isLater = ([name, state]: [string, State]): boolean =>
      old.get(name)?.stamp !== state.stamp && !wasBusy(changedAt(state));
    const deletedByUs = claimDeletions || busyHere || [...now].some(isLater);
    let anyOurs = false;

    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const path = childPath(folder, name);
      const [before, after] = [old.get(name), now.get(name)];
      const isChanged =
        before?.kind === "unkept" || after?.kind === "unkept"
          ? before?.stamp !== after?.stamp
          : keyOf(before) !== keyOf(after);
      if (name === ".git" && before?.kind === "folder" && after?.kind === "folder") {
        if (before.ref !== after.ref) leftOut.push({ path: `${path}/`, reason: "commits, branches and the index" });
        continue;
      }
      const lost = unkeptSide(before, after);
      if (lost) {
        if (!after) vanished.add(identityOf(lost));
        if (isChanged && !wrote(path)) leftOut.push({ path: lost.isFolder ? `${path}/` : path, reason: lost.reason });
        continue;
      }
      // What is new here but older than the snapshot has been moved here with its folder.
      const madeByUs = after && (wasBusy(changedAt(after)) || (busyHere && changedAt(after) < snapshotAt));
      const isOurs = wrote(path) || (madeByUs ?? deletedByUs);
      const holdsOurs = visit(path, listingOf(before), listingOf(after), isOurs);
      if (!isChanged) continue;
      changes.push({ path, before, after, ...(!isOurs && !holdsOurs && { doubt: "unsure" }) });
      anyOurs ||= isOurs || holdsOurs;
    }
    return anyOurs;
  }

  visit("", ...snapshots, wasBusy(rootChangedAt));
  // What was never kept and has a new name cannot be put back, so removing it would destroy the only copy.
  const moved = new Set(changes.flatMap(({ path, after }) => (after && vanished.has(identityOf(after)) ? path : [])));
  for (const path of moved) leftOut.push({ path, reason: "moved here from a place that is left out" });
  return { changes: changes.filter(({ path }) => !nearest(moved, path)), leftOut };
}

/** Why a change cannot be taken back, if it cannot. A file that was kept comes back whatever has become of it. */
function unkeptSide(before?: State, after?: State): Unkept | undefined {
  if (before?.kind === "unkept") return before;
  return after?.kind === "unkept" && before?.kind !== "file" ? after : undefined;
}
