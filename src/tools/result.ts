import type { AgentToolResult } from "../protocol/tools.ts";

/** A result of text, followed by notes in brackets. */
export function textResult<Details>(text: string, details: Details, notes: string[] = []): AgentToolResult<Details> {
  const noted = notes.length > 0 ? `${text.replace(/\n$/, "")}\n\n[${notes.join(" ")}]` : text;
  return { content: [{ type: "text", text: noted }], details };
}
