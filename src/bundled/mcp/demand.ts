// A server starts when something needs it: a call, or a need to know its tools while they are not in the cache.
import { within } from "rein-agent";
import { mayExpose, namespaceOf } from "./entry.ts";
import type { Server } from "./server.ts";
import { namespaceFor } from "./tools.ts";

const SECTION_CHARACTERS = 4096;

export const hasIndirectTools = ({ entry }: Server): boolean => mayExpose(entry.config, "codemode", "deferred");

/** The servers whose tools a call may use, as its tool's `reachesTools` tells it, and which are not known yet. */
export function unknownTo(reach: "all" | readonly string[], servers: Server[]): Server[] {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");
  const isNamed = (server: Server, word: string): boolean =>
    letters(word).includes(letters(server.name)) || word.includes("_mcp_resource");
  return servers.filter(
    (server) =>
      !server.catalogue &&
      mayExpose(server.entry.config, "codemode", "deferred", "direct") &&
      (reach === "all" || reach.some((word) => isNamed(server, word))),
  );
}

/** Starts the servers, and waits for them no longer than `ms`. They go on connecting after that. */
export async function startAll(servers: Server[], ms: number, signal?: AbortSignal): Promise<void> {
  await within(ms, Promise.all(servers.map((server) => server.start())), signal);
}

export const whyMissing = ({ name, problem }: Server): string => problem ?? `The MCP server ${name} is still starting.`;

/** One line for each server whose tools the model has to look for. */
export function serversSection(servers: Server[]): string {
  const room = Math.floor(SECTION_CHARACTERS / servers.length);
  const lines = servers.map((server) => {
    const name = `${namespaceOf(server.name)}__*`;
    const summary = namespaceFor(server)
      .description?.replace(/\s+/g, " ")
      .slice(0, Math.max(0, room - name.length));
    return summary ? `${name}: ${summary}` : name;
  });
  return ["Search for the tools of:", ...lines].join("\n");
}
