import type { Theme } from "../../../config/theme/theme.ts";
import { Container } from "../../../tui/components/container.ts";
import { CancellableLoader } from "../../../tui/components/loader.ts";
import { Spacer, Text } from "../../../tui/components/text.ts";
import type { Component, Paint, TUI } from "../../../tui/contract.ts";
import { keyHint } from "./hints.ts";
import { painter } from "./themes.ts";

/** A rule across the whole width. */
export class DynamicBorder implements Component {
  readonly #color: Paint;

  constructor(color: Paint = painter("border")) {
    this.#color = color;
  }

  invalidate(): void {}

  render(width: number): string[] {
    return [this.#color("─".repeat(Math.max(1, width)))];
  }
}

/** A spinner between two rules, for an extension's wait. Escape aborts its `signal`, unless that is switched off. */
export class BorderedLoader extends Container {
  readonly #loader: CancellableLoader;
  readonly #cancellable: boolean;

  constructor(tui: TUI, theme: Theme, message: string, { cancellable = true }: { cancellable?: boolean } = {}) {
    super();
    this.#cancellable = cancellable;
    this.#loader = new CancellableLoader(
      tui,
      (text) => theme.fg("accent", text),
      (text) => theme.fg("muted", text),
      message,
    );
    const border = new DynamicBorder((text) => theme.fg("border", text));
    const hint = cancellable ? [new Text(keyHint("tui.select.cancel", "cancel"), 1, 0)] : [];
    this.children = [border, this.#loader, new Spacer(), ...hint, border];
  }

  get signal(): AbortSignal {
    return this.#loader.signal;
  }

  set onAbort(listener: (() => void) | undefined) {
    this.#loader.onAbort = listener;
  }

  handleInput(data: string): void {
    if (this.#cancellable) this.#loader.handleInput(data);
  }

  dispose(): void {
    this.#loader.dispose();
  }
}
