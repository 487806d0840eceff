import { attribute } from "../color/style.ts";
import { Container } from "../components/container.ts";
import { ScrollView } from "../components/scroll-view.ts";
import type { Component, Paint, Terminal, TUI, TuiStopOptions } from "../contract.ts";
import { getKeybindings } from "../input/keybindings.ts";
import { parseMouse, type Region } from "../input/mouse.ts";
import { copyRequest } from "../text/ansi.ts";
import { compositeTuiLine } from "../text/slice.ts";
import { visibleWidth } from "../text/width.ts";
import { TuiBase } from "./base.ts";
import { layOut } from "./layout.ts";
import { findCursor, finishLine, frame, PROMPT_MARK } from "./line.ts";
import { Pointer, regionsAt, type WheelScrollLines } from "./pointer.ts";
import { RowPainter } from "./row-painter.ts";
import { Search } from "./search.ts";

export interface TuiAltScreenOptions {
  mouse?: boolean;
  wheelScrollLines?: WheelScrollLines;
  copyOnSelect?: boolean;
  /** Resolves to whether it worked, or to what went wrong. By default the terminal is asked to copy (OSC 52). */
  copySelection?: (text: string) => Promise<boolean | string>;
  openUrl?: (url: string) => void;
  searchMatchStyle?: Paint;
  searchCurrentMatchStyle?: Paint;
  /** Shown at the foot of the main view while it is scrolled away from its end. */
  scrollToEndIndicator?: () => string;
}

export interface ViewportTUI extends TUI {
  setLayoutRoot(component: Component | undefined): void;
}

export function isViewportTUI(tui: TUI): tui is ViewportTUI {
  return "setLayoutRoot" in tui;
}

const inverse: Paint = (text) => attribute("inverse", text);
const underline: Paint = (text) => attribute("underline", text);

/** Takes the whole screen, and scrolls, selects and searches by itself. Only what is in view is laid out. */
export class TuiAltScreen extends TuiBase implements ViewportTUI {
  readonly mode = "fullscreen";
  readonly #options: TuiAltScreenOptions;
  readonly #pointer: Pointer;
  readonly #content = new Container();
  readonly #defaultRoot = new ScrollView(this.#content, { follow: "end" });
  #root?: Component;
  #painter = new RowPainter();
  #regions: Region[] = [];
  #size = "";
  #search?: Search;
  #flash?: string;

