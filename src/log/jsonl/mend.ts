import type { FileEntry, SessionEntry } from "../../protocol/entries.ts";
import { withContent } from "../context.ts";
import { type Damage, isLinked } from "./parse.ts";

/** Line numbers: of what holds no entry, and of entries that had to be joined to the one before them. */
export interface Faults {
  damaged: number[];
  unlinked: number[];
}

interface Gap {
  line: number;
  /** What the lost entry followed: the parent that its remains name, or else the entry on the line before. */
  parentId: string | null;
  /** A write that was cut off, on which nothing depends. */
  harmless: boolean;
}

/** Providers refuse a result without its call, so one whose call was lost stays in the context as a note. */
function keepOrphans(entries: Map<string, SessionEntry>, lost: Set<string | null>): void {
  let open = new Set<string>();
  for (const entry of entries.values()) {
    if (entry.type !== "message") continue;
    const { id, parentId, timestamp, message } = entry;
    if (message.role === "assistant") {
      open = new Set([message.content].flat().flatMap((block) => (block?.type === "toolCall" ? block.id : [])));
    }
    if (message.role !== "toolResult" || open.delete(message.toolCallId) || !lost.has(parentId)) continue;
    const caption = { type: "text" as const, text: `The result of a ${message.toolName} call whose record was lost:` };
    const content = [caption, ...withContent(message, message.content ?? []).content];
    entries.set(id, {
      type: "custom_message",
      id,
      parentId,
      timestamp,
      customType: "rein.damaged",
      content,
      display: true,
    });
    lost.add(id);
  }
}

/** The entries, with a stand-in for each lost one that is another's parent. */
export function mend(lines: (FileEntry | Damage)[][]): Faults & { entries: SessionEntry[] } {
  const entries = new Map<string, SessionEntry>();
  const gaps: Gap[] = [];
  const gapsById = new Map<string | undefined, Gap>();
  const lost = new Set<string | null>();
  const ids = new Set(lines.flat().map((item) => item.type && item.id));
  const unlinked: number[] = [];
  let previous: string | null = null;

  function noteGap(text: string, line: number): void {
    const [id, parent = ""] = [/"id":"([^"]+)"/, /"parentId":"([^"]+)"/].map((field) => field.exec(text)?.[1]);
    // A torn line is reported while it ends the file, and not on every resume after that.
    const harmless = line > 1 && line < lines.length && text.startsWith("{") && !text.endsWith("}");
    const lostParent = gapsById.get(parent);
    if (lostParent) lostParent.harmless = false;
    const gap = { line, parentId: entries.has(parent) ? parent : (lostParent?.parentId ?? previous), harmless };
    gaps.push(gap);
    gapsById.set(id, gap);
  }

  function link(entry: SessionEntry, line: number): void {
    const { parentId: id, timestamp } = entry;
    if (!isLinked(entry)) {
      entry.parentId = previous;
      if (previous) unlinked.push(line);
    }
    if (id !== entry.parentId || !id || ids.has(id) || lost.has(id)) return;
    const gap = gapsById.get(id) ?? gaps.at(-1);
    if (gap) gap.harmless = false;
    else if (previous) unlinked.push(line);
    else return;
    lost.add(id);
    const parentId = gap ? gap.parentId : previous;
    entries.set(id, { type: "custom", id, parentId, timestamp, customType: "rein.damaged" });
  }

  for (const [index, items] of lines.entries()) {
    for (const item of items) {
      if (item.type === undefined) noteGap(item.text, index + 1);
      else if (typeof item.id !== "string") noteGap("", index + 1);
      else if (item.type !== "session") {
        link(item, index + 1);
        entries.set(item.id, item);
        previous = item.id;
      }
    }
  }
  if (lost.size > 0) keepOrphans(entries, lost);
  const damaged = gaps.filter((gap) => !gap.harmless).map((gap) => gap.line);
  return { entries: [...entries.values()], damaged, unlinked };
}
