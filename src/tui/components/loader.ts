import type { Paint, TUI } from "../contract.ts";
import { getKeybindings } from "../input/keybindings.ts";
import { Text } from "./text.ts";

export interface LoaderIndicatorOptions {
  /** Drawn as given, in their own colours. With none, there is only the message. */
  frames?: string[];
  intervalMs?: number;
}

const SPINNER = [..."⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"];

/** A spinner and a message. It turns from when it is made until `stop`. */
export class Loader extends Text {
  readonly #tui: TUI;
  readonly #paints: { spinner: Paint; message: Paint };
  #message: string;
  #indicator?: LoaderIndicatorOptions;
  #tick = 0;
  #timer?: NodeJS.Timeout;

  constructor(
    tui: TUI,
    spinner: Paint,
    messageStyle: Paint,
    message = "Loading...",
    indicator?: LoaderIndicatorOptions,
  ) {
    super("", 1, 0);
    this.#tui = tui;
    this.#paints = { spinner, message: messageStyle };
    this.#message = message;
    this.setIndicator(indicator);
  }

  start(): void {
    this.stop();
    this.#tui.requestRender();
    if ((this.#indicator?.frames ?? SPINNER).length < 2) return;
    this.#timer = setInterval(() => {
      this.#tick++;
      this.#tui.requestRender();
    }, this.#indicator?.intervalMs || 100).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  setMessage(message: string): void {
    this.#message = message;
    this.#tui.requestRender();
  }

  setIndicator(indicator?: LoaderIndicatorOptions): void {
    this.#indicator = indicator;
    this.#tick = 0;
    this.start();
  }

  /** The spinner and the message as one line, for drawing elsewhere. */
  getLine(): string {
    const indicator = this.getRenderedIndicator();
    return (indicator && `${indicator} `) + this.#paints.message(this.#message);
  }

  override render(width: number): string[] {
    this.setText(this.getLine());
    return ["", ...super.render(width)];
  }

  protected getRenderedIndicator(): string {
    const frames = this.#indicator?.frames;
    if (frames) return frames[this.#tick % frames.length] ?? "";
    return this.#paints.spinner(SPINNER[this.#tick % SPINNER.length] ?? "");
  }
}

/** A loader whose `signal` aborts on Escape. */
export class CancellableLoader extends Loader {
  onAbort?: () => void;
  readonly #controller = new AbortController();

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get aborted(): boolean {
    return this.signal.aborted;
  }

  handleInput(data: string): void {
    if (!getKeybindings().matches(data, "tui.select.cancel")) return;
    this.#controller.abort();
    this.onAbort?.();
  }

  dispose(): void {
    this.stop();
  }
}
