import type { ExtensionAPI, ExtensionContext } from "rein-agent";
import { hasIndirectTools, serversSection, startAll, unknownTo, whyMissing } from "./demand.ts";
import { mayExpose, namespaceOf } from "./entry.ts";
import { bringFinders } from "./finders.ts";
import { Hub, type HubOptions } from "./hub.ts";
import type { Server } from "./server.ts";

const STARTUP_WAIT_MS = 10_000;
/** A search can make do without a slow server. A call that names one cannot. */
const SEARCH_WAIT_MS = 20_000;
const CALL_WAIT_MS = 60_000;

/** The user may have signed in since, from another terminal. */
const isWorthStarting = ({ state }: Server): boolean => state === "idle" || state === "needs-auth";

/** Reads the session's servers, and has its prompts and calls start those that they need. */
export function openHub(api: ExtensionAPI, ctx: ExtensionContext, options: HubOptions, bringsFinders: boolean): Hub {
  const hub = new Hub(api, ctx, options);
  /** The servers that each running call wanted, by its id. */
  const wanted = new Map<string, Server[]>();

  api.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (!hub.enabled.length) return;
    const active = api.getActiveTools();
    const canFind = api.getAllTools().some(({ name, reachesTools }) => reachesTools && active.includes(name));
    const needed = unknownTo("all", hub.enabled).filter((server) => {
      const allowance = hub.allowanceOf(server);
      const isDeclared = allowance === "named" || (allowance === "any" && mayExpose(server.entry.config, "direct"));
      return isDeclared && isWorthStarting(server);
    });
    if (needed.length) {
      // RPC's clients would get each status as a request.
      const ui = ctx.mode === "tui" ? ctx.ui : undefined;
      ui?.setStatus("mcp", `waiting for MCP: ${needed.map(({ name }) => name).join(", ")}`);
      await startAll(needed, options.startupWaitMs ?? STARTUP_WAIT_MS, ctx.signal);
      ui?.setStatus("mcp", undefined);
    }

    const indirect = api.getAllTools().filter(({ exposure }) => exposure === "deferred");
    const known = new Set(indirect.map(({ namespace }) => namespace?.name));
    const isListed = (server: Server): boolean =>
      server.catalogue ? known.has(namespaceOf(server.name)) && !active.includes("codemode") : hasIndirectTools(server);
    // Codemode lists the namespaces that have tools itself.
    const listed = canFind ? hub.enabled.filter(isListed) : [];
    if (listed.length) systemPromptOptions.sections.mcp_servers = serversSection(listed);
    hub.warn(ctx, needed.filter(({ catalogue }) => !catalogue).map(whyMissing));
  });

  api.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!hub.enabled.some(({ catalogue }) => !catalogue)) return;
    const reach = api
      .getAllTools()
      .find(({ name }) => name === toolName)
      ?.reachesTools?.(input);
    const servers = reach ? unknownTo(reach, hub.enabled) : [];
    if (servers.length === 0) return;
    wanted.set(toolCallId, servers);
    // A search does not try again a server that has failed. A call that names it does.
    const worthWaiting = servers.filter(({ state }) => reach !== "all" || state !== "failed");
    await startAll(worthWaiting, reach === "all" ? SEARCH_WAIT_MS : CALL_WAIT_MS, ctx.signal);
  });

  api.on("tool_result", ({ toolCallId, content }) => {
    const missing = wanted.get(toolCallId)?.filter(({ catalogue }) => !catalogue) ?? [];
    wanted.delete(toolCallId);
    if (missing.length === 0) return undefined;
    return { content: [...content, { type: "text", text: missing.map(whyMissing).join("\n") }] };
  });

  // Last, so that codemode lists what the handler above has started.
  if (bringsFinders) bringFinders(api);
  return hub;
}
