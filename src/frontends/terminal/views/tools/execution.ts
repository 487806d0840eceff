import { theme } from "../../../../config/theme/active.ts";
import type { ToolRenderContext } from "../../../../extensions/types/render.ts";
import type { ToolRenderers } from "../../../../extensions/types/tool.ts";
import { formatDuration } from "../../../../protocol/figures.ts";
import type { Image } from "../../../../tui/components/image.ts";
import type { Component, TUI, TuiMouseEvent, TuiMouseEventResult } from "../../../../tui/contract.ts";
import { sendMouse } from "../../../../tui/input/mouse.ts";
import { spaces } from "../../../../tui/text/width.ts";
import { readForDiff } from "../diff/preview.ts";
import { keyHint, keyText } from "../hints.ts";
import { fg } from "../themes.ts";
import { guarded, hang, View } from "../view.ts";
import { body, heading } from "./built-in.ts";
import { BuiltInPart } from "./built-in-part.ts";
import type { ShownCall, ShownResult } from "./call.ts";
import { FileChange } from "./file-change.ts";
import { picturesOf } from "./pictures.ts";

export interface ToolExecutionOptions {
  showImages?: boolean;
  imageWidthCells?: number;
  outputPad?: number;
  /** Gives a file's present text, for diffs. Where tools act on another machine, return undefined. */
  readFile?: (path: string) => string | undefined;
}

type Slot = "call" | "result";

const changesFile = (tool: string): boolean => tool === "edit" || tool === "write";

/** A tool call from its first argument to its result, drawn by the tool's own renderers where it has them. */
export class ToolExecutionComponent extends View {
  readonly #id: string;
  readonly #call: ShownCall;
  readonly #options: ToolExecutionOptions;
  readonly #renderers: ToolRenderers;
  readonly #tui: TUI;
  readonly #change?: FileChange;
  readonly #state = {};
  readonly #lastComponents: Partial<Record<Slot, Component>> = {};
  #args: unknown;
  #stale = true;
  #custom: Partial<Record<Slot, Component>> = {};
  #drawn: Partial<Record<Slot, readonly string[]>> = {};
  #images?: Image[];
  #elapsed = "";

  constructor(
    name: string,
    toolCallId: string,
    args: any,
    options: ToolExecutionOptions | undefined,
    renderers: ToolRenderers | undefined,
    tui: TUI,
    cwd: string,
  ) {
    super(options?.outputPad);
    this.#id = toolCallId;
    this.#args = args;
    this.#call = { name, args: {}, cwd, argsComplete: false, done: false };
    this.#options = { showImages: true, ...options };
    this.#renderers = renderers ?? {};
    this.#tui = tui;
    if (changesFile(name)) this.#change = new FileChange(options?.readFile ?? readForDiff);
  }

  /** While the call arrives, pass a function that gives the arguments: it is asked once a frame, not once a delta. */
  updateArgs(args: any): void {
    this.#args = args;
    this.#touch();
  }

  setArgsComplete(): void {
    this.#touch({ argsComplete: true });
  }

  markExecutionStarted(): void {
    this.#touch({ argsComplete: true, startedAt: performance.now() });
    this.#readArgs();
    this.#change?.snapshot(this.#call);
  }

  updateResult(result: ShownResult, isPartial = false): void {
    this.#images = undefined;
    this.#touch({ result, argsComplete: true, done: !isPartial });
  }

  setShowImages(show: boolean): void {
    this.#options.showImages = show;
    this.invalidate();
  }

  setImageWidthCells(cells: number): void {
    this.#options.imageWidthCells = cells;
    this.invalidate();
  }

  override setExpanded(expanded: boolean): void {
    if (expanded !== this.expanded) this.#touch();
    super.setExpanded(expanded);
  }

