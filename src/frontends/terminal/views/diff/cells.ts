import { sequenceEnd } from "../../../../tui/text/ansi.ts";
import { highlightCode } from "../code/highlight.ts";
import { type DiffRow, isChange, runsOf } from "./rows.ts";
import { changedWords, pairLines, type Span } from "./words.ts";

/** A row ready to draw. */
export interface Cell extends DiffRow {
  styled: string;
  words: Span[];
  /** For a removed line, the added line that it became. */
  became?: Cell;
}

const textOf = ({ text }: Cell): string => text;

/** Each side of a hunk is coloured as the stretch of its own file that it is. */
function colorSide(cells: Cell[], language: string | undefined): void {
  const code = cells.map(textOf).join("\n");
  // A hunk that starts inside a block comment would otherwise be read as code.
  const inComment = /^\s+\*( |\/|$)/.test(cells[0]?.text ?? "");
  const lines = inComment ? highlightCode(`/*\n${code}`, language).slice(1) : highlightCode(code, language);
  for (const [index, cell] of cells.entries()) cell.styled = lines[index] ?? cell.text;
}

export function sides(run: Cell[]): [removed: Cell[], added: Cell[]] {
  return [run.filter(({ kind }) => kind === "removed"), run.filter(({ kind }) => kind === "added")];
}

/** Adds syntax colours, and finds the changed words. */
export function cellsOf(rows: DiffRow[], language: string | undefined): Cell[] {
  const cells = rows.map((row): Cell => ({ ...row, styled: row.text, words: [] }));
  for (const hunk of runsOf(cells, ({ kind }) => kind === "gap")) {
    const without = (kind: Cell["kind"]): Cell[] => hunk.filter((cell) => cell.kind !== kind);
    if (hunk.some(({ kind }) => kind === "removed")) colorSide(without("added"), language);
    colorSide(without("removed"), language);
  }
  for (const [removed, added] of runsOf(cells, isChange).map(sides)) {
    for (const [from, to] of pairLines(removed.map(textOf), added.map(textOf))) {
      const [before, after] = [removed[from] as Cell, added[to] as Cell];
      before.became = after;
      [before.words, after.words] = changedWords(before.text, after.text);
    }
  }
  return cells;
}

/** A cell's coloured text, with `open` and `close` around each changed word. */
export function markWords({ styled, words }: Cell, open: string, close: string): string {
  let marked = "";
  let index = 0;
  let offset = 0;
  for (const [edge, target] of words.flat().entries()) {
    const from = index;
    while (offset < target && index < styled.length) {
      const end = sequenceEnd(styled, index);
      if (end === index) offset++;
      index = Math.max(end, index + 1);
    }
    marked += styled.slice(from, index) + (edge % 2 === 0 ? open : close);
  }
  return marked + styled.slice(index);
}
