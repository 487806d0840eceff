import type { FileEntry, SessionEntry } from "../../protocol/entries.ts";

/** A line that holds no record. */
export interface Damage {
  type: undefined;
  text: string;
}

export function parseRecord(text: string): FileEntry | undefined {
  try {
    const record = JSON.parse(text);
    const whole = record.type === "message" ? typeof record.message.role === "string" : typeof record.type === "string";
    return whole ? record : undefined;
  } catch {
    return undefined;
  }
}

/** One item for each line of a file, so that an index tells the line; a blank line gives an empty list. */
export function parseLines(bytes: Buffer): (FileEntry | Damage)[][] {
  const lines: (FileEntry | Damage)[][] = [];
  // Decoding line by line keeps the whole file from existing as one string, which has a size limit.
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(10, start);
    const end = newline < 0 ? bytes.length : newline;
    const text = bytes.toString("utf8", start, end).trim();
    const record = text && parseRecord(text);
    lines.push(record ? [record] : text ? salvage(text) : []);
    start = end + 1;
  }
  return lines;
}

/** A program that appends after a torn line puts a whole record on the end of it. */
function salvage(line: string): (FileEntry | Damage)[] {
  return line
    .split(/(?=\{"type":"\w+","id":"[^"]+","parentId":)/)
    .map((text) => parseRecord(text) ?? { type: undefined, text });
}

/** The records in the text of a session file. Damaged lines are skipped. */
export function parseSessionEntries(content: string): FileEntry[] {
  return parseLines(Buffer.from(content))
    .flat()
    .filter((item) => item.type !== undefined);
}

/** The numbers of damaged lines, and entries in which every chain of parents that a damaged line broke is whole again. */
export function mend(lines: (FileEntry | Damage)[][]): { entries: SessionEntry[]; damaged: number[] } {
  const entries = new Map<string, SessionEntry>();
  const gaps: { line: number; text: string; previous: string | null; harmless: boolean }[] = [];
  let previous: string | null = null;
  for (const [index, items] of lines.entries()) {
    for (const item of items) {
      if (item.type === "session") continue;
      if (item.type === undefined || typeof item.id !== "string") {
        const text = item.type === undefined ? item.text : "";
        // A write that was cut off is reported while it ends the file. Once the log has gone on, nothing depends on it.
        const harmless = index > 0 && index < lines.length - 1 && text.startsWith("{") && !text.endsWith("}");
        gaps.push({ line: index + 1, text, previous, harmless });
        continue;
      }
      const { parentId: lostId, timestamp } = item;
      const gap =
        lostId && !entries.has(lostId) && (gaps.find(({ text }) => text.includes(`"id":"${lostId}"`)) ?? gaps.at(-1));
      if (gap) {
        const stated = /"parentId":"([^"]+)"/.exec(gap.text)?.[1];
        const parentId = stated && entries.has(stated) ? stated : gap.previous;
        entries.set(lostId, { type: "custom", customType: "rein.damaged", id: lostId, parentId, timestamp });
        gap.harmless = false;
      }
      entries.set(item.id, item);
      previous = item.id;
    }
  }
  return { entries: [...entries.values()], damaged: gaps.filter((gap) => !gap.harmless).map((gap) => gap.line) };
}
