import type { SessionEntry } from "../protocol/entries.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import { emptyUsage, type Usage } from "../protocol/messages.ts";

const PARTS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** Adds up usage. Logs come from many programs, so a missing or malformed figure counts as none. */
export function sumUsage(usages: Iterable<Usage | undefined>): Usage {
  const sum = emptyUsage();
  const { cost } = sum;
  for (const usage of usages) {
    for (const part of PARTS) {
      sum[part] += Number(usage?.[part]) || 0;
      cost[part] += Number(usage?.cost?.[part]) || 0;
    }
    cost.total += Number(usage?.cost?.total) || 0;
  }
  sum.totalTokens = sum.input + sum.output + sum.cacheRead + sum.cacheWrite;
  return sum;
}

/** The model work that an entry records: a reply, a tool's own requests, a summary or a `usage` entry. */
export function usageOf(entry: SessionEntry): Usage | undefined {
  const holder = entry.type === "message" ? entry.message : entry;
  return "usage" in holder ? holder.usage : undefined;
}

export interface SessionTotals {
  userMessages: number;
  assistantMessages: number;
  toolCalls: number;
  toolResults: number;
  totalMessages: number;
  tokens: Record<(typeof PARTS)[number] | "total", number>;
  /** US dollars. */
  cost: number;
}

export function messagesOf(entries: readonly SessionEntry[]): AgentMessage[] {
  return entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
}

/** What was said and paid for in these entries, whether or not it is still in the context. */
export function sessionTotals(entries: readonly SessionEntry[]): SessionTotals {
  const messages = messagesOf(entries);
  const replies = messages.filter((message) => message.role === "assistant");
  const { cost, totalTokens, ...tokens } = sumUsage(entries.map(usageOf));
  return {
    userMessages: messages.filter((message) => message.role === "user").length,
    assistantMessages: replies.length,
    toolCalls: replies.flatMap((reply) => reply.content ?? []).filter((block) => block.type === "toolCall").length,
    toolResults: messages.filter((message) => message.role === "toolResult").length,
    totalMessages: messages.length,
    tokens: { ...tokens, total: totalTokens },
    cost: cost.total,
  };
}
