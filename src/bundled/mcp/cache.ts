// What each server offered when it last ran, so that it need not run until one of its tools is called.
import { statSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, interpolate, readText, resolvePath, writeAtomically } from "rein-agent";
import type { Catalogue, McpServerEntry, Surroundings } from "./types.ts";

const VERSION = 1;
/** A server behind a URL or `npx` changes with no sign on this machine. */
const LIFE_MS = 24 * 60 * 60 * 1000;

export const digest = (text: string): string => process.getBuiltinModule("node:crypto").hash("sha256", text, "hex");

function changedAt(path: string): number | undefined {
  try {
    const info = statSync(path);
    return info.isFile() ? info.mtimeMs : undefined;
  } catch {
    return undefined;
  }
}

/** Named after all that can change what a server offers: its settings, variables and folder, and its program's files. */
function cachePath({ name, config }: McpServerEntry, { cwd, agentDir }: Surroundings): string {
  const { enabled: _, exposure: __, toolExposure: ___, ...settings } = config;
  const words = "command" in config ? [config.command, ...(config.args ?? [])] : [];
  const folder = "command" in config ? resolvePath(config.cwd ?? ".", cwd) : undefined;
  const files = words.map((word) => changedAt(resolvePath(word, folder)));
  const identity = JSON.stringify([VERSION, agentDir, name, settings, folder, files]);
  return join(cacheDir(), "mcp", `${digest(interpolate(identity, process.env))}.json`);
}

export function cachedCatalogue(entry: McpServerEntry, surroundings: Surroundings): Catalogue | undefined {
  try {
    const { savedAt, catalogue } = JSON.parse(readText(cachePath(entry, surroundings)) ?? "{}");
    return Date.now() - savedAt < LIFE_MS ? catalogue : undefined;
  } catch {
    return undefined;
  }
}

export function cacheCatalogue(entry: McpServerEntry, surroundings: Surroundings, catalogue?: Catalogue): void {
  try {
    writeAtomically(cachePath(entry, surroundings), JSON.stringify({ savedAt: Date.now(), catalogue }));
  } catch {
    // Without a cache the server is asked again.
  }
}
