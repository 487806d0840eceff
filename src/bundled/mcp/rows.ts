// Every start reads these rows of the table of features.
import type { BuiltinPlace } from "../../config/resources/discover.ts";
import type { Feature } from "../features.ts";
import { isConfigured, mcpExtension } from "./extension.ts";

const isDefaultTool =
  (tool: string) =>
  ({ settings }: BuiltinPlace): boolean =>
    settings.get("defaultTools")?.some((entry) => entry === tool || entry === `+${tool}`) ?? false;

export const MCP_FEATURES = {
  mcp: {
    summary: "Tools from the MCP servers in mcp.json",
    tokens: 250,
    // Any extension may register a server at any time, so three idle handlers stand by for that.
    isOnByDefault: ({ agentDir, cwd, trusted, hasExtensions }) => hasExtensions || isConfigured(agentDir, cwd, trusted),
    load: async () => ({ default: (api) => mcpExtension(api, {}, true) }),
  },
  codemode: {
    summary: "The model writes scripts that call the other tools",
    tokens: 130,
    isOnByDefault: isDefaultTool("codemode"),
    load: () => import("../codemode/index.ts"),
  },
  "tool-search": {
    summary: "The model searches for tools that it is not told about",
    tokens: 60,
    isOnByDefault: isDefaultTool("tool_search"),
    load: () => import("../tool-search/index.ts"),
  },
} satisfies Record<string, Feature>;
