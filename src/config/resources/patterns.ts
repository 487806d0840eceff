import { basename, dirname, relative, sep } from "node:path";
import { resolvePath } from "../../disk/paths.ts";

/** Whether an entry of a resource list switches resources on or off, as opposed to naming where some are. */
export const isSwitch = (entry: string): boolean => /^[!+-]/.test(entry);
export const isGlob = (entry: string): boolean => /[*?{]/.test(entry);
export const withSlashes = (path: string): string => path.replaceAll(sep, "/");

export function picomatch(): typeof import("picomatch") {
  return require("picomatch") as typeof import("picomatch");
}

/** A skill, and an extension with a folder of its own, answer to the folder's name too. */
function namesOf(path: string): string[] {
  return /^(skill\.md|index\.[jt]s)$/i.test(basename(path)) ? [path, dirname(path)] : [path];
}

export function matchesExactly(path: string, entry: string, base: string): boolean {
  return path === entry || namesOf(path).includes(resolvePath(entry, base));
}

function matchesPattern(path: string, pattern: string, base: string): boolean {
  if (matchesExactly(path, pattern, base)) return true;
  const forms = namesOf(path).flatMap((name) => [relative(base, name), basename(name), name].map(withSlashes));
  if (!isGlob(pattern) && !pattern.includes("[")) return forms.includes(pattern);
  const matches = picomatch()(pattern.startsWith("~") ? withSlashes(resolvePath(pattern)) : pattern, { dot: true });
  return forms.some((form) => matches(form));
}

/**
 * What a list says about one resource, if anything. From weakest to strongest: a plain pattern includes it,
 * `!pattern` excludes it, `+path` includes it and `-path` excludes it.
 */
export function verdict(path: string, entries: string[], base: string): boolean | undefined {
  const marked = (mark: string): string[] => entries.flatMap((entry) => (entry[0] === mark ? entry.slice(1) : []));
  if (marked("-").some((entry) => matchesExactly(path, entry, base))) return false;
  if (marked("+").some((entry) => matchesExactly(path, entry, base))) return true;
  if (marked("!").some((entry) => matchesPattern(path, entry, base))) return false;
  return entries.some((entry) => !isSwitch(entry) && matchesPattern(path, entry, base)) || undefined;
}
