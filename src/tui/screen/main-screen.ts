import { moveRows } from "../terminal/process-terminal.ts";
import { TuiBase } from "./base.ts";
import { findCursor, finishLine, frame } from "./line.ts";

/** Draws below the shell's prompt. What leaves the top of the screen stays in the terminal's scrollback. */
export class TuiMainScreen extends TuiBase {
  readonly mode = "regular";
  #lines: readonly string[] = [];
  #size = "";
  /** The line that the cursor is on, and how many lines have a row in the terminal. */
  #row = 0;
  #extent = 1;

  protected enter(): void {
    // Whatever ran meanwhile has written below the old lines, so they are drawn anew under it.
    this.#lines = [];
    this.#row = 0;
    this.#extent = 1;
  }

  protected leave(): void {
    if (this.#lines.length > 0) this.terminal.write(this.#moveTo(this.#lines.length));
  }

  protected draw(forced: boolean): void {
    const { columns, rows } = this.terminal;
    const lines = this.#compose(columns, rows);
    let old = this.#lines;
    let first = 0;
    if (lines === old) first = lines.length;
    while (first < lines.length && lines[first] === old[first]) first++;

    const size = `${columns}x${rows}`;
    const outOfReach = first < this.#extent - rows;
    const shrank = this.getClearOnShrink() && lines.length < old.length && this.#extent > rows;
    let output = "";
    if ((forced && this.#size) || (old.length > 0 && (size !== this.#size || outOfReach || shrank))) {
      // Scrollback cannot be edited, only written again.
      output = `${this.pictures.release()}\x1b[2J\x1b[H\x1b[3J`;
      this.fullRedraws++;
      this.enter();
      old = [];
      first = 0;
    }
    for (let row = first; row < old.length; row++)
      if (old[row] !== lines[row]) output += this.pictures.erase(old[row] ?? "");
    for (let row = first; row < lines.length; row++) {
      if (lines[row] === old[row]) continue;
      const line = finishLine(lines[row] ?? "", columns, this.getShowHardwareCursor());
      output += this.#moveTo(row) + this.pictures.draw(line, rows - 1);
    }
    if (lines.length < old.length) output += `${this.#moveTo(lines.length)}\x1b[J`;
    this.#lines = lines;
    this.#size = size;
    if (!output) return;
    const cursor = findCursor(lines, Math.max(0, this.#extent - rows));
    if (cursor) output += `${this.#moveTo(cursor.row)}\x1b[${cursor.column + 1}G`;
    this.terminal.write(frame(output, cursor !== undefined && this.getShowHardwareCursor()));
  }

  #compose(columns: number, rows: number): readonly string[] {
    const lines = this.render(columns);
    if (!this.hasOverlay()) return lines;
    const covered = [...lines];
    this.overlays.drawOver(covered, Math.max(0, Math.max(lines.length, this.#extent) - rows));
    return covered;
  }

  /** Rows that do not exist yet are made with line feeds, which scroll. */
  #moveTo(row: number): string {
    const existing = Math.min(row, this.#extent - 1);
    const move = `${moveRows(existing - this.#row)}\r${"\n".repeat(row - existing)}`;
    this.#row = row;
    this.#extent = Math.max(this.#extent, row + 1);
    return move;
  }
}
