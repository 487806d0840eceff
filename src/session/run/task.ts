// The one owner of a prompt: of its command, the runs that follow, their sub-agents and their queued messages.
import { setMaxListeners } from "node:events";
import { type Caller, callers, withoutCaller } from "../../ai/callers.ts";
import type { Variables } from "../../env/environment.ts";
import type { Usage } from "../../protocol/messages.ts";
import type { StreamFn } from "../../protocol/stream.ts";
import { timerDelay } from "../../util/pause.ts";
import { messageOf } from "../../util/text.ts";
import { type Budget, ESTIMATED, type Meter } from "./budget.ts";
import { metered } from "./metered.ts";
import type { Check, Ending, Goal, PromptResult } from "./result.ts";

export interface TaskOptions {
  budget?: Budget;
  signal?: AbortSignal;
  /** When the clock of `maxTimeMs` started, if that was before now. */
  startedAt?: number;
  /** It fails unless its check has passed, even where the model was never asked. */
  needsCheck?: boolean;
}

/** How long an extension's code may go on after its task has stopped, before the task ends without it. */
const GRACE_MS = 1000;
const NO_VALUE: Ending = { reason: "error", error: "The prompt ended without a result." };
const NOT_ASKED: Ending = {
  reason: "error",
  error: "The prompt ended without a result: an extension's command or input handler took it from the model.",
};
const NOT_CHECKED: Ending = { reason: "error", error: "The prompt ended before its check had passed." };

/** An extension's code, running on behalf of a task. */
class Call implements Caller {
  readonly task: Task;
  isAbandoned = false;

  constructor(task: Task) {
    this.task = task;
  }

  metered(stream: StreamFn): StreamFn {
    return metered(this.task.meter, stream);
  }
}

export const currentCall = (): Call | undefined => callers.getStore() as Call | undefined;

export class Task {
  readonly meter: Meter;
  /** Resolves when all of the task's work has settled. It rejects only if the prompt could not start. */
  readonly result: Promise<PromptResult>;
  readonly warnings = new Set<string | undefined>();
  /** How the latest run ended, or what became of a prompt that started none. */
  outcome: Ending & { text: string } = { reason: "handled", text: "" };
  /** A spent budget, or a command that failed or was aborted. It stands, whatever a run reports later. */
  ending?: Ending;
  goal?: Goal;
  check?: Check;
  isOpen = true;
  /** For a process that the task starts: under a budget, these make a Rein in it send its requests through this one. */
  childVariables: () => Variables = () => ({});
  readonly #controller = new AbortController();
  readonly #work = new Set<Promise<unknown>>();

  constructor(meter: Meter, options: TaskOptions, work: (task: Task) => Promise<unknown>, ended: () => void) {
    this.meter = meter;
    setMaxListeners(0, this.signal);
    let settle!: (result: Promise<PromptResult>) => void;
    // The work starts at once, and may ask for this.
    this.result = new Promise((resolve) => {
      settle = resolve;
    });
    settle(this.#perform(options, work, ended));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Interrupts all that is in progress. An answer that is complete already stays the result. */
  abort(): void {
    this.#controller.abort();
  }

  #exceed(limit: string): void {
    if (!this.signal.aborted) this.ending ??= { reason: "budget", error: limit };
    this.abort();
  }

  /** Whether a run may start. A budget that is used up stops the task here. */
  mayRun(): boolean {
    const limit = this.meter.exhausted();
    if (limit) this.#exceed(limit);
    return !limit;
  }

  /** Counts a request that was made elsewhere. Whoever made it does not ask the meter, so it is interrupted. */
  charge(usage: Usage): void {
    this.meter.report(usage);
    const limit = this.meter.overspent();
    if (limit) this.#exceed(limit);
  }

  /** Keeps the task open until `work` has settled. */
  track<Result>(work: Promise<Result>): Promise<Result> {
    const settled: Promise<unknown> = work
      .catch((error) => Object.assign(this.outcome, { reason: "error", error: messageOf(error) }))
      .then(() => this.#work.delete(settled));
    this.#work.add(settled);
    return work;
  }

  /** Runs an extension's code. What that code sends or spends, now or later, is this task's. */
  enter<Result>(code: () => Result): Result {
    return callers.run(new Call(this), code);
  }

  /** Like `enter`, for code that must not hold up a stop for long. */
  call<Result>(code: () => Result | Promise<Result>): Result | Promise<Result> {
    const { signal } = this;
    const caller = new Call(this);
    const wasStopped = signal.aborted;
    const pending = callers.run(caller, code);
    if (!(pending instanceof Promise)) return pending;
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      function abandon(): void {
        timer = setTimeout(() => {
          // Code that began after the stop knows of it, and may start something new.
          caller.isAbandoned = !wasStopped;
          reject(new Error("It had not ended when the prompt was stopped, and Rein no longer waits for it."));
        }, GRACE_MS);
      }
      if (signal.aborted) abandon();
      else signal.addEventListener("abort", abandon);
      void pending.then(resolve, reject).then(() => {
        clearTimeout(timer);
        signal.removeEventListener("abort", abandon);
      });
    });
  }

  async #perform(
    options: TaskOptions,
    work: (task: Task) => Promise<unknown>,
    ended: () => void,
  ): Promise<PromptResult> {
    const { signal, startedAt = Date.now() } = options;
    const { meter } = this;
    const { maxTimeMs = Infinity } = meter.budget;
    // Where the signal is that of an outer task whose time is up, the meter says so.
    const abort = (): void => {
      const limit = meter.expired;
      if (limit) this.#exceed(limit);
      else this.abort();
    };
    function expire(): void {
      meter.expire();
      abort();
    }
    const left = maxTimeMs - (Date.now() - startedAt);
    const clock = timerDelay(left) === left ? setTimeout(expire, Math.max(0, left)) : undefined;
    if (left <= 0) expire();
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    try {
      await withoutCaller(() => work(this));
      while (this.#work.size) await Promise.all(this.#work);
    } finally {
      clearTimeout(clock);
      signal?.removeEventListener("abort", abort);
      this.isOpen = false;
      ended();
    }
    const { goal } = this;
    const ending = this.ending ?? this.outcome;
    const isUnchecked = options.needsCheck && !this.check?.latest?.passed;
    const noValue = ending.reason === "handled" ? NOT_ASKED : NO_VALUE;
    const lack = goal && !goal.reached ? noValue : isUnchecked ? NOT_CHECKED : undefined;
    const { reason, error } = ending.error ? ending : (lack ?? ending);
    const warning = [...this.warnings, meter.isCostLimited && meter.estimated > 0 && ESTIMATED]
      .filter(Boolean)
      .join(" ");
    const check = this.check?.latest;
    const notes = { ...(error && { error }), ...(warning && { warning }), ...(check && { check }) };
    return { ok: !error, reason, ...notes, text: this.outcome.text, usage: meter.usage, ...goal?.reached };
  }
}
