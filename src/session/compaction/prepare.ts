import { buildSessionProjection, type ProjectedSessionEntry } from "../../log/context.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage, Content } from "../../protocol/messages.ts";
import { textOf } from "../../protocol/messages.ts";
import { chooseCut, cutPoints, startsTurn } from "./cut.ts";
import { type FileOperations, fileOperations } from "./files.ts";
import { CHARS_PER_TOKEN, type CompactionSettings, estimateAll } from "./tokens.ts";
import { shorten } from "./transcript.ts";

export interface CompactionPreparation {
  /** Empty when nothing can be kept. */
  firstKeptEntryId: string;
  messagesToSummarize: AgentMessage[];
  /** Where the cut falls inside a turn, that turn up to the cut. These are summarised too. */
  turnPrefixMessages: AgentMessage[];
  isSplitTurn: boolean;
  tokensBefore: number;
  previousSummary?: string;
  fileOps: FileOperations;
  settings: CompactionSettings;
}

/** What each entry adds to the conversation. The system prompt and the last summary are carried over separately. */
export function conversationOf(entries: ProjectedSessionEntry[]): AgentMessage[][] {
  return entries.map(({ messages }) =>
    messages.filter(({ role }) => role !== "system" && role !== "compactionSummary"),
  );
}

/** Divides the context at `cut`. Gives `undefined` if nothing comes before it. */
export function prepareAt(
  entries: ProjectedSessionEntry[],
  cut: number,
  settings: CompactionSettings,
  tokensBefore: number,
): CompactionPreparation | undefined {
  const items = conversationOf(entries);
  const dropped = items.slice(0, cut).flat();
  if (dropped.length === 0) return undefined;
  const isSplitTurn = !startsTurn(items[cut] ?? []);
  const turnStart = isSplitTurn ? Math.max(0, items.slice(0, cut).findLastIndex(startsTurn)) : cut;
  const sources = entries.slice(0, cut).map((entry) => entry.sourceEntry);
  return {
    firstKeptEntryId: entries[cut]?.sourceEntry.id ?? "",
    messagesToSummarize: items.slice(0, turnStart).flat(),
    turnPrefixMessages: items.slice(turnStart, cut).flat(),
    isSplitTurn,
    tokensBefore,
    previousSummary: sources[0]?.type === "compaction" ? sources[0].summary : undefined,
    fileOps: fileOperations(sources, dropped),
    settings,
  };
}

export function prepareCompaction(
  branch: SessionEntry[],
  settings: CompactionSettings,
): CompactionPreparation | undefined {
  const { entries, messages } = buildSessionProjection(branch);
  return prepareAt(
    entries,
    chooseCut(conversationOf(entries), settings.keepRecentTokens),
    settings,
    estimateAll(messages),
  );
}

export interface Trim {
  entryId: string;
  content: Content[];
  savedTokens: number;
}

/** A command cannot always be run again, so the model is given the way to what it printed. */
const adviceFor = (entryId: string, canRead: boolean): string =>
  ` to fit the context window; ${canRead ? `to see them, give offset and limit and read cleared:${entryId}` : "ask for a smaller part to see them"}`;

/**
 * The last reply and its results are kept whatever their size, so they must fit in `room` tokens. Gives the results
 * that have to be shortened for that, or "summarise" where the reply alone is too large.
 */
export function fitLastStep(entries: ProjectedSessionEntry[], room: number, canRead: boolean): Trim[] | "summarise" {
  const step = entries.slice(cutPoints(conversationOf(entries)).at(-1));
  const results = step
    .filter(({ messages }) => messages[0]?.role === "toolResult")
    .map((entry) => ({ entry, tokens: estimateAll(entry.messages) }))
    .sort((a, b) => a.tokens - b.tokens);
  const size = estimateAll(conversationOf(step).flat());
  // A prompt that is too long is never shortened behind the user's back.
  if (size <= room || results.length === 0) return [];
  let left = room * 0.75 - (size - results.reduce((sum, { tokens }) => sum + tokens, 0));
  if (left < results.length * 100) return "summarise";
  return results.flatMap(({ entry, tokens }, index): Trim[] => {
    const share = Math.min(tokens, Math.floor(left / (results.length - index)));
    left -= share;
    const [result] = entry.messages;
    if (share === tokens || result?.role !== "toolResult") return [];
    const { sourceEntry: source } = entry;
    // What an extension has edited out of the result stays out.
    const advice = adviceFor(source.id, canRead && source.type === "message" && source.message === result);
    const images = result.content.some((block) => block.type === "image") ? `\n[Images left out${advice}]` : "";
    const text = shorten(textOf(result.content), share * CHARS_PER_TOKEN, advice) + images;
    return [{ entryId: entry.sourceEntry.id, content: [{ type: "text", text }], savedTokens: tokens - share }];
  });
}
