// A long task is summarised many times over, and would drift a little each time. So what the user asked is quoted.
import type { ProjectedSessionEntry } from "../../log/context.ts";
import { startsWork } from "../../protocol/entries.ts";
import { type AgentMessage, textOf } from "../../protocol/messages.ts";

export const quoteRequest = (request: string): string => `\n\n<current-request>\n${request}\n</current-request>`;

export const requestIn = (summary = ""): string | undefined =>
  /.*\n\n<current-request>\n(.*)\n<\/current-request>/s.exec(summary)?.[1];

const typedIn = (messages: AgentMessage[]): string[] =>
  messages.flatMap((message) => (message.role === "user" ? textOf(message.content) : []));

/** The last prompt and the messages that steered it, as far as a compaction drops them. */
export function droppedRequest(entries: ProjectedSessionEntry[], firstKeptId: string, earlier?: string): string {
  const cut = firstKeptId ? entries.findIndex(({ sourceEntry }) => sourceEntry.id === firstKeptId) : entries.length;
  const start = entries.findLastIndex(({ sourceEntry }) => startsWork(sourceEntry));
  const typed = typedIn(entries.slice(Math.max(0, start), cut).flatMap(({ messages }) => messages));
  return [start < 0 && requestIn(earlier), ...typed].filter(Boolean).join("\n\n");
}
