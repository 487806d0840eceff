import type { Agent } from "../agent/agent.ts";
import type { AgentState } from "../agent/state.ts";
import type { QueueMode } from "../agent/types.ts";
import { ModelRegistry } from "../ai/models/registry.ts";
import type { ScopedModel } from "../ai/models/resolve.ts";
import type { ModelRuntime } from "../ai/models/runtime.ts";
import type { PromptTemplate } from "../config/resources/templates.ts";
import type { SourceInfo } from "../config/resources/types.ts";
import type { SettingsManager } from "../config/settings/manager.ts";
import type { ToolDefinition, ToolInfo } from "../extensions/types/tool.ts";
import type { SessionManager } from "../log/session-manager.ts";
import { type SessionTotals, sessionTotals } from "../log/totals.ts";
import { withoutNullFields } from "../protocol/json.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import { textOf } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { AgentTool } from "../protocol/tools.ts";
import type { ContextUsage } from "../session/compaction/compactor.ts";
import type { CacheWarmingStatus } from "../session/cost/warmer.ts";
import type { HookType } from "../session/hooks/events.ts";
import type { Hooks } from "../session/hooks/hooks.ts";
import type { QueuedMessage } from "../session/inbox.ts";
import type { NormalizedBuildSystemPromptOptions } from "../session/prompt/options.ts";
import type { Task } from "../session/run/task.ts";
import type { Tasks } from "../session/run/tasks.ts";
import type { Session } from "../session/session.ts";
import type { ResourceLoader } from "./resources/types.ts";

export interface SessionStats extends SessionTotals {
  sessionFile: string | undefined;
  sessionId: string;
  contextUsage?: ContextUsage;
}

/** The part of `AgentSession` that only reads. */
export class SessionView {
  /** The parts behind this face. They are not a stable API. */
  readonly core: Session;
  readonly cwd: string;
  readonly agent: Agent;
  readonly hooks: Hooks;
  readonly sessionManager: SessionManager;
  readonly settingsManager: SettingsManager;
  readonly modelRuntime: ModelRuntime;
  readonly modelRegistry: ModelRegistry;
  readonly resourceLoader: ResourceLoader;

  constructor(core: Session, resourceLoader: ResourceLoader) {
    this.core = core;
    this.cwd = core.cwd;
    this.agent = core.agent;
    this.hooks = core.hooks;
    this.sessionManager = core.log;
    this.settingsManager = core.settings;
    this.modelRuntime = core.models;
    this.modelRegistry = new ModelRegistry(core.models);
    this.resourceLoader = resourceLoader;
  }

  /** Where the tools work. It differs from `cwd` when they run on another machine. */
  get toolCwd(): string {
    return this.core.toolCwd;
  }

  /** Aborts with the run, if one is in progress. */
  get signal(): AbortSignal | undefined {
    return this.agent.signal ?? this.core.run?.signal;
  }

  get sessionId(): string {
    return this.sessionManager.getSessionId();
  }

  /** `undefined` where the session is kept in memory or in a store. */
  get sessionFile(): string | undefined {
    return this.sessionManager.getSessionFile();
  }

  get sessionName(): string | undefined {
    return this.sessionManager.getSessionName();
  }

  get state(): AgentState {
    return this.agent.state;
  }

  /** What the model is sent, system messages included. To change it, use `sessionManager`. */
  get messages(): AgentMessage[] {
    return this.agent.state.messages;
  }

  get model(): Model | undefined {
    return this.core.choice.model;
  }

  /** Where a virtual model sent the latest request. */
  get routedModel(): ScopedModel | undefined {
    const { choice } = this.core;
    return choice.answering === choice.model ? undefined : choice.routed;
  }

  get scopedModels(): readonly ScopedModel[] {
    return this.core.choice.scoped;
  }

  get thinkingLevel(): ThinkingLevel {
    return this.core.choice.level;
  }

  getAvailableThinkingLevels(): ThinkingLevel[] {
    return this.core.choice.levels;
  }

  supportsThinking(): boolean {
    return this.model?.reasoning ?? false;
  }

  get systemPrompt(): string {
    return this.core.prompt.text;
  }

  getSystemPromptOptions(): NormalizedBuildSystemPromptOptions {
    return this.core.prompt.baseOptions();
  }

