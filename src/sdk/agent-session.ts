import type { AgentToolCallOutcome } from "../agent/types.ts";
import { cleanupSessionResources } from "../ai/session-resources.ts";
import type { Environment } from "../env/environment.ts";
import { SessionSandbox } from "../env/sandbox/session-sandbox.ts";
import type { Sandbox } from "../env/sandbox/types.ts";
import type { ExtensionBindings } from "../extensions/runner/context.ts";
import type { ExtensionRunner } from "../extensions/runner/runner.ts";
import type {
  ExecuteToolOptions,
  ReplacedSessionContext,
  SendMessageOptions,
  SendUserMessageOptions,
} from "../extensions/types/context.ts";
import type { LoadExtensionsResult, RegisteredCommand } from "../extensions/types/loaded.ts";
import type { AnyToolDefinition } from "../extensions/types/tool.ts";
import { exportToJsonl } from "../log/jsonl/export.ts";
import { MOVE_ENTRY } from "../protocol/entries.ts";
import type { AgentSessionEvent, AgentSessionEventListener, CompactionResult } from "../protocol/events.ts";
import type { BashResult, Content, ImageContent } from "../protocol/messages.ts";
import type { Checkpoints } from "../session/checkpoints/checkpoints.ts";
import type { NavigateOptions, NavigateResult } from "../session/compaction/navigate.ts";
import type { CustomMessageDraft } from "../session/hooks/run-events.ts";
import type { SessionShutdownEvent, SessionStartEvent } from "../session/hooks/session-events.ts";
import type { RequestReport } from "../session/request/inspect.ts";
import type { OutputOf } from "../session/run/output.ts";
import type { PromptResult } from "../session/run/result.ts";
import type { Task } from "../session/run/task.ts";
import { Session, type SessionOptions } from "../session/session.ts";
import { currentBranch, toolHost } from "../session/tools/host.ts";
import { runNestedCall } from "../session/tools/nested.ts";
import { ToolRegistry } from "../session/tools/registry.ts";
import { withSessionOutputs } from "../session/tools/saved-output.ts";
import type { ToolAllowance } from "../session/tools/types.ts";
import { type UserCommandOptions, UserCommands } from "../session/user-commands.ts";
import type { ToolHost } from "../tools/host.ts";
import type { SessionEnvironments } from "./environment.ts";
import { allEvents, type PromptStream, promptStream } from "./event-streams.ts";
import { ExtensionLifecycle } from "./lifecycle.ts";
import { checkListener } from "./options.ts";
import {
  enqueue,
  fromParts,
  PromptError,
  type PromptOptions,
  type QueuedInputDisposition,
  type QueueOptions,
  sendCustom,
  startTask,
  submit,
  type TaskPromptOptions,
  toMessage,
} from "./prompting.ts";
import type { ResourceLoader } from "./resources/types.ts";
import { SessionChoices } from "./session-choices.ts";
import { type FlatEvent, flatten } from "./short/flat-events.ts";
import { programTools, type ToolOptions } from "./tool-options.ts";

export interface AgentSessionConfig extends Omit<SessionOptions, "resources">, ToolOptions, SessionEnvironments {
  resourceLoader: ResourceLoader;
  extensions: LoadExtensionsResult;
  sessionStartEvent?: SessionStartEvent;
  isolated?: boolean;
}

/** One conversation with a model. Make it with `createAgentSession`. */
export class AgentSession extends SessionChoices implements AsyncDisposable {
  /** Where the tools act. */
  readonly environment: Environment;
  /** The same place without the sandbox, for what the user does. */
  readonly userEnvironment: Environment;
  /** Which sandbox is in force, and its grants. */
  readonly sandbox: Sandbox;
  readonly toolHost: ToolHost;
  /** Slash commands of the program that drives this session. They outlast a reload. */
  suppliedCommands: RegisteredCommand[] = [];
  readonly #tools: ToolRegistry;
  readonly #commands: UserCommands;
  readonly #extensions: ExtensionLifecycle;
  #closed?: Promise<void>;
  /** Where the last move in the tree ended. */
  #movedTo?: string | null;

