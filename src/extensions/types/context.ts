import type { AgentToolCallOutcome } from "../../agent/types.ts";
import type { ModelRegistry } from "../../ai/models/registry.ts";
import type { ScopedModel } from "../../ai/models/resolve.ts";
import type { Environment } from "../../env/environment.ts";
import type { Sandbox } from "../../env/sandbox/types.ts";
import type { ReadonlySessionManager, SessionManager } from "../../log/session-manager.ts";
import type { CompactionResult } from "../../protocol/events.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { AgentTool, AgentToolUpdateCallback } from "../../protocol/tools.ts";
import type { ContextUsage } from "../../session/compaction/compactor.ts";
import type { CustomMessageDraft } from "../../session/hooks/run-events.ts";
import type { BranchSummaryChoices } from "../../session/hooks/session-events.ts";
import type { UiPort } from "../../session/hooks/ui.ts";
import type { BuildSystemPromptOptions } from "../../session/prompt/options.ts";
import type { ToolHost } from "../../tools/host.ts";

export type ExtensionMode = "tui" | "rpc" | "json" | "print";

export type { ContextUsage };

export interface CompactOptions {
  customInstructions?: string;
  onComplete?: (result: CompactionResult) => void;
  onError?: (error: Error) => void;
}

/** The second argument of every handler. */
export interface ExtensionContext {
  ui: UiPort;
  mode: ExtensionMode;
  /** Whether someone can answer a dialog. */
  hasUI: boolean;
  cwd: string;
  /** The files and processes that the tools see: inside the sandbox, or on the remote machine. */
  environment: Environment;
  /** The working folder within `environment`. It differs from `cwd` only on a remote machine. */
  toolCwd: string;
  sandbox: Sandbox;
  sessionManager: ReadonlySessionManager;
  modelRegistry: ModelRegistry;
  model: Model | undefined;
  /** The models that `--models` or `enabledModels` chose; empty when all are allowed. */
  scopedModels: readonly ScopedModel[];
  thinkingLevel?: ThinkingLevel;
  /** Aborts with the current run; `undefined` between runs. */
  signal: AbortSignal | undefined;
  isIdle(): boolean;
  isProjectTrusted(): boolean;
  hasPendingMessages(): boolean;
  getContextUsage(): ContextUsage | undefined;
  getSystemPrompt(): string;
  abort(): void;
  /** Starts a compaction and returns at once. */
  compact(options?: CompactOptions): void;
  /** Asks the front end to quit when it is idle. */
  shutdown(): void;
}

export interface ProjectTrustContext extends Pick<ExtensionContext, "cwd" | "mode" | "hasUI"> {
  ui: Pick<UiPort, "select" | "confirm" | "input" | "notify">;
}

export interface ExecuteToolOptions {
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback;
  /** The session whose model makes the call, if it is another. `write` then asks what that model has read. */
  onBehalfOf?: { readonly toolHost: ToolHost };
}

export interface ExtensionToolContext extends ExtensionContext {
  /** What `executeTool` can call. */
  readonly tools: readonly AgentTool[];
  /** Calls a tool through the same checks and hooks as the model would. A failure is a result with `isError`. */
  executeTool(name: string, args: unknown, options?: ExecuteToolOptions): Promise<AgentToolCallOutcome>;
}

/** Once the session is replaced the old `ctx` and API throw, so work in the new session goes here. */
type WithSession = { withSession?: (ctx: ReplacedSessionContext) => Promise<void> };
type Cancellable = Promise<{ cancelled: boolean }>;

/** What only a command may do, since an event's handler would wait for itself. */
export interface ExtensionCommandContextActions {
  waitForIdle(): Promise<void>;
  newSession(
    options?: WithSession & { parentSession?: string; setup?: (log: SessionManager) => Promise<void> },
  ): Cancellable;
  fork(entryId: string, options?: WithSession & { position?: "before" | "at" }): Cancellable;
  switchSession(sessionPath: string, options?: WithSession): Cancellable;
  navigateTree(targetId: string, options?: BranchSummaryChoices & { summarize?: boolean }): Cancellable;
  reload(): Promise<void>;
}

export interface ExtensionCommandContext extends ExtensionContext, ExtensionCommandContextActions {
  getSystemPromptOptions(): BuildSystemPromptOptions;
}

export type SendMessageOptions = { triggerTurn?: boolean; deliverAs?: "steer" | "followUp" | "nextTurn" };
export type SendUserMessageOptions = { deliverAs?: "steer" | "followUp"; expandPromptTemplates?: boolean };

export interface ReplacedSessionContext extends ExtensionCommandContext {
  sendMessage<T = unknown>(message: CustomMessageDraft<T>, options?: SendMessageOptions): Promise<void>;
  sendUserMessage(content: string | Content[], options?: SendUserMessageOptions): Promise<void>;
}
