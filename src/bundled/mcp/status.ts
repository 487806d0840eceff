import { printable } from "rein-agent";
import { unknownFields } from "./entry.ts";
import type { Server, ServerState } from "./server.ts";
import { effectiveExposure } from "./tools.ts";

const WORDS: Partial<Record<ServerState, string>> = { idle: "starts when needed", "needs-auth": "needs a sign-in" };

export const NO_SERVERS =
  "There are no MCP servers. Add one with: rein mcp add NAME -- COMMAND, or rein mcp add NAME --url URL";

export function headline({ name, state, catalogue, entry: { config, scope, override } }: Server): string {
  const count = catalogue?.tools.length;
  const tools = catalogue && state !== "disabled" ? `, ${count} ${count === 1 ? "tool" : "tools"}` : "";
  const origin = `${scope ?? "global"}${override ? " with a project override" : ""}`;
  return `${name}: ${WORDS[state] ?? state}${tools} (${config.exposure ?? "codemode"}, ${origin})`;
}

/** Where the server is. An address may hold a key in its query or before its host, so those are left out. */
export function placeOf({ entry: { config } }: Server): string {
  if ("command" in config) return [config.command, ...(config.args ?? [])].join(" ");
  const { origin, pathname } = new URL(config.url);
  return origin + pathname;
}

/** A tool's exposure is shown where it is not its server's. */
function toolLabels(server: Server): string[] {
  return (server.catalogue?.tools ?? []).map((tool) => {
    const exposure = effectiveExposure(server, tool);
    return exposure === (server.entry.config.exposure ?? "codemode") ? tool.name : `${tool.name} [${exposure}]`;
  });
}

export function describeServer(server: Server, withTools: boolean): string {
  const tools = withTools && server.state !== "disabled" && !server.problem ? toolLabels(server) : [];
  const unknown = unknownFields(server.entry.config);
  const lines = [
    headline(server),
    placeOf(server),
    server.problem,
    server.replaces && `Takes the place of the one that ${server.replaces} registers`,
    unknown.length && `Rein does not use: ${unknown.join(", ")}`,
    tools.length && `Tools: ${tools.join(", ")}`,
  ];
  return printable(lines.filter(Boolean).join("\n").replaceAll("\n", "\n  "));
}
