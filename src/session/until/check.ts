// `until`: a command that runs whenever the model stops, and whose failure is the model's next message.
import { quote } from "../../env/shell/words.ts";
import type { CheckResult } from "../../protocol/events.ts";
import { type CommandOutcome, runConfigured } from "../../tools/command/configured.ts";
import type { ToolHost } from "../../tools/host.ts";
import { formatDuration } from "../../util/figures.ts";
import { fenced, messageOf, oneLine } from "../../util/text.ts";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Needs } from "../host.ts";
import { ABORTED, type Check, type Ending } from "../run/result.ts";
import { readUntil, type Until } from "./options.ts";
import { digestOfFiles, Progress } from "./progress.ts";

export interface CheckHost {
  session: Needs<"emit" | "mask"> & { checkpoints: Checkpoints };
  tools: ToolHost;
  sandbox: { readonly isReadOnly: boolean };
}

const ADVICE =
  "Fix the cause, and do not weaken the check. It runs again when you stop. If you cannot fix it, change nothing and say why.";

/** Rejects where the command could never run, so that no request is paid for. */
export async function createCheck(until: Until, host: CheckHost, signal?: AbortSignal): Promise<Check> {
  const { session, tools, sandbox } = host;
  const { command, timeoutMs } = readUntil(until);
  const name = `The check "${oneLine(command, 80)}"`;
  const problem = await whyNotRunnable(command, tools, signal);
  if (problem) throw new Error(`${name} cannot run: ${session.mask(problem)}`);
  const progress = new Progress();

  async function execute(round: number, signal: AbortSignal): Promise<CommandOutcome> {
    const { checkpoints } = session;
    const id = `check ${round}`;
    // What the check writes, as a formatter does, is undone with the prompt.
    if (checkpoints.isNeededFor("bash", { command })) await checkpoints.beforeCommand(id);
    return runConfigured(tools, command, { timeoutMs, signal }).finally(() => checkpoints.afterCall(id));
  }

  async function round(signal: AbortSignal): Promise<Ending | string | undefined> {
    // The model could mend no failure, and a pass would use the check up before the work has begun.
    if (sandbox.isReadOnly) {
      const error = `${name} was not run, because the workspace is read-only. In plan mode, go on with /plan approve.`;
      return { reason: "stalled", error };
    }
    const earlier = check.latest;
    const rounds = (earlier?.rounds ?? 0) + 1;
    session.emit({ type: "check_start", command, round: rounds });
    const before = await digestOfFiles(tools, signal);
    const { exitCode, output } = session.mask(await execute(rounds, signal));
    if (signal.aborted) return ABORTED;
    const result: CheckResult = { command, passed: exitCode === 0, rounds, exitCode, output };
    check.latest = result;
    session.emit({ type: "check_end", result });
    if (result.passed) return undefined;

    const limit = formatDuration(timeoutMs);
    // The first time, it may be the model's own endless loop.
    if (exitCode === undefined && earlier && earlier.exitCode === undefined) {
      const error = `${name} did not end within ${limit}, twice in a row. Use one that ends by itself, or give it longer with --until-timeout.`;
      return { reason: "error", error };
    }
    const stall = progress.add(before, await digestOfFiles(tools, signal), output);
    if (stall) return { reason: "stalled", error: `${name} still fails, and ${stall}. The session can be continued.` };
    const how = exitCode === undefined ? `did not end within ${limit}` : `failed with exit code ${exitCode}`;
    return `The task is not done: its check ${how}.\n\n${fenced(`$ ${command}\n${output}`.trimEnd())}\n\n${ADVICE}`;
  }

  const check: Check = {
    round: (signal) =>
      round(signal).catch((error) => ({ reason: "error", error: `${name} cannot run: ${messageOf(error)}` })),
  };
  return check;
}

/** A mistyped name is not left to the model, which might make a program of that name. */
async function whyNotRunnable(command: string, tools: ToolHost, signal?: AbortSignal): Promise<string | undefined> {
  const program = /^(?:\w+=[\w./:-]*\s+)*([\w./-]+)(?=$|[\s;&|])/.exec(command)?.[1];
  const isSearchChanged = /\bPATH=/.test(command);
  const lookUp = program && !isSearchChanged ? `command -v -- ${program} >/dev/null || exit 127` : "";
  // The shell parses the body of a function without running it.
  const script = `(\nrein_check() {\n${command}\n}\n${lookUp}\n)`;
  const { exitCode, output } = await runConfigured(tools, `eval ${quote(script)}`, { timeoutMs: 60_000, signal });
  if (!exitCode) return undefined;
  if (exitCode !== 127) return oneLine(output);
  return program?.includes("/")
    ? `${program} does not exist or is not executable. If the task is to write it, use "sh ${program}".`
    : `there is no program ${program} in the sandbox.`;
}
