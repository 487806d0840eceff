import { Agent } from "../agent/agent.ts";
import { withoutCaller } from "../ai/callers.ts";
import { exactMatches } from "../ai/models/match.ts";
import type { ModelRuntime } from "../ai/models/runtime.ts";
import type { SettingsManager } from "../config/settings/manager.ts";
import type { Secrets } from "../env/secrets/secrets.ts";
import type { SessionManager } from "../log/session-manager.ts";
import type { AgentSessionEvent, AgentSessionEventListener } from "../protocol/events.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { StreamFn } from "../protocol/stream.ts";
import { anySignal } from "../util/signals.ts";
import { messageOf } from "../util/text.ts";
import { Checkpoints } from "./checkpoints/checkpoints.ts";
import { Compactor } from "./compaction/compactor.ts";
import { ContextKeeper } from "./cost/keeper.ts";
import { Hooks } from "./hooks/hooks.ts";
import type { SessionBase } from "./host.ts";
import { Inbox } from "./inbox.ts";
import { ModelChoice } from "./model-choice.ts";
import { type PromptResources, SystemPrompt } from "./prompt/system-prompt.ts";
import { toModelMessages, transformContext } from "./request/context.ts";
import { requestOptions } from "./request/options.ts";
import { forwardEvents } from "./run/events.ts";
import { metered } from "./run/metered.ts";
import { Retry } from "./run/retry.ts";
import type { Run } from "./run/run.ts";
import type { Task } from "./run/task.ts";
import { Tasks } from "./run/tasks.ts";
import { finishTurn, prepareNextTurn, prepareRequest } from "./run/turns.ts";
import { createRelay, throughParent } from "./subagents/relay.ts";
import { toolCallHooks } from "./tools/call-hooks.ts";
import type { NestedLedger } from "./tools/nested.ts";
import { ToolSet } from "./tools/tool-set.ts";

export interface SessionOptions {
  cwd: string;
  toolCwd?: string;
  log: SessionManager;
  settings: SettingsManager;
  models: ModelRuntime;
  resources: () => PromptResources;
  model?: Model;
  thinkingLevel: ThinkingLevel;
}

/** One conversation: the loop, wired to a log, hooks and the parts below. `run/drive.ts` takes a prompt through it. */
export class Session implements SessionBase {
  readonly cwd: string;
  readonly toolCwd: string;
  readonly log: SessionManager;
  readonly settings: SettingsManager;
  readonly models: ModelRuntime;
  readonly agent: Agent;
  readonly prompt: SystemPrompt;
  readonly compactor: Compactor;
  readonly keeper: ContextKeeper;
  readonly hooks: Hooks = new Hooks();
  readonly choice: ModelChoice = new ModelChoice(this);
  readonly tools: ToolSet = new ToolSet(this);
  readonly inbox: Inbox = new Inbox(this);
  readonly retry: Retry = new Retry(this);
  readonly checkpoints: Checkpoints;
  readonly nestedCalls = new Map<string, NestedLedger>();
  readonly listeners = new Set<AgentSessionEventListener>();
  readonly onClose = new Set<() => void>();
  /** Ends the jobs that are not kept. It comes before `onClose`, so that the sandbox sees their last changes. */
  closeJobs?: () => Promise<void> | undefined;
  secrets?: Secrets;
  startSandbox?: () => Promise<void>;
  /** Takes secrets out of a result. */
  mask = <Value>(value: Value): Value => value;
  /** For the result of every prompt. */
  warning?: string;
  turnIndex = 0;
  isClosed = false;
  #tasks!: Tasks;
  #run?: Run;
  readonly #relay = createRelay(this);
  #settled?: { run: Run; heard?: Promise<unknown> };
  #checkpointCalls = 0;
  readonly #work = new Set<Promise<void>>();

