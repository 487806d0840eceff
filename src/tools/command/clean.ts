import { printable } from "../../protocol/text.ts";

/** Control sequences, strings such as titles and links, and two-character escapes, as ECMA-48 defines them. */
const ESCAPE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]+[0-~]|\x1b[78=>cDEM]/g;
const TO_LINE_START = /\x1b\[[01]?G/g;
/** Going up is a redraw when what is there gets erased. */
const UP_AND_ERASE = /(?:\x1b\[2?K)?\x1b\[(\d*)[AF](?=(?:\r|\x1b\[[01]?G)?\x1b\[[02]?[JK])/;
/** A percentage or a count such as 3/10, which a date is not. */
const PROGRESS = /\d ?%|(?<![\d/])\d+\/\d+(?![\d/])/;

export function stripEscapes(text: string): string {
  return text.replace(ESCAPE, "");
}

/** What would be left on a terminal, as plain text. Only escape codes and redrawn progress go. */
export function cleanOutput(raw: string): string {
  if (!/[\0-\x08\v-\x1f\x7f-\x9f]/.test(raw)) return raw;
  const text = withoutErasedLines(raw).replace(TO_LINE_START, "\r\x1b[K");
  return printable(stripEscapes(text.replace(/(?<![^\n])[^\n\r\b]*[\r\b][^\n]*/g, settleLine)));
}

function withoutErasedLines(raw: string): string {
  const parts = raw.split(UP_AND_ERASE);
  if (parts.length === 1) return raw;
  const lines = [""];
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 1) {
      lines.length = Math.max(0, lines.length - 1 - (Number(part) || 1));
      lines.push("");
    } else {
      const [first, ...rest] = part.split("\n");
      lines.push(`${lines.pop()}${first}`);
      for (const line of rest) lines.push(line);
    }
  }
  return lines.join("\n");
}

/** A carriage return before the line feed is half of a CRLF, and so data. */
function settleLine(raw: string, at: number, text: string): string {
  const line = stripEscapes(raw);
  const ending = line.endsWith("\r") && at + raw.length < text.length ? "\r" : "";
  const drawings = line.split("\r").filter(Boolean);
  const kept = isRedrawn(raw, drawings)
    ? (drawings.at(-1) ?? "")
    : line.slice(0, line.length - ending.length).replaceAll("\r", "\n");
  return withoutBackspaces(kept) + ending;
}

/**
 * Some files and devices end their lines with a carriage return alone, so text is dropped only on a sign of progress:
 * the line is erased, each drawing begins with the return, or all that were drawn over count up under one label.
 */
function isRedrawn(raw: string, drawings: string[]): boolean {
  if (drawings.length < 2 || /\x1b\[[012]?K/.test(raw) || (raw.startsWith("\r") && !raw.endsWith("\r"))) return true;
  const covered = drawings.slice(0, -1).filter((drawing) => drawing.trim());
  const labels = new Set(covered.map((drawing) => drawing.split(/\d/, 1)[0]?.replace(/\P{L}/gu, "")));
  return labels.size <= 1 && covered.every((drawing) => PROGRESS.test(drawing));
}

function withoutBackspaces(text: string): string {
  if (!text.includes("\b")) return text;
  const kept: string[] = [];
  for (const character of text) {
    if (character === "\b") kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}
