// A row of the table of routes. The router, the checks of input and of rights, and the OpenAPI document come from it.
import type { ObjectSchema } from "../../protocol/schema.ts";
import type { Token } from "../accounts/accounts.ts";
import type { Host } from "../sessions/open.ts";
import type { HostedHeader } from "../types.ts";
import type { Right } from "./access.ts";
import type { Backend, Limits, Owned } from "./backend.ts";

export interface Site {
  host: Host;
  backend: Backend;
  limits: Limits;
  /** The origins that webhooks may go to. */
  webhooks: string[];
}

/** A request that has passed its route's checks. */
export interface Call extends Site {
  request: Request;
  /** Absent on a public route. */
  token: Token;
  /** Only on a path with `{session}`. It is the token's user's. */
  session: Owned;
  header: HostedHeader;
  params: Record<string, string>;
  /** The route's `query` and `headers`, with numbers and flags converted. */
  query: Record<string, any>;
  /** The fields of a JSON body, or a `Buffer` where the route takes bytes. */
  body: any;
  /** Aborts when the client leaves or the server has stopped. It ends a wait, never the work. */
  signal: AbortSignal;
}

export interface Route {
  /** OpenAPI's `operationId`. */
  id: string;
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** As OpenAPI writes it: `/sessions/{session}/events`. */
  path: string;
  summary: string;
  right: Right;
  /** A JSON Schema for each parameter. All are optional, and a query may hold no others. */
  query?: Record<string, object>;
  headers?: Record<string, object>;
  /** A field that the schema does not name is refused. */
  body?: ObjectSchema | "bytes";
  /** Of success. By default, 200. */
  status?: 201 | 202;
  /** The JSON Schema of the answer, or its media type. A schema with a `title` becomes a named component. */
  response: object | string;
  /** Gives what is to be sent as `response` says, or a whole `Response`. Throws a `Refusal` to turn the call down. */
  handle(call: Call): unknown;
}
