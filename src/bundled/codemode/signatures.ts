// Tools as TypeScript, which says in fewer tokens what a JSON Schema says.

import type { ToolInfo } from "rein-agent";
import { oneLine } from "rein-agent";
import { firstSentence } from "../tool-search/rank.ts";

type Schema = Record<string, any>;

export const identifierOf = (name: string): string => name.replace(/[^\w$]|^\d/g, "_");

/** Schemas may refer to themselves, and in many ways, so a walk gives up after this many parts. */
const PARTS = 500;

/** `depth` counts the levels that are still shown. */
function typeOf(schema: Schema | undefined, walk: { root: Schema; parts: number }, depth: number): string {
  if (!schema || typeof schema !== "object" || depth < 0 || walk.parts++ > PARTS) return "unknown";
  const inner = (part: Schema | undefined): string => typeOf(part, walk, depth - 1);
  const same = (part: Schema | undefined): string => typeOf(part, walk, depth - 0.5);
  const union = (types: string[]): string => [...new Set(types)].join(" | ");
  if (typeof schema.$ref === "string") {
    const keys = schema.$ref.split("/").slice(1);
    return same(keys.reduce((at: Schema | undefined, key) => at?.[key], walk.root));
  }
  if ("const" in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
  const choices = schema.properties ? undefined : (schema.anyOf ?? schema.oneOf);
  if (Array.isArray(choices)) return union(choices.map(same));
  if (Array.isArray(schema.allOf) && !schema.properties) return schema.allOf.map(same).join(" & ");
  if (Array.isArray(schema.type)) return union(schema.type.map((type) => same({ ...schema, type })));
  if (schema.type === "array") return `Array<${same(schema.items)}>`;
  if (schema.type === "integer") return "number";
  if (schema.type !== "object" && (schema.type || !schema.properties)) {
    return typeof schema.type === "string" ? schema.type : "unknown";
  }
  if (!schema.properties) return `Record<string, ${inner(schema.additionalProperties)}>`;
  const fields = Object.entries<Schema>(schema.properties).map(([key, field]) => {
    const name = key === identifierOf(key) ? key : JSON.stringify(key);
    const note = typeof field?.description === "string" ? ` /* ${oneLine(field.description, 120)} */` : "";
    return `${name}${Array.isArray(schema.required) && schema.required.includes(key) ? "" : "?"}: ${inner(field)}${note}`;
  });
  return fields.length ? `{ ${fields.join("; ")} }` : "{}";
}

export function resultType({ outputSchema }: { outputSchema?: object }, depth = 3): string {
  return outputSchema ? typeOf(outputSchema, { root: outputSchema, parts: 0 }, depth) : "string";
}

/** The system prompt has guidelines only for declared tools, so they go with the description here. */
export const fullDescription = ({ description, promptGuidelines = [] }: ToolInfo): string =>
  [description, ...promptGuidelines].join("\n");

export function signatureOf(tool: ToolInfo, detail: "brief" | "whole"): string {
  const whole = detail === "whole";
  const description = whole ? fullDescription(tool) : firstSentence(tool.description);
  const parameters = typeOf(tool.parameters, { root: tool.parameters, parts: 0 }, 6);
  const declaration = `tools.${identifierOf(tool.name)}(args: ${parameters}): Promise<${resultType(tool, whole ? 6 : 3)}>`;
  return description ? `${description.replace(/^/gm, "// ")}\n${declaration}` : declaration;
}
