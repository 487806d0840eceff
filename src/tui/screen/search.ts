import { Input } from "../components/input.ts";
import { comparePlaces, type Place, type ScrollView } from "../components/scroll-view.ts";
import type { Paint } from "../contract.ts";
import { getKeybindings } from "../input/keybindings.ts";
import type { Region } from "../input/mouse.ts";
import { stripTerminalSequences } from "../text/ansi.ts";
import { visibleWidth } from "../text/width.ts";
import { restyle } from "./selection.ts";

const searchable = (line: string): string => stripTerminalSequences(line).toLowerCase();

/** Finds text in a scroll view as it is typed, starting from the newest. */
export class Search extends Input {
  readonly #view: ScrollView;
  readonly #close: () => void;
  #match?: Place;

  constructor(view: ScrollView, close: () => void) {
    super({ prompt: " Find: " });
    this.#view = view;
    this.#close = close;
  }

  override handleInput(data: string): void {
    const keys = getKeybindings();
    const before = this.getValue();
    const direction = keys.find<1 | -1>(data, { "tui.altScreen.searchNext": 1, "tui.altScreen.searchPrevious": -1 });
    if (keys.matches(data, "tui.altScreen.searchClose") || keys.matches(data, "tui.select.cancel")) this.#close();
    else if (direction) this.#seek(direction, this.#match);
    else super.handleInput(data);
    if (this.getValue() !== before) this.#seek(-1);
  }

  override render(width: number): string[] {
    const status = this.getValue() && !this.#match ? " no match " : "";
    return [`\x1b[4m${super.render(width - status.length)[0]}${status}\x1b[24m`];
  }

  highlight(screen: string[], { x, y, height }: Region, other: Paint, current: Paint): void {
    const query = this.getValue().toLowerCase();
    for (let row = 0; query && row < height; row++) {
      const place = this.#view.placeAt(row);
      if (!place) break;
      const style = this.#match && comparePlaces(place, this.#match) === 0 ? current : other;
      const text = searchable(this.#view.linesOf(place.block)[place.line] ?? "");
      for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
        const from = x + visibleWidth(text.slice(0, at));
        screen[y + row] = restyle(screen[y + row] ?? "", from, from + visibleWidth(query), style);
      }
    }
  }

  #seek(direction: 1 | -1, from?: Place): void {
    const query = this.getValue().toLowerCase();
    const holds = (line: string): boolean => searchable(line).includes(query);
    this.#match = query
      ? ((from && this.#view.find(holds, direction, from)) ?? this.#view.find(holds, direction))
      : undefined;
    if (this.#match) this.#view.show(this.#match, Math.floor(this.#view.viewportHeight / 2));
  }
}
