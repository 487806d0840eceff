import type { ThemeColor } from "../../../config/theme/tokens.ts";
import { messageOf, printable } from "../../../protocol/text.ts";
import { Cached } from "../../../tui/components/cached.ts";
import { Container } from "../../../tui/components/container.ts";
import type { Component, TuiMouseEvent, TuiMouseEventResult } from "../../../tui/contract.ts";
import { spaces } from "../../../tui/text/width.ts";
import { wrapTextWithAnsi } from "../../../tui/text/wrap.ts";
import { fg } from "./themes.ts";

/**
 * One entry of the transcript, with a blank line above it. Making one and telling it of changes cost next to nothing:
 * all the work waits until it is on screen, and is done once a frame at most.
 */
export abstract class View extends Cached {
  protected expanded = false;
  protected pad: number;
  #parts?: Container;

  constructor(outputPad = 1) {
    super();
    this.pad = outputPad;
  }

  /** As in a `Container`, for extensions. At first there is one child, which draws the entry. */
  get children(): Component[] {
    return this.#container.children;
  }

  set children(children: Component[]) {
    this.#container.children = children;
  }

  addChild(component: Component): void {
    this.#container.addChild(component);
  }

  removeChild(component: Component): void {
    this.#container.removeChild(component);
  }

  clear(): void {
    this.#container.clear();
  }

  /** Made on first use, so that an entry which no extension touches pays nothing. */
  get #container(): Container {
    if (!this.#parts) {
      this.#parts = new Container();
      this.#parts.addChild({ render: (width) => this.renderEntry(width), invalidate: () => this.refresh() });
    }
    return this.#parts;
  }

  override render(width: number): readonly string[] {
    return this.#parts ? this.#parts.render(width) : this.renderEntry(width);
  }

  protected renderEntry(width: number): readonly string[] {
    return super.render(width);
  }

  override invalidate(): void {
    super.invalidate();
    this.#parts?.invalidate();
  }

  setExpanded(expanded: boolean): void {
    if (expanded !== this.expanded) this.refresh();
    this.expanded = expanded;
  }

  setOutputPad(outputPad: number): void {
    this.pad = outputPad;
    this.invalidate();
  }

  /** A click folds or unfolds this entry alone. */
  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (event.type !== "click" || event.button !== "left") return undefined;
    this.setExpanded(!this.expanded);
    return { handled: true };
  }

  /** Lays the view out again, and unlike `invalidate` lets its parts keep what they have worked out. */
  protected refresh(): void {
    super.invalidate();
  }
}

/** Puts `first` before the first line and `rest` before the others. */
export function hang(lines: readonly string[], first: string, rest: string = first): string[] {
  return lines.map((line, index) => (index === 0 ? first : rest) + line);
}

/** Wrapped text in one colour, hung from a mark. */
export function marked(mark: string, text: string, color: ThemeColor, width: number): string[] {
  const lines = wrapTextWithAnsi(fg(color, text), Math.max(1, width - mark.length));
  return hang(lines, fg(color, mark), spaces(mark.length));
}

/** What an extension's renderer makes. Its failure, now or while drawing, shows in its place and ends nothing. */
export function guarded(what: string, make: () => Component | undefined): Component | undefined {
  const failure = (error: unknown, width: number): string[] =>
    wrapTextWithAnsi(fg("error", printable(`The renderer of ${what} failed: ${messageOf(error)}`)), width);
  try {
    const component = make();
    if (!component) return undefined;
    return {
      invalidate: () => component.invalidate?.(),
      handleMouse: (event) => component.handleMouse?.(event),
      render(width) {
        try {
          return component.render(width);
        } catch (error) {
          return failure(error, width);
        }
      },
    };
  } catch (error) {
    return { invalidate() {}, render: (width) => failure(error, width) };
  }
}