  override invalidate(): void {
    super.invalidate();
    for (const component of Object.values(this.#custom)) component?.invalidate();
    this.#images = undefined;
    this.#touch();
  }

  protected override renderEntry(width: number): readonly string[] {
    if (this.#stale) this.#prepare();
    const { startedAt, done } = this.#call;
    const running = done || startedAt === undefined ? 0 : performance.now() - startedAt;
    const elapsed = running >= 2000 ? formatDuration(running) : "";
    // An extension's components may change by themselves.
    const inner = Math.max(1, width - this.#indent - (this.#indent && this.pad));
    const drawn = { call: this.#custom.call?.render(inner), result: this.#custom.result?.render(inner) };
    if (elapsed !== this.#elapsed || drawn.call !== this.#drawn.call || drawn.result !== this.#drawn.result)
      this.refresh();
    this.#elapsed = elapsed;
    this.#drawn = drawn;
    return super.renderEntry(width);
  }

  override handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    const resultTop = 1 + (this.#drawn.call?.length ?? 1);
    const [component, y] = event.y < resultTop ? [this.#custom.call, 1] : [this.#custom.result, resultTop];
    return (component && sendMouse({ ...event, component, x: this.#indent, y }, event)) ?? super.handleMouse(event);
  }

  protected layOut(width: number): readonly string[] {
    const inner = Math.max(4, width - 2 * this.pad - 2);
    const call = this.#call;
    const head = this.#drawn.call ?? heading(call, inner, this.expanded, this.#change);
    const rest =
      this.#drawn.result ??
      (this.#renderers.renderResult && call.result ? [] : body(call, inner, this.expanded, this.#change));
    const clock = this.#elapsed && this.#indent ? [fg("dim", `Running for ${this.#elapsed}`)] : [];
    const lines = [...head, ...rest, ...this.#pictures().flatMap((image) => image.render(inner)), ...clock];
    if (lines.length === 0) return [];
    return ["", ...(this.#indent ? hang(lines, `${spaces(this.pad)}${marker(call)} `, spaces(this.#indent)) : lines)];
  }

  get #indent(): number {
    return this.#renderers.renderShell === "self" ? 0 : this.pad + 2;
  }

  #touch(changes?: Partial<ShownCall>): void {
    Object.assign(this.#call, changes);
    this.#stale = true;
    this.refresh();
  }

  #readArgs(): void {
    const args = typeof this.#args === "function" ? this.#args() : this.#args;
    this.#call.args = typeof args === "object" && args !== null ? args : {};
  }

  #prepare(): void {
    this.#stale = false;
    this.#readArgs();
    const { name, args, result, done } = this.#call;
    const { renderCall, renderResult } = this.#renderers;
    if (!renderCall || !renderResult || !result) this.#change?.update(this.#call);
    const make = (slot: Slot, draw: (context: ToolRenderContext) => Component | undefined): Component | undefined =>
      guarded(name, () => {
        this.#lastComponents[slot] = draw(this.#context(slot));
        return this.#lastComponents[slot];
      });
    const options = { expanded: this.expanded, isPartial: !done };
    this.#custom = {
      call: make("call", (context) => {
        try {
          return renderCall?.(args, theme, context);
        } catch (error) {
          // Few renderers expect arguments that are only half there.
          if (context.argsComplete) throw error;
          return undefined;
        }
      }),
      result: result && make("result", (context) => renderResult?.(result as any, options, theme, context)),
    };
  }

  #context(slot: Slot): ToolRenderContext {
    const { args, cwd, argsComplete, startedAt, result, done } = this.#call;
    return {
      args,
      cwd,
      argsComplete,
      keyHint,
      keyText,
      toolCallId: this.#id,
      state: this.#state,
      lastComponent: this.#lastComponents[slot],
      executionStarted: startedAt !== undefined,
      expanded: this.expanded,
      isPartial: !done,
      isError: result?.isError ?? false,
      durationMs: done ? result?.durationMs : undefined,
      showImages: this.#options.showImages ?? true,
      outputPad: this.pad,
      drawBuiltIn: (name, part) => {
        const call = { ...this.#call, name, ...part } as ShownCall;
        const isResult = "result" in part;
        const change = changesFile(name) ? (this.#change ?? new FileChange(() => undefined)) : undefined;
        if (call.result || change !== this.#change) change?.update(call);
        return new BuiltInPart(isResult ? "result" : "call", call, isResult ? part.expanded : this.expanded, change);
      },
      invalidate: () => {
        this.#touch();
        this.#tui.requestRender();
      },
    };
  }

  #pictures(): Image[] {
    this.#images ??= picturesOf(this.#call.result, this.#options, () => {
      this.refresh();
      this.#tui.requestRender();
    });
    return this.#images;
  }
}

/** Shape as well as colour tells the state. */
function marker({ done, result, startedAt }: ShownCall): string {
  if (done) return result?.isError ? fg("error", "✗") : fg("success", "✓");
  return startedAt === undefined ? fg("dim", "○") : fg("warning", "●");
}
