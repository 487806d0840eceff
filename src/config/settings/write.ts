import { changesBetween } from "../../disk/json-edit.ts";
import { updateJsonFile } from "../../disk/json-update.ts";
import { valueAt } from "./layer.ts";

export function updateSetting(path: string, keys: string[], change: (current: any) => unknown): Promise<void> {
  return updateJsonFile(path, (file) => {
    const at = Object.hasOwn(file, keys.join(".")) ? [keys.join(".")] : keys;
    const before = valueAt(file, at);
    return changesBetween(at, before, change(before));
  });
}
