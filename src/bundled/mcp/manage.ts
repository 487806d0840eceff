// The /mcp command.
import {
  type AuthInteraction,
  type ExtensionContext,
  type JsonChange,
  type McpExposure,
  messageOf,
  openBrowser,
  printable,
  updateJsonFile,
} from "rein-agent";
import { usesOAuth } from "./credentials.ts";
import type { Hub } from "./hub.ts";
import type { Server } from "./server.ts";
import { describeServer, headline, NO_SERVERS } from "./status.ts";
import type { McpServerConfigPatch } from "./types.ts";

type Target = { hub: Hub; server: Server; ctx: ExtensionContext };
type Action = (target: Target) => Promise<unknown>;

const EXPOSURE_CHOICES: Record<string, McpExposure> = {
  "codemode: found by search, and called from scripts too": "codemode",
  "deferred: found by search": "deferred",
  "direct: always declared to the model": "direct",
  "hidden: out of the model's reach": "hidden",
};

const ACTIONS = {
  async login({ hub, server, ctx: { ui, hasUI } }) {
    if (!hasUI) throw new Error(`Nobody can be asked to sign in here. Run: rein mcp login ${server.name}`);
    const interaction: AuthInteraction = {
      notify(event) {
        if (event.type !== "auth_url") return;
        ui.notify(`Sign in to ${server.name} at ${event.url}`);
        (hub.options.openUrl ?? openBrowser)(event.url);
      },
      prompt: async ({ message, signal }) =>
        (await ui.input(message, undefined, { signal })) || Promise.reject(new Error("The sign-in was cancelled.")),
    };
    await (await import("./sign-in.ts")).signIn(server, interaction);
    ui.notify(`Signed in. ${headline(server)}`);
  },
  async logout({ server, ctx }) {
    const wasSignedIn = await (await import("./sign-in.ts")).signOut(server);
    ctx.ui.notify(wasSignedIn ? `Signed out of ${server.name}.` : `You were not signed in to ${server.name}.`);
  },
  async reconnect({ server, ctx: { ui } }) {
    ui.setStatus("mcp", `Connecting to ${server.name}…`);
    await server.stop();
    await server.connect().finally(() => ui.setStatus("mcp", undefined));
    ui.notify(headline(server));
  },
} satisfies Record<string, Action>;

/** Saves to the project's override if there is one or `override` asks for one, and else to the server's own entry. */
async function change(
  { hub, server }: Target,
  patch: McpServerConfigPatch,
  override = server.entry.override,
): Promise<void> {
  const entry = { ...server.entry, override, config: { ...server.entry.config, ...patch } };
  // An override must spell out a default, since it stands against the global value.
  const changes = Object.entries(patch).map(
    ([key, value]): JsonChange => [
      ["mcpServers", entry.name, key],
      !override && (value === true || value === "codemode") ? undefined : value,
    ],
  );
  if ("enabled" in patch) changes.push([["mcpServers", entry.name, "disabled"], undefined]);
  if (entry.scope !== "extension") {
    await (hub.options.updateConfig
      ? hub.options.updateConfig(entry, patch)
      : updateJsonFile(override ?? entry.source, () => changes));
  }
  server.entry = entry;
  if (patch.enabled === false) await server.stop();
  hub.publish();
}

function menuFor({ hub, server, ctx: { ui } }: Target): Record<string, Action> {
  const { config, scope, override } = server.entry;
  // What the switch would make of it.
  const enabled = server.state === "disabled";
  const toggle = enabled ? "Enable" : "Disable";
  const { projectConfig } = hub.config;
  const switches: Record<string, Action> = { [toggle]: (target) => change(target, { enabled }) };
  if (projectConfig && scope === "global" && !override) {
    switches[`${toggle} in this project`] = (target) => change(target, { enabled }, projectConfig);
  }
  if (server.state === "disabled") return switches;
  return {
    ...(server.state === "needs-auth" && { "Sign in": ACTIONS.login }),
    async "Show tools"() {
      if (!server.catalogue) await server.connect();
      ui.notify(describeServer(server, true));
    },
    [server.state === "idle" ? "Connect" : "Reconnect"]: ACTIONS.reconnect,
    ...(usesOAuth(config) && { "Sign in": ACTIONS.login, "Sign out": ACTIONS.logout }),
    async "Change exposure"(target) {
      const question = `How the model reaches the tools of ${server.name}`;
      const choice = await ui.select(question, Object.keys(EXPOSURE_CHOICES));
      if (choice) await change(target, { exposure: EXPOSURE_CHOICES[choice] });
    },
    ...switches,
  };
}

async function browse(hub: Hub, ctx: ExtensionContext): Promise<void> {
  for (;;) {
    const servers = hub.servers.toSorted((a, b) => Number(Boolean(b.problem)) - Number(Boolean(a.problem)));
    const rows = servers.map(headline);
    const server = servers[rows.indexOf((await ctx.ui.select("MCP servers", rows)) ?? "")];
    if (!server) return;
    const menu = menuFor({ hub, server, ctx });
    const choice = await ctx.ui.select(describeServer(server, false), Object.keys(menu));
    await menu[choice ?? ""]?.({ hub, server, ctx }).catch((error) =>
      ctx.ui.notify(printable(messageOf(error)), "error"),
    );
  }
}

export async function manage(hub: Hub, args: string, ctx: ExtensionContext): Promise<void> {
  const [action, name] = args.match(/\S+/g) ?? [];
  hub.follow(ctx);
  if (!action) {
    if (ctx.mode === "tui" && hub.servers.length) return browse(hub, ctx);
    return ctx.ui.notify(hub.servers.map((server) => describeServer(server, false)).join("\n") || NO_SERVERS);
  }
  try {
    if (!Object.hasOwn(ACTIONS, action) || !name) throw new Error("Use /mcp, or /mcp login|logout|reconnect SERVER.");
    const server = hub.servers.find((server) => server.name === name);
    if (!server) throw new Error(`There is no MCP server named ${name}. /mcp lists them.`);
    await ACTIONS[action as keyof typeof ACTIONS]({ hub, server, ctx });
  } catch (error) {
    if (!ctx.hasUI) throw error;
    ctx.ui.notify(printable(messageOf(error)), "error");
  }
}

export function completions(hub: Hub | undefined, prefix: string): { value: string; label: string }[] {
  const names = prefix.includes(" ") ? (hub?.servers ?? []).map(({ name }) => ` ${name}`) : [""];
  const lines = Object.keys(ACTIONS).flatMap((action) => names.map((name) => action + name));
  return lines.filter((line) => line.startsWith(prefix)).map((value) => ({ value, label: value }));
}
