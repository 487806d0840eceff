import type { ExtensionAPI } from "rein-agent";
import { createCodemodeExtension } from "../codemode/index.ts";
import { createToolSearchExtension } from "../tool-search/index.ts";

const FINDERS = [
  { tool: "codemode", feature: "codemode", create: createCodemodeExtension },
  { tool: "tool_search", feature: "tool-search", create: createToolSearchExtension },
];

/** Registers the tools through which the model reaches MCP tools, unless they exist or settings put them off. */
export function bringFinders(api: ExtensionAPI): void {
  const { extensions = [], rein } = api.getSettings();
  const switches = [...extensions, ...(rein?.features ?? [])].map((entry) =>
    entry.replace("builtin:", "").toLowerCase(),
  );
  for (const { tool, feature, create } of FINDERS) {
    const isOff = switches.includes(`-${feature}`) || switches.includes(`!${feature}`);
    if (!isOff && !api.getAllTools().some(({ name }) => name === tool)) void create()(api);
  }
}
