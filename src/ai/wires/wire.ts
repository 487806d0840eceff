import type { Model } from "../../protocol/model.ts";
import type { StreamOptions } from "../../protocol/stream.ts";
import type { Reply } from "../reply/reply.ts";
import type { ModelRequest } from "../request/request.ts";
import type { HttpRequest } from "../transport/http.ts";

export type WireHeaders = Record<string, string | undefined>;

export interface WireRequest {
  url: string;
  headers: WireHeaders;
  body: object;
}

/** Stands for the `[DONE]` line among a stream's events. */
export const DONE = Object.freeze({});
/** Follows the last event of a response that ended without a closing one. */
export const END = Object.freeze({});

/** Cuts a response's bytes into events, however the network split them. No chunk means the end. */
export type Framing = (chunk?: Buffer) => unknown[];

/** One provider protocol. `encode` and `decoder` do no I/O. */
export interface Wire {
  encode(request: ModelRequest): WireRequest;
  /** A function that tells `reply` what each event means. It throws on an event that reports an error. */
  decoder(reply: Reply, request: ModelRequest): (event: any) => void;
  /** Server-sent events by default. */
  framing?(): Framing;
  /** Settings from a cloud's own files, which `encode` then finds in `options.env`. */
  settings?(model: Model, options: StreamOptions): Promise<Record<string, string>>;
  /** The headers that a cloud's own credentials add to the finished request. */
  authorize?(http: HttpRequest, request: ModelRequest): Promise<Record<string, string>>;
}

export function joinUrl(baseUrl: string, path: string): string {
  const [base = "", query] = baseUrl.trim().split("?");
  return base.replace(/\/+$/, "") + path + (query ? (path.includes("?") ? "&" : "?") + query : "");
}

export function bearer(key: string | undefined): WireHeaders {
  return { authorization: key ? `Bearer ${key}` : undefined };
}

export function hostOf(url: string): string {
  return /^\w+:\/\/([^/:?]+)/.exec(url)?.[1]?.toLowerCase() ?? "";
}

/** Headers that keep a session on the server that holds its cache. */
export function affinityHeaders({ options, cache }: ModelRequest, names: readonly string[]): WireHeaders {
  const id = cache === "none" ? undefined : options.sessionId;
  return id ? Object.fromEntries(names.map((name) => [name, encodeURIComponent(id.toWellFormed())])) : {};
}

/** A copy of `items` whose last one has `fields` too. This is how a cache marker is set without touching kept values. */
export function withLast<Item extends object>(items: Item[], fields: Partial<Item> | object | undefined): Item[] {
  const last = items.at(-1);
  return last && fields ? items.with(-1, { ...last, ...fields }) : items;
}
