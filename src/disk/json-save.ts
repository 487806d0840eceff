import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { editJson, type JsonChange } from "./json-edit.ts";
import { parseJsonObject } from "./json-file.ts";
import { readText, writeAtomically } from "./text-file.ts";

export const LOCK_OPTIONS = {
  realpath: false,
  stale: 30_000,
  // The default throws outside any promise, which would end the host's process.
  onCompromised: (): void => {},
};

export function lockfileFor(path: string): typeof import("proper-lockfile") {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return require("proper-lockfile");
}

/** `updateJsonFile` for the few methods of pi's API that promise a finished write. It waits two seconds for the lock. */
export function updateJsonFileSync(path: string, changes: JsonChange[]): void {
  let release: (() => void) | undefined;
  for (let attempt = 1; !release; attempt++) {
    try {
      release = lockfileFor(path).lockSync(path, LOCK_OPTIONS);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      if (attempt === 100) throw new Error(`${path} is locked by another program. Try again shortly.`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
  try {
    save(path, readText(path) || "{}\n", changes);
  } finally {
    release();
  }
}

export function save(path: string, before: string, changes: JsonChange[], mode?: number): void {
  const text = editJson(before, changes);
  if (text === before) return;
  // A file that was damaged already is left for its owner to mend.
  parseJsonObject(text, path);
  writeAtomically(path, text, mode);
}
