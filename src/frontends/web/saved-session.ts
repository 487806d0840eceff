// One of this machine's sessions. Reading it needs only its file. It is opened, with its extensions and its lock, when
// a command needs that, and closed again when it has been idle for a while.
import { statSync, unwatchFile, watchFile } from "node:fs";
import type { ModelRuntime } from "../../ai/models/runtime.ts";
import type { TrustAnswer, TrustQuestion } from "../../config/trust/settle.ts";
import { worktreeAt } from "../../disk/worktrees.ts";
import { SessionManager } from "../../log/session-manager.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { describeExtensionError } from "../../session/hooks/hooks.ts";
import type { UiPort } from "../../session/hooks/ui.ts";
import type { Until } from "../../session/until/options.ts";
import { messageOf } from "../../util/text.ts";
import { attach, type Connection } from "../attach.ts";
import { type CommandResponse, checkCommand } from "../commands/table.ts";
import { LOG_VIEWS } from "../commands/views.ts";
import { keepPlace } from "../keep-place.ts";
import { askRemotely } from "../rpc/sandbox.ts";
import { type DialogAnswer, type RemoteScreen, remoteUi } from "../rpc/ui.ts";
import { statusOf } from "../status.ts";
import { askTrust, askWithoutSandbox } from "./dialogs.ts";
import { Feed } from "./feed.ts";
import type { Asked, SessionSummary } from "./records.ts";
import { type Command, obey, relay, summaryOf, summaryOfLog, type WebSession } from "./sessions.ts";
import {
  forgetUnfinished,
  lastPromptId,
  noteUnfinished,
  queueEvent,
  requeue,
  resumeTask,
  type Unfinished,
} from "./unfinished.ts";

/** A session's file, or what a new one is to be. */
export type Target = { session: string } | { sessionId: string; cwd: string; worktree?: boolean };
export type Asker = { ask(question: TrustQuestion): Promise<TrustAnswer | undefined>; ui: UiPort };

export interface SavedSessionHost {
  models: ModelRuntime;
  open(target: Target, asker: Asker): Promise<AgentSessionRuntime>;
  /** The session has closed, lost its last follower, or been replaced by one with another id. */
  changed(session: SavedSession, formerId: string): void;
}

const IDLE_MS = 10 * 60_000;
const GO_ON = "Rein stopped during this task. Go on with it?";

const wordsOf = (asked: Asked): string => JSON.stringify({ ...asked, id: undefined });

export class SavedSession implements WebSession {
  readonly feed = new Feed();
  id: string;
  runtime?: AgentSessionRuntime;
  readonly #host: SavedSessionHost;
  #target: Target;
  #opening?: Promise<AgentSessionRuntime>;
  #closing?: Promise<void>;
  #read?: { stamp: string; log: SessionManager };
  #expiry?: NodeJS.Timeout;
  #watched?: string;
  #commands = 0;
  #until?: Until;
  #isStopping = false;
  /** The task that a restart has left, while the user has not said what becomes of it. */
  #offered?: Unfinished;
  /** Withdraws the offer to resume a task. */
  readonly #movedOn = new AbortController();
  /** What the user has answered since a restart, for the call that asks again. */
  #answered?: { asked: string; answer: DialogAnswer };