  constructor(config: AgentSessionConfig) {
    const { resourceLoader: loader } = config;
    if (!config.log) throw new Error("Rein does not support new AgentSession(config). Use createAgentSession().");
    const isElsewhere = config.sandbox instanceof SessionSandbox && config.sandbox.elsewhere !== undefined;
    const resources: SessionOptions["resources"] = () => ({
      customPrompt: loader.getSystemPrompt(),
      appendSystemPrompt: loader.getAppendSystemPrompt().join("\n\n"),
      contextFiles: loader.getAgentsFiles().agentsFiles,
      skills: loader.getSkills().skills,
      findInstructions: (folder) => loader.findInstructions?.(folder),
      environment: config.environment,
      isSandboxed: config.sandbox instanceof SessionSandbox && config.sandbox.isOwn,
      isElsewhere,
    });
    super(new Session({ ...config, resources }), loader);
    if (config.isolated) this.checkpoints.ruledOut = "this session is isolated";
    if (config.sandbox instanceof SessionSandbox) this.checkpoints.follow(config.sandbox);
    this.environment = withSessionOutputs(config.environment, this.core);
    this.userEnvironment = withSessionOutputs(config.userEnvironment, this.core);
    const environment = this.checkpoints.watch(this.environment);
    this.sandbox = config.sandbox;
    config.serve(this.core);
    this.toolHost = toolHost(this.core, environment);
    this.toolHost.isElsewhere = isElsewhere;
    this.#commands = new UserCommands(this.core, { ...this.toolHost, environment: this.userEnvironment });
    const { variables } = this.toolHost;
    // In the sandbox every child goes through its parent already.
    const isUnconfined = (): boolean => this.sandbox.mode === "off" && !this.sandbox.isReadOnly;
    this.toolHost.variables = () => ({ ...variables?.(), ...(isUnconfined() && this.task?.childVariables()) });
    this.#tools = new ToolRegistry(this.core, this.toolHost, config, () => programTools(config));
    // Ahead of the extensions' handlers, which may choose other tools for the new branch.
    this.hooks.on("session_tree", ({ newLeafId }) => {
      this.#movedTo = newLeafId;
      this.toolHost.conversation = currentBranch(this.core);
      this.#tools.restore();
    });
    this.#extensions = new ExtensionLifecycle(this, config.extensions, config.sessionStartEvent);
    this.refreshTools();
  }

  /** Resolves to a value that fits `output`, and rejects with a `PromptError` if the model gives none. */
  prompt<const Schema extends object>(
    text: string,
    options: PromptOptions & { output: Schema },
  ): Promise<OutputOf<Schema>>;
  /** Resolves when its task has settled, whether or not it went well. It rejects only if the prompt cannot start. */
  prompt(text: string, options?: PromptOptions): Promise<PromptResult>;
  async prompt(text: string, options: TaskPromptOptions = {}): Promise<unknown> {
    const result = await startTask(this, text, options).result;
    if (options.output === undefined) return result;
    if (!result.ok) throw new PromptError(result);
    return result.value;
  }

  /** Like `prompt`, but gives the task at once: its `signal`, its `meter`, `abort()` and the promise of its `result`. */
  startTask(text: string, options: TaskPromptOptions = {}): Task {
    return startTask(this, text, options);
  }

  /** A prompt whose events are read with `for await`. Leaving the loop early aborts the run. */
  stream(text: string, options?: PromptOptions): PromptStream {
    return promptStream(this, text, options);
  }

  /** Reaches the model after the tool calls of its current reply. */
  steer(text: string, images?: ImageContent[], options?: QueueOptions): Promise<QueuedInputDisposition> {
    return enqueue(this, "steer", text, { ...options, images });
  }

  /** Reaches the model when it would stop otherwise. */
  followUp(text: string, images?: ImageContent[], options?: QueueOptions): Promise<QueuedInputDisposition> {
    return enqueue(this, "followUp", text, { ...options, images });
  }

  /** A prompt in parts. */
  async sendMessage(parts: string | Content[], options?: PromptOptions): Promise<PromptResult> {
    const { text, ...rest } = fromParts(parts);
    return this.prompt(text, { ...options, ...rest });
  }

  /** A prompt on behalf of an extension. */
  async sendUserMessage(content: string | Content[], options: SendUserMessageOptions = {}): Promise<void> {
    const { deliverAs: streamingBehavior, expandPromptTemplates = false } = options;
    const { text, images } = fromParts(content);
    const source = "extension";
    await this.tasks.join((task) =>
      submit(this, task, text, { images, streamingBehavior, expandPromptTemplates, source }),
    );
  }

