import { messageOf } from "rein-agent";
import { untilAborted } from "../support.ts";
import { cacheCatalogue, cachedCatalogue } from "./cache.ts";
import { type Challenge, SignInNeeded } from "./challenge.ts";
import type { Connection } from "./connection.ts";
import type { Catalogue, McpServerEntry, Surroundings } from "./types.ts";

export type ServerState = "idle" | "connecting" | "connected" | "disconnected" | "needs-auth" | "failed" | "disabled";

/** One configured server. It runs from the first time that it is needed, and starts again if it has died. */
export class Server {
  entry: McpServerEntry;
  catalogue?: Catalogue;
  /** Why the server is not connected. */
  problem?: string;
  challenge?: Challenge;
  /** The extension whose server of the same name is not used. */
  replaces?: string;
  /** Called when the catalogue may have changed. */
  onChange?: () => void;
  readonly surroundings: Surroundings;
  #state: ServerState = "idle";
  #current?: { connection: Promise<Connection>; stop: AbortController };

  constructor(entry: McpServerEntry, surroundings: Surroundings) {
    this.entry = entry;
    this.surroundings = surroundings;
    this.catalogue = cachedCatalogue(entry, surroundings);
  }

  get name(): string {
    return this.entry.name;
  }

  get state(): ServerState {
    return this.entry.config.enabled === false ? "disabled" : this.#state;
  }

  /** Rejects with a sentence that names the server. */
  connect(): Promise<Connection> {
    if (this.state === "disabled") return Promise.reject(new Error(`The MCP server ${this.name} is disabled.`));
    if (!this.#current) {
      const stop = new AbortController();
      this.#state = "connecting";
      this.#current = { stop, connection: this.#open(stop.signal) };
    }
    return this.#current.connection;
  }

  /** Connects, and leaves a failure in `state` and `problem`. */
  async start(): Promise<void> {
    await this.connect().catch(() => {});
  }

  async stop(): Promise<void> {
    const current = this.#current;
    this.#current = this.problem = undefined;
    this.#state = "idle";
    current?.stop.abort();
    await current?.connection.then((connection) => connection.close()).catch(() => {});
  }

  /** Runs one request. An abort ends the wait for a connection, which others may share, but not the connecting. */
  async request<Result>(
    signal: AbortSignal | undefined,
    send: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    const opening = this.connect();
    const connection = await untilAborted(opening, signal);
    try {
      return await send(connection);
    } catch (thrown) {
      if (signal?.aborted) throw new Error(`The call was stopped. The MCP server ${this.name} may have acted on it.`);
      const { error, text, outcome } = await connection.explain(thrown);
      if (outcome !== "refused" && this.#current?.connection === opening) await this.stop();
      // The server has forgotten this session, so it did not act on the request.
      if (outcome === "forgotten") return send(await untilAborted(this.connect(), signal));
      throw outcome === "refused"
        ? new Error(`The MCP server ${this.name} ${text}`)
        : this.#lose(error, text, "disconnected");
    }
  }

  /** Drops what is known of the tools, which may depend on who is signed in. */
  forget(): void {
    this.#learn(undefined);
  }

  async #open(signal: AbortSignal): Promise<Connection> {
    try {
      const { openConnection } = await import("./connection.ts");
      const connection = await openConnection(this.entry, this.surroundings, {
        signal,
        onCatalogue: (catalogue) => signal.aborted || this.#learn(catalogue),
        onClose: (reason) => {
          if (signal.aborted || this.#state !== "connected") return;
          this.#current = undefined;
          this.#lose(undefined, reason, "disconnected");
        },
      });
      if (!signal.aborted) this.#state = "connected";
      this.problem = undefined;
      return connection;
    } catch (error) {
      if (signal.aborted) throw new Error(`The MCP server ${this.name} was stopped.`);
      this.#current = undefined;
      throw this.#lose(error, messageOf(error), "failed");
    }
  }

  #lose(error: unknown, reason: string, state: ServerState): Error {
    const needsSignIn = error instanceof SignInNeeded;
    if (needsSignIn) this.challenge = error.challenge;
    if (!this.#current) this.#state = needsSignIn ? "needs-auth" : state;
    this.problem = `The MCP server ${this.name} ${reason}`;
    return new Error(this.problem);
  }

  #learn(catalogue: Catalogue | undefined): void {
    const changed = JSON.stringify(catalogue) !== JSON.stringify(this.catalogue);
    this.catalogue = catalogue;
    cacheCatalogue(this.entry, this.surroundings, catalogue);
    if (changed) this.onChange?.();
  }
}