  constructor(host: SavedSessionHost, id: string, target: Target) {
    this.#host = host;
    this.id = id;
    this.#target = target;
    this.feed.onQuestion.add(() => this.#noteTask());
  }

  get isInUse(): boolean {
    return this.#opening !== undefined || this.feed.questions.size > 0;
  }

  summary(): SessionSummary {
    if (this.runtime) return summaryOf(this.runtime.session, this.feed);
    return { ...summaryOfLog(this.#log()), state: this.feed.questions.size ? "waiting" : "idle" };
  }

  async command(command: Command): Promise<CommandResponse> {
    const head = { type: "response", command: command.type } as const;
    this.#commands++;
    try {
      const { values } = checkCommand(command);
      if (Object.hasOwn(LOG_VIEWS, command.type)) {
        // Not after the opening, which may wait for an answer that the page has yet to ask for.
        if (this.runtime) return await obey(this.runtime, this.feed, command);
        const log = this.#log();
        const chosen = log.liveConversation().model;
        const model = chosen ? this.#host.models.getModel(chosen.provider, chosen.modelId) : undefined;
        const data = await LOG_VIEWS[command.type as keyof typeof LOG_VIEWS](values as never, log, model);
        return { ...head, success: true, data };
      }
      // A message that was meant to join the task waits with it.
      const { streamingBehavior, message, images } = command;
      if (this.#offered && command.type === "prompt" && streamingBehavior && !String(message).startsWith("/")) {
        const type = streamingBehavior === "steer" ? "steer" : "follow_up";
        return { ...(await obey(await this.open(), this.feed, { type, message, images })), ...head };
      }
      if (/^(prompt|abort|undo|restore|navigate_tree|fork)$/.test(command.type)) this.#movedOn.abort();
      if (command.type === "prompt" && !this.runtime?.session.task) this.#until = command.until as Until;
      const runtime = await this.open();
      const response = await obey(runtime, this.feed, command);
      if (command.type === "navigate_tree" && response.success) await keepPlace(runtime.session.sessionManager);
      return response;
    } catch (error) {
      return { ...head, success: false, error: messageOf(error) };
    } finally {
      this.#commands--;
      this.#expiry?.refresh();
    }
  }

  open(): Promise<AgentSessionRuntime> {
    this.#opening ??= this.#start().catch(async (error) => {
      await this.runtime?.dispose();
      this.#opening = this.runtime = undefined;
      throw error;
    });
    return this.#opening;
  }

  async close(): Promise<void> {
    for (const id of this.feed.questions.keys()) this.feed.answer(id, undefined);
    const runtime = await this.#opening?.catch(() => undefined);
    if (!runtime || runtime !== this.runtime) return this.#closing;
    clearTimeout(this.#expiry);
    this.#opening = this.runtime = this.#expiry = undefined;
    runtime.session.abortBash();
    this.#closing = runtime.session.abort().then(() => runtime.dispose());
    await this.#closing.finally(() => {
      this.#closing = undefined;
    });
    const { sessionFile, cwd } = runtime.session;
    const isSaved = sessionFile && statSync(sessionFile, { throwIfNoEntry: false });
    this.#target = isSaved ? { session: sessionFile } : { sessionId: this.id, cwd };
    this.feed.forget();
    this.feed.publish({ type: "events_lost" });
    this.followersChanged();
  }

