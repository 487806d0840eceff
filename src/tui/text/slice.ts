import { OpenStyles } from "./ansi.ts";
import { fit, padToWidth, spaces, visibleWidth } from "./width.ts";

export function truncateToWidth(text: string, maxWidth: number, ellipsis = "...", pad = false): string {
  if (maxWidth <= 0) return "";
  let result = text;
  if (fit(text, maxWidth).end < text.length) {
    const mark = ellipsis.slice(0, fit(ellipsis, maxWidth).end);
    const kept = text.slice(0, fit(text, maxWidth - visibleWidth(mark)).end);
    result = kept + mark + new OpenStyles().read(kept + mark).closing;
  }
  return pad ? padToWidth(result, maxWidth) : result;
}

/** Some columns of a line, in their styles. With `strict`, a wide character that crosses the end is left out. */
export function sliceByColumn(line: string, column: number, length: number, strict = false): string {
  if (length <= 0) return "";
  let before = fit(line, column);
  if (before.width < column) before = fit(line, column + 1);
  const room = column + length - before.width;
  let inside = fit(line, room, before.end);
  if (!strict && inside.width < room) inside = fit(line, room + 1, before.end);
  const open = new OpenStyles().read(line.slice(0, before.end));
  const text = line.slice(before.end, inside.end);
  return text && open.opening + text + open.read(text).closing;
}

/** Lays `overlay` over `width` columns of `base`, from `column` on. */
export function compositeTuiLine(base: string, overlay: string, column: number, width: number, total: number): string {
  const before = padToWidth(sliceByColumn(base, 0, column, true), column);
  const middle = padToWidth(sliceByColumn(overlay, 0, Math.min(width, total - column), true), width);
  const end = column + width;
  const after = sliceByColumn(base, end, total - end, true);
  // Half of a wide character that the overlay covers becomes a space.
  return before + middle + (after && spaces(Math.min(1, end - fit(base, end).width)) + after);
}

export function getOsc8LinkAtColumn(line: string, column: number): string | undefined {
  const { end } = fit(line, column);
  return (end < line.length && new OpenStyles().read(line.slice(0, end)).link) || undefined;
}
