import type { TuiMouseEvent } from "../contract.ts";
import { getKeybindings, getSelectPageIndex } from "../input/keybindings.ts";

/** The chosen row of a list, and the part of the list that shows around it. */
export class ListCursor<Item> {
  items: Item[];
  index = 0;
  readonly #rows: number;

  constructor(items: Item[], rows: number) {
    this.items = items;
    this.#rows = Math.max(1, rows);
  }

  get item(): Item | undefined {
    return this.items[this.index];
  }

  get visible(): Item[] {
    return this.items.slice(this.first, this.first + this.#rows);
  }

  get first(): number {
    return Math.max(0, Math.min(this.index - Math.floor(this.#rows / 2), this.items.length - this.#rows));
  }

  /** "(3/40)", if some rows do not show. */
  get position(): string | undefined {
    return this.items.length > this.#rows ? `  (${this.index + 1}/${this.items.length})` : undefined;
  }

  reset(items: Item[]): void {
    this.items = items;
    this.index = 0;
  }

  select(index: number): void {
    this.index = Math.max(0, Math.min(index, this.items.length - 1));
  }

  /** Whether the key was one that moves. */
  handleKey(data: string): boolean {
    const keys = getKeybindings();
    const count = Math.max(1, this.items.length);
    const step = keys.find(data, { "tui.select.up": -1, "tui.select.down": 1 });
    const next = step
      ? (this.index + step + count) % count
      : getSelectPageIndex(keys, data, this.index, count, this.#rows);
    this.index = next ?? this.index;
    return next !== undefined;
  }

  /** Follows the wheel or a click on a list whose first row is at `top`. */
  handleMouse(event: TuiMouseEvent, top = 0): "moved" | "chosen" | undefined {
    const row = event.y - top;
    if (event.type === "wheel") this.select(this.index + Math.sign(event.wheelDelta ?? 0));
    else if (event.type === "click" && event.button === "left" && this.visible[row]) this.select(this.first + row);
    else return undefined;
    return event.type === "wheel" ? "moved" : "chosen";
  }
}