  /** For a server that is ending. A task that waits for its user is left as it is, to go on after the next start. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await (this.feed.questions.size ? this.runtime?.session.sessionManager.close() : this.close());
  }

  /** Asks the question that was open when the server stopped, or else whether to go on. */
  async offerToResume(task: Unfinished): Promise<void> {
    const { question, promptId } = task;
    const isCurrent = (): boolean => promptId !== undefined && lastPromptId(this.#log()) === promptId;
    try {
      if (!isCurrent()) return forgetUnfinished(this.id);
      this.#offered = task;
      this.feed.publish(queueEvent(task), "queue");
      const asked = question ?? { method: "confirm", title: GO_ON, message: "" };
      const answer = await this.feed.ask(asked, this.#movedOn.signal);
      const goesOn = answer && (question || answer.confirmed === true) && isCurrent();
      // After a no, the messages stay in the queue, as after an abort.
      const opening = goesOn || (answer && task.queued?.length) ? this.open() : undefined;
      this.#offered = undefined;
      if (!this.#opening) this.feed.publish(queueEvent({ ...task, queued: [] }), "queue");
      const session = (await opening)?.session;
      if (!session || !goesOn) return forgetUnfinished(this.id);
      noteUnfinished(session, undefined, task.until);
      this.#until = task.until;
      this.#answered = question && { asked: wordsOf(question), answer };
      await resumeTask(session, task, answer);
    } catch (error) {
      this.feed.say(messageOf(error), "error");
    }
    this.#answered = this.#offered = undefined;
  }

  #noteTask(): void {
    const session = this.runtime?.session;
    if (!session?.sessionFile || this.#isStopping) return;
    try {
      if (this.#offered) noteUnfinished(session, this.#offered.question, this.#offered.until);
      else if (session.task && /working|waiting/.test(statusOf(session).state))
        noteUnfinished(session, [...this.feed.questions.values()][0], this.#until);
    } catch (error) {
      this.feed.say(`This task would not survive a restart: ${messageOf(error)}`);
    }
  }

  /** Another process may be writing the file. */
  followersChanged(): void {
    const path = this.feed.isFollowed && "session" in this.#target ? this.#target.session : undefined;
    if (this.#watched) unwatchFile(this.#watched, this.#fileChanged);
    if (path) watchFile(path, { interval: 500, persistent: false }, this.#fileChanged);
    this.#watched = path;
    this.#host.changed(this, this.id);
  }

  readonly #fileChanged = (): void => {
    if (!this.runtime) this.feed.publish({ type: "entry_appended" });
  };

  #log(): SessionManager {
    const target = this.#target;
    if (!("session" in target)) return SessionManager.inMemory(target.cwd, { id: target.sessionId });
    const stats = statSync(target.session, { throwIfNoEntry: false });
    if (!stats) throw new Error(`The session's file, ${target.session}, has been removed.`);
    const stamp = `${stats.size} ${stats.ctimeMs}`;
    if (this.#read?.stamp !== stamp) this.#read = { stamp, log: SessionManager.open(target.session) };
    return this.#read.log;
  }

  async #start(): Promise<AgentSessionRuntime> {
    const offered = this.#offered;
    await this.#closing;
    const { feed } = this;
    const ui = remoteUi({ show: (display) => feed.show(display), ask: this.#ask });
    const runtime = await this.#host.open(this.#target, { ask: (question) => askTrust(feed, question), ui });
    this.runtime = runtime;
    this.#read = undefined;
    await attach(runtime, (session) => this.#connect(runtime, session, ui));
    if (offered) await requeue(runtime.session, offered);
    feed.publish({ type: "session_info_changed" });
    if (worktreeAt(runtime.cwd)) await (await import("../../sdk/worktrees.ts")).setUpWorktree(runtime.session);
    this.#expiry = setTimeout(
      () => this.#expire(runtime).catch((error) => feed.say(messageOf(error), "error")),
      IDLE_MS,
    ).unref();
    return runtime;
  }

  async #expire({ session }: AgentSessionRuntime): Promise<void> {
    const hasJobs = (await session.sandbox.jobs.list()).some(({ state }) => state === "running");
    const isBusy = !session.isIdle || session.task || session.pendingMessageCount || this.feed.questions.size;
    if (hasJobs || isBusy || this.#commands) this.#expiry?.refresh();
    else await this.close();
  }

  /** An abort must not wait for a dialog that its task has opened. */
  readonly #ask: RemoteScreen["ask"] = async (dialog, signal) => {
    if (this.#answered?.asked === wordsOf(dialog)) {
      const { answer } = this.#answered;
      this.#answered = undefined;
      return answer;
    }
    const session = this.runtime?.session;
    const run = session?.agent.signal ?? session?.task?.signal;
    return this.feed.ask(dialog, signal, run?.aborted ? undefined : run);
  };

  #connect(runtime: AgentSessionRuntime, session: AgentSession, uiContext: UiPort): Connection {
    const { feed, id: formerId } = this;
    const { sandbox, sessionId, cwd } = session;
    if (sessionId !== formerId) {
      this.id = sessionId;
      feed.forget();
      feed.publish({ type: "session_replaced", sessionId });
      this.#host.changed(this, formerId);
    }
    relay(session, feed);
    session.subscribe((event) => {
      if (event.type === "queue_update" || (event.type === "message_end" && event.message.role === "user"))
        this.#noteTask();
    });
    statusOf(session).listeners.add(({ ended }) => {
      if (ended && !this.#isStopping) forgetUnfinished(sessionId);
      this.#expiry?.refresh();
    });
    for (const { message, type } of runtime.takeUnreportedDiagnostics()) feed.say(message, type);
    if (session.model && runtime.modelFallbackMessage) feed.say(runtime.modelFallbackMessage);
    session.sessionManager.onWarning((message) => feed.say(message));
    session.modelRuntime.onProgress = ({ message, done = 0, total }) => {
      const share = total ? `${Math.floor((100 * done) / total)}% ` : "";
      feed.show({
        method: "setStatus",
        statusKey: "model",
        statusText: total && done < total ? share + message : undefined,
      });
    };
    sandbox.onNotice = (message) => feed.say(message);
    sandbox.ask = (request) => askRemotely(this.#ask, request, cwd);
    sandbox.confirmUnconfined = () => askWithoutSandbox(this.#ask, session);
    return {
      mode: "rpc",
      uiContext,
      shutdownHandler: () => void session.waitForIdle().then(() => this.close()),
      onError: (error) => feed.say(describeExtensionError(error), "error"),
    };
  }
}
