import type { AssistantMessage } from "../../../../protocol/messages.ts";
import { printable } from "../../../../protocol/text.ts";
import { joinLines } from "../../../../tui/components/container.ts";
import { TruncatedText } from "../../../../tui/components/text.ts";
import type { TuiMouseEvent, TuiMouseEventResult } from "../../../../tui/contract.ts";
import type { Markdown } from "../../../../tui/markdown/markdown.ts";
import type { MarkdownTheme } from "../../../../tui/markdown/theme.ts";
import { spaces } from "../../../../tui/text/width.ts";
import { foldHint } from "../hints.ts";
import { painter } from "../themes.ts";
import { hang, marked, View } from "../view.ts";
import { markdownOf, type Transforms, transformed } from "./prose.ts";

function ending({ stopReason, errorMessage }: AssistantMessage, width: number): string[] {
  if (stopReason === "error") return marked("✗ ", printable(errorMessage || "The request failed."), "error", width);
  if (stopReason === "aborted") return marked("■ ", "Stopped.", "warning", width);
  return stopReason === "length"
    ? marked("■ ", "The reply was cut at the model's output limit.", "warning", width)
    : [];
}

/** A reply's thinking and text, and how it ended if not well. Its tool calls have views of their own. */
export class AssistantMessageComponent extends View {
  readonly #theme?: MarkdownTheme;
  readonly #transforms: Transforms;
  #message?: AssistantMessage;
  #streaming = false;
  #hideThinking: boolean;
  #label: string;
  #blocks: Markdown[] = [];
  #thinkingRows: [number, number][] = [];

  constructor(
    message?: AssistantMessage,
    hideThinkingBlock = false,
    markdownTheme?: MarkdownTheme,
    hiddenThinkingLabel = "Thinking…",
    outputPad?: number,
    ...transforms: Transforms
  ) {
    super(outputPad);
    this.#message = message;
    this.#hideThinking = hideThinkingBlock;
    this.#theme = markdownTheme;
    this.#label = hiddenThinkingLabel;
    this.#transforms = transforms;
  }

  /** Cheap enough to call for every delta. */
  updateContent(message: AssistantMessage, isStreaming = false): void {
    this.#message = message;
    this.#streaming = isStreaming;
    this.refresh();
  }

  setHideThinkingBlock(hide: boolean): void {
    this.#hideThinking = hide;
    this.refresh();
  }

  setHiddenThinkingLabel(label: string): void {
    this.#label = label;
    this.refresh();
  }

  override invalidate(): void {
    super.invalidate();
    this.#blocks = [];
  }

  override handleMouse({ type, y }: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (type !== "click" || !this.#thinkingRows.some(([from, to]) => y >= from && y < to)) return undefined;
    this.setHideThinkingBlock(!this.#hideThinking);
    return { handled: true };
  }

  protected layOut(width: number): readonly string[] {
    const parts: (readonly string[])[] = [];
    let height = 0;
    const add = (lines: readonly string[], isThinking = false): void => {
      if (lines.length === 0) return;
      parts.push([""], lines);
      height += 1 + lines.length;
      if (isThinking) this.#thinkingRows.push([height - lines.length, height]);
    };
    this.#thinkingRows = [];
    for (const [index, block] of this.#message?.content.entries() ?? []) {
      if (block.type === "text") add(this.#prose(index, block.text, false, width));
      else if (block.type !== "thinking" || !block.thinking.trim()) continue;
      else if (!this.#hideThinking) add(this.#prose(index, block.thinking, true, width), true);
      else add(new TruncatedText(foldHint(`▸ ${this.#label}`, "app.thinking.toggle"), this.pad).render(width), true);
    }
    if (this.#message && !this.#streaming) add(hang(ending(this.#message, width - 2 * this.pad), spaces(this.pad)));
    return joinLines(parts);
  }

  #prose(index: number, text: string, isThinking: boolean, width: number): readonly string[] {
    const style = isThinking ? { color: painter("thinkingText"), italic: true } : { color: painter("text") };
    const markdown = this.#blocks[index] ?? markdownOf("", this.pad, this.#theme, style);
    this.#blocks[index] = markdown;
    const type = isThinking ? "assistant-thinking" : "assistant";
    markdown.setText(transformed(text, type, width - 2 * this.pad, this.#transforms, this.#streaming));
    return markdown.render(width);
  }
}
