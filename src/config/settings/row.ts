import { isRecord } from "../../protocol/json.ts";
import { THINKING_LEVELS, type ThinkingLevel } from "../../protocol/model.ts";

/** Which of a package's resources load. With `autoload: false`, only those that the lists name. */
export interface PackageFilter {
  source: string;
  autoload?: boolean;
  extensions?: string[];
  skills?: string[];
  prompts?: string[];
  themes?: string[];
}
export type PackageSource = string | PackageFilter;

export interface CompactionModelOverride {
  reserveTokens?: number;
  keepRecentTokens?: number;
}

interface Types {
  string: string;
  boolean: boolean;
  number: number;
  count: number;
  strings: string[];
  object: Record<string, any>;
  packages: PackageSource[];
  levelsByModel: Record<string, ThinkingLevel>;
  tokensByModel: Record<string, CompactionModelOverride>;
}

/** One setting. Its value has the `type`, or is one of the `values`. */
export interface Row {
  type?: keyof Types;
  values?: readonly (string | number | boolean)[];
  default?: unknown;
  /** A number outside these bounds counts as the nearer one. */
  range?: readonly [least: number, most: number];
  /** `false` where a project may not set it, even a trusted one. */
  project?: boolean;
  /** Rein does not act on this setting of pi's, or on these values of it. */
  unsupported?: true | readonly string[];
}

export type ValueOf<R> =
  | (R extends { type: infer T extends keyof Types } ? Types[T] : never)
  | (R extends { values: readonly (infer V)[] } ? V : never);

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isStrings = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === "string");
const isMapOf = (value: unknown, test: (item: any) => boolean): boolean =>
  isRecord(value) && Object.values(value).every(test);

function isPackage(entry: unknown): boolean {
  if (!isRecord(entry)) return typeof entry === "string";
  const lists = [entry.extensions, entry.skills, entry.prompts, entry.themes];
  return typeof entry.source === "string" && lists.every((list) => isStrings(list ?? []));
}

const TYPES: Record<keyof Types, [expected: string, test: (value: unknown) => boolean]> = {
  string: ["text", (value) => typeof value === "string"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  number: ["a number from 0 up", (value) => Number.isFinite(value) && (value as number) >= 0],
  count: ["a whole number from 0 up", isCount],
  strings: ["a list of strings", isStrings],
  object: ["an object", isRecord],
  packages: [
    'a list of sources, or of objects with a "source" and lists of patterns',
    (value) => Array.isArray(value) && value.every(isPackage),
  ],
  levelsByModel: [
    "an object with a thinking level for each model",
    (value) => isMapOf(value, (level) => THINKING_LEVELS.includes(level)),
  ],
  tokensByModel: [
    "an object with whole token counts for each model",
    (value) => isMapOf(value, (tokens) => isMapOf(tokens, isCount)),
  ],
};

/** What text such as " High", "5" or "false" plainly means. */
function meaningOf(text: string): string | number | boolean {
  const word = text.trim().toLowerCase();
  if (word === "true" || word === "false") return word === "true";
  return /^\d+(\.\d+)?$/.test(word) ? Number(word) : word;
}

/** The value as the row spells it, or `undefined` where the row does not take it. */
export function accepted(row: Row, value: unknown): unknown {
  const takes = (one: unknown): boolean =>
    !!((row.type && TYPES[row.type][1](one)) || row.values?.includes(one as never));
  const readings = typeof value === "string" ? [value, meaningOf(value)] : [value];
  const taken = readings.find(takes);
  if (!row.range || typeof taken !== "number") return taken;
  return Math.max(row.range[0], Math.min(row.range[1], Math.floor(taken)));
}

export function mismatch(name: string, row: Row, value: unknown): string {
  const choices = [...(row.type ? [TYPES[row.type][0]] : []), ...(row.values ?? []).map((one) => JSON.stringify(one))];
  return `"${name}" must be ${choices.join(" or ")}, not ${String(JSON.stringify(value)).slice(0, 80)}.`;
}
