import { attribute } from "../color/style.ts";
import { comparePlaces, type Place } from "../components/scroll-view.ts";
import type { Rectangle } from "../input/mouse.ts";
import { stripTerminalSequences } from "../text/ansi.ts";
import { compositeTuiLine, sliceByColumn } from "../text/slice.ts";
import { visibleWidth } from "../text/width.ts";

/** Text to select in: a scroll view's content, or the screen as it stands. */
export interface Surface extends Rectangle {
  placeAt(row: number): Place | undefined;
  linesOf(block: number): readonly string[];
}

interface Point extends Place {
  column: number;
}

/** Draws some columns of a line in one style instead of their own. */
export function restyle(line: string, from: number, to: number, style: (text: string) => string): string {
  const text = stripTerminalSequences(sliceByColumn(line, from, to - from));
  return text ? compositeTuiLine(line, style(text), from, visibleWidth(text), Number.POSITIVE_INFINITY) : line;
}

/** A selection is tied to the text and not to the screen, so it holds while the text scrolls. */
export class Selection {
  readonly surface: Surface;
  #anchor?: Point;
  #head?: Point;

  /** Two clicks select a word and three a line; after one, nothing is selected until `extend`. */
  constructor(surface: Surface, x: number, y: number, clicks: number) {
    this.surface = surface;
    this.#anchor = this.#pointAt(x, y);
    if (!this.#anchor || clicks < 2) return;
    const point = this.#anchor;
    const line = stripTerminalSequences(surface.linesOf(point.block)[point.line] ?? "");
    for (const word of line.matchAll(clicks === 2 ? /[^\s"'`()[\]{}<>,;│]+/g : /\S.*/g)) {
      const start = visibleWidth(line.slice(0, word.index));
      if (start > point.column && clicks === 2) break;
      this.#anchor = { ...point, column: start };
      this.#head = { ...point, column: start + visibleWidth(word[0]) - 1 };
    }
  }

  extend(x: number, y: number): void {
    this.#head = this.#pointAt(x, y) ?? this.#head;
  }

  get text(): string {
    const [first, last] = this.#ends();
    if (!first || !last) return "";
    const rows: string[] = [];
    for (let block = first.block; block <= last.block; block++) {
      this.surface.linesOf(block).forEach((text, line) => {
        const span = this.#span({ block, line });
        if (span) rows.push(stripTerminalSequences(sliceByColumn(text, span[0], span[1] - span[0])).trimEnd());
      });
    }
    // Whole lines lose the margin that they share, which was only the layout's.
    const start = stripTerminalSequences(this.surface.linesOf(first.block)[first.line] ?? "");
    if (rows.length < 2 || start.search(/\S|$/) < first.column) return rows.join("\n");
    rows[0] = start.trimEnd();
    const margin = rows.reduce((least, row) => (row ? Math.min(least, row.search(/\S/)) : least), this.surface.width);
    return rows.map((row) => row.slice(margin)).join("\n");
  }

  highlight(screen: string[]): void {
    const { x, y, height } = this.surface;
    const inverse = (text: string): string => attribute("inverse", text);
    for (let row = 0; row < height; row++) {
      const place = this.surface.placeAt(row);
      const span = place && this.#span(place);
      if (span) screen[y + row] = restyle(screen[y + row] ?? "", x + span[0], x + span[1], inverse);
    }
  }

  #pointAt(x: number, y: number): Point | undefined {
    const { surface } = this;
    for (let row = Math.max(0, Math.min(surface.height - 1, y - surface.y)); row >= 0; row--) {
      const place = surface.placeAt(row);
      if (place) return { ...place, column: Math.max(0, x - surface.x) };
    }
    return undefined;
  }

  #ends(): Point[] {
    if (!this.#anchor || !this.#head) return [];
    return [this.#anchor, this.#head].sort((a, b) => comparePlaces(a, b) || a.column - b.column);
  }

  #span(place: Place): [number, number] | undefined {
    const [first, last] = this.#ends();
    if (!first || !last || comparePlaces(place, first) < 0 || comparePlaces(place, last) > 0) return undefined;
    return [
      comparePlaces(place, first) ? 0 : first.column,
      comparePlaces(place, last) ? this.surface.width : last.column + 1,
    ];
  }
}
