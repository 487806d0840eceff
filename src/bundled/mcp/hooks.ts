import type { ExtensionAPI, ExtensionContext } from "rein-agent";
import { hasIndirectTools, serversSection, startAll, unknownTo, whyMissing } from "./demand.ts";
import { mayExpose, namespaceOf } from "./entry.ts";
import { bringFinders } from "./finders.ts";
import { Hub, type HubOptions, warn } from "./hub.ts";
import type { Server } from "./server.ts";

const STARTUP_WAIT_MS = 10_000;
const DEMAND_WAIT_MS = 60_000;

/** Reads the session's servers, and has its prompts and calls start those that they need. */
export function openHub(api: ExtensionAPI, ctx: ExtensionContext, options: HubOptions, bringsFinders: boolean): Hub {
  const hub = new Hub(api, ctx, options);
  /** The servers that each running call wanted, by its id. */
  const wanted = new Map<string, Server[]>();

  api.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    if (!hub.enabled.length) return;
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
    if (!hub.enabled.some(({ catalogue }) => !catalogue)) return;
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

  // Last, so that codemode lists what the handler above has started.
  if (bringsFinders) bringFinders(api);
  return hub;
}
