// Changes to a JSON file, under `<path>.lock`, the lock that pi takes too.
import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { editJson, type JsonChange } from "./json-edit.ts";
import { parseJsonObject } from "./json-file.ts";
import { declaredEncoding, readText, writeAtomically } from "./text-file.ts";

export type { JsonChange };

const LOCK_OPTIONS = {
  realpath: false,
  stale: 30_000,
  // The default throws outside any promise, which would end the host's process.
  onCompromised: (): void => {},
};

function lockfileFor(path: string): typeof import("proper-lockfile") {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return require("proper-lockfile");
}

/** Holds `<path>.lock` while `work` runs. */
export async function withFileLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const retries = { retries: 240, minTimeout: 10, maxTimeout: 250, randomize: true };
  const release = await lockfileFor(path).lock(path, { ...LOCK_OPTIONS, retries });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Reads a JSON file again under its lock and changes single values. Comments, layout and other keys stay. */
export function updateJsonFile(
  path: string,
  decide: (current: Record<string, any>) => JsonChange[] | Promise<JsonChange[]>,
  mode?: number,
): Promise<void> {
  return withFileLock(path, async () => {
    const before = readForEditing(path);
    saveChanges(path, before, await decide(parseJsonObject(before, path)), mode);
  });
}

/** For the few methods of pi's API that promise a finished write. */
export function updateJsonFileSync(path: string, changes: JsonChange[]): void {
  const release = lockSync(path);
  try {
    saveChanges(path, readForEditing(path), changes);
  } finally {
    release();
  }
}

/** Waits two seconds for the lock. The library retries only in its asynchronous form. */
function lockSync(path: string): () => void {
  for (let attempt = 0; attempt < 100; attempt++) {
    try {
      return lockfileFor(path).lockSync(path, LOCK_OPTIONS);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
  throw new Error(`${path} is locked by another program. Try again shortly.`);
}

/** Letters in another encoding are read as U+FFFD, and would be saved so. */
function readForEditing(path: string): string {
  const text = readText(path) || "{}\n";
  const bytes = text.includes("\ufffd") ? readFileSync(path) : undefined;
  if (bytes && declaredEncoding(bytes) === "utf-8" && !isUtf8(bytes)) {
    const line = text.slice(0, text.indexOf("\ufffd")).split("\n").length;
    throw new Error(`${path}:${line}: not UTF-8, so a change would damage its text. Save the file as UTF-8.`);
  }
  return text;
}

function saveChanges(path: string, before: string, changes: JsonChange[], mode?: number): void {
  const text = editJson(before, changes);
  if (text === before) return;
  // A file that was damaged already is left for its owner to mend.
  parseJsonObject(text, path);
  writeAtomically(path, text, mode);
}
