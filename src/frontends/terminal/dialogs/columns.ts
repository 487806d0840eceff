import { truncateToWidth } from "../../../tui/text/slice.ts";
import { padToWidth, visibleWidth } from "../../../tui/text/width.ts";

const SHORTEST_CUT = 16;

/**
 * Lines rows of cells up, as each row's name and the rest. The widths also fit `others`, so that they hold still while a
 * list scrolls. A name gives way to the other columns down to two fifths of the width, or 24 cells.
 */
export function alignColumns(rows: string[][], others: string[][], width: number): [name: string, rest: string][] {
  const sizes: number[] = [];
  for (const cells of [...rows, ...others]) {
    for (const [column, cell] of cells.entries()) sizes[column] = Math.max(sizes[column] ?? 0, visibleWidth(cell));
  }
  const [wanted = 0, ...further] = sizes;
  const needed = further.reduce((sum, size) => sum + (size && size + 2), 0);
  const nameWidth = Math.min(wanted, width, Math.max(24, Math.floor(width * 0.4), width - needed));
  // A stump of a column tells nothing, so after the first they are left out instead.
  let end = nameWidth;
  const shown = further.map((size, column) => {
    const room = width - end - 2;
    end += size && size + 2;
    return column === 0 || room >= Math.min(size, SHORTEST_CUT) ? size : 0;
  });
  return rows.map(([name = "", ...cells]) => {
    const rest = cells.map((cell, column) => (shown[column] ? `  ${padToWidth(cell, shown[column])}` : "")).join("");
    return [truncateToWidth(name, nameWidth, "…", true), truncateToWidth(rest.trimEnd(), width - nameWidth, "…")];
  });
}
