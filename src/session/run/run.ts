import { setMaxListeners } from "node:events";
import { type AgentMessage, type AssistantMessage, hasFailed, textOf } from "../../protocol/messages.ts";
import { ABORTED, type Ending, type PromptEnd, type TurnCheck } from "./result.ts";
import type { Task } from "./task.ts";

/** The model's work on one message, until `agent_settled`. It may take several passes of the loop. */
export class Run {
  readonly task: Task;
  readonly checks: TurnCheck[] = [];
  /** For the model, at the start of the next turn. */
  readonly notes: AgentMessage[] = [];
  lastReply?: AssistantMessage;
  /** The log entries of the latest reply and of its tool results. */
  turnEntryIds: string[] = [];
  /** Set once the run is to make no further request. */
  ending?: Ending;
  readonly #controller = new AbortController();
  #isCounted = false;

  constructor(task: Task) {
    this.task = task;
    setMaxListeners(0, this.signal);
  }

  /** Aborts with the task, and by itself where an extension ends this run only. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Ends the run after the current turn. The first reason stands. */
  end(reason: PromptEnd, error?: string): void {
    this.ending ??= { reason, error };
  }

  /** Ends the run now. */
  interrupt(reason: PromptEnd = "aborted", error: string = ABORTED.error): void {
    this.end(reason, error);
    this.#controller.abort();
  }

  /** Whether another request may follow. Ask only when one is needed: a budget that is used up ends the run here. */
  mayContinue(): boolean {
    const limit = this.task.meter.exhausted();
    if (limit) this.end("budget", limit);
    return !this.ending;
  }

  /** Like `mayContinue`, for a queued message. A typed result that was given before that message no longer counts. */
  reopen(): boolean {
    const { goal } = this.task;
    if (goal && this.ending?.reason === "done" && !this.signal.aborted) {
      this.ending = undefined;
      goal.reached = undefined;
    }
    return this.mayContinue();
  }

  /** Counts the request that is about to be made, unless a summary or a sub-agent has just used the budget up. */
  beginTurn(): void {
    const { meter } = this.task;
    const limit = meter.exhausted();
    this.#isCounted = !limit;
    if (limit) this.interrupt("budget", limit);
    else meter.countTurns(1);
  }

  /** A request that failed is paid for, but is no turn. */
  receive(reply: AssistantMessage, estimatedCost: number): void {
    const { meter } = this.task;
    if (this.#isCounted && hasFailed(reply)) meter.countTurns(-1);
    this.#isCounted = false;
    meter.spend(reply.usage, estimatedCost);
    this.lastReply = reply;
    this.turnEntryIds = [];
  }

  tell(text: string, customType = "rein"): void {
    this.notes.push({ role: "custom", customType, content: text, display: true, timestamp: Date.now() });
  }

  outcome(): Ending & { text: string } {
    return { ...(this.ending ?? endingOf(this.lastReply)), text: textOf(this.lastReply?.content ?? []) };
  }
}

function endingOf(reply: AssistantMessage | undefined): Ending {
  switch (reply?.stopReason) {
    case "error":
    case "aborted":
      return { reason: reply.stopReason, error: reply.errorMessage || `The request to ${reply.provider} failed.` };
    case "length":
      return { reason: "error", error: cutMessage(reply) };
    default:
      return { reason: "done" };
  }
}

export function cutMessage({ provider, model }: AssistantMessage): string {
  return `The reply of ${provider}/${model} was cut off at its output limit. Ask it to continue, or raise the model's maxTokens.`;
}
