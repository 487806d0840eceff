// What a path holds. `undefined` stands for nothing.
import { readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { infoOf } from "../../env/look.ts";
import { readReal } from "../../env/pinned.ts";
import { digestIn, type Ref } from "./store.ts";

interface Stamped {
  /** Differs after any change. It starts with the time of that change. */
  stamp: string;
}

export interface Kept extends Stamped {
  kind: "file" | "link" | "folder";
  mode: number;
  /** The content, the link's target, or the folder's `Listing`. */
  ref: Ref;
  /** The user and group, where the user is not the one that Rein runs as. */
  owner?: [number, number];
}

export interface Unkept extends Stamped {
  kind: "unkept";
  reason: string;
  isFolder?: boolean;
}

export type State = Kept | Unkept;

export interface Change {
  path: string;
  before?: State;
  after?: State;
  /** Perhaps not this session's work: all of it (`unsure`), or a part (`edited`). */
  doubt?: "unsure" | "edited";
}

export interface Keeper {
  put(bytes: Uint8Array, earlier?: Ref): Ref;
}

const USER = process.geteuid?.();

export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ctimeMs}/${stats.mtimeMs}/${stats.size}/${stats.ino}` : "";

export const changedAt = ({ stamp }: Stamped): number => Number.parseFloat(stamp);

/** The part of a stamp that a move leaves as it is. */
export const identityOf = ({ stamp }: Stamped): string => stamp.slice(stamp.indexOf("/"));

/** How much earlier than the clock a file system may date a change. Some keep whole seconds. */
export const slackOf = (time: number): number => (time % 1000 === 0 ? 2000 : 16);

/** Equal for states that a restore could not tell apart. */
export function keyOf(state: State | undefined): string {
  if (!state) return "";
  if (state.kind === "unkept") return state.stamp;
  return `${state.kind} ${state.mode} ${state.kind === "folder" ? "" : digestIn(state.ref)}`;
}

/** For a path whose folders may have changed. What lies behind a link is not in the workspace. */
export function statInside(path: string): Stats | undefined {
  const stats = infoOf(path);
  return stats && realpathSync.native(dirname(path)) === dirname(path) ? stats : undefined;
}

export function unkept(stats: Stats | undefined, reason: string): Unkept {
  return { kind: "unkept", reason, stamp: stampOf(stats), ...(stats?.isDirectory() && { isFolder: true }) };
}

export function kept(kind: Kept["kind"], stats: Stats, ref: Ref): Kept {
  const state: Kept = { kind, mode: kind === "link" ? 0 : stats.mode & 0o7777, ref, stamp: stampOf(stats) };
  if (USER !== undefined && stats.uid !== USER) state.owner = [stats.uid, stats.gid];
  return state;
}

/** Reads one path, but not what a folder holds. */
export function capture(path: string, stats: Stats, keeper: Keeper, maxBytes: number, earlier?: Ref): State {
  if (stats.isDirectory()) return kept("folder", stats, "");
  if (!stats.isFile() && !stats.isSymbolicLink()) return unkept(stats, "not a regular file");
  if (stats.size > maxBytes) return unkept(stats, "too large");
  let bytes: Buffer;
  try {
    bytes = stats.isFile() ? readReal(path) : readlinkSync(path, "buffer");
  } catch {
    return unkept(stats, "unreadable");
  }
  return kept(stats.isFile() ? "file" : "link", stats, keeper.put(bytes, earlier));
}