  get promptTemplates(): readonly PromptTemplate[] {
    return this.resourceLoader.getPrompts().prompts;
  }

  /** From a prompt until it has settled, retries included. */
  get isStreaming(): boolean {
    return this.core.run !== undefined;
  }

  /** The task that is at work, from before its command until its last run has settled. */
  get task(): Task | undefined {
    return this.core.task;
  }

  /** Their default `budget`, and `together()` to give several one budget. */
  get tasks(): Tasks {
    return this.core.tasks;
  }

  get isClosed(): boolean {
    return this.core.isClosed;
  }

  get isIdle(): boolean {
    return this.core.isIdle;
  }

  get isCompacting(): boolean {
    return this.core.compactor.isCompacting;
  }

  get isRetrying(): boolean {
    return this.core.retry.isWaiting;
  }

  get retryAttempt(): number {
    return this.core.retry.attempt;
  }

  get autoRetryEnabled(): boolean {
    return this.settingsManager.get("retry.enabled");
  }

  get autoCompactionEnabled(): boolean {
    return this.settingsManager.get("compaction.enabled");
  }

  get steeringMode(): QueueMode {
    return this.agent.steeringMode;
  }

  get followUpMode(): QueueMode {
    return this.agent.followUpMode;
  }

  get pendingMessageCount(): number {
    return this.core.inbox.size;
  }

  isQueued(message: AgentMessage): boolean {
    return this.core.inbox.has(message);
  }

  /** The user's messages that wait, with their images, in the order sent. */
  getQueuedMessages(): readonly QueuedMessage[] {
    return this.core.inbox.queued;
  }

  getSteeringMessages(): readonly string[] {
    return this.core.inbox.texts("steer");
  }

  getFollowUpMessages(): readonly string[] {
    return this.core.inbox.texts("followUp");
  }

  get hasPendingBashMessages(): boolean {
    return this.core.inbox.asides.some(({ role }) => role === "bashExecution");
  }

  get cacheWarmingStatus(): CacheWarmingStatus {
    return this.core.keeper.warmer.status;
  }

  getActiveToolNames(): string[] {
    return this.core.tools.activeNames;
  }

  /** The tools that other tools may call. */
  getCallableTools(): AgentTool[] {
    return this.core.tools.callable();
  }

  getCallableToolNames(): string[] {
    return this.getCallableTools().map(({ name }) => name);
  }

  getToolDefinition(name: string): ToolDefinition | undefined {
    return this.core.tools.get(name) as ToolDefinition | undefined;
  }

  getAllTools(): ToolInfo[] {
    return this.core.tools.entries.map(({ definition, sourceInfo }) =>
      toolInfo(definition as ToolDefinition, sourceInfo),
    );
  }

  hasExtensionHandlers(type: string): boolean {
    return this.hooks.has(type as HookType);
  }

  getLastAssistantText(): string | undefined {
    const reply = this.messages.findLast((message) => message.role === "assistant" && textOf(message.content).trim());
    return (reply?.role === "assistant" && textOf(reply.content).trim()) || undefined;
  }

  getUserMessagesForForking(): { entryId: string; text: string }[] {
    return this.sessionManager.getEntriesOfType("message").flatMap(({ id, message }) => {
      const text = message.role === "user" && textOf(message.content);
      return text ? { entryId: id, text } : [];
    });
  }

  getContextUsage(): ContextUsage | undefined {
    return this.core.compactor.contextUsage();
  }

  /** Over every branch, and over what compaction has replaced: all that was paid for. */
  getSessionStats(): SessionStats {
    const { sessionFile, sessionId } = this;
    return {
      sessionFile,
      sessionId,
      ...sessionTotals(this.sessionManager.getEntries()),
      contextUsage: this.getContextUsage(),
    };
  }
}

function toolInfo(definition: ToolDefinition, sourceInfo: SourceInfo): ToolInfo {
  const { name, description, parameters, promptGuidelines, exposure = "direct" } = definition;
  const { outputSchema, namespace, annotations, reachesTools } = definition;
  const optional = withoutNullFields({ outputSchema, namespace, annotations, reachesTools });
  return { name, description, parameters, promptGuidelines, exposure, sourceInfo, ...optional };
}
