// Every start runs this, to decide whether anything else in these folders is loaded.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BuiltinPlace } from "../../config/resources/discover.ts";
import { CONFIG_DIR_NAME } from "../../disk/paths.ts";

export const globalFile = (agentDir: string): string => join(agentDir, "mcp.json");
export const projectFile = (cwd: string): string => join(cwd, CONFIG_DIR_NAME, "mcp.json");

/** Any extension may register a server, at any time. */
export const mayHaveServers = ({ agentDir, cwd, trusted, hasExtensions }: BuiltinPlace): boolean =>
  hasExtensions === true || existsSync(globalFile(agentDir)) || (trusted && existsSync(projectFile(cwd)));

export const isDefaultTool =
  (tool: string) =>
  ({ settings }: BuiltinPlace): boolean =>
    settings.get("defaultTools")?.some((entry) => entry === tool || entry === `+${tool}`) ?? false;
