import { type AgentToolResult, type CustomEntry, type ExtensionContext, oneLine, type Theme } from "rein-agent";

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

/** A tool's name as it heads a call, and what the call is about on the same line. */
export function callTitle(theme: Theme, name: string, subject = ""): string {
  return `${theme.fg("toolTitle", theme.bold(name))} ${oneLine(subject, Infinity)}`.trimEnd();
}

/** Keeps line breaks and tabs. */
export const withoutControls = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

export function untilAborted<Value>(promise: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
