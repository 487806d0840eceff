import { isRecord, type JsonSchema, tryJson } from "./json.ts";

export function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}

/**
 * A copy of `value` without the slips that models make: `"42"` for a number, JSON in a string, a lone item for a
 * list, and `null` for a property that may be left out. What already has a permitted type is never changed.
 */
export function coerce(schema: JsonSchema | undefined, value: unknown): unknown {
  const { mended, shape } = fit(alternatives(schema), value);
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

/** The value in a type that one of the choices takes, and the shape that it then has. */
function fit(choices: JsonSchema[], value: unknown): { mended: unknown; shape?: JsonSchema } {
  const matches = choices.filter((choice) => accepts(choice, value));
  // Where several shapes could be meant, a guess might spoil a valid value.
  if (matches.length > 0) return { mended: value, shape: matches.length === 1 ? matches[0] : undefined };
  for (const shape of choices) {
    const mended = convert(shape.type, value);
    if (accepts(shape, mended)) return { mended, shape };
  }
  return { mended: value };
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
  const parsed = typeof value === "string" ? (tryJson(value) ?? value) : value;
  if (type !== "array") return parsed;
  return Array.isArray(parsed) ? parsed : [value];
}
