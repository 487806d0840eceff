import { activeTheme } from "../../../config/theme/active.ts";
import type { Input } from "../../../tui/components/input.ts";
import { ListCursor } from "../../../tui/components/list-cursor.ts";
import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../../../tui/contract.ts";
import type { EditorComponent } from "../../../tui/editor/contract.ts";
import type { KeybindingsManager } from "../../../tui/input/keybindings.ts";
import { pastedText, typedText } from "../../../tui/input/keys.ts";
import { stripTerminalSequences } from "../../../tui/text/ansi.ts";
import { fuzzyFilter } from "../../../tui/text/fuzzy.ts";
import { truncateToWidth } from "../../../tui/text/slice.ts";
import { visibleWidth } from "../../../tui/text/width.ts";
import { wrapTextWithAnsi } from "../../../tui/text/wrap.ts";
import { messageOf, oneLine, printable } from "../../../util/text.ts";
import type { Screen } from "../screen.ts";
import { bold, fg } from "../views/themes.ts";
import { alignColumns } from "./columns.ts";
import { framed, heading, hint, hintLines, textField } from "./frame.ts";
import { OwnDialog, type Selector } from "./selector.ts";
import { StrayKeys } from "./stray-keys.ts";

export interface PickerKey<Item> {
  /** An action of keybindings.json. */
  action: string;
  hint?: string;
  /** Whether the key is meant for this action now; otherwise it edits the search. */
  when?(query: string): boolean;
  /** Afterwards the list is read again. */
  run(item: Item | undefined, picker: Picker<Item>): unknown;
}

/** All texts may be styled, so a caller makes other people's text harmless first. */
export interface PickerOptions<Item> {
  title: string | (() => string);
  note?: string;
  /** A list is searched fuzzily by its first two cells. A function does its own searching. */
  items: Item[] | ((query: string) => Item[]);
  /** The item's name, then any further columns. */
  cells(item: Item): string[];
  /** Shown under the list, for the selected item. */
  about?(item: Item): string;
  /** What the search starts with; `false` for a short list that has none. */
  query?: string | false;
  startAt?(item: Item): boolean;
  onMove?(item: Item): void;
  /** They come before the usual keys, so one for `tui.select.confirm` keeps the picker open. */
  keys?: PickerKey<Item>[];
  empty?: string;
  signal?: AbortSignal;
  /** It waits for the questions that were asked before it. */
  isQuestion?: boolean;
  /** The class by which extensions know this dialog. */
  shownAs?: new (
    own: OwnDialog,
  ) => Selector;
}

/** Without an editor, what is typed at a question is dropped. */
export interface PickerScreen {
  tui: { terminal: { rows: number }; requestRender(): void };
  keys: KeybindingsManager;
  editor?: EditorComponent;
}

const MOST_ROWS = 14;

/** Lets the user choose from a list, searching as they type. Gives `undefined` if they cancel. */
export function pick<Item>(screen: Screen, options: PickerOptions<Item>): Promise<Item | undefined> {
  return screen.stage.ask<Item>((done) => {
    const picker = new Picker(screen, options, done);
    return options.shownAs ? new options.shownAs(new OwnDialog(picker)) : picker;
  }, options);
}

export class Picker<Item> implements Component {
  readonly capturesViewportInput = true;
  readonly close: (item?: Item) => void;
  readonly #screen: PickerScreen;
  readonly #options: PickerOptions<Item>;
  readonly #search?: Input;
  readonly #stray: StrayKeys;
  #list = new ListCursor<Item>([], 1);
  #rows = 1;
  /** The list keeps its height while a search shortens it, so that the search line stays where it is. */
  #longest = 1;
  #listTop = 0;
  #headingTop = 0;
  #page = 1;
  #problem = "";

  constructor(screen: PickerScreen, options: PickerOptions<Item>, close: (item?: Item) => void) {
    this.#screen = screen;
    this.#options = options;
    this.close = close;
    this.#stray = new StrayKeys(screen);
    if (options.query !== false) this.#search = textField({ placeholder: "type to search" }, options.query);
    this.#read();
    if (options.startAt && !options.query) this.moveTo(options.startAt);
  }

