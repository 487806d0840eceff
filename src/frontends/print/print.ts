import type { ImageContent } from "../../protocol/messages.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { describeExtensionError } from "../../session/hooks/hooks.ts";
import type { Budget } from "../../session/run/budget.ts";
import { ESTIMATED } from "../../session/run/budget.ts";
import type { PromptResult } from "../../session/run/result.ts";
import type { Until } from "../../session/until/options.ts";
import { messageOf } from "../../util/text.ts";
import { attach } from "../attach.ts";
import { describeCheck } from "../check-report.ts";
import { eventLine } from "../json-events.ts";
import { claimOutput, forStdout, type Output, report } from "../output.ts";
import { onStopSignal } from "../signals.ts";
import { refuseTypedUndo } from "../typed-undo.ts";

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
  /** The check of the last prompt. */
  until?: Until;
  output?: Output;
}

export const BUDGET_EXIT_CODE = 3;
const EXIT_CODES: Partial<Record<PromptResult["reason"], number>> = { budget: BUDGET_EXIT_CODE, stalled: 4 };

type Outcome = Pick<PromptResult, "ok" | "text" | "error" | "reason" | "check">;

/** Runs the prompts, disposes of the runtime, and returns the exit code. */
export function runPrintMode(runtime: AgentSessionRuntime, options: PrintModeOptions): Promise<number> {
  const { mode, budget, output = claimOutput() } = options;
  let signalled: number | undefined;
  const stop = new AbortController();
  onStopSignal((exitCode) => {
    signalled = exitCode;
    stop.abort();
    void runtime.session.abort();
  });
  const said = new Set<string>();
  function say(message: string): void {
    if (!said.has(message)) report(message);
    said.add(message);
  }

  return runtime.session.tasks.together({ budget, signal: stop.signal }, async () => {
    try {
      if (mode === "json") output.write(`${JSON.stringify(runtime.session.sessionManager.getHeader())}\n`);
      await attach(runtime, (session) => {
        session.sessionManager.onWarning(report);
        session.subscribe((event) => {
          if (mode === "json") output.write(eventLine(event));
          else if (event.type === "auto_retry_start") report(`${event.errorMessage} Trying again (${event.attempt}).`);
          else if (event.type === "compaction_end" && event.errorMessage) say(event.errorMessage);
          else if (event.type === "check_end") report(describeCheck(event.result));
        });
        // The loop awaits its own listeners, which holds the model's stream back while the reader is behind.
        if (mode === "json") session.agent.subscribe(output.behind);
        return { mode: mode === "json" ? "json" : "print", onError: (error) => say(describeExtensionError(error)) };
      });

      const { ok, text, error, reason, check } = await sendAll(runtime, options, stop.signal, say);
      if (mode === "text" && text) output.write(`${forStdout(text)}\n`);
      if (mode === "text" && check?.output && !check.passed && !signalled) report(check.output);
      if (error && !signalled) say(error);
      return signalled ?? (ok ? 0 : (EXIT_CODES[reason] ?? 1));
    } finally {
      await runtime.dispose();
      await output.flush();
    }
  });
}

async function sendAll(
  runtime: AgentSessionRuntime,
  options: PrintModeOptions,
  signal: AbortSignal,
  say: (message: string) => void,
): Promise<Outcome> {
  const { initialMessage, initialImages, messages = [], outputSchema } = options;
  const prompts = initialMessage === undefined ? messages : [initialMessage, ...messages];
  let outcome: Outcome = { ok: true, text: "", reason: "done" };
  try {
    for (const [index, prompt] of prompts.entries()) {
      const [output, until] = index === prompts.length - 1 ? [outputSchema, options.until] : [];
      refuseTypedUndo(runtime.session, prompt, (name) => `Run \`rein undo${name === "redo" ? " --redo" : ""}\`.`);
      const images = index ? undefined : initialImages;
      const { text, value, ...ending } = await runtime.session.startTask(prompt, { images, output, until }).result;
      if (ending.warning?.includes(ESTIMATED)) say(ESTIMATED);
      // A prompt that got no reply leaves the last answer standing, unless the conversation has moved on.
      const stands =
        ["budget", "handled"].includes(ending.reason) && runtime.session.messages.at(-1)?.role === "assistant";
      outcome = { ...ending, text: text || (stands ? outcome.text : "") };
      // With a schema, standard output holds a valid value or nothing.
      if (outputSchema) outcome.text = output && ending.ok ? JSON.stringify(value) : "";
      if (!outcome.ok || signal.aborted) break;
    }
    return outcome;
  } catch (error) {
    return { ok: false, reason: "error", text: "", error: messageOf(error) };
  }
}
