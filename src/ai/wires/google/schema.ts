import type { JsonSchema } from "../../../protocol/json.ts";
import { mapSchema } from "../../request/schema.ts";

/** The JSON Schema keywords that Gemini documents. Arguments are still validated against the rest when they arrive. */
const KEYWORDS = new Set(
  `$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems minimum maximum
  anyOf oneOf properties additionalProperties required`.split(/\s+/),
);

function adapt(original: JsonSchema): JsonSchema {
  const node = { ...original };
  for (const member of node.allOf ?? []) {
    const properties = member.properties && { ...node.properties, ...member.properties };
    Object.assign(
      node,
      member,
      properties && { properties, required: [...(node.required ?? []), ...(member.required ?? [])] },
    );
  }
  if ("const" in node) node.enum = [node.const];
  // Gemini takes only strings and numbers in an enum.
  if (node.enum?.some((value: unknown) => typeof value !== "string" && typeof value !== "number")) {
    const values = node.enum.filter((value: unknown) => value !== null);
    if (!values.length) node.type ??= "null";
    node.enum = values.length && values.every((value: unknown) => typeof value !== "boolean") ? values : undefined;
  }
  if (node.enum) node.type ??= typeof node.enum[0];
  const options: JsonSchema[] = node.anyOf ?? node.oneOf ?? [];
  if (options.length && options.every((option) => option.enum && option.type === options[0]?.type)) {
    Object.assign(node, {
      type: options[0]?.type,
      enum: options.flatMap((option) => option.enum),
      anyOf: undefined,
      oneOf: undefined,
    });
  }
  if (Array.isArray(node.items)) Object.assign(node, { prefixItems: node.items, items: undefined });
  if (node.patternProperties) node.additionalProperties = Object.values(node.patternProperties)[0];
  node.$defs ??= node.definitions;
  if (node.$ref) return { $ref: node.$ref.replace("#/definitions/", "#/$defs/"), $defs: node.$defs };
  return Object.fromEntries(
    Object.entries(node).filter(([keyword, value]) => KEYWORDS.has(keyword) && value !== undefined),
  );
}

/** `schema` in the subset that Gemini takes. Above all, a union of literals becomes an enum. */
export function googleSchema(schema: JsonSchema): JsonSchema {
  return mapSchema(schema, adapt);
}