  constructor(
    terminal: Terminal,
    showHardwareCursor?: boolean,
    _logDirectory?: string,
    options: TuiAltScreenOptions = {},
  ) {
    super(terminal, showHardwareCursor);
    this.#options = { copyOnSelect: true, ...options };
    const floating = (): Region[] => this.overlays.visible.flatMap(({ region }) => region ?? []);
    this.#pointer = new Pointer({
      regionsAt: (x, y) => regionsAt(x, y, floating(), this.#regions, this.#main?.region),
      screenLines: () => this.getScreenLines(),
      // An overlay hands keys on to its own parts.
      focus: (component, within) => this.setFocus(floating().includes(within) ? within.component : component),
      selected: () => this.getCopyOnSelect() && this.copyActiveSelectionToClipboard(),
      openUrl: (url) => options.openUrl?.(url),
      requestRender: () => this.requestRender(),
    });
    this.setWheelScrollLines(options.wheelScrollLines ?? "auto");
  }

  get viewportTop(): number {
    return this.#main?.view.scrollTop ?? 0;
  }

  get isFollowingOutput(): boolean {
    return this.#main?.view.isFollowingEnd ?? true;
  }

  /** Without a root, the children are one view that follows its end. */
  setLayoutRoot(component: Component | undefined): void {
    this.#root = component;
    this.requestRender();
  }

  override render(width: number): readonly string[] {
    return this.#root?.render(width) ?? super.render(width);
  }

  override invalidate(): void {
    super.invalidate();
    this.#root?.invalidate();
  }

  getScreenLines(): string[] {
    return [...this.#painter.lines];
  }

  scrollBy(lines: number): void {
    this.#main?.view.scrollBy(lines);
  }

  scrollToTop(): void {
    this.#main?.view.scrollToStart();
  }

  scrollToBottom(): void {
    this.#main?.view.scrollToEnd();
  }

  setWheelScrollLines(lines: WheelScrollLines): void {
    this.#pointer.wheelLines = lines;
  }

  getCopyOnSelect(): boolean {
    return this.#options.copyOnSelect ?? true;
  }

  setCopyOnSelect(enabled: boolean): void {
    this.#options.copyOnSelect = enabled;
  }

  hasActiveSelection(): boolean {
    return Boolean(this.#pointer.selection?.text);
  }

  resetTextSelection(): void {
    this.#pointer.selection = undefined;
  }

  async copyActiveSelectionToClipboard(): Promise<boolean> {
    const text = this.#pointer.selection?.text;
    if (!text) return false;
    const { copySelection } = this.#options;
    if (!copySelection) this.terminal.write(copyRequest(text));
    const outcome = (await copySelection?.(text).catch((error) => String(error))) ?? true;
    this.flash(outcome === true ? "Copied" : outcome || "Could not copy");
    return outcome === true;
  }

  /** A short message in the top right corner. */
  flash(message: string, durationMs = 1200): void {
    this.#flash = message;
    this.requestRender();
    setTimeout(() => {
      if (this.#flash === message) this.#flash = undefined;
      this.requestRender();
    }, durationMs).unref();
  }

  protected enter(): void {
    this.#size = "";
    this.terminal.write(`\x1b[?1049h${this.#options.mouse === false ? "" : "\x1b[?1002h\x1b[?1003h\x1b[?1006h"}`);
  }

  protected leave({ preserveScreen }: TuiStopOptions): void {
    this.terminal.write(`${this.pictures.release()}\x1b[?1006l\x1b[?1003l\x1b[?1002l\x1b[?1049l`);
    if (preserveScreen) return;
    const { columns, rows } = this.terminal;
    const lines = this.render(columns).map((line) => this.pictures.draw(finishLine(line, columns, true), rows - 1));
    this.terminal.write(frame(`\r${lines.join("\r\n")}\r\n`, true));
  }

  protected draw(forced: boolean): void {
    const { columns: width, rows: height } = this.terminal;
    let output = "";
    if (forced || this.#size !== `${width}x${height}`) {
      this.#size = `${width}x${height}`;
      this.#painter = new RowPainter();
      this.resetTextSelection();
      this.fullRedraws++;
      output = this.pictures.release();
    }
    this.#content.children = this.children;
    this.#regions = [];
    const layout = { viewport: { width, height }, regions: this.#regions, requestRender: () => this.requestRender() };
    const lines = layOut({ component: this.#root ?? this.#defaultRoot, x: 0, y: 0, width, height }, layout);
    this.#decorate(lines, width);

    const main = this.#main?.region;
    const showCursor = this.getShowHardwareCursor();
    output += this.#painter.paint(lines, width, main ? main.y + main.height : 0, showCursor, this.pictures);
    if (!output) return;
    const cursor = findCursor(lines);
    if (cursor) output += `\x1b[${cursor.row + 1};${cursor.column + 1}H`;
    this.terminal.write(frame(output, showCursor && cursor !== undefined));
  }

  protected override handlePointer(data: string): boolean {
    const event = parseMouse(data, this.terminal.columns, this.terminal.rows);
    if (event) this.#pointer.handle(event);
    return event !== undefined;
  }

  protected override handleViewKey(data: string): boolean {
    const view = this.#main?.view;
    if (this.getCopyOnSelect()) this.resetTextSelection();
    if (!view) return false;
    const keys = getKeybindings();
    if (!this.#search && keys.matches(data, "tui.altScreen.search")) {
      this.#openSearch(view);
      return true;
    }
    const focused = this.focusedComponent;
    const floating = focused !== this.#search && this.overlays.visible.some(({ component }) => component === focused);
    if (floating || focused?.capturesViewportInput) return false;
    const page = Math.max(1, view.viewportHeight - 2);
    const toPrompt = (direction: 1 | -1): void => {
      const prompt = view.find((line) => line.includes(PROMPT_MARK), direction, view.placeAt(0));
      if (prompt) view.show(prompt, 0);
      else if (direction > 0) view.scrollToEnd();
    };
    const action = keys.find<() => unknown>(data, {
      "tui.altScreen.pageUp": () => view.scrollBy(-page),
      "tui.altScreen.pageDown": () => view.scrollBy(page),
      "tui.altScreen.halfPageUp": () => view.scrollBy(-Math.ceil(page / 2)),
      "tui.altScreen.halfPageDown": () => view.scrollBy(Math.ceil(page / 2)),
      "tui.altScreen.lineUp": () => view.scrollBy(-1),
      "tui.altScreen.lineDown": () => view.scrollBy(1),
      "tui.altScreen.top": () => view.scrollToStart(),
      "tui.altScreen.bottom": () => view.scrollToEnd(),
      "tui.altScreen.previousPrompt": () => toPrompt(-1),
      "tui.altScreen.nextPrompt": () => toPrompt(1),
    });
    action?.();
    return action !== undefined;
  }

  /** The view that the scrolling keys move. */
  get #main(): { view: ScrollView; region: Region } | undefined {
    const views = this.#regions.flatMap((region) =>
      region.component instanceof ScrollView ? { view: region.component, region } : [],
    );
    return views.find(({ view }) => view.primary) ?? views[0];
  }

  #openSearch(view: ScrollView): void {
    this.#search = new Search(view, () => {
      this.#search = undefined;
      overlay.hide();
    });
    const overlay = this.showOverlay(this.#search, { anchor: "top-right", width: 40 });
  }

  #decorate(lines: string[], width: number): void {
    const stamp = (row: number, text: string, share: number): void => {
      const size = Math.min(width, visibleWidth(text));
      lines[row] = compositeTuiLine(lines[row] ?? "", text, Math.floor((width - size) * share), size, width);
    };
    const main = this.#main;
    const { searchMatchStyle = underline, searchCurrentMatchStyle = inverse, scrollToEndIndicator } = this.#options;
    if (main) this.#search?.highlight(lines, main.region, searchMatchStyle, searchCurrentMatchStyle);
    if (main && scrollToEndIndicator && main.view.followEnd && !main.view.isFollowingEnd) {
      stamp(main.region.y + main.region.height - 1, scrollToEndIndicator(), 0.5);
    }
    this.overlays.drawOver(lines, 0);
    lines.length = this.terminal.rows;
    this.#pointer.selection?.highlight(lines);
    if (this.#flash) stamp(0, inverse(` ${this.#flash} `), 1);
  }
}
