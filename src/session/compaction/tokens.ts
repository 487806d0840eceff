import type { SettingsManager } from "../../config/settings/manager.ts";
import { SETTINGS } from "../../config/settings/table.ts";
import type { SessionReader } from "../../log/session-reader.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { type AgentMessage, hasFailed, type Usage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";

export interface CompactionSettings {
  enabled: boolean;
  /** Compaction starts when less than this is free. */
  reserveTokens: number;
  keepRecentTokens: number;
}

export const DEFAULT_COMPACTION_SETTINGS: CompactionSettings = {
  enabled: SETTINGS["compaction.enabled"].default,
  reserveTokens: SETTINGS["compaction.reserveTokens"].default,
  keepRecentTokens: SETTINGS["compaction.keepRecentTokens"].default,
};

export const CHARS_PER_TOKEN = 4;
const IMAGE_CHARS = 1_200 * CHARS_PER_TOKEN;

function charsOf(message: AgentMessage): number {
  if (message.role === "bashExecution")
    return message.excludeFromContext ? 0 : message.command.length + message.output.length;
  if ("summary" in message) return message.summary.length;
  let chars = 0;
  if (message.role === "system") {
    for (const text of Object.values(message.sections ?? {})) chars += text?.length ?? 0;
    if (message.toolsAdded) chars += JSON.stringify(message.toolsAdded).length;
  }
  if (typeof message.content === "string") return chars + message.content.length;
  for (const block of message.content ?? []) {
    if (block.type === "text") chars += block.text?.length ?? 0;
    if (block.type === "image") chars += IMAGE_CHARS;
    if (block.type === "thinking") chars += block.thinking?.length ?? 0;
    if (block.type === "toolCall") chars += block.name.length + JSON.stringify(block.arguments ?? {}).length;
  }
  return chars;
}

/** A guess from length alone, for messages that no provider has counted yet. */
export function estimateTokens(message: AgentMessage): number {
  return Math.ceil(charsOf(message) / CHARS_PER_TOKEN);
}

const estimates = new WeakMap<AgentMessage, number>();

/** For finished messages only, since each is measured once. */
export function estimateAll(messages: readonly AgentMessage[]): number {
  let total = 0;
  for (const message of messages) {
    const tokens = estimates.get(message) ?? estimateTokens(message);
    estimates.set(message, tokens);
    total += tokens;
  }
  return total;
}

export function calculateContextTokens(usage: Usage): number {
  return usage.totalTokens || usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}

/** A provider's count of the context up to this entry, if the entry is a reply that has one. */
function countedAt(entry: SessionEntry): Usage | undefined {
  if (entry.type !== "message" || entry.message.role !== "assistant") return undefined;
  const { usage } = entry.message;
  return usage && !hasFailed(entry.message) && calculateContextTokens(usage) > 0 ? usage : undefined;
}

export function getLastAssistantUsage(entries: SessionEntry[]): Usage | undefined {
  const entry = entries.findLast(countedAt);
  return entry && countedAt(entry);
}

/** The size of the context: the last count that still holds, plus a guess for what came after it. */
export function measureContext(log: SessionReader): { tokens: number; counted: boolean } {
  const { entries, messages } = log.liveConversation();
  let trailing = 0;
  let expectedId = log.getLeafId();
  // An edit outdates only the counts that took in its target. A retry's edit drops what came after the last one.
  const edited = new Set<string>();
  // The chain of parents breaks at a compaction, which stands first in the projection. Counts before that are stale.
  for (let at = entries.length - 1; at >= 0; at--) {
    const item = entries[at];
    if (item?.sourceEntry.id !== expectedId) break;
    const usage = countedAt(item.sourceEntry);
    if (usage && edited.size > 0) break;
    if (usage) return { tokens: calculateContextTokens(usage) + trailing, counted: true };
    if (item.sourceEntry.type === "context_edit") edited.add(item.sourceEntry.targetId);
    edited.delete(item.sourceEntry.id);
    trailing += estimateAll(item.messages);
    expectedId = item.sourceEntry.parentId;
  }
  return { tokens: estimateAll(messages), counted: false };
}

export function shouldCompact(contextTokens: number, contextWindow: number, settings: CompactionSettings): boolean {
  return settings.enabled && contextTokens > contextWindow - settings.reserveTokens;
}

/**
 * The defaults suit large models. Of a small window, what the system prompt leaves is shared out instead: half stays
 * free, and a third of the other half is kept word for word. A reserve that the user chose holds if it is possible.
 */
export function fitSettings(settings: CompactionSettings, window: number, systemTokens: number): CompactionSettings {
  const room = Math.max(0, window - systemTokens);
  const chosen =
    settings.reserveTokens !== DEFAULT_COMPACTION_SETTINGS.reserveTokens && settings.reserveTokens < window;
  const reserveTokens = chosen ? settings.reserveTokens : Math.min(settings.reserveTokens, Math.floor(room / 2));
  const keepRecentTokens = Math.min(settings.keepRecentTokens, Math.floor(Math.max(0, room - reserveTokens) / 3));
  return { enabled: settings.enabled, reserveTokens, keepRecentTokens };
}

/** A lower threshold would leave too little to work in. */
const LOWEST_PRICE_THRESHOLD = 200_000;

/** The model's window, or the size past which every token of a request costs at least half as much again. */
export function usableWindow(settings: SettingsManager, { contextWindow, cost }: Model): number {
  const tiers = (settings.get("rein.compactBeforePriceRise") && cost?.tiers) || [];
  const steep = tiers.filter(
    (tier) => tier.inputTokensAbove >= LOWEST_PRICE_THRESHOLD && tier.input > 0 && tier.input >= 1.5 * cost.input,
  );
  return Math.min(contextWindow, ...steep.map((tier) => tier.inputTokensAbove));
}

/** The size past which the context is compacted, or would be if compaction were on. */
export function compactionLimit(settings: SettingsManager, model: Model, systemTokens: number): number {
  const window = usableWindow(settings, model);
  return window - fitSettings(settings.getCompactionSettings(model), window, systemTokens).reserveTokens;
}

const systemTokens = new WeakMap<AgentMessage[], { count: number; tokens: number }>();

/** For a conversation's live list. That only grows, so just the new messages are read. */
export function systemTokensOf(messages: AgentMessage[]): number {
  const known = systemTokens.get(messages) ?? { count: 0, tokens: 0 };
  const tokens = known.tokens + estimateAll(messages.slice(known.count).filter(({ role }) => role === "system"));
  systemTokens.set(messages, { count: messages.length, tokens });
  return tokens;
}