  sendCustomMessage<T = unknown>(message: CustomMessageDraft<T>, options?: SendMessageOptions): Promise<void> {
    return sendCustom(this, message, options);
  }

  clearQueue(): { steering: string[]; followUp: string[] } {
    return this.core.inbox.clear();
  }

  /** Resolves once the session is idle. */
  async abort(): Promise<void> {
    await (this.core.abort() ?? this.waitForIdle());
  }

  waitForIdle(): Promise<void> {
    return this.core.waitForIdle();
  }

  subscribe(listener: AgentSessionEventListener): () => void {
    checkListener(listener);
    const own: AgentSessionEventListener = (event) => listener(event);
    this.core.listeners.add(own);
    return () => void this.core.listeners.delete(own);
  }

  /** Gives every listener an event of the front end's own. */
  announce(event: AgentSessionEvent): void {
    this.core.emit(event);
  }

  /** Calls `listener` as the session closes, once however often it was given. */
  onClose(listener: () => void): void {
    this.core.onClose.add(listener);
  }

  /** Has a value masked wherever a tool's result holds it. */
  addSecret(value: string): void {
    this.core.secrets?.add(value);
  }

  /** Like `subscribe`, with fewer and flatter events. */
  on(listener: (event: FlatEvent) => void): () => void {
    checkListener(listener);
    return this.subscribe(flatten(listener, () => this.core.settled?.run.outcome()));
  }

  /** Every event from now until the session is disposed. */
  [Symbol.asyncIterator](): AsyncIterator<AgentSessionEvent> {
    return allEvents(this);
  }

  /** From the next turn on. Names that no tool has are passed over. */
  setActiveToolsByName(names: string[]): void {
    this.core.tools.activate(names);
  }

  /** Takes up the tools that extensions have registered since. */
  refreshTools(): void {
    this.#tools.refresh(this.extensionRunner);
  }

  /** Adds tools to a session that exists already, in place of those that the last call gave. */
  supplyTools(tools: readonly AnyToolDefinition[]): void {
    this.#tools.supply(tools, this.extensionRunner);
  }

  getToolAllowance(namespace: string): ToolAllowance {
    return this.#tools.allowance(namespace);
  }

  executeNestedTool(
    callerId: string,
    name: string,
    args: unknown,
    options?: ExecuteToolOptions,
  ): Promise<AgentToolCallOutcome> {
    return runNestedCall(this.core, callerId, name, args, options);
  }

  /** Runs a command of the user's own. The model sees it and its output with the next request. */
  executeBash(command: string, onChunk?: (chunk: string) => void, options?: UserCommandOptions): Promise<BashResult> {
    return this.#commands.run(command, onChunk, options);
  }

  recordBashResult(command: string, result: BashResult, options?: UserCommandOptions): void {
    this.#commands.record(command, result, options);
  }

  abortBash(): void {
    this.#commands.abort();
  }

  get isBashRunning(): boolean {
    return this.#commands.isRunning;
  }

  /** Replaces the older part of the context with a summary. It aborts a run in progress. */
  async compact(instructions?: string | { customInstructions?: string }): Promise<CompactionResult> {
    if (this.isStreaming) await this.abort();
    if (this.core.isRestoring) await this.waitForIdle();
    this.core.assertOpen();
    const text = typeof instructions === "object" ? instructions.customInstructions : instructions;
    return this.core.compactor.compact(text).finally(this.core.hold());
  }

  /** Moves to another entry of the same session. Every branch stays. */
  async navigateTree(targetId: string, options?: NavigateOptions): Promise<NavigateResult> {
    if (!this.isStreaming && this.core.isRestoring) await this.waitForIdle();
    this.core.assertOpen();
    if (this.isStreaming)
      throw new Error("The model is still working. Wait for it, or abort it, before moving in the tree.");
    return this.core.compactor.navigate(targetId, options).finally(this.core.hold());
  }

  /** Undo, redo, and what the agent has changed. */
  get checkpoints(): Checkpoints {
    return this.core.checkpoints;
  }

  abortCompaction(): void {
    this.core.compactor.abort();
  }

  abortBranchSummary(): void {
    this.core.compactor.abort();
  }

  abortRetry(): void {
    this.core.retry.cancel();
  }

  /** Reads `messages` from the session manager again, as every request does. */
  refreshContext(): void {
    this.core.syncContext();
  }

