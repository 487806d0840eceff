import { realpathSync } from "node:fs";
import { dirname, sep } from "node:path";

/** A folder, then each folder above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The path with its links followed, where it exists. */
export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export const isBelow = (path: string, folder: string): boolean =>
  path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const isWithin = (path: string, folder: string): boolean => path === folder || isBelow(path, folder);
