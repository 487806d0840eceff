import { isDeepStrictEqual } from "node:util";
import { type JsonChange, updateJsonFile } from "../../disk/json-update.ts";
import { isRecord } from "../../protocol/json.ts";
import { valueAt } from "./layer.ts";

/** The smallest edits from one value to another, so that comments inside lists and objects stay. */
function changesBetween(keys: JsonChange[0], before: unknown, after: unknown): JsonChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isRecord(before) && isRecord(after)) {
    const names = Object.keys({ ...before, ...after });
    return names.flatMap((name) => changesBetween([...keys, name], before[name], after[name]));
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return [[keys, after]];
  const kept = [...before];
  const changes: JsonChange[] = [];
  for (let index = 0; index < Math.max(kept.length, after.length); ) {
    if (kept.length > after.length && !isDeepStrictEqual(kept[index], after[index])) {
      kept.splice(index, 1);
      changes.push([[...keys, index], undefined]);
    } else {
      changes.push(...changesBetween([...keys, index], kept[index], after[index]));
      index++;
    }
  }
  return changes;
}

export function updateSetting(path: string, keys: string[], change: (current: any) => unknown): Promise<void> {
  return updateJsonFile(path, (file) => {
    const at = Object.hasOwn(file, keys.join(".")) ? [keys.join(".")] : keys;
    const before = valueAt(file, at);
    return changesBetween(at, before, change(before));
  });
}
