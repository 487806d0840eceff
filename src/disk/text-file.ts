import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/** A UTF-8 file without its byte-order mark, or `undefined` where there is no such file. */
export function readText(path: string): string | undefined {
  // Most files that start-up looks for are absent, and a thrown ENOENT costs more than asking first.
  return existsSync(path) ? readFileSync(path, "utf8").replace(/^\ufeff/, "") : undefined;
}

/** Replaces a file in one step, through any symlink. A new file and new folders are private to the user. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.${Math.random().toString(36).slice(2)}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, content, { flag: "wx", flush: true, mode: mode ?? existing?.mode ?? 0o600 });
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
