// Plain HTTP for sign-in, the catalogue, probes and downloads. Model requests use the transport.
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";
import { VERSION } from "../../disk/version.ts";
import { messageOf } from "../../protocol/text.ts";
import { bypassesProxy } from "../transport/http.ts";

export interface PlainRequest {
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Leave out any proxy, as for a server on this machine. */
  direct?: boolean;
}

const IDLE_MS = 60_000;
const MAX_REDIRECTS = 5;

/** Follows the redirects of a GET. The credential is not taken along to another host. */
export async function open(address: string, request: PlainRequest = {}, redirects = 0): Promise<IncomingMessage> {
  const { method = "GET", body, signal, direct } = request;
  const url = new URL(address);
  const variable = (name: string): string | undefined => process.env[name] || process.env[name.toUpperCase()];
  const proxy = variable(`${url.protocol.slice(0, -1)}_proxy`) ?? variable("all_proxy");
  const isProxied = proxy && !direct && !bypassesProxy(url, variable("no_proxy"));
  const agent = isProxied ? (await import("../transport/proxy.ts")).proxyAgent(url, proxy) : false;
  const headers = { "user-agent": `rein/${VERSION}`, ...request.headers };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = (url.protocol === "https:" ? https : http)(url, { method, headers, agent, signal }, resolve);
    outgoing.setTimeout(IDLE_MS, () => outgoing.destroy(new Error("no answer for a minute")));
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      reject(new Error(`Could not reach ${url.host} (${error.code ?? messageOf(error)}).`, { cause: error }));
    });
    outgoing.end(body);
  });
  const { location } = response.headers;
  if (!location || method !== "GET" || redirects >= MAX_REDIRECTS) return response;
  response.resume();
  const next = new URL(location, url);
  const { authorization: _, ...others } = request.headers ?? {};
  return open(next.href, next.origin === url.origin ? request : { ...request, headers: others }, redirects + 1);
}

/** `value` is `undefined` where the answer is not JSON. */
export async function requestJson(url: string, request: PlainRequest = {}): Promise<{ status: number; value: any }> {
  const response = await open(url, { ...request, headers: { accept: "application/json", ...request.headers } });
  const [status, body] = [response.statusCode ?? 0, await text(response)];
  try {
    return { status, value: JSON.parse(body) };
  } catch {
    return { status, value: undefined };
  }
}
