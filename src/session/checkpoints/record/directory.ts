// One folder of the workspace as it was last seen, in memory and in a snapshot.
import { join, sep } from "node:path";
import type { GitFolders } from "../git/folders.ts";
import { childPath } from "../paths.ts";
import { isSliceOver, nextSlice } from "../slices.ts";
import { isContent, type State } from "../state.ts";
import type { CheckpointStore, Ref } from "../store.ts";
import { Entries } from "./entries.ts";
import type { IgnoreRules } from "./ignore-rules.ts";

export interface Checkout extends GitFolders {
  /** Its top folder in the workspace. */
  path: string;
}

/** A `generated` folder is ignored, and holds dependencies or build output, of which only tracked files are kept. */
export type Standing = "plain" | "ignored" | "generated";

export class Directory {
  readonly path: string;
  readonly name: string;
  /** Its absolute path. */
  readonly place: string;
  readonly parent?: Directory;
  readonly entries = new Entries();
  readonly children = new Map<string, Directory>();
  rules?: IgnoreRules;
  checkout?: Checkout;
  /** The git folder that this is or lies in. */
  repository?: string;
  hasAttributes = false;
  /** What the ignore rules make of it, once that has been asked. */
  standing?: Standing;
  isGone = false;
  device = 0;
  /** The listing in the store, while it is up to date. */
  ref?: Ref;
  /** The last whole listing, and the names that have changed since. */
  base?: { ref: Ref; changed: Set<string> };

  /** A top folder has the workspace's root in place of a parent. */
  constructor(name: string, above: Directory | string) {
    const parent = typeof above === "string" ? undefined : above;
    this.name = name;
    this.place = typeof above === "string" ? join(above, name) : above.place + sep + name;
    this.parent = parent;
    this.path = childPath(parent?.path ?? "", name);
  }

  descend(names: string[]): Directory | undefined {
    return names.reduce<Directory | undefined>((directory, name) => directory?.children.get(name), this);
  }

  set(name: string, state: State | undefined): void {
    this.entries.set(name, state);
    this.noteChange(name);
  }

  noteChange(name: string): void {
    this.base?.changed.add(name);
    this.ref = undefined;
    for (let inner: Directory = this; inner.parent; inner = inner.parent) {
      inner.parent.base?.changed.add(inner.name);
      if (!inner.parent.ref) break;
      inner.parent.ref = undefined;
    }
  }
}

/** A clean tracked file, as most are, has a short form. A name alone stands for one that is gone. */
type Row = [name: string, state?: State, listing?: Ref] | [string, number, string, string, number];

/** Stored as JSON. A zero and the table's bytes follow. */
interface Listing {
  base?: Ref;
  rows: Row[];
  /** The names in the table. */
  table?: string[];
}

function rowOf({ entries, children }: Directory, name: string): Row {
  const state = entries.get(name);
  if (state?.kind === "file" && !state.parts && !state.owner && !state.racy && !state.ignored) {
    return [name, state.mode, state.stamp, state.hash, state.size];
  }
  if (!state) return [name];
  return state.kind === "folder" ? [name, state, children.get(name)?.ref] : [name, state];
}

function withTable(text: string, table: Uint8Array): Buffer {
  const end = Buffer.byteLength(text);
  const bytes = Buffer.allocUnsafe(end + 1 + table.length);
  bytes.write(text);
  bytes[end] = 0;
  bytes.set(table, end + 1);
  return bytes;
}

/** Writes the listings that have changed. One with few changes holds only those. */
export async function saveDirectory(store: CheckpointStore, directory: Directory): Promise<Ref> {
  if (directory.ref) return directory.ref;
  if (isSliceOver()) await nextSlice();
  for (const child of directory.children.values()) if (!child.ref) await saveDirectory(store, child);
  const { entries, base } = directory;
  const isPartial = base && base.changed.size ** 2 < entries.size * 2;
  const rows = Array.from(isPartial ? base.changed : entries.states.keys(), (name) => rowOf(directory, name));
  const table = !isPartial && entries.size > entries.states.size ? entries.table : undefined;
  const text = JSON.stringify({ base: isPartial ? base.ref : undefined, rows, table: table?.names } satisfies Listing);
  const ref = store.put(table ? withTable(text, table.bytes) : Buffer.from(text));
  if (!isPartial) directory.base = { ref, changed: new Set() };
  directory.ref = ref;
  return ref;
}

/** Fills an empty directory. Throws if anything that the listing names is missing from the store. */
export async function loadDirectory(store: CheckpointStore, directory: Directory, ref: Ref): Promise<void> {
  if (isSliceOver()) await nextSlice();
  function read(listing: Ref): Listing {
    const bytes = store.get(listing);
    const end = bytes.indexOf(0);
    const parsed: Listing = JSON.parse(bytes.toString("utf8", 0, end < 0 ? bytes.length : end));
    if (parsed.table) directory.entries.table = { names: parsed.table, bytes: bytes.subarray(end + 1) };
    return parsed;
  }
  const { base, rows } = read(ref);
  const changed = new Set(base ? rows.map(([name]) => name) : []);
  const older = base ? read(base).rows.filter(([name]) => !changed.has(name)) : [];
  for (const row of [...older, ...rows]) {
    if (typeof row[1] === "number") {
      const [name, mode, stamp, hash, size] = row as Extract<Row, { length: 5 }>;
      directory.entries.set(name, { kind: "file", mode, stamp, hash, size });
      continue;
    }
    const [name, state, listing] = row;
    if (isContent(state) && state.parts?.some((part) => !store.has(part))) throw store.damaged();
    directory.entries.set(name, state);
    if (!listing) continue;
    const child = new Directory(name, directory);
    directory.children.set(name, child);
    await loadDirectory(store, child, listing);
  }
  directory.base = { ref: base ?? ref, changed };
  directory.ref = ref;
}
