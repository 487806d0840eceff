import type { TSchema } from "typebox";
import type { Provider, ProviderConfigInput, VirtualModelDefinition } from "../../ai/models/types.ts";
import type { SourceInfo } from "../../config/resources/types.ts";
import type { Settings } from "../../config/settings/table.ts";
import type { UsageEntry } from "../../protocol/entries.ts";
import type { Content } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { HookEvent, HookResult, HookType } from "../../session/hooks/events.ts";
import type { McpServerConfig, RegisteredMcpServer } from "../../session/hooks/mcp.ts";
import type { CustomMessageDraft } from "../../session/hooks/run-events.ts";
import type { ProjectTrustEvent, ProjectTrustEventResult } from "../../session/hooks/session-events.ts";
import type { ToolAllowance } from "../../session/tools/types.ts";
import type { AutocompleteItem } from "../../tui/complete/provider.ts";
import type { KeyId } from "../../tui/input/key-id.ts";
import type { EventBus } from "../event-bus.ts";
import type {
  ExtensionCommandContext,
  ExtensionContext,
  ProjectTrustContext,
  SendMessageOptions,
  SendUserMessageOptions,
} from "./context.ts";
import type { EntryRenderer, MarkdownTransformer, MarkdownTransformerOptions, MessageRenderer } from "./render.ts";
import type {
  AnyToolDefinition,
  PendingNamespace,
  ToolDefinition,
  ToolInfo,
  ToolNamespace,
  ToolRendererResolver,
} from "./tool.ts";

export type ExtensionHandler<Event, Result = undefined> = (
  event: Event,
  ctx: ExtensionContext,
) => Result | void | Promise<Result | void>;
export type ProjectTrustHandler = (
  event: ProjectTrustEvent,
  ctx: ProjectTrustContext,
) => ProjectTrustEventResult | Promise<ProjectTrustEventResult>;

type ExtensionHandlers = {
  [Type in HookType]: Type extends "project_trust"
    ? ProjectTrustHandler
    : ExtensionHandler<HookEvent<Type>, HookResult<Type>>;
};

export interface CommandOptions {
  description?: string;
  getArgumentCompletions?: (prefix: string) => AutocompleteItem[] | null | Promise<AutocompleteItem[] | null>;
  handler: (args: string, ctx: ExtensionCommandContext) => Promise<void> | void;
}

export type ShortcutOptions = { description?: string; handler: (ctx: ExtensionContext) => Promise<void> | void };
export type FlagOptions = { description?: string } & (
  | { type: "boolean"; default?: boolean }
  | { type: "string"; default?: string }
);

export type SlashCommandSource = "extension" | "prompt" | "skill";
export type SlashCommandInfo = {
  name: string;
  description?: string;
  source: SlashCommandSource;
  sourceInfo: SourceInfo;
};
export type UsageRecord = Pick<UsageEntry, "kind" | "provider" | "model" | "usage" | "note">;

export interface ExecOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** Milliseconds. */
  timeout?: number;
  /** Bytes of both outputs together, past which the program is ended. */
  maxBuffer?: number;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** As a shell gives it: 128 and the signal's number where a signal ended the program. */
  code: number;
  killed: boolean;
  truncated: boolean;
}

type Route<State> = VirtualModelDefinition<State>["route"];
export interface ExtensionVirtualModel<State = unknown> extends Omit<VirtualModelDefinition<State>, "route"> {
  route(request: Parameters<Route<State>>[0], ctx: ExtensionContext): ReturnType<Route<State>>;
}

/** The part of the API that acts on a session. None of it works while the extension is still loading. */
export interface ExtensionActions {
  /** Adds a message of the extension's own, which the model sees. */
  sendMessage<T = unknown>(message: CustomMessageDraft<T>, options?: SendMessageOptions): void;
  /** Prompts as the user would. During a run, `deliverAs` is required. */
  sendUserMessage(content: string | Content[], options?: SendUserMessageOptions): void;
  /** Stores data in the session, out of the model's sight. */
  appendEntry<T = unknown>(customType: string, data?: T): void;
  /** Counts model use that happened elsewhere towards the session's totals. */
  appendUsage(record: UsageRecord): void;
  getSessionName(): string | undefined;
  setSessionName(name: string): void;
  setLabel(entryId: string, label: string | undefined): void;
  getAllTools(): ToolInfo[];
  getActiveTools(): string[];
  /** Whether tools named `<namespace>__…` would be of any use, before the work of finding them is done. */
  getToolAllowance(namespace: string): ToolAllowance;
  setActiveTools(names: string[]): void;
  getCommands(): SlashCommandInfo[];
  getSettings(): Settings;
  /** For this session only. `false` when the provider has no credential. */
  setModel(model: Model): Promise<boolean>;
  getThinkingLevel(): ThinkingLevel;
  setThinkingLevel(level: ThinkingLevel): void;
}

/** What an extension's default export receives. */
export interface ExtensionAPI extends ExtensionActions {
  /** Returns the function that removes the handler. */
  on<Type extends HookType>(type: Type, handler: ExtensionHandlers[Type]): () => void;

  /** A tool with the name of a built-in one replaces it. */
  registerTool<Params extends TSchema = TSchema, Details = unknown, State = any>(
    tool: ToolDefinition<Params, Details, State>,
  ): void;
  /** For many tools in a running session, which takes stock of all its tools after each registration. */
  registerTools(tools: readonly AnyToolDefinition[]): void;
  /** Announces tools named `<namespace>__<tool>` that will be registered by the time `ready` resolves. */
  registerPendingNamespace(namespace: ToolNamespace, ready: Promise<unknown>): void;
  getPendingNamespaces(): PendingNamespace[];

  registerCommand(name: string, options: CommandOptions): void;
  registerShortcut(key: KeyId, options: ShortcutOptions): void;
  registerFlag(name: string, options: FlagOptions): void;
  getFlag(name: string): boolean | string | undefined;

  registerMessageRenderer<T = unknown>(customType: string, renderer: MessageRenderer<T>): void;
  registerEntryRenderer<T = unknown>(customType: string, renderer: EntryRenderer<T>): void;
  registerToolRenderer(resolver: ToolRendererResolver): void;
  registerMarkdownTransformer(transformer: MarkdownTransformer, options?: MarkdownTransformerOptions): void;

  registerProvider(provider: Provider): void;
  registerProvider(name: string, config: ProviderConfigInput): void;
  unregisterProvider(name: string): void;
  registerVirtualModel<State = unknown>(model: ExtensionVirtualModel<State>): void;
  unregisterVirtualModel(provider: string, id: string): void;

  registerMcpServer(name: string, config: McpServerConfig): void;
  unregisterMcpServer(name: string): void;
  getMcpServers(): RegisteredMcpServer[];

  /** Runs a program, without a shell and outside the sandbox. */
  exec(program: string, args: string[], options?: ExecOptions): Promise<ExecResult>;
  /** Messages between extensions. */
  events: EventBus;
}

export type ProviderConfig = ProviderConfigInput;

export type ExtensionFactory = (api: ExtensionAPI) => void | Promise<void>;
