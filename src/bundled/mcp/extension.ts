// The rest of MCP loads once there is a server to see to, or /mcp is used.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionAPI, type ExtensionContext, getAgentDir, resolvePath } from "rein-agent";
import type { Hub } from "./hub.ts";
import type { McpExtensionOptions } from "./types.ts";

export const globalFile = (agentDir: string): string => join(agentDir, "mcp.json");
export const projectFile = (cwd: string): string => join(cwd, CONFIG_DIR_NAME, "mcp.json");

const isConfigured = (agentDir: string, cwd: string, trusted: boolean): boolean =>
  existsSync(globalFile(agentDir)) || (trusted && existsSync(projectFile(cwd)));

export default function mcp(api: ExtensionAPI): void {
  mcpExtension(api, {}, true);
}

/** With `bringsFinders`, codemode and the tool search join the session along with its first server. */
export function mcpExtension(api: ExtensionAPI, options: McpExtensionOptions, bringsFinders: boolean): void {
  const agentDir = options.agentDir ? resolvePath(options.agentDir) : getAgentDir();
  let opened: Promise<Hub> | undefined;
  const hubFor = (ctx: ExtensionContext): Promise<Hub> =>
    (opened ??= import("./hooks.ts").then(({ openHub }) => openHub(api, ctx, { ...options, agentDir }, bringsFinders)));

  async function follow(ctx: ExtensionContext): Promise<void> {
    const hasServers = options.loadConfig || api.getMcpServers().length > 0;
    if (opened || hasServers || isConfigured(agentDir, ctx.cwd, ctx.isProjectTrusted()))
      (await hubFor(ctx)).follow(ctx);
  }
  api.on("session_start", (_event, ctx) => follow(ctx));
  api.on("mcp_servers_change", (_event, ctx) => follow(ctx));
  api.on("session_shutdown", async () => (await opened)?.close());

  api.registerCommand("mcp", {
    description: "Show MCP servers, sign in, and switch them on or off",
    getArgumentCompletions: async (prefix) => (await import("./manage.ts")).completions(await opened, prefix),
    handler: async (args, ctx) => (await import("./manage.ts")).manage(await hubFor(ctx), args, ctx),
  });
}