  constructor({ cwd, toolCwd = cwd, log, settings, models, resources, model, thinkingLevel }: SessionOptions) {
    this.cwd = cwd;
    this.toolCwd = toolCwd;
    this.log = log;
    this.settings = settings;
    this.models = models;
    this.tasks = new Tasks();
    this.onClose.add(this.#relay.close);
    this.prompt = new SystemPrompt(this, resources);
    this.agent = new Agent({
      initialState: { model, thinkingLevel, messages: log.liveConversation().messages },
      steeringMode: settings.get("steeringMode"),
      followUpMode: settings.get("followUpMode"),
      prepareRequest: ({ context }, signal) => prepareRequest(this, context, signal),
      transformContext: (messages) => transformContext(this, messages),
      convertToLlm: (messages) => this.keeper.own(toModelMessages(this, messages)),
      streamFn: (model, context, options) => this.keeper.send(model, context, options),
      ...toolCallHooks(this),
      finishTurn: (turn) => finishTurn(this, turn),
      prepareNextTurn: () => prepareNextTurn(this),
    });
    this.agent.subscribe(forwardEvents(this));
    this.keeper = new ContextKeeper({
      log,
      models,
      settings,
      hooks: this.hooks,
      model: () => this.choice.answering,
      thinkingLevel: () => this.choice.level,
      tools: () => this.agent.state.tools.filter(({ name }) => !this.tools.hidden.includes(name)),
      skillFiles: () => resources().skills.map(({ filePath }) => filePath),
      isWorking: () => this.run !== undefined,
      account: () => {
        const meter = this.run?.task.meter;
        return (
          meter && { left: () => (meter.exhausted() ? 0 : meter.dollarsLeft()), charge: (usage) => meter.spend(usage) }
        );
      },
      stream: (model, context, options) => models.streamSimple(model, context, requestOptions(this, options)),
      announce: (entryId) => this.announceEntry(entryId),
      contextChanged: () => this.syncContext(),
    });
    this.onClose.add(() => this.keeper.warmer.close());
    this.compactor = new Compactor({
      log,
      settings,
      hooks: this.hooks,
      model: () => this.choice.answering,
      thinkingLevel: () => this.choice.level,
      stream: this.request,
      clear: () => this.keeper.beforeRequest(),
      cachedConversation: async (transcriptTokens) =>
        (await this.keeper.summarizesFromCache(transcriptTokens))
          ? toModelMessages(this, await transformContext(this, log.conversation().messages))
          : undefined,
      cacheOptions: (model) => this.keeper.cacheOptions(model),
      findModel: (reference) => exactMatches(reference, models.getAvailableSnapshot())[0],
      mask: (text) => this.mask(text),
      emit: (event) => this.emit(event),
      contextChanged: () => this.syncContext(),
      finished: () => this.inbox.releaseHeld(),
    });
    this.checkpoints = new Checkpoints({
      cwd,
      log,
      settings,
      tools: this.tools,
      signal: () => this.run?.signal,
      navigate: (entryId, options) => this.compactor.navigate(entryId, options, true),
      announceEntry: (entryId) => this.announceEntry(entryId),
      warn: (error) => this.hooks.report({ extensionPath: "rein", event: "checkpoint", error }),
      whileIdle: (work) => this.#whileIdle(work),
    });
  }

  get tasks(): Tasks {
    return this.#tasks;
  }

  /** A session that replaces another takes its tasks over, so that a command goes on across the change. */
  set tasks(tasks: Tasks) {
    this.#tasks = tasks;
    tasks.toRelay = () => throughParent(this.#relay);
  }

  get run(): Run | undefined {
    return this.#run;
  }

  get task(): Task | undefined {
    return this.#run?.task ?? this.tasks.current;
  }

  /** The run that ended last, and the promise that its `agent_settled` handlers have returned. */
  get settled(): { run: Run; heard?: Promise<unknown> } | undefined {
    return this.#settled;
  }

  /** Makes a request beside the loop's, such as a summary's. It counts against the task, and stops with it. */
  readonly request: StreamFn = (model, context, options) => {
    const { task, agent } = this;
    if (!task) return agent.streamFunction(model, context, options);
    const signal = anySignal(options?.signal, task.signal);
    return withoutCaller(() => metered(task.meter, agent.streamFunction)(model, context, { ...options, signal }));
  };

  /** Makes `run` the session's until the returned function has ended it and announced `agent_settled`. */
  begin(run: Run): () => Promise<void> {
    const { task } = run;
    const release = this.hold();
    const follow = (): void => run.interrupt(task.ending?.reason, task.ending?.error);
    this.#run = run;
    run.signal.addEventListener("abort", () => this.#stopParts());
    task.signal.addEventListener("abort", follow);
    if (task.signal.aborted) follow();
    return async () => {
      task.signal.removeEventListener("abort", follow);
      const event = { type: "agent_settled", aborted: run.signal.aborted } as const;
      const heard = this.hooks.has(event.type) ? Promise.resolve().then(() => this.hooks.emit(event)) : undefined;
      this.#run = undefined;
      this.#settled = { run, heard };
      try {
        if (heard) await heard;
        this.emit(event);
      } finally {
        release();
      }
    };
  }

  /** A listener that throws fails the run, which still closes in good order. */
  emit(event: AgentSessionEvent): void {
    if (event.type === "compaction_end") {
      this.task?.meter.report(event.result?.usage);
      this.task?.warnings.add(event.errorMessage);
    }
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        if (!this.run) throw error;
        this.run.interrupt("error", `A listener failed on ${event.type}: ${messageOf(error)}`);
      }
    }
  }

  record(message: AgentMessage): string {
    switch (message.role) {
      case "custom":
        return this.log.appendCustomMessageEntry(message.customType, message.content, message.display, message.details);
      case "branchSummary":
      case "compactionSummary":
        throw new Error("A summary cannot be sent as a message. Use compact() or navigateTree().");
      default:
        return this.log.appendMessage(message, { isSteering: message === this.inbox.steering });
    }
  }

  announceEntry(id: string): void {
    const entry = this.log.getEntry(id);
    if (entry) this.emit({ type: "entry_appended", entry });
  }

  syncContext(): void {
    this.agent.state.messages = this.log.liveConversation().messages;
  }

  get isIdle(): boolean {
    return !this.run && !this.compactor.isCompacting;
  }

  /** A summary or an undo is under way, and whatever changes the conversation next has to wait for it. */
  get isRewriting(): boolean {
    return this.compactor.isCompacting || this.isRestoring;
  }

  get isRestoring(): boolean {
    return this.#checkpointCalls > 0;
  }

  assertOpen(): void {
    if (this.isClosed) throw new Error("This session has been disposed. Create a new one, or use runtime.session.");
  }

  async #whileIdle<Result>(work: () => Promise<Result>): Promise<Result> {
    this.assertOpen();
    const release = this.hold();
    this.#checkpointCalls++;
    try {
      await this.#settled?.heard;
      if (this.run) throw new Error("The model is still working. Wait for it, or abort it, first.");
      if (!this.isIdle) throw new Error("A summary is being written. Wait for it, or abort it, first.");
      return await work();
    } finally {
      this.#checkpointCalls--;
      release();
      this.inbox.releaseHeld();
    }
  }

  /** Makes `waitForIdle` wait until the returned function is called. */
  hold(): () => void {
    let release = (): void => {};
    const work = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#work.add(work);
    return () => {
      this.#work.delete(work);
      release();
    };
  }

  async waitForIdle(): Promise<void> {
    while (this.#work.size) await Promise.all(this.#work);
    await this.agent.waitForIdle();
  }

  /** Gives a promise only if there is something to wait for. */
  abort(): Promise<unknown> | undefined {
    const wasIdle = this.isIdle && !this.isRestoring;
    const ended = this.tasks.abort();
    this.#run?.interrupt();
    this.#stopParts();
    return ended || !wasIdle ? Promise.all([ended, this.waitForIdle()]) : undefined;
  }

  #stopParts(): void {
    this.retry.cancel();
    this.compactor.abort();
    this.agent.abort();
  }
}
