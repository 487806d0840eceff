import type { PicturePainter } from "../terminal/image-protocols.ts";
import { finishLine } from "./line.ts";

/** Remembers the rows of a full screen, and writes only what differs from them. */
export class RowPainter {
  lines: string[] = [];

  /** The first `scrolling` rows belong to a view that may have scrolled. */
  paint(lines: string[], width: number, scrolling: number, hardwareCursor: boolean, pictures: PicturePainter): string {
    const old: (string | undefined)[] = this.lines;
    this.lines = lines;
    let output = "";
    const shift = findShift(old, lines, scrolling);
    if (shift > 0) {
      output += `\x1b[1;${scrolling}r\x1b[${shift}S\x1b[r`;
      old.splice(0, shift);
      old.splice(scrolling - shift, 0, ...new Array(shift).fill(""));
    }
    let erased = "";
    lines.forEach((line, row) => {
      if (line === old[row]) return;
      erased += pictures.erase(old[row] ?? "");
      output += `\x1b[${row + 1}H${pictures.draw(finishLine(line, width, hardwareCursor), row)}`;
    });
    return erased + output;
  }
}

/** By how many rows the text has moved up, if letting the terminal move it saves most of the drawing. */
function findShift(old: (string | undefined)[], lines: string[], rows: number): number {
  if (old.length !== lines.length || (old[0] === lines[0] && old[1] === lines[1])) return 0;
  if (old.some((line) => line?.includes("\x1b_picture"))) return 0;
  for (let shift = 1; shift < rows / 2; shift++) {
    let same = 0;
    for (let row = 0; row + shift < rows; row++) if (old[row + shift] === lines[row]) same++;
    if (same > rows / 2) return shift;
  }
  return 0;
}
