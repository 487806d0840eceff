// What git would ignore, whether or not the folder is a repository.
import { join } from "node:path";
import type { Ignore } from "ignore";
import { fileText } from "../../../env/look.ts";
import { below } from "../paths.ts";

/** One ignore file, and those of the folders above it. */
export interface IgnoreRules {
  folder: string;
  text: string;
  compiled?: Ignore;
  outer?: IgnoreRules;
}

const ALWAYS_IGNORED = "node_modules/\n__pycache__/\n.venv/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\n";

export const baseRules = (): IgnoreRules => ({ folder: "", text: ALWAYS_IGNORED });

/** The rules for what a folder holds. `place` is its absolute path, and a checkout has git's `excludes`. */
export function rulesIn(place: string, folder: string, outer: IgnoreRules, excludes?: string): IgnoreRules {
  const text = fileText(join(place, ".gitignore"));
  if (excludes === undefined) return { folder, text, outer };
  // A repository starts afresh: the rules around it do not reach inside.
  return { folder, text: `${ALWAYS_IGNORED}${excludes}\n${text}` };
}

/** A folder's path ends with a slash. */
export function ignores(innermost: IgnoreRules, path: string): boolean {
  for (let rules: IgnoreRules | undefined = innermost; rules; rules = rules.outer) {
    rules.compiled ??= matcher(rules.text);
    const { ignored, unignored } = rules.compiled.test(below(rules.folder, path));
    if (ignored || unignored) return ignored;
  }
  return false;
}

export function matcher(text: string): Ignore {
  return (require("ignore") as typeof import("ignore"))({ ignorecase: false, allowRelativePaths: true }).add(text);
}
