import type { Tokens } from "marked";
import { padToWidth, spaces, visibleWidth } from "../text/width.ts";
import { wrapTextWithAnsi } from "../text/wrap.ts";
import { inline } from "./inline.ts";
import type { Look } from "./theme.ts";

const NARROWEST = 8;

/** The widest columns give way first. */
function squeeze(natural: number[], room: number): number[] {
  const widths = natural.map((width) => Math.min(width, room));
  for (let excess = widths.reduce((sum, width) => sum + width, -room); excess > 0; excess--) {
    const widest = Math.max(...widths);
    widths[widths.indexOf(widest)] = widest - 1;
  }
  return widths;
}

export function table(token: Tokens.Table, width: number, look: Look): string[] {
  const { theme } = look;
  const header = token.header.map((cell) => theme.bold(look.prose(inline(cell.tokens, look))));
  const body = token.rows.map((row) => row.map((cell) => look.prose(inline(cell.tokens, look))));
  const natural = header.map((title, column) =>
    body.reduce((most, row) => Math.max(most, visibleWidth(row[column] ?? "")), visibleWidth(title) || 1),
  );
  const room = width - 3 * header.length - 1;
  if (natural.reduce((sum, size) => sum + Math.min(size, NARROWEST), 0) > room) {
    // Too many columns to read side by side: each row becomes a record.
    const records = body.map((row) => row.map((cell, column) => `${header[column]}: ${cell}`).join("\n"));
    return wrapTextWithAnsi(records.join("\n\n") || header.join(", "), width);
  }
  const widths = squeeze(natural, room);
  const bar = theme.hr("│");
  const rule = ([left, middle, right]: string): string =>
    theme.hr(left + widths.map((size) => "─".repeat(size + 2)).join(middle) + right);
  const draw = (row: string[]): string[] => {
    const cells = widths.map((size, column) => wrapTextWithAnsi(row[column] ?? "", size));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) => {
      const texts = widths.map((size, column) => {
        const text = cells[column]?.[line] ?? "";
        const share = { left: 0, center: 0.5, right: 1 }[token.align[column] ?? "left"];
        return padToWidth(spaces(Math.floor((size - visibleWidth(text)) * share)) + text, size);
      });
      return `${bar} ${texts.join(` ${bar} `)} ${bar}`;
    });
  };
  const rows = body.map(draw);
  // Rules between rows help only where rows wrap.
  const ruled = rows.some((row) => row.length > 1);
  return [
    rule("╭┬╮"),
    ...draw(header),
    ...rows.flatMap((row, index) => (ruled || index === 0 ? [rule("├┼┤"), ...row] : row)),
    rule("╰┴╯"),
  ];
}
