import type { JsonChange } from "./json-edit.ts";
import { parseJsonObject } from "./json-file.ts";
import { LOCK_OPTIONS, lockfileFor, save } from "./json-save.ts";
import { readText } from "./text-file.ts";

export type { JsonChange };

/** Holds `<path>.lock`, the lock that pi takes too, while `work` runs. */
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
    const before = readText(path) || "{}\n";
    save(path, before, await decide(parseJsonObject(before, path)), mode);
  });
}
