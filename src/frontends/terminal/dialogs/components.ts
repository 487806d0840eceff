// The three plain dialogs as components, for extensions that show them inside a `ctx.ui.custom` of their own.
import type { KeybindingsManager } from "../../../config/keybindings.ts";
import { SelectList } from "../../../tui/components/select-list.ts";
import type { Component, Focusable, TUI } from "../../../tui/contract.ts";
import { Editor, type EditorOptions } from "../../../tui/editor/editor.ts";
import { getKeybindings } from "../../../tui/input/keybindings.ts";
import { getEditorTheme, getSelectListTheme } from "../views/themes.ts";
import { framed, heading, hint, hintLines, textField } from "./frame.ts";

export interface ExtensionSelectorOptions {
  tui?: TUI;
  /** Cancels the dialog after this many milliseconds. */
  timeout?: number;
  description?: string;
}

type Field = Component & Partial<Focusable>;
type Answer = (value: string) => void;

class Dialog implements Component, Focusable {
  focused = false;
  readonly #title: string;
  readonly #field: Field;
  readonly #onCancel: () => void;
  readonly #description?: string;
  readonly #timer?: NodeJS.Timeout;

  constructor(title: string, field: Field, onCancel: () => void, { timeout, description }: ExtensionSelectorOptions) {
    this.#title = title;
    this.#field = field;
    this.#onCancel = onCancel;
    this.#description = description;
    if (timeout && timeout > 0) this.#timer = setTimeout(onCancel, timeout);
  }

  /** Passes an answer on, and ends the time limit. */
  protected answering(onAnswer: Answer): Answer {
    return (value) => {
      this.dispose();
      onAnswer(value);
    };
  }

  handleInput(data: string): void {
    if (getKeybindings().matches(data, "tui.select.cancel")) {
      this.dispose();
      this.#onCancel();
    } else this.#field.handleInput?.(data);
  }

  render(width: number): string[] {
    this.#field.focused = this.focused;
    const hints = hintLines([hint("tui.select.confirm", "accept"), hint("tui.select.cancel", "cancel")], width);
    const field = this.#field.render(Math.max(1, width - 2));
    return framed([...heading(this.#title, this.#description, width), ...field, "", ...hints], width);
  }

  invalidate(): void {
    this.#field.invalidate?.();
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }
}

export class ExtensionSelectorComponent extends Dialog {
  constructor(
    title: string,
    choices: string[],
    onSelect: Answer,
    onCancel: () => void,
    options: ExtensionSelectorOptions = {},
  ) {
    const items = choices.map((value) => ({ value, label: value }));
    const list = new SelectList(items, 12, getSelectListTheme());
    super(title, list, onCancel, options);
    list.onSelect = ({ value }) => this.answering(onSelect)(value);
  }
}

export class ExtensionInputComponent extends Dialog {
  constructor(
    title: string,
    placeholder: string | undefined,
    onSubmit: Answer,
    onCancel: () => void,
    options: ExtensionSelectorOptions & { initialValue?: string } = {},
  ) {
    const input = textField({ placeholder }, options.initialValue);
    super(title, input, onCancel, options);
    input.onSubmit = this.answering(onSubmit);
  }
}

export class ExtensionEditorComponent extends Dialog {
  constructor(
    tui: TUI,
    _keybindings: KeybindingsManager,
    title: string,
    prefill: string | undefined,
    onSubmit: Answer,
    onCancel: () => void,
    options: EditorOptions & { description?: string } = {},
  ) {
    const editor = new Editor(tui, getEditorTheme(), options);
    super(title, editor, onCancel, options);
    editor.setText(prefill ?? "");
    editor.onSubmit = onSubmit;
  }
}
