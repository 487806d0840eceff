import type { Component, Focusable, Paint, TuiMouseEvent, TuiMouseEventResult } from "../contract.ts";
import { cleanText, TextBuffer } from "../editor/buffer.ts";
import { editWithKey } from "../editor/edit-keys.ts";
import { withCursor } from "../editor/rows.ts";
import { getKeybindings } from "../input/keybindings.ts";
import { pastedText } from "../input/keys.ts";
import { truncateToWidth } from "../text/slice.ts";
import { fit, visibleWidth } from "../text/width.ts";

export interface InputOptions {
  prompt?: string;
  placeholder?: string;
  placeholderStyle?: Paint;
  /** Shows a dot for each character, as for a key or password. */
  secret?: boolean;
}

const onOneLine = (text: string): string => text.replace(/^\n+|\n+$/g, "").replace(/[\n\t]/g, " ");

/** One line of text to edit, which scrolls sideways. */
export class Input implements Component, Focusable {
  focused = false;
  onSubmit?: (value: string) => void;
  onEscape?: () => void;
  readonly #buffer = new TextBuffer();
  readonly #options: InputOptions;
  #start = 0;

  constructor(options: InputOptions = {}) {
    this.#options = options;
  }

  getValue(): string {
    return this.#buffer.text;
  }

  setValue(value: string): void {
    if (value !== this.getValue()) this.#buffer.replace(0, this.getValue().length, value);
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const keys = getKeybindings();
    const pasted = pastedText(data);
    if (pasted !== undefined) this.#buffer.insert(onOneLine(cleanText(pasted)));
    else if (keys.matches(data, "tui.select.cancel")) this.onEscape?.();
    else if (keys.matches(data, "tui.input.submit")) this.onSubmit?.(this.getValue());
    else editWithKey(this.#buffer, data);
  }

  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (event.type !== "click") return undefined;
    this.#buffer.moveTo(fit(this.getValue(), event.x - visibleWidth(this.#options.prompt ?? "> "), this.#start).end);
    return { handled: true };
  }

  render(width: number): string[] {
    const { prompt = "> ", placeholder = "", placeholderStyle, secret } = this.#options;
    const { cursor } = this.#buffer;
    const text = secret ? "•".repeat(this.getValue().length) : this.getValue();
    const room = Math.max(1, width - visibleWidth(prompt) - 1);
    const hidden = visibleWidth(text.slice(0, cursor)) - room;
    this.#start = hidden > 0 ? fit(text, hidden + 1).end : 0;
    const hint = text ? "" : (placeholderStyle?.(placeholder) ?? placeholder);
    const line = withCursor(text.slice(this.#start), cursor - this.#start, this.focused);
    return [truncateToWidth(prompt + line + hint, width, "", true)];
  }
}
