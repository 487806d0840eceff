import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "rein-agent";
import { printable } from "../../protocol/text.ts";
import { hasIndirectTools, serversSection, startAll, unknownTo, whyMissing } from "./demand.ts";
import { mayExpose, namespaceOf } from "./entry.ts";
import { Hub } from "./hub.ts";
import type { Server } from "./server.ts";
import type { McpExtensionOptions } from "./types.ts";

const STARTUP_WAIT_MS = 10_000;
const DEMAND_WAIT_MS = 60_000;
const ACTIONS = ["login", "logout", "reconnect"];

function warn(ctx: ExtensionContext, problems: string[]): void {
  if (problems.length === 0) return;
  const text = printable(problems.join("\n"));
  // Without a front end nobody sees a notice, but the host hears of an error.
  if (!ctx.hasUI) throw new Error(text);
  ctx.ui.notify(text, "warning");
}

/** Gives a session the tools of the servers in `mcp.json` and of those that extensions register, and `/mcp`. */
export function createMcpExtension(options: McpExtensionOptions = {}): ExtensionFactory {
  if ("credentials" in options) throw new Error("createMcpExtension does not support credentials. Use agentDir.");
  return (api) => mcpExtension(api, options);
}

/** `prepare` runs before the servers' tools are registered, if there are servers. */
export function mcpExtension(api: ExtensionAPI, options: McpExtensionOptions, prepare?: () => Promise<void>): void {
  let hub: Hub | undefined;
  /** The servers that each running call wanted, by its id. */
  const wanted = new Map<string, Server[]>();
  let prepared: Promise<void> | undefined;

  async function follow(hub: Hub): Promise<string[]> {
    if (hub.servers.length || api.getMcpServers().length) prepared ??= prepare?.();
    await prepared;
    return hub.followExtensions();
  }

  api.on("session_start", async (_event, ctx) => {
    await hub?.close();
    hub = new Hub(api, ctx, options);
    warn(ctx, [...hub.config.errors, ...(await follow(hub))]);
  });
  api.on("mcp_servers_change", async (_event, ctx) => hub && warn(ctx, await follow(hub)));
  api.on("session_shutdown", () => hub?.close());

  api.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    await prepared;
    if (!hub?.enabled.length) return;
    const active = api.getActiveTools();
    const canFind = api.getAllTools().some(({ name, reachesTools }) => reachesTools && active.includes(name));
    // With nothing that searches, the only tools of use are those that are declared from the start.
    const needed = unknownTo("all", hub.enabled).filter(
      ({ state, entry }) => state === "idle" && (!canFind || mayExpose(entry.config, "direct")),
    );
    if (needed.length) await startAll(needed, options.startupWaitMs ?? STARTUP_WAIT_MS, ctx.signal);

    const indirect = api.getAllTools().filter(({ exposure }) => exposure === "deferred");
    const known = new Set(indirect.map(({ namespace }) => namespace?.name));
    const isListed = (server: Server): boolean =>
      server.catalogue ? known.has(namespaceOf(server.name)) && !active.includes("codemode") : hasIndirectTools(server);
    // Codemode lists the namespaces that have tools itself.
    const listed = canFind ? hub.enabled.filter(isListed) : [];
    if (listed.length) systemPromptOptions.sections.mcp_servers = serversSection(listed);
    warn(ctx, needed.filter(({ catalogue }) => !catalogue).map(whyMissing));
  });

  api.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!hub?.enabled.some(({ catalogue }) => !catalogue)) return;
    const reach = api
      .getAllTools()
      .find(({ name }) => name === toolName)
      ?.reachesTools?.(input);
    const servers = reach ? unknownTo(reach, hub.enabled) : [];
    if (servers.length === 0) return;
    wanted.set(toolCallId, servers);
    // A search does not wait a second time for a server that has kept it waiting or has failed.
    const worthWaiting = servers.filter(({ state }) => reach !== "all" || state === "idle" || state === "needs-auth");
    await startAll(worthWaiting, DEMAND_WAIT_MS, ctx.signal);
  });

  api.on("tool_result", ({ toolCallId, content }) => {
    const missing = wanted.get(toolCallId)?.filter(({ catalogue }) => !catalogue) ?? [];
    wanted.delete(toolCallId);
    if (missing.length === 0) return undefined;
    return { content: [...content, { type: "text", text: missing.map(whyMissing).join("\n") }] };
  });

  api.registerCommand("mcp", {
    description: "Show MCP servers, sign in, and switch them on or off",
    getArgumentCompletions(prefix) {
      const lines = prefix.includes(" ")
        ? ACTIONS.flatMap((action) => hub?.servers.map(({ name }) => `${action} ${name}`) ?? [])
        : ACTIONS;
      return lines.filter((line) => line.startsWith(prefix)).map((value) => ({ value, label: value }));
    },
    async handler(args, ctx) {
      if (hub) await (await import("./manage.ts")).manage(hub, args, ctx);
    },
  });
}
