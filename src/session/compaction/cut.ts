import { sessionEntryToContextMessages } from "../../log/context.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import { estimateAll } from "./tokens.ts";

export interface CutPointResult {
  firstKeptEntryIndex: number;
  /** Where the turn that the cut splits began, or -1. */
  turnStartIndex: number;
  isSplitTurn: boolean;
}

const TURN_STARTS = ["user", "bashExecution", "custom", "branchSummary"];

export const startsTurn = (messages: AgentMessage[]): boolean => TURN_STARTS.includes(messages[0]?.role ?? "");

/** The places where the kept part may begin: before a message, but never between a call and a result of it. */
export function cutPoints(items: AgentMessage[][]): number[] {
  const points: number[] = [];
  const calledAt = new Map<string, number>();
  for (const [index, messages] of items.entries()) {
    const [message] = messages;
    if (message?.role === "assistant") {
      for (const block of message.content) if (block.type === "toolCall") calledAt.set(block.id, index);
    }
    if (message?.role === "toolResult") {
      while ((points.at(-1) ?? -1) > (calledAt.get(message.toolCallId) ?? index)) points.pop();
    } else if (message?.role === "assistant" || startsTurn(messages)) points.push(index);
  }
  return points;
}

/** The last place from which at least `keep` tokens follow, or the next one if that would keep more than `most`. */
export function chooseCut(items: AgentMessage[][], keep: number, most: number = Infinity): number {
  let [kept, end] = [0, items.length];
  for (const point of cutPoints(items).reverse()) {
    kept += estimateAll(items.slice(point, end).flat());
    if (kept > most && end < items.length) return end;
    if (kept >= keep) return point;
    end = point;
  }
  return 0;
}

export function findTurnStartIndex(entries: SessionEntry[], entryIndex: number, startIndex: number): number {
  return entries.findLastIndex(
    (entry, index) => index >= startIndex && index <= entryIndex && startsTurn(sessionEntryToContextMessages(entry)),
  );
}

export function findCutPoint(
  entries: SessionEntry[],
  startIndex: number,
  endIndex: number,
  keepRecentTokens: number,
): CutPointResult {
  const items = entries.slice(startIndex, endIndex).map(sessionEntryToContextMessages);
  const firstKeptEntryIndex = startIndex + chooseCut(items, keepRecentTokens);
  const turnStart = findTurnStartIndex(entries, firstKeptEntryIndex, startIndex);
  const isSplitTurn = turnStart >= 0 && turnStart < firstKeptEntryIndex;
  return { firstKeptEntryIndex, turnStartIndex: isSplitTurn ? turnStart : -1, isSplitTurn };
}
