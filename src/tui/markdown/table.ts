import type { Tokens } from "marked";
import { joinLines } from "../components/container.ts";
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

interface Row {
  cells: string[];
  sizes: number[];
  drawn?: { layout: string; lines: string[] };
}

/** A table that grows keeps its rows' tokens, so each row is styled once, and drawn once for each set of widths. */
const known = new WeakMap<Tokens.TableCell[], Row>();

function rowOf(tokens: Tokens.TableCell[], look: Look, style: (text: string) => string = String): Row {
  let row = known.get(tokens);
  if (row) return row;
  const cells = tokens.map((cell) => style(look.prose(inline(cell.tokens, look))));
  row = { cells, sizes: cells.map(visibleWidth) };
  known.set(tokens, row);
  return row;
}

function linesOf(row: Row, layout: string, draw: (cells: string[]) => string[]): string[] {
  if (row.drawn?.layout !== layout) row.drawn = { layout, lines: draw(row.cells) };
  return row.drawn.lines;
}

export function table(token: Tokens.Table, width: number, look: Look): string[] {
  const { theme } = look;
  const header = rowOf(token.header, look, (text) => theme.bold(text));
  const body = token.rows.map((row) => rowOf(row, look));
  const natural = header.sizes.map((size, column) =>
    body.reduce((most, { sizes }) => Math.max(most, sizes[column] ?? 0), size || 1),
  );
  const room = width - 3 * natural.length - 1;
  if (natural.reduce((sum, size) => sum + Math.min(size, NARROWEST), 0) > room) {
    // Too many columns to read side by side: each row becomes a record.
    if (body.length === 0) return wrapTextWithAnsi(header.cells.join(", "), width);
    const record = (cells: string[]): string[] =>
      wrapTextWithAnsi(cells.map((cell, column) => `\n${header.cells[column]}: ${cell}`).join(""), width);
    return joinLines(body.map((row) => linesOf(row, "record", record))).slice(1);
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
  const layout = widths.join();
  const rows = body.map((row) => linesOf(row, layout, draw));
  // Rules between rows help only where rows wrap.
  const ruled = rows.some((row) => row.length > 1);
  const between = rule("├┼┤");
  const parts = rows.map((row, index) => (ruled || index === 0 ? [between, ...row] : row));
  return joinLines([[rule("╭┬╮")], draw(header.cells), ...parts, [rule("╰┴╯")]]);
}
