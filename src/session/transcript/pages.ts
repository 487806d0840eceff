// Reads a log in pieces, for a screen at the other end of a slow connection.
import type { SessionReader } from "../../log/session-reader.ts";
import { sumUsage, usageOf } from "../../log/totals.ts";
import { MOVE_ENTRY, type SessionEntry } from "../../protocol/entries.ts";
import type { ToolCall } from "../../protocol/messages.ts";
import { textOf } from "../../protocol/messages.ts";
import type { OutlinePoint, Todo, Transcript, TranscriptItem, TranscriptRange } from "../../protocol/transcript.ts";
import { oneLine } from "../../util/text.ts";
import { measureContext } from "../compaction/tokens.ts";
import { outline } from "./outline.ts";
import { shortened } from "./shortened.ts";

const PAGE = { items: 60, characters: 400_000 };
const SHOWN_TYPES = ["message", "custom_message", "compaction", "branch_summary"];

const isShown = (entry: SessionEntry): boolean =>
  SHOWN_TYPES.includes(entry.type) && !(entry.type === "message" && entry.message.role === "system");

function callOf(log: SessionReader, entry: SessionEntry): ToolCall | undefined {
  if (entry.type !== "message" || entry.message.role !== "toolResult") return undefined;
  const { toolCallId } = entry.message;
  const seen = new Set<SessionEntry>();
  for (let at: SessionEntry | undefined = entry; at && !seen.has(at); at = log.getEntry(at.parentId ?? "")) {
    seen.add(at);
    if (at.type !== "message" || at.message.role !== "assistant") continue;
    const blocks = Array.isArray(at.message.content) ? at.message.content : [];
    return blocks.find((block): block is ToolCall => block?.type === "toolCall" && block.id === toolCallId);
  }
  return undefined;
}

export function wholeItem(log: SessionReader, entryId: string): TranscriptItem {
  const entry = log.getEntry(entryId);
  if (!entry) throw new Error(`Entry not found: ${entryId}`);
  return { entry, call: callOf(log, entry) };
}

/** As many of the last entries as fit a page. */
function lastItems(log: SessionReader, entries: SessionEntry[], limit: number): TranscriptItem[] {
  const items: TranscriptItem[] = [];
  let characters = 0;
  for (const entry of entries.slice(-limit).reverse()) {
    const { value, isCut, size } = shortened({ entry, call: callOf(log, entry) });
    items.unshift(isCut ? { ...value, isCut } : value);
    characters += size;
    if (characters > PAGE.characters) break;
  }
  return items;
}

export function transcriptOf(log: SessionReader, { before, after, limit = PAGE.items }: TranscriptRange): Transcript {
  const branch = log.getBranch();
  const shown = branch.filter(isShown);
  const placeOf = (id: string | undefined): number => shown.findLastIndex((entry) => entry.id === id);
  const end = before === undefined ? shown.length : placeOf(before);
  if (end < 0) throw new Error(`The entry ${before} is not on the current branch.`);
  const start = placeOf(after) + 1;
  const items = lastItems(log, shown.slice(start, end), limit);
  const { model, thinkingLevel } = log.buildSessionContext();
  const list = branch.findLast((entry) => entry.type === "custom" && entry.customType === "rein.todo");
  const todos = (list as { data?: { items?: Todo[] } } | undefined)?.data?.items;
  return {
    items,
    continues: start > 0 && start + items.length === end,
    hasEarlier: items.length < end,
    model: model ? { provider: model.provider, id: model.modelId } : undefined,
    thinkingLevel,
    cost: sumUsage(log.getEntries().map(usageOf)).cost.total,
    contextTokens: measureContext(log).tokens,
    todos: Array.isArray(todos) ? todos : [],
  };
}

const firstLineOf = (markdown: string): string =>
  oneLine(/.*/.exec(markdown.trimStart().slice(0, 400))?.[0].replace(/^#+ |\*\*|`/g, "") ?? "", 160);

export function pointsOf(log: SessionReader): OutlinePoint[] {
  const active = new Set(log.getBranch());
  const points: OutlinePoint[] = [];
  // A move is no point of its own, so its branch starts with the next one.
  let hasMoved = false;
  // In reading order, a row without a title is the only child of the row before it.
  for (const { node, title, depth, startsBranch } of outline(log.getTree())) {
    const { entry, label } = node;
    const { id, timestamp } = entry;
    const message = entry.type === "message" ? entry.message : undefined;
    const isMove = entry.type === "custom" && entry.customType === MOVE_ENTRY && startsBranch && !label;
    hasMoved ||= isMove;
    if (isMove || (hasMoved && title === undefined)) continue;
    if (title !== undefined) {
      const isPrompt = message?.role === "user";
      points.push({
        id,
        endId: id,
        title,
        label,
        timestamp,
        depth,
        startsBranch: startsBranch || hasMoved,
        isPrompt,
        isActive: active.has(entry),
      });
      hasMoved = false;
    }
    const point = points.at(-1);
    if (!point) continue;
    point.endId = id;
    if (message?.role === "assistant" && Array.isArray(message.content))
      point.reply = firstLineOf(textOf(message.content)) || point.reply;
  }
  return points;
}