  /** Keeps data in the session that the model never sees. */
  appendCustomEntry(customType: string, data?: unknown): void {
    this.core.announceEntry(this.sessionManager.appendCustomEntry(customType, data));
  }

  setSessionName(name: string): void {
    this.sessionManager.appendSessionInfo(name);
    const event = { type: "session_info_changed", name: this.sessionName } as const;
    this.core.emit(event);
    void this.hooks.emit(event);
  }

  async summarizeForBugReport(_options?: unknown): Promise<never> {
    throw new Error("Rein does not support summarizeForBugReport(): it sends no bug reports.");
  }

  /** The next request, with `text` as the prompt if one is given, and its tokens by part. Nothing is sent or saved. */
  async inspectRequest(text?: string, options?: Pick<PromptOptions, "images">): Promise<RequestReport> {
    const { inspectRequest } = await import("../session/request/inspect.ts");
    return inspectRequest(this.core, text === undefined ? undefined : await toMessage(this, text, { ...options }));
  }

  async exportToHtml(outputPath?: string, options?: { themeName?: string }): Promise<string> {
    const { exportToHtml } = await import("../session/export/page.ts");
    const { themeStyle } = await import("../session/export/colors.ts");
    const theme = options?.themeName ?? this.settingsManager.get("theme") ?? "system";
    const style = themeStyle(theme, this.resourceLoader.getThemes().themes);
    return exportToHtml(this.sessionManager, outputPath, style, this.core.secrets?.maskForExport);
  }

  /** Writes the current branch as a session file. */
  exportToJsonl(outputPath?: string): string {
    return exportToJsonl(this.sessionManager, outputPath, this.core.secrets?.maskForExport);
  }

  get extensionRunner(): ExtensionRunner {
    return this.#extensions.runner;
  }

  /** Gives the extensions a user interface, if there is one, and sends them `session_start`. */
  bindExtensions(bindings: ExtensionBindings = {}): Promise<void> {
    return this.#extensions.bind(bindings);
  }

  /** Reads settings, resources and extensions again. */
  async reload(options?: { beforeSessionStart?: () => void | Promise<void> }): Promise<void> {
    this.core.assertOpen();
    await this.#extensions.reload(options?.beforeSessionStart);
    this.#tools.followSettings();
  }

  createReplacedSessionContext(): ReplacedSessionContext {
    return this.extensionRunner.createReplacedSessionContext();
  }

  /** Like `close`, without waiting. No listener is called again. */
  dispose(): void {
    this.core.listeners.clear();
    this.close().catch((error) => this.hooks.report({ extensionPath: "rein", event: "dispose", error: String(error) }));
  }

  /** Aborts what is running, shuts the extensions down, and resolves when all is saved and nothing is held open. */
  close(
    event: SessionShutdownEvent = { type: "session_shutdown", reason: "quit" },
    beforeInvalidate?: () => void,
  ): Promise<void> {
    this.#closed ??= this.#close(event, beforeInvalidate);
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /**
   * A session opens at its newest entry and with that branch's model, which would take a move in the tree back. This waits
   * for the close, since programs expect the leaf to be where they moved it.
   */
  async #recordPlace(): Promise<void> {
    const { log, choice } = this.core;
    choice.record();
    if (log.getLeafId() === this.#movedTo) log.appendCustomEntry(MOVE_ENTRY);
  }

  // With nothing to wait for, this is synchronous up to the log's release, so the session can be opened again at once.
  async #close(event: SessionShutdownEvent, beforeInvalidate?: () => void): Promise<void> {
    const { core } = this;
    core.isClosed = true;
    this.abortBash();
    const stopping = core.abort();
    if (stopping) await stopping;
    if (this.hooks.has("session_shutdown")) await this.hooks.emit(event);
    beforeInvalidate?.();
    this.extensionRunner.invalidate();
    core.listeners.clear();
    const endingJobs = core.closeJobs?.();
    if (endingJobs) await endingJobs;
    for (const closed of core.onClose) closed();
    const recording = core.checkpoints.close();
    const placed = this.#movedTo === undefined ? undefined : this.#recordPlace();
    await Promise.all([
      placed,
      recording,
      core.log.close(),
      core.settings.flush(),
      core.models.settleCredentialWrites(),
    ]);
    cleanupSessionResources(this.sessionId);
  }
}