  set focused(focused: boolean) {
    if (this.#search) this.#search.focused = focused;
  }

  get items(): Item[] {
    return this.#list.items;
  }

  moveTo(wanted: (item: Item) => boolean): void {
    const index = this.items.findIndex(wanted);
    if (index >= 0) this.#list.select(index);
  }

  invalidate(): void {}

  dispose(): void {
    this.#stray.handOver();
  }

  handleInput(data: string): void {
    const { keys } = this.#screen;
    const { item } = this.#list;
    const query = this.#search?.getValue() ?? "";
    this.#problem = "";
    const own = this.#options.keys?.find(({ action, when }) => keys.matches(data, action) && (when?.(query) ?? true));
    if (!this.#search && this.#handleWithoutSearch(data)) return;
    if (own) void this.#run(own);
    else if (keys.matches(data, "tui.select.cancel")) this.close();
    else if (keys.matches(data, "tui.select.confirm")) {
      if (this.#list.item !== undefined) this.close(this.#list.item);
    } else if (!this.#list.handleKey(data) && this.#search) {
      this.#search.handleInput(data);
      if (this.#search.getValue() !== query) this.#read();
    }
    if (this.#list.item !== item && this.#list.item !== undefined) this.#options.onMove?.(this.#list.item);
  }

  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    const outcome = this.#list.handleMouse(event, this.#listTop);
    if (outcome === "chosen") this.handleInput("\r");
    return outcome && { handled: true };
  }

  render(width: number): string[] {
    const { title, note, about, empty = "Nothing matches." } = this.#options;
    const { item } = this.#list;
    const hints = hintLines(this.#hints(), width);
    const text = this.#problem || (item !== undefined && about?.(item)) || "";
    const [first = "", second = ""] = wrapTextWithAnsi(fg("muted", text), Math.max(1, width - 2));
    const below = about || this.#problem ? ["", first, second] : [this.#strayLine(width - 2)];
    const search = this.#search?.render(width - 2) ?? [];

    const room = this.#screen.tui.terminal.rows - 7 - hints.length - below.length - search.length;
    const head = this.#fitHeading(heading(typeof title === "string" ? title : title(), note, width), room);
    this.#resize(Math.max(2, Math.min(MOST_ROWS, this.#longest, room - head.length)));
    const rows = item === undefined ? [fg("muted", `  ${empty}`)] : this.#listLines(width - 2);
    while (rows.length < Math.min(this.#rows, this.#longest)) rows.push("");
    const position = this.#list.position ? fg("dim", this.#list.position) : "";
    const isBesideTitle = visibleWidth(head[0] + position) <= width - 1;
    if (isBesideTitle) head[0] += position;
    this.#listTop = 2 + head.length + search.length;
    return framed([...head, ...search, isBesideTitle ? "" : position, ...rows, ...below, ...hints], width);
  }

  #hints(): string[] {
    const { keys = [] } = this.#options;
    const own = keys.map(({ action, hint: text }) => (text ? hint(action, text) : ""));
    const hasOwnEnter = keys.some(({ action }) => action === "tui.select.confirm");
    return [hasOwnEnter ? "" : hint("tui.select.confirm", "choose"), ...own, hint("tui.select.cancel", "close")];
  }

  /** The end of what was typed, so that nobody writes blind. */
  #strayLine(width: number): string {
    const text = oneLine(this.#stray.text.slice(-Math.max(1, width - 16)));
    return text && `${fg("dim", "For the editor:")} ${text}`;
  }

  #listLines(width: number): string[] {
    const { visible, first, index, items } = this.#list;
    const { cells } = this.#options;
    const sample = items.length <= 200 ? items.map(cells) : [];
    return alignColumns(visible.map(cells), sample, width - 2).map(([name = "", rest = ""], row) => {
      if (first + row !== index) return `  ${name}${fg("dim", rest)}`;
      const line = `${fg("accent", `→ ${bold(name)}`)}${fg("muted", rest)}`;
      return activeTheme().bg("selectedBg", truncateToWidth(line, width, "…", true));
    });
  }

  /** A question too long for the screen is paged, so that the user can read all that they agree to. */
  #fitHeading(lines: string[], room: number): string[] {
    const height = Math.max(3, room - Math.min(3, this.#longest));
    if (lines.length <= height) return lines;
    this.#headingTop = Math.max(0, Math.min(this.#headingTop, lines.length - height + 1));
    this.#page = Math.max(1, height - 2);
    const end = this.#headingTop + height - 1;
    const key = end < lines.length ? "tui.select.pageDown" : "tui.select.pageUp";
    const more = hint(key, `for more (${end}/${lines.length} lines)`);
    // The first line is the question, and stays.
    return [lines[0] ?? "", ...lines.slice(this.#headingTop + 1, end), more];
  }

  /** Returns whether the key is used up. */
  #handleWithoutSearch(data: string): boolean {
    const { keys } = this.#screen;
    const letter = typedText(data) ?? printable(pastedText(data)?.replace(/\r\n?/g, "\n") ?? "");
    if (letter) {
      const moves = !this.#stray.text && (letter === "j" || letter === "k");
      if (moves) this.#list.select(this.#list.index + (letter === "j" ? 1 : -1));
      else this.#stray.add(letter);
      return true;
    }

    const isEnter = keys.matches(data, "tui.select.confirm");
    const wasTyping = this.#stray.endSentence(isEnter);
    const page = keys.find(data, { "tui.select.pageUp": -this.#page, "tui.select.pageDown": this.#page });
    this.#headingTop += page ?? 0;
    if (!isEnter) return page !== undefined;
    const named = this.#stray.takeAnswer(this.items.map((item) => this.#options.cells(item)[0] ?? ""));
    if (named >= 0) this.#list.select(named);
    return wasTyping && named < 0;
  }

  async #run({ run }: PickerKey<Item>): Promise<void> {
    try {
      const work = run(this.#list.item, this);
      if (work instanceof Promise) await work;
    } catch (error) {
      this.#problem = fg("error", printable(messageOf(error)));
    }
    const { item, index } = this.#list;
    this.#read();
    this.#list.select(index);
    this.moveTo((other) => other === item);
    this.#screen.tui.requestRender();
  }

  #read(): void {
    const { items, cells } = this.#options;
    const query = this.#search?.getValue() ?? "";
    const searched = (item: Item): string => stripTerminalSequences(cells(item).slice(0, 2).join(" "));
    this.#list.reset(Array.isArray(items) ? fuzzyFilter(items, query, searched) : items(query));
    this.#longest = Math.max(this.#longest, this.items.length);
  }

  #resize(rows: number): void {
    if (rows === this.#rows) return;
    const { items, index } = this.#list;
    this.#rows = rows;
    this.#list = new ListCursor(items, rows);
    this.#list.select(index);
  }
}
