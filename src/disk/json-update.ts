import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { parseJsonObject } from "./json-file.ts";
import { readText, writeAtomically } from "./text-file.ts";

/** The keys that lead to a value, and its new content. `undefined` removes it. */
export type JsonChange = [keys: (string | number)[], value: unknown];

/** Holds `<path>.lock`, the lock that pi takes too, while `work` runs. */
export async function withFileLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const { lock } = require("proper-lockfile") as typeof import("proper-lockfile");
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const release = await lock(path, {
    realpath: false,
    stale: 30_000,
    retries: { retries: 240, minTimeout: 10, maxTimeout: 250, randomize: true },
    // The default throws outside any promise, which would end the host's process.
    onCompromised: () => {},
  });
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
    const { applyEdits, modify } = require("jsonc-parser") as typeof import("jsonc-parser");
    const before = readText(path) || "{}\n";
    const formattingOptions = { insertSpaces: !/^\t/m.test(before), tabSize: /^ +/m.exec(before)?.[0].length ?? 2 };
    let text = before;
    for (const [keys, value] of await decide(parseJsonObject(before, path))) {
      text = applyEdits(text, modify(text, keys, value, { formattingOptions }));
    }
    if (text !== before) writeAtomically(path, text, mode);
  });
}
