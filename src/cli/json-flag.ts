import { parseJsonObject } from "../disk/json-file.ts";
import { resolvePath } from "../disk/paths.ts";
import { readText } from "../disk/text-file.ts";

export function readJsonFlag(name: string, path: string): Record<string, unknown> {
  const text = readText(resolvePath(path));
  if (!text?.trim()) throw new Error(`--${name}: ${path} is ${text === undefined ? "not there" : "empty"}.`);
  return parseJsonObject(text, path);
}
