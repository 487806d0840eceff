// Which paths a snapshot leaves out: those that git would ignore, whether or not the folder is a repository.
import { join } from "node:path";
import type { Ignore } from "ignore";
import { fileText } from "../../env/look.ts";
import { digest } from "./store.ts";
import { trackedIn } from "./tracked.ts";

/** One ignore file, and those of the folders above it. */
export interface IgnoreRules {
  digest: string;
  folder: string;
  text: string;
  compiled?: Ignore;
  outer?: IgnoreRules;
  /** Whether the repository that the rules belong to tracks a path. */
  tracks?(path: string): boolean;
}

const ALWAYS_IGNORED = "node_modules/\n__pycache__/\n.venv/\n";

export const baseRules = (): IgnoreRules => ({ digest: "", folder: "", text: ALWAYS_IGNORED });

/** The rules for what a folder holds. `place` is its absolute path, and `folder` its path in the workspace. */
export function rulesIn(place: string, folder: string, names: string[], outer: IgnoreRules): IgnoreRules {
  const isRepository = names.includes(".git");
  if (!isRepository && !names.includes(".gitignore")) return outer;
  const own = fileText(join(place, ".gitignore"));
  // A repository starts afresh: the rules around it do not reach inside.
  const text = isRepository ? `${ALWAYS_IGNORED}${fileText(join(place, ".git/info/exclude"))}\n${own}` : own;
  const rules = { digest: digest(`${outer.digest}${folder}\0${text}`), folder, text };
  if (!isRepository) return { ...rules, outer, tracks: outer.tracks };
  const isTracked = trackedIn(place);
  return { ...rules, tracks: (path) => isTracked(below(folder, path)) };
}

/** A folder's path ends with a slash. */
export function ignores(innermost: IgnoreRules | undefined, path: string): boolean {
  for (let rules = innermost; rules; rules = rules.outer) {
    rules.compiled ??= matcher(rules.text);
    const { ignored, unignored } = rules.compiled.test(below(rules.folder, path));
    if (ignored || unignored) return ignored && !innermost?.tracks?.(path);
  }
  return false;
}

export function matcher(text: string): Ignore {
  return (require("ignore") as typeof import("ignore"))({ ignorecase: false, allowRelativePaths: true }).add(text);
}

const below = (folder: string, path: string): string => (folder ? path.slice(folder.length + 1) : path);
