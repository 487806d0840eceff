import type { SessionEntry } from "../../protocol/entries.ts";
import type { OlderEntries } from "../tree.ts";
import { mend, parseLines, parseRecord } from "./parse.ts";

/** How much of a file is read at first. A file of up to this size is read whole. */
export const TAIL_BYTES = 256 * 1024;

type Read = (start: number, end: number, into?: Buffer) => Buffer;

/** Reads a file's entries from its end towards its start, in steps that double. */
export function readBackwards(read: Read, size: number, onDamage: (lines: number[]) => void): OlderEntries {
  let end = size;
  let step = TAIL_BYTES;

  function readStep(): SessionEntry[] {
    const start = Math.max(0, end - step);
    step *= 2;
    const bytes = read(start, end);
    const skipped = start === 0 ? 0 : bytes.indexOf(10) + 1 || bytes.length;
    const items = parseLines(bytes.subarray(skipped)).flat();
    if (items.some((item) => item.type === undefined || typeof item.id !== "string")) return readMended();
    end = start + skipped;
    return items.filter((item) => item.type !== undefined && item.type !== "session");
  }

  /** Mending needs both sides of a damaged line, so this goes over the entries already read as well. */
  function readMended(): SessionEntry[] {
    const { entries, damaged } = mend(parseLines(read(0, size)));
    end = 0;
    onDamage(damaged);
    return entries;
  }

  return {
    read(amount) {
      if (amount === "all") step = Math.max(step, 16 * 1024 * 1024);
      return end > 0 ? readStep() : undefined;
    },
    find(type) {
      const found: SessionEntry[] = [];
      let buffer = Buffer.allocUnsafe(TAIL_BYTES);
      for (let start = 0; start < end; ) {
        const bytes = read(start, Math.min(end, start + buffer.length), buffer);
        const whole = bytes.subarray(0, bytes.lastIndexOf(10) + 1);
        if (whole.length === 0 && bytes.length < buffer.length) break;
        if (whole.length === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
        // Inside a JSON string the closing quote would follow a backslash, so text that mentions the type is no match.
        for (let at = whole.indexOf(`${type}"`); at >= 0; ) {
          const lineEnd = whole.indexOf(10, at);
          const record = parseRecord(whole.toString("utf8", whole.lastIndexOf(10, at) + 1, lineEnd));
          if (record?.type === type) found.push(record as SessionEntry);
          at = whole.indexOf(`${type}"`, lineEnd);
        }
        start += whole.length;
      }
      return found;
    },
  };
}
