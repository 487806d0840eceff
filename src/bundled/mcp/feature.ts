import type { ExtensionAPI } from "rein-agent";
import { mcpExtension } from "./extension.ts";

/** The features through which the model reaches MCP tools, by the name of their tool. */
const FINDERS = {
  codemode: { feature: "codemode", load: async () => (await import("../codemode/index.ts")).createCodemodeExtension() },
  tool_search: {
    feature: "tool-search",
    load: async () => (await import("../tool-search/index.ts")).createToolSearchExtension(),
  },
};

/** MCP as the command has it. Once there is a server it brings in codemode and the search, unless they are put off. */
export default function mcp(api: ExtensionAPI): void {
  mcpExtension(api, {}, async () => {
    const { extensions = [], rein } = api.getSettings();
    const switches = [...extensions, ...(rein?.features ?? [])].map((entry) =>
      entry.replace("builtin:", "").toLowerCase(),
    );
    for (const [tool, { feature, load }] of Object.entries(FINDERS)) {
      const isOff = switches.includes(`-${feature}`) || switches.includes(`!${feature}`);
      if (isOff || api.getAllTools().some(({ name }) => name === tool)) continue;
      const factory = await load();
      await factory(api);
    }
  });
}
