// Every start reads these rows of the table of features.
import { join } from "node:path";
import type { Place } from "../config/resources/discover.ts";
import { readJsonObject } from "../disk/json-file.ts";
import { CONFIG_DIR_NAME } from "../disk/paths.ts";
import type { Feature } from "./features.ts";

/** A file that is broken, or holds something else, counts too: the feature says what is wrong with it. */
function namesServer(folder: string): boolean {
  try {
    const { mcpServers = {}, ...others } = readJsonObject(join(folder, "mcp.json"));
    return Object.keys({ ...mcpServers, ...others }).length > 0;
  } catch {
    return true;
  }
}

const isDefaultTool =
  (tool: string) =>
  ({ settings }: Place): boolean =>
    settings.get("defaultTools")?.some((entry) => entry === tool || entry === `+${tool}`) ?? false;

export const MCP_FEATURES = {
  mcp: {
    summary: "Tools from the MCP servers in mcp.json",
    tokens: 250,
    isOnByDefault: ({ agentDir, cwd, trusted }) =>
      namesServer(agentDir) || (trusted && namesServer(join(cwd, CONFIG_DIR_NAME))),
    connectsMcpServers: true,
    load: () => import("./mcp/extension.ts"),
  },
  codemode: {
    summary: "The model writes scripts that call the other tools",
    tokens: 130,
    isOnByDefault: isDefaultTool("codemode"),
    load: () => import("./codemode/index.ts"),
  },
  "tool-search": {
    summary: "The model searches for tools that it is not told about",
    tokens: 60,
    isOnByDefault: isDefaultTool("tool_search"),
    load: () => import("./tool-search/index.ts"),
  },
} satisfies Record<string, Feature>;
