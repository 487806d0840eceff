import { VERSION } from "../../disk/version.ts";
import { object, text } from "../../protocol/schema.ts";
import type { Route } from "./route.ts";

const REFUSAL = { title: "Refusal", ...object(["success", "error"], { success: { const: false }, error: text() }) };
const REFUSALS = `400 bad input, or a field or query parameter that the route lacks, 401 no valid token, 402 over the spend limit, 403 beyond the token's rights,
404 nothing of yours has this id, 409 busy, 413 the body is too large, 422 the Idempotency-Key was used for another request,
429 too many runs, 503 not available`;

const json = (schema: object): object => ({ "application/json": { schema } });
const media = (type: string): object => ({ [type]: { schema: { type: "string", format: "binary" } } });

function parameters({ path, query = {}, headers = {} }: Route): object[] {
  const among = (place: string, schemas: Record<string, object>): object[] =>
    Object.entries(schemas).map(([name, schema]) => ({ name, in: place, schema }));
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: text(),
  }));
  return [...inPath, ...among("query", query), ...among("header", headers)];
}

function requestBody({ body }: Route): object | undefined {
  if (!body) return undefined;
  if (body === "bytes") return { content: media("application/octet-stream") };
  const fields = Object.entries(body.properties).map(([name, schema]) => [
    name,
    body.required.includes(name) ? schema : { anyOf: [schema, { type: "null" }] },
  ]);
  const schema = { additionalProperties: false, ...body, properties: Object.fromEntries(fields) };
  return { required: body.required.length > 0, content: json(schema) };
}

function operation(route: Route): object {
  const { id, summary, right, response, status = 200 } = route;
  return {
    operationId: id,
    summary,
    "x-right": right,
    ...(right === "public" && { security: [] }),
    parameters: parameters(route),
    requestBody: requestBody(route),
    responses: {
      [status]: { description: summary, content: typeof response === "string" ? media(response) : json(response) },
      default: { description: REFUSALS, content: json(REFUSAL) },
    },
  };
}

export function openApiDescription(routes: Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  const schemas: Record<string, object> = {};
  function named(_key: string, value: any): unknown {
    if (typeof value?.title !== "string") return value;
    schemas[value.title] = value;
    return { $ref: `#/components/schemas/${value.title}` };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Rein", version: VERSION },
    security: [{ token: [] }],
    paths: JSON.parse(JSON.stringify(paths), named),
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas },
  };
}
