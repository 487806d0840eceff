import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPathOf } from "../local-paths.ts";

/** Resolves links, and notes each one on the way, since a hidden folder has to be given its links back. */
export function resolveNoting(path: string, links: Map<string, string>): string {
  try {
    // Most paths of the policy do not exist, and finding that out by an exception is slow.
    if (!infoOf(path) && path !== dirname(path)) return join(resolveNoting(dirname(path), links), basename(path));
    const real = realPathOf(path);
    if (real !== path) {
      const place = join(resolveNoting(dirname(path), links), basename(path));
      if (place !== real) links.set(place, real);
    }
    return real;
  } catch {
    // What the user cannot reach, a command cannot reach either.
    return path;
  }
}

export const realOf = (path: string): string => resolveNoting(path, new Map());

/** A set, or a map by path. */
export type Paths = { has(path: string): boolean };

/** The path itself or the closest folder above it that is among `paths`. */
export function nearest(paths: Paths, path: string): string | undefined {
  for (let at = path; ; at = dirname(at)) {
    if (paths.has(at)) return at;
    if (at === dirname(at)) return undefined;
  }
}

function orElse<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export const entriesOf = (folder: string): Dirent[] => orElse([], () => readdirSync(folder, { withFileTypes: true }));

export const infoOf = (path: string): Stats | undefined =>
  orElse(undefined, () => lstatSync(path, { throwIfNoEntry: false }));

/** Empty for anything but a regular file: a FIFO in its place would block the reader. */
export const fileText = (path: string): string =>
  infoOf(path)?.isFile() ? orElse("", () => readFileSync(path, "utf8")) : "";
