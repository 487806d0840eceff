import { setTimeout as sleep } from "node:timers/promises";
import type { AgentToolResult, CustomEntry, ExtensionContext } from "rein-agent";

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

/** Waits for `work`, for `ms` at most, or until `signal` aborts. In the last two cases it gives `undefined`. */
export async function within<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  const settled = new AbortController();
  const timeUp = sleep(ms, undefined, { signal: AbortSignal.any([settled.signal, ...(signal ? [signal] : [])]) });
  return Promise.race([work, timeUp.catch(() => undefined)]).finally(() => settled.abort());
}

/** Keeps line breaks and tabs. */
export const withoutControls = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");
