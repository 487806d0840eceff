import { type ExtensionAPI, type ExtensionContext, type McpExposure, messageOf, printable } from "rein-agent";
import { loadMcpConfig } from "./config.ts";
import { checkServer, mayExpose, namespaceOf } from "./entry.ts";
import { resourceTools } from "./resources.ts";
import { Server } from "./server.ts";
import { type Definition, serverTools } from "./tools.ts";
import type { LoadedMcpConfig, McpExtensionOptions, McpServerEntry, Surroundings } from "./types.ts";

export type HubOptions = McpExtensionOptions & { agentDir: string };

/** A session's servers. It keeps the session's tools in step with what they offer. */
export class Hub {
  readonly config: LoadedMcpConfig;
  readonly options: McpExtensionOptions;
  servers: Server[];
  readonly #api: ExtensionAPI;
  readonly #surroundings: Surroundings;
  /** What the session has been given, by name, with its JSON to tell a change by. */
  readonly #registered = new Map<string, { definition: Definition; json: string }>();
  readonly #told = new Set<string>();
  readonly #switchedOn = new Set<string>();

  constructor(api: ExtensionAPI, ctx: ExtensionContext, options: HubOptions) {
    const { cwd, modelRegistry, sandbox } = ctx;
    this.#api = api;
    this.options = options;
    this.#surroundings = { ...options, cwd, modelRegistry, sandbox };
    this.config = options.loadConfig?.(ctx) ?? loadMcpConfig(options.agentDir, cwd, ctx.isProjectTrusted());
    this.servers = this.config.servers.map((entry) => this.#serverFor(entry));
  }

  /** The servers that are enabled, and whose tools the session may have. */
  get enabled(): Server[] {
    return this.servers.filter((server) => server.state !== "disabled" && this.allowanceOf(server) !== "none");
  }

  allowanceOf({ name }: Server): ReturnType<ExtensionAPI["getToolAllowance"]> {
    return this.#api.getToolAllowance(namespaceOf(name));
  }

  /** Tells the user of each problem once. */
  warn(ctx: ExtensionContext, problems: string[]): void {
    const untold = problems.filter((problem) => !this.#told.has(problem));
    if (untold.length === 0) return;
    for (const problem of untold) this.#told.add(problem);
    const text = printable(untold.join("\n"));
    // Without a front end nobody sees a notice, but the host hears of an error.
    if (!ctx.hasUI) throw new Error(text);
    ctx.ui.notify(text, "warning");
  }

  /** Takes up the servers that extensions have registered by now. */
  follow(ctx: ExtensionContext): void {
    const before = this.servers.filter(({ entry }) => entry.scope === "extension");
    const errors = [...this.config.errors];
    this.servers = this.servers.filter((server) => !before.includes(server));
    for (const { name, config, extensionPath: source } of this.#api.getMcpServers()) {
      const winner = this.servers.find((server) => namespaceOf(server.name) === namespaceOf(name));
      if (winner) {
        winner.replaces = source;
        continue;
      }
      try {
        const entry: McpServerEntry = { name, config: checkServer(name, config), source, scope: "extension" };
        const same = before.find((server) => JSON.stringify(server.entry) === JSON.stringify(entry));
        this.servers.push(same ?? this.#serverFor(entry));
      } catch (error) {
        errors.push(`${source}: the server ${name} is skipped. ${messageOf(error)}`);
      }
    }
    for (const server of before) if (!this.servers.includes(server)) void server.stop();
    this.publish();
    this.warn(ctx, errors);
  }

  /** Registers the tools that are new or changed, and withdraws those that are gone. */
  publish(): void {
    const readable = this.enabled.filter(
      ({ catalogue, entry }) => catalogue?.hasResources && entry.config.exposure !== "hidden",
    );
    const widest = readable.some(({ entry }) => entry.config.exposure === "direct") ? "direct" : "deferred";
    const offered = [
      ...this.enabled.flatMap((server) => serverTools(server, this.allowanceOf(server) !== "undeclared")),
      ...(readable.length ? resourceTools(readable, widest) : []),
    ];
    const next = new Map(offered.map((definition) => [definition.name, definition]));
    for (const [name, { definition }] of this.#registered) {
      if (!next.has(name)) next.set(name, { ...definition, exposure: "hidden" });
    }
    const changed: Definition[] = [];
    const promoted: string[] = [];
    const demoted: string[] = [];
    for (const [name, definition] of next) {
      const old = this.#registered.get(name);
      const json = JSON.stringify(definition);
      this.#registered.set(name, { definition, json });
      if (old?.json === json) continue;
      // A server that an extension replaces may offer the same tools, so a call goes to the newest definition.
      const execute: Definition["execute"] = (...args) =>
        (this.#registered.get(name)?.definition ?? definition).execute(...args);
      changed.push({ ...definition, execute });
      if (old && old.definition.exposure !== definition.exposure)
        (definition.exposure === "direct" ? promoted : demoted).push(name);
    }
    if (changed.length) this.#api.registerTools(changed);
    const added = [...promoted, ...this.#finders(offered)];
    if (added.length + demoted.length === 0) return;
    this.#api.setActiveTools([...this.#api.getActiveTools().filter((name) => !demoted.includes(name)), ...added]);
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.splice(0).map((server) => server.stop()));
  }

  /** The tools that must come on for the model to find the others. Each comes on once, so that it can be put off. */
  #finders(offered: Definition[]): string[] {
    const exposes = (exposure: McpExposure): boolean =>
      this.enabled.some(({ entry }) => mayExpose(entry.config, exposure));
    const search =
      exposes("codemode") || exposes("deferred") || offered.some(({ exposure }) => exposure === "deferred");
    const scripts =
      (exposes("codemode") || (search && !exposes("deferred"))) && this.config.autoEnableCodemode !== false;
    const wanted = [...(scripts ? ["codemode"] : []), ...(search ? ["tool_search"] : [])];
    const fresh = wanted.filter((name) => !this.#switchedOn.has(name));
    for (const name of fresh) this.#switchedOn.add(name);
    return fresh.filter((name) => this.#api.getAllTools().some((tool) => tool.name === name && tool.reachesTools));
  }

  #serverFor(entry: McpServerEntry): Server {
    const server = new Server(entry, this.#surroundings);
    server.onChange = () => this.servers.includes(server) && this.publish();
    return server;
  }
}
