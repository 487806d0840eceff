// What a path holds. `undefined` stands for nothing.
import { createHash, type Hash } from "node:crypto";
import { closeSync, fstatSync, readlinkSync, readSync, type Stats } from "node:fs";
import { native, openExactly } from "./files.ts";
import { isSliceOver, nextSlice } from "./slices.ts";
import type { CheckpointStore, Ref } from "./store.ts";

interface Attributes {
  mode: number;
  /** Differs after any change. It starts with the time of that change and ends with the inode. */
  stamp: string;
  /** The user and group, where the user is not the one that Rein runs as. */
  owner?: [number, number];
}

export interface Content extends Attributes {
  kind: "file" | "link";
  /** The name that git gives these bytes. */
  hash: string;
  size: number;
  /** The bytes in the store. Absent where git's objects have them. */
  parts?: Ref[];
  /** For git's index, a digest of what is staged. Its bytes also change with every `git status`. */
  staged?: string;
  ignored?: boolean;
  /** It was read so soon after a change that another may have left the stamp as it is. */
  racy?: boolean;
}

export interface Folder extends Attributes {
  kind: "folder";
}

/** Something that is known to be there, but of which there is no copy. */
export interface Unkept {
  kind: "unkept";
  reason: string;
  /** Empty where changes are not followed. */
  stamp: string;
  /** Absent for a folder. */
  size?: number;
}

/** `ref` is a branch, tag or stash, whether git has it loose or packed. `objects` is a repository's object folder. */
export type State = Content | Folder | Unkept | { kind: "ref"; value: string } | { kind: "objects" };

export interface Change {
  /** Relative to the workspace. Only the git folder of a linked worktree or a submodule lies outside. */
  path: string;
  before?: State;
  after?: State;
  /** Absent for this session's work. `both` is partly someone else's. */
  by?: "other" | "both";
  /** The git folder that the path lies in. */
  repository?: string;
  /** For a branch, that HEAD named it. */
  isCheckedOut?: boolean;
  /** The file came from a place of which there is no copy. */
  isMovedIn?: boolean;
}

export const REASONS = {
  generated: "dependencies or build output",
  tooLarge: "too large",
  tooMany: "too many files",
  pastLimit: "past the limits of a checkpoint",
  worktree: "another worktree",
  special: "not a regular file",
  unreadable: "unreadable",
} as const;

/** Files are kept in parts, so that a database or a log costs only the parts that changed. */
export const PART_BYTES: number = 64 << 10;
/** So much is copied in no time. */
export const SMALL_BYTES: number = 256 << 10;
/** How much earlier than the clock a file system may date a change. Some keep whole seconds. */
export const slackOf = (time: number): number => (time % 1000 === 0 ? 2000 : 16);
const USER = process.geteuid?.();

type FileStats = Pick<Stats, "ctimeMs" | "mtimeMs" | "size" | "ino" | "mode" | "uid" | "gid" | "isFile">;

/** Joined, since a template would keep its parts in memory, for every file. */
export const stampOf = ({ ctimeMs, mtimeMs, size, ino }: FileStats): string =>
  [ctimeMs, mtimeMs - ctimeMs, size, ino].join("/");
export const stampIn = (state?: State): string => (state && "stamp" in state ? state.stamp : "");
export const isContent = (state?: State): state is Content => state?.kind === "file" || state?.kind === "link";
export const isUnkeptFolder = (state?: State): state is Unkept & { size: undefined } =>
  state?.kind === "unkept" && state.size === undefined;
export const isFolder = (state?: State): boolean => state?.kind === "folder" || isUnkeptFolder(state);
export const blobHash = (size: number): Hash => createHash("sha1").update(`blob ${size}\0`);

/** Equal for states that a restore could not tell apart. */
export function keyOf(state: State | undefined): string {
  if (!state) return "";
  switch (state.kind) {
    case "unkept":
      return `unkept ${state.stamp}`;
    case "folder":
      return `folder ${state.mode}`;
    case "ref":
      return `ref ${state.value}`;
    case "objects":
      return "objects";
    default:
      return state.staged ?? `${state.kind} ${state.mode} ${state.hash}`;
  }
}

export function isSame(a: State | undefined, b: State | undefined): boolean {
  if (a?.kind === b?.kind) return keyOf(a) === keyOf(b);
  // Of an unkept file, the stamp is all that is known.
  return (a?.kind === "unkept" || b?.kind === "unkept") && stampIn(a) !== "" && stampIn(a) === stampIn(b);
}

export function unkept(stats: Stats, reason: string, stamp: string = stampOf(stats)): Unkept {
  return { kind: "unkept", reason, stamp, ...(!stats.isDirectory() && { size: stats.size }) };
}

function withOwner<Kept extends Attributes>(state: Kept, { uid, gid }: FileStats): Kept {
  if (USER !== undefined && uid !== USER) state.owner = [uid, gid];
  return state;
}

export const permissionsOf = ({ mode }: FileStats): number => mode & 0o7777;

export const folderState = (stats: Stats): Folder =>
  withOwner({ kind: "folder", mode: permissionsOf(stats), stamp: stampOf(stats) }, stats);

export function contentState(stats: FileStats, hash: string): Content {
  const [kind, mode] = stats.isFile() ? (["file", permissionsOf(stats)] as const) : (["link", 0] as const);
  return withOwner({ kind, mode, stamp: stampOf(stats), hash, size: stats.size }, stats);
}

/** Reads one path, but not what a folder holds. Without a store, it only hashes. */
export async function capture(path: string, stats: Stats, store?: CheckpointStore, earlier?: State): Promise<State> {
  if (stats.isDirectory()) return folderState(stats);
  if (!stats.isFile() && !stats.isSymbolicLink()) return unkept(stats, REASONS.special, "");
  const startedAt = Date.now();
  const old = isContent(earlier) ? earlier.parts : undefined;
  let link: Buffer | undefined;
  let file: number | undefined;
  try {
    if (stats.isFile()) file = openExactly(path);
    else link = readlinkSync(native(path), "buffer");
  } catch {
    return unkept(stats, REASONS.unreadable);
  }
  try {
    const opened = file === undefined ? stats : fstatSync(file);
    const size = link?.length ?? opened.size;
    const [hash, parts] = [blobHash(size), [] as Ref[]];
    const buffer = link ?? Buffer.allocUnsafe(Math.min(PART_BYTES, size));
    for (let offset = 0; offset < size; offset += PART_BYTES) {
      if (offset && isSliceOver()) await nextSlice();
      const part = buffer.subarray(0, size - offset);
      if (file !== undefined && (!opened.isFile() || readSync(file, part, 0, part.length, offset) < part.length)) {
        return unkept(opened, "changed while it was read");
      }
      hash.update(part);
      if (store) parts.push(store.put(part, old?.[parts.length]));
    }
    const state = contentState(opened, hash.digest("hex"));
    state.size = size;
    if (store) state.parts = parts;
    if (opened.ctimeMs > startedAt - slackOf(opened.ctimeMs)) state.racy = true;
    return state;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
