import type { Progress } from "@modelcontextprotocol/client";
import type { McpExposure, ToolDefinition, ToolExposure, ToolNamespace } from "rein-agent";
import { textResult } from "../support.ts";
import { firstSentence } from "../tool-search/rank.ts";
import { digest } from "./cache.ts";
import { exposureOf, namespaceOf } from "./entry.ts";
import { resultOf, toolBlocks } from "./results.ts";
import type { Server } from "./server.ts";
import type { McpTool } from "./types.ts";

export type Definition = ToolDefinition<any>;

/** The longest name that every provider takes. */
const NAME_LENGTH = 64;
const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

export function namespaceFor({ name, entry, catalogue }: Server): ToolNamespace {
  const { instructions } = catalogue ?? {};
  const description = entry.config.description ?? firstSentence(instructions?.replace(/^[#\s]+/, ""), 100);
  return { name: namespaceOf(name), aliases: [name], description, instructions };
}

/** Some providers refuse a whole request over one parameter with an unusual name. */
export function effectiveExposure({ entry }: Server, tool: McpTool): McpExposure {
  const exposure = exposureOf(entry.config, tool.name);
  const declarable = Object.keys(tool.inputSchema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key));
  return exposure === "direct" && !declarable ? "codemode" : exposure;
}

/** `codemode` and `deferred` tools are found in the same ways. They differ in the tool that is switched on for them. */
function toToolExposure(exposure: McpExposure, mayDeclare: boolean): ToolExposure {
  return exposure === "hidden" || (exposure === "direct" && mayDeclare) ? exposure : "deferred";
}

export function serverTools(server: Server, mayDeclare: boolean): Definition[] {
  const tools = server.catalogue?.tools ?? [];
  const namespace = namespaceFor(server);
  const names = tools.map(({ name }) => `${namespace.name}__${name.replace(/\W/g, "_")}`);
  return tools.map((tool, index) => {
    const name = names[index] ?? "";
    const isUsable = name.length <= NAME_LENGTH && names.indexOf(name) === names.lastIndexOf(name);
    return {
      name: isUsable ? name : `${name.slice(0, NAME_LENGTH - 9)}_${digest(`${server.name}/${tool.name}`).slice(0, 8)}`,
      label: `${server.name}/${tool.name}`,
      description: tool.description ?? "",
      parameters: { properties: {}, ...tool.inputSchema, type: "object" },
      outputSchema: resultSchema(tool),
      annotations: Object.fromEntries(Object.entries(tool.annotations ?? {}).filter(([key]) => HINTS.includes(key))),
      exposure: toToolExposure(effectiveExposure(server, tool), mayDeclare),
      namespace,
      async execute(_id, args, signal, onUpdate, ctx) {
        const details = { server: server.name, tool: tool.name };
        const onprogress = (progress: Progress): void => onUpdate?.(textResult(progressText(progress), details));
        const { _meta, ...result } = await server.request(signal, ({ client, options }) =>
          client.callTool(
            { name: tool.name, arguments: args as Record<string, unknown> },
            { ...options, signal, onprogress },
          ),
        );
        return { ...(await resultOf(ctx, toolBlocks(server.name, result), result, details)), isError: result.isError };
      },
    };
  });
}

function progressText({ message, progress, total }: Progress): string {
  return message ?? (total ? `${progress} of ${total}` : `${progress}`);
}

function resultSchema({ outputSchema }: McpTool): object {
  const block = { properties: { type: { type: "string" }, text: { type: "string" } }, required: ["type"] };
  const structured = outputSchema && { structuredContent: outputSchema };
  const properties = { content: { type: "array", items: block }, ...structured, isError: { type: "boolean" } };
  return { type: "object", properties, required: ["content"] };
}
