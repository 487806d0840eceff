// Reads a request's parameters and body, as its route describes them.

import { bodyOf, bytesOf } from "../../frontends/http/body.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import { withoutNullFields } from "../../protocol/json.ts";
import { schemaProblems } from "../../protocol/validate.ts";
import type { Limits } from "./backend.ts";
import type { Route } from "./route.ts";

function assertValid(what: string, schema: object, value: unknown): void {
  const problems = schemaProblems(schema, value);
  if (problems.length) throw new Refusal(400, `${what} is not valid: ${problems.join("; ")}`);
}

function assertKnown(kind: string, given: Iterable<string>, known: object): void {
  const unknown = [...new Set(given)].filter((name) => !Object.hasOwn(known, name));
  if (!unknown.length) return;
  const names = Object.keys(known).join(", ") || "none";
  throw new Refusal(400, `This route takes no "${unknown.join('" or "')}". Its ${kind} are: ${names}.`);
}

function typed(text: string, { type }: { type?: string }): unknown {
  if (type === "integer" && /^-?\d+$/.test(text)) return Number(text);
  return type === "boolean" && /^(true|false)$/.test(text) ? text === "true" : text;
}

export function parametersOf({ query = {}, headers = {}, right }: Route, request: Request): Record<string, unknown> {
  const { searchParams } = new URL(request.url);
  // A load balancer may add its own to a probe.
  if (right !== "public") assertKnown("query parameters", searchParams.keys(), query);
  const properties = { ...query, ...headers };
  const values: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries(properties)) {
    const [text, another] = name in query ? searchParams.getAll(name) : [request.headers.get(name) || undefined];
    if (another !== undefined) throw new Refusal(400, `The parameter "${name}" is given more than once.`);
    if (text !== undefined) values[name] = typed(text, schema);
  }
  assertValid("A parameter", { type: "object", properties }, values);
  return values;
}

/** `null` counts as leaving a field out. */
export async function contentOf({ body: schema }: Route, request: Request, limits: Limits): Promise<unknown> {
  if (!schema) return undefined;
  if (schema === "bytes") return bytesOf(request, limits.maxBodyBytes);
  const given = await bodyOf(request, limits.maxBodyBytes);
  assertKnown("fields", Object.keys(given), schema.properties);
  const body = withoutNullFields(given);
  assertValid("The body", schema, body);
  return body;
}
