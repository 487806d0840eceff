import { type ContentBlock, RequestError, type StopReason } from "@agentclientprotocol/sdk";
import type { ExtensionBindings } from "../../extensions/runner/context.ts";
import { messagesOf } from "../../log/totals.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { describeExtensionError } from "../../session/hooks/hooks.ts";
import { ESTIMATED } from "../../session/run/budget.ts";
import { messageOf } from "../../util/text.ts";
import { attach } from "../attach.ts";
import type { Output } from "../output.ts";
import { Questions } from "../rpc/questions.ts";
import { askRemotely } from "../rpc/sandbox.ts";
import type { Dialog, DialogAnswer } from "../rpc/ui.ts";
import { remoteUi } from "../rpc/ui.ts";
import { availableCommands, runOwnCommand } from "./commands.ts";
import { fromEditor } from "./content.ts";
import { askInEditor, type Editor } from "./dialogs.ts";
import { configOptions } from "./options.ts";
import { follow, replay, type Send, said } from "./updates.ts";

/** One conversation in the editor. It keeps its id even where an extension replaces the session under it. */
export class Thread {
  readonly runtime: AgentSessionRuntime;
  readonly #editor: Editor;
  readonly #output: Output;
  readonly #questions = new Questions();
  #started?: Promise<void>;
  #turn?: AbortController;
  /** The last of each list that the editor was sent, as JSON. */
  readonly #announced = new Map<string, string>();

  constructor(runtime: AgentSessionRuntime, editor: Editor, output: Output) {
    this.runtime = runtime;
    this.#editor = editor;
    this.#output = output;
  }

  /** Starts the extensions. They may speak or ask at once, so the editor has to know the session by now. */
  start(): Promise<void> {
    this.#started ??= attach(this.runtime, (session) => this.#connect(session)).then(() => this.#announce());
    return this.#started;
  }

  replay(): void {
    const { sessionManager, cwd } = this.runtime.session;
    replay(messagesOf(sessionManager.getBranch()), cwd, this.#send);
  }

  async prompt(blocks: ContentBlock[], withdrawn: AbortSignal): Promise<StopReason> {
    if (this.#turn) throw RequestError.invalidRequest(undefined, "this session is busy. Wait, or cancel its prompt");
    const turn = new AbortController();
    const cancel = (): void => this.cancel();
    this.#turn = turn;
    withdrawn.addEventListener("abort", cancel);
    try {
      await this.start();
      const reason = await this.#run(blocks, turn.signal);
      return turn.signal.aborted ? "cancelled" : reason;
    } catch (error) {
      if (turn.signal.aborted) return "cancelled";
      throw error;
    } finally {
      withdrawn.removeEventListener("abort", cancel);
      await this.#announce();
      this.#turn = undefined;
    }
  }

  cancel(): void {
    this.#turn?.abort();
    this.runtime.session.clearQueue();
    void this.runtime.session.abort();
  }

  close(): Promise<void> {
    this.#questions.close();
    this.cancel();
    return this.runtime.dispose();
  }

  async #run(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const { runtime } = this;
    const { text, images } = fromEditor(blocks);
    const say = (markdown: string): void => this.#send(said("agent_message_chunk", markdown));
    if (await runOwnCommand({ runtime, say, ask: (dialog) => this.#ask(dialog, signal) }, text)) return "end_turn";
    const options = { images, signal, source: "rpc", streamingBehavior: "followUp" } as const;
    let result = await runtime.session.prompt(text, options);
    // An extension has a run of its own going, and the turn lasts as long as that.
    if (result.reason === "queued") result = (await runtime.session.task?.result) ?? result;
    if (result.warning?.includes(ESTIMATED)) this.#notice(ESTIMATED, "warning");
    if (result.reason === "aborted") return "cancelled";
    if (result.reason === "budget") return "max_turn_requests";
    if (result.ok) return "end_turn";
    const last = runtime.session.messages.at(-1);
    if (last?.role === "assistant" && last.stopReason === "length") return "max_tokens";
    throw new Error(result.error);
  }

  #connect(session: AgentSession): ExtensionBindings {
    const { behind } = this.#output;
    for (const { message } of this.runtime.takeUnreportedDiagnostics()) this.#notice(message, "warning");
    session.sessionManager.onWarning((message) => this.#notice(message, "warning"));
    session.sandbox.onNotice = (message) => this.#notice(message, "warning");
    session.sandbox.ask = (request) => askRemotely((dialog, signal) => this.#ask(dialog, signal), request, session.cwd);
    follow(session, this.#send, behind);
    session.agent.subscribe(behind);
    session.subscribe((event) => {
      if (event.type === "auto_retry_start") this.#notice(`${event.errorMessage} Trying again.`, "warning");
      if (event.type === "compaction_end" && event.reason !== "manual" && event.errorMessage)
        this.#notice(event.errorMessage, "warning");
    });
    return {
      mode: "rpc",
      onError: (error) => this.#notice(describeExtensionError(error), "error"),
      uiContext: remoteUi({
        show: (display) => display.method === "notify" && this.#notice(display.message, display.notifyType),
        ask: (dialog, signal) => this.#ask(dialog, signal),
      }),
    };
  }

  #ask(dialog: Dialog, signal: AbortSignal): Promise<DialogAnswer | undefined> {
    const pose = async (id: string): Promise<void> => {
      const answer = await askInEditor(this.#editor, dialog, signal).catch((error) => {
        this.#notice(`The editor could not ask "${dialog.title}": ${messageOf(error)}`, "error");
      });
      this.#questions.answer(id, answer);
    };
    return this.#questions.ask(pose, [signal, this.#turn?.signal]);
  }

  /** Commands and extensions can change any of these, so they are looked at after each turn. */
  async #announce(): Promise<void> {
    const { session } = this.runtime;
    const { contextUsage, cost } = session.getSessionStats();
    const updates: Parameters<Send>[0][] = [
      { sessionUpdate: "available_commands_update", availableCommands: availableCommands(this.runtime) },
      { sessionUpdate: "config_option_update", configOptions: await configOptions(session) },
    ];
    if (contextUsage?.tokens) {
      const { tokens: used, contextWindow: size } = contextUsage;
      updates.push({ sessionUpdate: "usage_update", used, size, cost: { amount: cost, currency: "USD" } });
    }
    for (const update of updates) {
      const json = JSON.stringify(update);
      if (this.#announced.get(update.sessionUpdate) !== json) this.#send(update);
      this.#announced.set(update.sessionUpdate, json);
    }
  }

  #notice(title: string, severity = "info"): void {
    if (this.#editor.capabilities.session?.notices) this.#send({ sessionUpdate: "notice", severity, title });
    else this.#send(said("agent_message_chunk", `\n\n${title}\n\n`));
  }

  // Past the library's queue of promises, since there is one of these for each streamed delta.
  readonly #send: Send = (update) => {
    const params = { sessionId: this.#editor.sessionId, update };
    this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params })}\n`);
  };
}
