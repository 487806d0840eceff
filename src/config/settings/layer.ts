import { isRecord } from "../../protocol/json.ts";
import { accepted, mismatch, type Row } from "./row.ts";
import { DISPLAY, rowOf, SETTINGS } from "./table.ts";

/** The settings of one file, as nested objects. */
export type Layer = Record<string, any>;
export type SettingsScope = "global" | "project";

export function valueAt(layer: Layer, keys: string[]): any {
  return keys.reduce((value, key) => value?.[key], layer);
}

/** A copy with one value replaced, or removed where it is `undefined`. */
export function withValue(layer: Layer, [key = "", ...deeper]: string[], value: unknown): Layer {
  if (value === undefined && layer[key] === undefined) return layer;
  const copy = { ...layer, [key]: deeper.length > 0 ? withValue(layer[key] ?? {}, deeper, value) : value };
  if (copy[key] === undefined) delete copy[key];
  return copy;
}

/** Objects merge key by key; anything else is replaced. */
export function mergeLayers(under: Layer, over: Layer): Layer {
  const merged = Object.entries(over).map(([key, value]) => [
    key,
    isRecord(value) && isRecord(under[key]) ? mergeLayers(under[key], value) : value,
  ]);
  return { ...under, ...Object.fromEntries(merged) };
}

/** Reads the spellings that earlier versions of pi wrote. */
function modernised(file: Layer): Layer {
  const { queueMode, showCacheMissNotices, skills, retry, websockets } = file;
  const implied: Layer = {};
  if (queueMode) implied.steeringMode = queueMode;
  if (websockets) implied.transport = "websocket";
  if (showCacheMissNotices) implied.notices = { cacheMisses: true };
  if (retry?.maxDelayMs !== undefined) implied.retry = { provider: { maxRetryDelayMs: retry.maxDelayMs } };
  if (!isRecord(skills)) return mergeLayers(implied, file);
  implied.enableSkillCommands = skills.enableSkillCommands;
  return mergeLayers(implied, { ...file, skills: skills.customDirectories });
}

/** Nothing, where the name is no section's. */
const firstSettingIn = (section: string): string | undefined =>
  Object.keys(SETTINGS).find((name) => name.startsWith(`${section}.`));

export function isUnsupported(row: Row, value: unknown): boolean {
  return row.unsupported === true ? value !== row.default : !!row.unsupported?.includes(value as string);
}

/** Holds a file's settings against the table. What is safe to pass over becomes a warning; the rest throws. */
export function checkLayer(file: Layer, scope: SettingsScope, origin: string): { layer: Layer; warnings: string[] } {
  const warnings: string[] = [];
  const warn = (text: string): undefined => void warnings.push(`${origin}: ${text}`);

  function checkSetting(name: string, row: Row, given: unknown): unknown {
    if (scope === "project" && row.project === false) {
      return warn(`"${name}" is ignored here, because only your own settings can set it.`);
    }
    const value = accepted(row, given);
    if (value === undefined) {
      if (name in DISPLAY) return warn(mismatch(name, row, given));
      throw new Error(`${origin}: ${mismatch(name, row, given)}`);
    }
    if (isUnsupported(row, value)) warn(`"${name}": ${JSON.stringify(value)} is not supported by Rein.`);
    return value;
  }

  function checkValue(name: string, given: unknown): unknown {
    const row = rowOf(name);
    if (row) return checkSetting(name, row, given);
    const member = firstSettingIn(name);
    if (member) {
      if (isRecord(given)) return checkSection(given, `${name}.`);
      const problem = mismatch(name, { type: "object" }, given);
      if (member in DISPLAY) return warn(problem);
      throw new Error(`${origin}: ${problem}`);
    }
    // Extensions keep keys of their own here, so an unknown one is worth a word only where it looks like a slip.
    const meant = Object.keys(SETTINGS).find((known) => known.toLowerCase() === name.toLowerCase());
    if (meant) warn(`"${name}" is not a setting. Did you mean "${meant}"?`);
    else if (name.startsWith("rein.")) warn(`"${name}" is not a setting of this version of Rein.`);
    return given;
  }

  function checkSection(section: Layer, prefix: string): Layer {
    let checked: Layer = {};
    for (const [key, given] of Object.entries(section)) {
      if (given === null || given === undefined) continue;
      // The docs name settings with dots, and people type them so.
      const name = prefix + key;
      const keys = rowOf(name) || firstSettingIn(name) ? key.split(".") : [key];
      checked = mergeLayers(checked, withValue({}, keys, checkValue(name, given)));
    }
    return checked;
  }

  return { layer: checkSection(modernised(file), ""), warnings };
}
