import type { Paint } from "../contract.ts";
import { padToWidth, spaces } from "../text/width.ts";

const RESET = "\x1b[0m";

/** Padding gives way before the content does. */
export function paddingFor(width: number, wanted: number): number {
  return Math.max(0, Math.min(wanted, Math.floor((width - 1) / 2)));
}

/** A line moved in by `left`, filled to `width`, on a background that outlasts any reset inside it. */
export function fillLine(line: string, left: number, width: number, background?: Paint): string {
  const filled = padToWidth(spaces(left) + line, width);
  if (!background) return filled;
  const parts = filled.split(RESET).map((part) => background(part));
  return parts.join(RESET);
}

export function padBlock(
  lines: readonly string[],
  left: number,
  top: number,
  width: number,
  background?: Paint,
): string[] {
  const margin: string[] = new Array(Math.max(0, top)).fill("");
  return [...margin, ...lines, ...margin].map((line) => fillLine(line, left, width, background));
}
