import { hasFailed, type ImageContent } from "../../protocol/messages.ts";
import { messageOf } from "../../protocol/text.ts";
import { PromptError, type PromptOptions } from "../../sdk/prompting.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { describeExtensionError } from "../../session/hooks/hooks.ts";
import type { Budget } from "../../session/run/budget.ts";
import type { PromptResult } from "../../session/run/run.ts";
import { attach } from "../attach.ts";
import { eventLine } from "../json-events.ts";
import { claimOutput, forStdout, type Output, report } from "../output.ts";
import { onStopSignal } from "../signals.ts";
import { budgetMeter } from "./budget-meter.ts";

export interface PrintModeOptions {
  /** `text` prints the last answer, `json` every event. */
  mode: "text" | "json";
  initialMessage?: string;
  initialImages?: ImageContent[];
  /** Further prompts, sent one after another. */
  messages?: string[];
  /** For all the prompts together. */
  budget?: Budget;
  /** The JSON Schema of the last answer. */
  outputSchema?: object;
  output?: Output;
}

export const BUDGET_EXIT_CODE = 3;

type Outcome = Pick<PromptResult, "ok" | "text" | "error" | "reason">;

/** Runs the prompts, disposes of the runtime, and returns the exit code. */
export async function runPrintMode(runtime: AgentSessionRuntime, options: PrintModeOptions): Promise<number> {
  const { mode, output = claimOutput() } = options;
  let signalled: number | undefined;
  const stop = new AbortController();
  let commandFailed = false;
  onStopSignal((exitCode) => {
    signalled = exitCode;
    stop.abort();
    runtime.session.abort();
  });

  try {
    if (mode === "json") output.write(`${JSON.stringify(runtime.session.sessionManager.getHeader())}\n`);
    await attach(runtime, (session) => {
      session.sessionManager.onWarning(report);
      session.subscribe((event) => {
        if (mode === "json") output.write(eventLine(event));
        else if (event.type === "auto_retry_start") report(`${event.errorMessage} Trying again (${event.attempt}).`);
      });
      // The loop awaits its own listeners, which holds the model's stream back while the reader is behind.
      if (mode === "json") session.agent.subscribe(output.behind);
      return {
        mode: mode === "json" ? "json" : "print",
        onError(error) {
          report(describeExtensionError(error));
          if (error.event !== "command") return;
          // The prompt that ran it still resolves as handled, so the later ones are stopped here.
          commandFailed = true;
          stop.abort();
        },
      };
    });

    const { ok, text, error, reason } = await sendAll(runtime, options, stop.signal);

    if (commandFailed) return 1;
    if (mode === "text" && text) output.write(`${forStdout(text)}\n`);
    if (!ok && !signalled) report(error ?? "The run was stopped.");
    return signalled ?? (ok ? 0 : reason === "budget" ? BUDGET_EXIT_CODE : 1);
  } finally {
    await runtime.dispose();
    await output.flush();
  }
}

async function sendAll(runtime: AgentSessionRuntime, options: PrintModeOptions, signal: AbortSignal): Promise<Outcome> {
  const { initialMessage, initialImages, messages = [], outputSchema } = options;
  const prompts = initialMessage === undefined ? messages : [initialMessage, ...messages];
  const remaining = options.budget && budgetMeter(runtime, options.budget);
  let outcome: Outcome = { ok: true, text: "", reason: "done" };
  for (const [index, text] of prompts.entries()) {
    const budget = remaining?.();
    if (budget === "spent")
      return { ...outcome, ok: false, reason: "budget", error: "The budget ran out before the next prompt." };
    const schema = index === prompts.length - 1 ? outputSchema : undefined;
    outcome = await send(runtime, text, { images: index ? undefined : initialImages, signal, budget }, schema);
    if (!outcome.ok || signal.aborted) break;
  }
  return outcome;
}

async function send(
  runtime: AgentSessionRuntime,
  text: string,
  options: PromptOptions,
  output: object | undefined,
): Promise<Outcome> {
  try {
    if (output) {
      const value = await runtime.session.prompt(text, { ...options, output });
      return { ok: true, reason: "done", text: JSON.stringify(value) };
    }
    const result = await runtime.session.prompt(text, options);
    return result.reason === "handled" ? await afterCommand(runtime) : result;
  } catch (error) {
    // Standard output holds a valid value or nothing.
    if (error instanceof PromptError) return { ...error.result, text: "" };
    return { ok: false, reason: "error", text: "", error: messageOf(error) };
  }
}

/** An extension's command may have sent a prompt of its own. */
async function afterCommand(runtime: AgentSessionRuntime): Promise<Outcome> {
  await new Promise(setImmediate);
  const { session } = runtime;
  await session.waitForIdle();
  const last = session.messages.at(-1);
  if (last?.role !== "assistant" || last.timestamp < performance.timeOrigin)
    return { ok: true, reason: "handled", text: "" };
  const failed = hasFailed(last);
  const text = session.getLastAssistantText() ?? "";
  return { ok: !failed, reason: failed ? "error" : "done", text, error: last.errorMessage };
}
