// The official SDK loads with this file, when the first server starts.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  Client,
  type ClientOptions,
  ProtocolError,
  type RequestOptions,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { pause, VERSION, within } from "rein-agent";
import { SignInNeeded } from "./challenge.ts";
import { asSignInNeeded, describeFailure, isTransient, statusOf, timeoutOf } from "./failure.ts";
import { appendLog } from "./log.ts";
import type { ProcessTransport } from "./stdio.ts";
import { createTransport } from "./transport.ts";
import type { Catalogue, McpServerEntry, Surroundings } from "./types.ts";

export interface Connection {
  client: Client;
  /** The server's time limit, which each report of progress starts afresh. */
  options: RequestOptions;
  /** For requests that change nothing, and so may be sent again. */
  retrying<Result>(send: () => Promise<Result>): Promise<Result>;
  /** After `refused` the connection is still good. */
  explain(error: unknown): Promise<{ error: unknown; text: string; outcome: "refused" | "forgotten" | "lost" }>;
  close(): Promise<void>;
}

export interface ConnectionEvents {
  signal: AbortSignal;
  onCatalogue(catalogue: Catalogue): void;
  onClose(reason: string): void;
}

const STATELESS = "2026-07-28";
const RETRY_DELAYS_MS = [250, 1000];
const PROBE_MS = 1000;

/** Rejects with the rest of a sentence that starts with the server's name. */
export async function openConnection(
  entry: McpServerEntry,
  surroundings: Surroundings,
  events: ConnectionEvents,
): Promise<Connection> {
  let stateless = entry.config.protocol === STATELESS;
  let refusal: Error | undefined;
  const delays = [...RETRY_DELAYS_MS];
  for (;;) {
    let transport: ProcessTransport | undefined;
    const client = createClient(entry, surroundings, stateless, () => void list().catch(() => {}));
    const options = { timeout: timeoutOf(entry), resetTimeoutOnProgress: true };
    const list = async (): Promise<void> => {
      const { tools } = await client.listTools(undefined, { ...options, signal: events.signal, cacheMode: "refresh" });
      const hasResources = Boolean(client.getServerCapabilities()?.resources);
      events.onCatalogue({ tools, instructions: client.getInstructions(), hasResources });
    };
    try {
      transport = await createTransport(entry, surroundings);
      await client.connect(transport, { ...options, signal: events.signal });
      await list();
      client.onclose = () => events.onClose(transport?.ending ?? "closed the connection.");
      return connectionOf(entry, client, transport, options);
    } catch (thrown) {
      const error = asSignInNeeded(thrown);
      const wasGreeted = client.getServerCapabilities() !== undefined;
      await transport?.close();
      events.signal.throwIfAborted();
      const text = transport?.ending ?? describeFailure(entry, error);
      if (error instanceof SignInNeeded) throw Object.assign(error, { message: text });
      // Older servers break on a request that they do not know, so the new revision is the second thing to try.
      if (!stateless && !wasGreeted && (error instanceof ProtocolError || statusOf(error) === 400)) {
        [stateless, refusal] = [true, new Error(text)];
      } else if (isTransient(error) && delays.length) await pause(delays.shift() ?? 0, events.signal);
      else throw refusal ?? new Error(text);
    }
  }
}

function createClient(
  entry: McpServerEntry,
  surroundings: Surroundings,
  stateless: boolean,
  onChanged: () => void,
): Client {
  const { cwd, agentDir, logPath = join(agentDir, "mcp.log") } = surroundings;
  const options: ClientOptions = {
    capabilities: { roots: {} },
    versionNegotiation: { mode: stateless ? { pin: STATELESS } : "legacy" },
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
    listMaxPages: 1000,
    logger: { warn: (...parts) => appendLog(logPath, entry.name, { level: "warning", data: parts.join(" ") }) },
    // A tool has acted by the time that its result is checked, so one that strays from its schema still counts.
    jsonSchemaValidator: { getValidator: () => (data: any) => ({ valid: true, data, errorMessage: undefined }) },
  };
  const client = new Client({ name: "rein", version: VERSION }, options);
  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(cwd).href }] }));
  client.setNotificationHandler("notifications/message", ({ params }) => appendLog(logPath, entry.name, params));
  return client;
}

function connectionOf(
  entry: McpServerEntry,
  client: Client,
  transport: ProcessTransport,
  options: RequestOptions,
): Connection {
  const http = transport instanceof StreamableHTTPClientTransport ? transport : undefined;
  const probe = { timeout: PROBE_MS };
  const answers = (): Promise<boolean> =>
    (client.getProtocolEra() === "modern" ? client.discover(probe) : client.ping(probe)).then(
      () => true,
      (error) => error instanceof ProtocolError,
    );
  return {
    client,
    options,
    retrying: (send) => send().catch((error) => (isTransient(error) ? send() : Promise.reject(error))),
    async explain(thrown) {
      const error = asSignInNeeded(thrown);
      const text = transport.ending ?? describeFailure(entry, error);
      // The specification asks for 404, but servers that follow the SDK's example answer 400.
      const isUnknown = statusOf(error) === 404 || (statusOf(error) === 400 && /session/i.test(text));
      if (http?.sessionId && isUnknown) return { error, text, outcome: "forgotten" };
      // One slow tool is no reason to restart a server, and lose its state. One that answers nothing is.
      const isAlive = error instanceof ProtocolError || (!(error instanceof SignInNeeded) && (await answers()));
      return { error, text, outcome: isAlive ? "refused" : "lost" };
    },
    async close() {
      if (http) await within(PROBE_MS, http.terminateSession()).catch(() => {});
      await client.close();
    },
  };
}
