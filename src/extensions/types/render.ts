import type { Theme } from "../../config/theme/theme.ts";
import type { CustomEntry } from "../../protocol/entries.ts";
import type { CustomMessage } from "../../protocol/messages.ts";
import type { Component } from "../../tui/contract.ts";

export interface KeybindingHints {
  /** The user's keys for an action, such as `ctrl+o`. */
  keyText(action: string): string;
  keyHint(action: string, description: string): string;
}

export type ToolRenderResultOptions = { expanded: boolean; isPartial: boolean };

export interface ToolRenderContext<State = any, Args = any> extends KeybindingHints, ToolRenderResultOptions {
  toolCallId: string;
  args: Args;
  cwd: string;
  /** Shared by the renderers of one call and its result. */
  state: State;
  /** What this renderer returned last time, to update in place. */
  lastComponent: Component | undefined;
  argsComplete: boolean;
  executionStarted: boolean;
  isError: boolean;
  durationMs: number | undefined;
  showImages: boolean;
  outputPad: number;
  /** Draws this call again. */
  invalidate: () => void;
  /** Rein's own view of this call as a built-in tool's. The renderers of `createBashTool` and its kin use it. */
  drawBuiltIn(tool: string, part: { args: Args } | { result: unknown; expanded: boolean }): Component;
}

export type EntryRenderOptions = KeybindingHints & { expanded: boolean };
export type MessageRenderOptions = EntryRenderOptions & { outputPad: number };
export type EntryRenderer<T = unknown> = (
  entry: CustomEntry<T>,
  options: EntryRenderOptions,
  theme: Theme,
) => Component | undefined;
export type MessageRenderer<T = unknown> = (
  message: CustomMessage<T>,
  options: MessageRenderOptions,
  theme: Theme,
) => Component | undefined;

export type MarkdownMessageType = "user" | "assistant" | "assistant-thinking" | "custom" | "summary" | "changelog";

export interface MarkdownTransformContext {
  messageType: MarkdownMessageType;
  isStreaming: boolean;
  availableWidth: number;
  /** Of the stored entry; a message that is still arriving has neither. */
  messageId?: string;
  timestamp?: string;
}

export type MarkdownTransformer = (markdown: string, context: MarkdownTransformContext) => string;
export type MarkdownTransformerOptions = { messageTypes?: readonly MarkdownMessageType[] };
