// A snapshot is a tree of listings. Unchanged files are not read again, and unchanged listings are shared.
import { readdirSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { infoOf } from "../../env/look.ts";
import { baseRules, type IgnoreRules, ignores, rulesIn } from "./ignore-rules.ts";
import { capture, changedAt, kept, type State, slackOf, stampOf, unkept } from "./state.ts";
import type { Ref, Store } from "./store.ts";
import type { LeftOut } from "./types.ts";
import { childPath, type Workspace } from "./workspace.ts";

export interface Listing {
  /** A digest of the ignore rules by which the entries were judged. */
  rules: string;
  /** Files changed after this may have changed again without getting a new stamp. */
  readAt: number;
  entries: [name: string, state: State][];
}

export interface ScanOptions {
  earlier?: Ref;
  /** Judge each path as `earlier` did, so that a command which edits .gitignore hides nothing that it changed. */
  keepVerdicts?: boolean;
  signal?: AbortSignal;
}

const IGNORED = "ignored";
const PAST_LIMIT = "past the limits of a checkpoint";
const MAX_FILE_BYTES = 16 << 20;
const SMALL_FILE_BYTES = 256 << 10;
const MAX_PATHS = 250_000;
const MAX_REPORTED = 100;
const SLICE_MS = 15;

export const readListing = (store: Store, ref: Ref): Listing => JSON.parse(store.get(ref).toString());

/** What a snapshot has for a path: `unkept` where it did not look. */
export function lookUp(store: Store, snapshot: Ref, path: string): State | undefined {
  let state: State | undefined = { kind: "folder", mode: 0, stamp: "", ref: snapshot };
  for (const name of path.split("/")) {
    if (state?.kind !== "folder") return state?.kind === "unkept" ? state : undefined;
    state = readListing(store, state.ref).entries.find((entry) => entry[0] === name)?.[1];
  }
  return state;
}

/** Also gives the folders that were not looked into. */
export async function scan(
  workspace: Workspace,
  store: Store,
  { earlier, keepVerdicts, signal }: ScanOptions,
): Promise<{ snapshot: Ref; skipped: LeftOut[] }> {
  const skipped: LeftOut[] = [];
  let [paths, bytes] = [0, 0];
  let sliceEnds = Date.now() + SLICE_MS;

  async function list(folder: string, names: string[], outer: IgnoreRules | undefined, oldRef?: Ref): Promise<Ref> {
    const place = join(workspace.root, folder);
    const old = oldRef ? readOrForget(store, oldRef) : undefined;
    const known = new Map(old?.entries);
    const rules = outer && rulesIn(place, folder, names, outer);
    const trustVerdicts = old && (keepVerdicts || old.rules === rules?.digest);
    const listing: Listing = {
      rules: trustVerdicts ? old.rules : (rules?.digest ?? ""),
      readAt: Date.now(),
      entries: [],
    };
    let isSame = old?.rules === listing.rules && known.size === names.length;

    for (const name of names.sort()) {
      if (++paths % 32 === 0 && Date.now() > sliceEnds) {
        // Synchronous calls are several times cheaper, so other work gets its turn between slices of them.
        await new Promise(setImmediate);
        signal?.throwIfAborted();
        sliceEnds = Date.now() + SLICE_MS;
      }
      const path = childPath(folder, name);
      const was = known.get(name);
      const stats = infoOf(place + sep + name);
      const isFolder = stats?.isDirectory() ?? false;
      const wasKept = was && was.kind !== "unkept" ? was : undefined;

      let state: State;
      if (!stats) state = unkept(stats, "unreadable");
      else if (workspace.own.has(path)) state = unkept(undefined, "Rein's own");
      else if (path === ".git") state = { ...unkept(stats, "commits, branches and the index"), stamp: "0" };
      else if (isIgnored(path, isFolder, rules, trustVerdicts ? was : undefined)) state = unkept(stats, IGNORED);
      else if (!wasKept && !fits(stats.size)) state = unkept(stats, PAST_LIMIT);
      else if (isFolder) {
        const inside = namesIn(place + sep + name);
        const oldListing = was?.kind === "folder" ? was.ref : undefined;
        state = inside
          ? kept("folder", stats, await list(path, inside, name === ".git" ? undefined : rules, oldListing))
          : unkept(stats, "unreadable");
      } else {
        const isUnchanged = wasKept?.stamp === stampOf(stats) && old && hadSettled(wasKept, old);
        state = isUnchanged ? wasKept : capture(place + sep + name, stats, store, MAX_FILE_BYTES, wasKept?.ref);
        if (state.kind === "file") bytes += stats.size;
        isSame &&= state === was || state.kind === "unkept";
      }
      isSame &&= state === was || JSON.stringify(state) === JSON.stringify(was);
      if (state.kind === "unkept" && state.isFolder && skipped.length < MAX_REPORTED) {
        skipped.push({ path: `${path}/`, reason: state.reason });
      }
      listing.entries.push([name, state]);
    }
    return isSame && oldRef ? oldRef : store.put(Buffer.from(JSON.stringify(listing)));
  }

  /** `judged` is the path's earlier state, where the verdict of that time still holds. */
  function isIgnored(path: string, isFolder: boolean, rules: IgnoreRules | undefined, judged?: State): boolean {
    const asked = isFolder ? `${path}/` : path;
    if (!judged || wasFolder(judged) !== isFolder) return posix.basename(path) !== ".git" && ignores(rules, asked);
    // It may have been added to git since.
    return judged.kind === "unkept" && judged.reason === IGNORED && (keepVerdicts || !rules?.tracks?.(asked));
  }

  /** Large files give way first, so that a folder of data does not crowd out the source. */
  function fits(size: number): boolean {
    return paths <= MAX_PATHS && bytes + size <= workspace.maxBytes / (size > SMALL_FILE_BYTES ? 8 : 4);
  }

  const snapshot = await list("", namesIn(workspace.root) ?? [], baseRules(), earlier);
  store.latest = snapshot;
  return { snapshot, skipped };
}

const wasFolder = (state: State): boolean => (state.kind === "unkept" ? !!state.isFolder : state.kind === "folder");

/** Whether a file's last change lay far enough before its listing that a further one has a new stamp. */
const hadSettled = (state: State, { readAt }: Listing): boolean =>
  changedAt(state) < readAt - slackOf(changedAt(state));

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

/** A damaged listing only means that its folder is read again. */
function readOrForget(store: Store, ref: Ref): Listing | undefined {
  try {
    return readListing(store, ref);
  } catch {
    return undefined;
  }
}
