import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import type { FileInfo } from "./environment.ts";

/** Where a write to this path would land: links are resolved even when they lead to nothing yet. */
export function realPathOf(path: string): string {
  // Asked first, because the sandbox resolves many absent paths and a thrown error costs far more.
  if (existsSync(path) || dirname(path) === path) return realpathSync.native(path);
  const folder = realPathOf(dirname(path));
  const place = join(folder, basename(path));
  if (!isLink(place)) return place;
  // Throws on a loop of links.
  statSync(place, { throwIfNoEntry: false });
  // Not joined, since a ".." in the target must be taken after the links before it.
  const target = readlinkSync(place);
  return realPathOf(isAbsolute(target) ? target : folder + sep + target);
}

function isLink(place: string): boolean {
  try {
    return !!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code !== "ENOTDIR") throw cause;
    const message = `${dirname(place)} is a file, not a folder, so nothing can be in it (ENOTDIR). Use another path, or move that file.`;
    throw Object.assign(new Error(message, { cause }), { code });
  }
}

export function localFileInfo(realPath: string): FileInfo | undefined {
  const stats = statSync(realPath, { throwIfNoEntry: false });
  if (!stats) return undefined;
  return {
    kind: stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "special",
    size: stats.size,
    // Replacing a file gives it a new inode, unless it has several hard links.
    identity: stats.isFile() && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : realPath,
    changedAt: stats.ctimeMs,
  };
}
