import { activeTheme } from "../../../../config/theme/active.ts";
import { paint } from "../../../../tui/color/style.ts";
import { carryStyles } from "../../../../tui/text/ansi.ts";
import { padToWidth, spaces, visibleWidth } from "../../../../tui/text/width.ts";
import { rowStarts } from "../../../../tui/text/wrap.ts";
import { getLanguageFromPath } from "../code/grammars.ts";
import { fg } from "../themes.ts";
import { type Cell, cellsOf, markWords, sides } from "./cells.ts";
import { type DiffRow, isChange, parseDiff, runsOf } from "./rows.ts";
import { tintOf } from "./tints.ts";

const SIDE_BY_SIDE_FROM = 140;
const SIGNS = { added: ["+", "toolDiffAdded"], removed: ["-", "toolDiffRemoved"] } as const;

type DrawCell = (cell: Cell | undefined, number: number | undefined, width: number) => string[];

/** Gives a function that draws a cell as rows of exactly the given width. Long lines wrap. */
function cellDrawer(cells: Cell[], mostRows: number): DrawCell {
  const highest = cells.reduce((most, { before = 0, after = 0 }) => Math.max(most, before, after), 0);
  const digits = highest ? String(highest).length : 0;
  const tints = cells.some(isChange) && {
    added: tintOf(activeTheme(), "added"),
    removed: tintOf(activeTheme(), "removed"),
  };
  const signWidth = tints ? 3 : 2;
  return (cell, number, width) => {
    if (!cell) return [];
    if (cell.kind === "gap") return [padToWidth(fg("dim", "⋮".padStart(digits)), width)];
    const tint = cell.kind !== "same" && tints && tints[cell.kind];
    const [sign, color] = cell.kind === "same" ? (["", "dim"] as const) : SIGNS[cell.kind];
    const room = Math.max(2, width - digits - signWidth);
    const [open, close] = process.env.NO_COLOR ? ["\x1b[4m", "\x1b[24m"] : [tint ? tint.word : "", "\x1b[49m"];
    const line = markWords(cell, open, close);
    const starts = visibleWidth(line) <= room ? [0] : rowStarts(line, room, false);
    const parts = starts.slice(0, mostRows).map((start, row) => line.slice(start, starts[row + 1]));
    return (parts.length > 1 ? carryStyles(parts) : parts).map((part, row) => {
      const more = row === mostRows - 1 && starts.length > mostRows ? "…" : "";
      const gutter =
        row === 0 ? `${String(number ?? "").padStart(digits)} ${sign}` : `${spaces(digits + signWidth - 2)}${more}`;
      const label = fg(color, gutter.padEnd(digits + signWidth - 1));
      const drawn = `${tint ? paint(label, tint.gutter, "\x1b[49m") : label} ${padToWidth(part, room)}`;
      return tint ? paint(paint(drawn, tint.text, "\x1b[39m"), tint.line, "\x1b[49m") : drawn;
    });
  };
}

/** Puts each changed line beside what it became, and fills the space between such pairs from the top. */
function abreast(run: Cell[]): [Cell | undefined, Cell | undefined][] {
  if (!run.some(isChange)) return run.map((cell) => [cell, cell]);
  const [removed, added] = sides(run);
  const paired = new Set(removed.map(({ became }) => became));
  const pairs: [Cell | undefined, Cell | undefined][] = [];
  for (let left = 0, right = 0; left < removed.length || right < added.length; ) {
    const [before, after] = [removed[left], added[right]];
    const together = before?.became === after;
    const takeLeft = before && (together || !before.became);
    const takeRight = after && (together || !paired.has(after));
    pairs.push([takeLeft ? removed[left++] : undefined, takeRight ? added[right++] : undefined]);
  }
  return pairs;
}

export interface DiffLook {
  language?: string;
  /** How many rows one long line may take. */
  rowsPerLine?: number;
}

/** One column, or the old and the new side by side where there is room and both have something to show. */
export function drawDiff(
  rows: DiffRow[],
  width: number,
  { language, rowsPerLine = Number.POSITIVE_INFINITY }: DiffLook,
): string[] {
  const cut = rows.map((row) => ({ ...row, text: row.text.slice(0, rowsPerLine * width) }));
  const cells = cellsOf(cut, language);
  const draw = cellDrawer(cells, rowsPerLine);
  if (width < SIDE_BY_SIDE_FROM || sides(cells).some((side) => side.length === 0)) {
    return cells.flatMap((cell) => draw(cell, cell.after ?? cell.before, width));
  }
  const half = Math.floor((width - 3) / 2);
  const divider = fg("borderMuted", " │ ");
  return runsOf(cells, isChange)
    .flatMap(abreast)
    .flatMap(([before, after]) => {
      const [left, right] = [draw(before, before?.before, half), draw(after, after?.after, half)];
      return Array.from(
        { length: Math.max(left.length, right.length) },
        (_, row) => (left[row] ?? spaces(half)) + divider + (right[row] ?? ""),
      );
    });
}

export interface RenderDiffOptions {
  /** Decides the syntax colours. */
  filePath?: string;
}

/** An edit's diff as coloured text of no particular width. */
export function renderDiff(diff: string, { filePath = "" }: RenderDiffOptions = {}): string {
  const cells = cellsOf(parseDiff(diff), getLanguageFromPath(filePath));
  const draw = cellDrawer(cells, 1);
  const lines = cells.flatMap((cell) => draw(cell, cell.after ?? cell.before, visibleWidth(cell.text) + 12));
  return lines.map((line) => line.replace(/ +(?=(\x1b\[\d+m)*$)/, "")).join("\n");
}
