import type { AgentToolResult } from "../../protocol/tools.ts";
import type { ToolHost } from "../../tools/host.ts";

/** The result of a tool that is not Rein's own, in a form that the log can hold and a provider will take. */
export async function checkedResult(result: AgentToolResult, host: ToolHost): Promise<AgentToolResult> {
  if (!Array.isArray(result?.content)) return result;
  const checked = { ...result, details: storable(result.details) };
  if (!result.content.some((block) => block?.type === "image")) return checked;
  const { fitResultImages } = await import("../images.ts");
  return { ...checked, content: await fitResultImages(result.content, host) };
}

/** Database rows hold big integers, and HTTP responses refer to themselves. JSON has neither. */
function storable(details: unknown): unknown {
  try {
    JSON.stringify(details);
    return details;
  } catch {
    const seen = new WeakSet<object>();
    const json = JSON.stringify(details, (_key, value) => {
      if (typeof value !== "object" || value === null) return typeof value === "bigint" ? String(value) : value;
      return seen.has(value) ? "[repeated]" : seen.add(value) && value;
    });
    return JSON.parse(json);
  }
}
