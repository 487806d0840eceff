import { isRecord } from "./json.ts";

export type JsonSchema = Record<string, any>;

export function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}

/**
 * A copy of `value` without the slips that models make: `"42"` for a number, JSON in a string, a lone item for a
 * list, and `null` for a property that may be left out. What already has a permitted type is never changed.
 */
export function coerce(schema: JsonSchema | undefined, value: unknown): unknown {
  const choices = alternatives(schema);
  let match = choices.filter((choice) => accepts(choice, value));
  let mended = value;
  for (const choice of match.length ? [] : choices) {
    mended = convert(choice.type, value);
    if (!accepts(choice, mended)) continue;
    match = [choice];
    break;
  }
  if (!match.length) mended = value;

  // Where several shapes could be meant, a guess might spoil a valid value.
  const shape = match.length === 1 ? match[0] : undefined;
  if (Array.isArray(mended)) return mended.map((item) => coerce(shape?.items, item));
  if (!isRecord(mended)) return mended;
  const entries = Object.entries(mended).flatMap(([name, item]) => {
    const property = shape?.properties?.[name];
    const optional = property && !shape?.required?.includes(name);
    if (item === null && optional && !alternatives(property).some((choice) => accepts(choice, null))) return [];
    return [[name, coerce(property, item)]];
  });
  return Object.fromEntries(entries);
}

/** Spells a union out, so that each member has at most one `type`. */
function alternatives(schema: JsonSchema | undefined): JsonSchema[] {
  if (!isRecord(schema)) return [];
  if (Array.isArray(schema.type)) return schema.type.map((type) => ({ ...schema, type }));
  const members = schema.type ? undefined : (schema.anyOf ?? schema.oneOf);
  return Array.isArray(members) ? members.flatMap(alternatives) : [schema];
}

function accepts(choice: JsonSchema, value: unknown): boolean {
  return choice.type ? hasType(value, choice.type) : (choice.enum?.includes(value) ?? true);
}

function convert(type: string, value: unknown): unknown {
  if (value === null) return value;
  const parsed = typeof value === "string" ? parse(value) : value;
  if (type !== "array") return parsed;
  return Array.isArray(parsed) ? parsed : [value];
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text;
  }
}
