import { CURSOR_MARKER, DRAWN_CURSOR_END, DRAWN_CURSOR_START } from "../contract.ts";
import { closerOf, LINK_END, SEQUENCE, sgrCodes } from "../text/ansi.ts";
import { fit, TAB, visibleWidth } from "../text/width.ts";

/** Marks the line on which a prompt starts, for the keys that jump between prompts (OSC 133). */
export const PROMPT_MARK = "\x1b]133;A\x07";

const STYLES = /\x1b\[[\d;:]*m/g;
const CONTROL = /[\0-\x1f\x7f-\x9f]/;
const SPECIAL = new RegExp(`${SEQUENCE.source}|${CONTROL.source}`, "g");
const ALLOWED = /^\x1b(\[[\d;:]*m|\]8;[^\0-\x1f\x7f-\x9f]*(\x07|\x1b\\)|\]133;A\x07|_picture;\d+;\d+\x07)$/;

function withoutColor(sequence: string): string {
  const kept = sgrCodes(sequence).filter((code) => closerOf(code) < 30);
  return kept.length > 0 ? `\x1b[${kept.join(";")}m` : "";
}

function vet(piece: string): string {
  if (piece === DRAWN_CURSOR_START) return "\x1b[7m";
  if (piece === DRAWN_CURSOR_END) return "\x1b[27m";
  return piece === "\t" ? TAB : ALLOWED.test(piece) ? piece : "";
}

/**
 * A component's line as it is written: cut to the width, with styles, links and pictures and no other control code,
 * so that nothing that a component passes on can act on the terminal. It clears the rest of its row.
 */
export function finishLine(raw: string, width: number, hardwareCursor: boolean): string {
  let line = raw;
  let plain = line.replace(STYLES, "");
  if (CONTROL.test(plain)) {
    if (hardwareCursor) line = line.replace(CURSOR_MARKER + DRAWN_CURSOR_START, "");
    line = line.replace(SPECIAL, vet);
    plain = line;
  }
  if (process.env.NO_COLOR) line = line.replace(STYLES, withoutColor);
  let used = visibleWidth(plain);
  if (used > width) {
    const kept = fit(line, width);
    line = line.slice(0, kept.end);
    used = kept.width;
  }
  // In a full row, clearing would take the last character with it.
  return `${line}\x1b[0m${line.includes("\x1b]8") ? LINK_END : ""}${used < width ? "\x1b[K" : ""}`;
}

/** The last cursor marker from row `from` on. */
export function findCursor(lines: readonly string[], from = 0): { row: number; column: number } | undefined {
  for (let row = lines.length - 1; row >= from; row--) {
    const line = lines[row] ?? "";
    const index = line.indexOf(CURSOR_MARKER);
    if (index >= 0) return { row, column: visibleWidth(line.slice(0, index)) };
  }
  return undefined;
}

/** The terminal shows a frame only when it is whole, and a line that it measures wider than we do cannot wrap. */
export function frame(output: string, showCursor: boolean): string {
  return `\x1b[?2026h\x1b[?25l\x1b[?7l${output}\x1b[?7h${showCursor ? "\x1b[?25h" : ""}\x1b[?2026l`;
}
