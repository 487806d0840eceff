import type { ExtensionAPI, ExtensionFactory } from "rein-agent";
import type { TUnsafe } from "typebox";
import { textResult } from "../support.ts";
import { firstSentence, isIndirect, rankTools } from "./rank.ts";

const parameters = {
  type: "object",
  properties: { query: { type: "string" }, limit: { type: "number" } },
  required: ["query"],
} as unknown as TUnsafe<{ query: string; limit?: number }>;

/** Registers `tool_search`, inactive. It declares to the model the undeclared tools that match a query. */
export function createToolSearchExtension(options: { active?: boolean } = {}): ExtensionFactory {
  return (api) => {
    api.registerTool({
      name: "tool_search",
      label: "Search tools",
      description: "Find more tools by keywords and load them, so that you can call them.",
      parameters,
      defaultActive: options.active ?? false,
      exposure: "model-only",
      annotations: { readOnlyHint: true },
      reachesTools: () => "all",
      directCallError: (name, loadout) =>
        name.startsWith("mcp__") || isIndirect({ exposure: loadout.getExposure(name) })
          ? `${name} is not loaded. Search for it with tool_search first.`
          : undefined,
      async execute(_id, { query, limit }) {
        const matches = rankTools(api.getAllTools().filter(isIndirect), query, limit);
        const active = api.getActiveTools();
        const loaded = matches.map(({ name }) => name).filter((name) => !active.includes(name));
        api.setActiveTools([...active, ...loaded]);
        const lines = matches.map(({ name, description }) => `- ${name}: ${firstSentence(description)}`);
        const text = lines.length ? ["You can now call:", ...lines].join("\n") : "No tool matches. Try other words.";
        return textResult(text, { loaded });
      },
    });
  };
}

/** As a feature that the user has switched on, the tool starts active. */
export default function toolSearch(api: ExtensionAPI): ReturnType<ExtensionFactory> {
  return createToolSearchExtension({ active: true })(api);
}
