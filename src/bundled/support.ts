import type { CustomEntry, ExtensionContext } from "rein-agent";
import type { AgentToolResult } from "rein-agent/agent";

/** What the last `rein.appendEntry(customType, data)` on the current branch stored. */
export function lastStored<Data>({ sessionManager }: ExtensionContext, customType: string): Data | undefined {
  const entries = new Set(sessionManager.getEntriesOfType("custom").filter((entry) => entry.customType === customType));
  // Reading the branch parses a whole resumed file, so it is done only where there is something to find.
  if (entries.size === 0) return undefined;
  const last = sessionManager.getBranch().findLast((entry) => entries.has(entry as CustomEntry));
  return (last as CustomEntry<Data> | undefined)?.data;
}

export function textResult<Details = undefined>(text: string, details?: Details): AgentToolResult<Details> {
  return { content: [{ type: "text", text }], details: details as Details };
}

/** A model's or a program's text, made fit for one row of the screen. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\s]+/gu, " ").trim();
