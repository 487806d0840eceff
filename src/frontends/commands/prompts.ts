import { field, flag, image, listOf, oneOf, optional, text, type ValuesOf } from "../../protocol/fields.ts";
import type { BashResult } from "../../protocol/messages.ts";
import type { PromptDisposition, PromptOptions } from "../../sdk/prompting.ts";
import type { Budget } from "../../session/run/budget.ts";
import type { PromptResult } from "../../session/run/result.ts";
import type { Until } from "../../session/until/options.ts";
import { refuseTypedUndo } from "../typed-undo.ts";
import { type CommandContext, command, machineCommand } from "./row.ts";
import { waitsForResult } from "./waiting.ts";

const message = { message: text("What the user says"), images: optional(listOf(image(), "Attached images")) };
const limit = (description: string): object => ({ description, type: "number" });
const promptFields = {
  ...message,
  streamingBehavior: optional(oneOf(["steer", "followUp"], "How to join a run in progress")),
  budget: optional(
    field<Budget>("Limits for this prompt", {
      type: "object",
      properties: { maxTurns: limit("Replies"), maxCost: limit("US dollars"), maxTimeMs: limit("Milliseconds") },
    }),
  ),
  output: optional(field<object>("The JSON Schema of the answer, which comes back as `value`", { type: "object" })),
  until: optional(
    field<Until>("A command that has to pass before the prompt is done, or { command, timeoutMs }", {
      type: ["string", "object"],
    }),
  ),
  wait: optional(
    flag("Respond with the result once the run has settled. The default with `budget`, `output` or `until`"),
  ),
};

/** The result is there only for a prompt that waits. */
export type PromptData = { disposition: PromptDisposition } & Partial<PromptResult>;

export const promptCommands = {
  prompt: command("Send a prompt, or run a slash command", promptFields, prompt),
  steer: command(
    "Queue a message that the model sees after its current tool calls",
    message,
    async ({ message, images }, { session }) => ({
      disposition: await session.steer(message, images, { source: "rpc" }),
    }),
  ),
  follow_up: command(
    "Queue a message for when the model would stop",
    message,
    async ({ message, images }, { session }) => ({
      disposition: await session.followUp(message, images, { source: "rpc" }),
    }),
  ),
  abort: command("Stop the run, and respond once the session is idle", {}, (_, { session }) => session.abort()),
  abort_retry: command("Give up the retry that is being waited for", {}, (_, { session }) => {
    session.abortRetry();
    // So that `auto_retry_end` comes before the response.
    return Promise.resolve();
  }),
  clear_queue: command("Take back the queued messages", {}, (_, { session }) => {
    const images = session.getQueuedMessages().flatMap(({ images }) => images);
    return { ...session.clearQueue(), ...(images.length > 0 && { images }) };
  }),
  compact: command(
    "Replace the older part of the context with a summary",
    { customInstructions: optional(text("What the summary should keep")) },
    ({ customInstructions }, { session }) => session.compact(customInstructions),
  ),
  bash: machineCommand(
    "Run a command of the user's own, outside the sandbox. The model sees it with the next prompt",
    { command: text("A shell command"), excludeFromContext: optional(flag("Keep it from the model")) },
    userBash,
  ),
  abort_bash: machineCommand("Stop the user's commands", {}, (_, { session }) => session.abortBash()),
};

async function prompt(
  values: ValuesOf<typeof promptFields>,
  { session, accepted }: CommandContext,
): Promise<PromptData> {
  const { message, images, streamingBehavior, budget, output, until } = values;
  refuseTypedUndo(session, message, (name) => `Use the ${name} command.`);
  let disposition: PromptDisposition = "started";
  const preflightResult: PromptOptions["preflightResult"] = (outcome) => {
    disposition = outcome;
    if (!waitsForResult(values)) accepted({ disposition });
  };
  const options = { images, streamingBehavior, budget, output, until, source: "rpc", preflightResult } as const;
  const result = await session.startTask(message, options).result;
  return { disposition, ...result };
}

async function userBash(
  { command, excludeFromContext = false }: { command: string; excludeFromContext?: boolean },
  { session, id, behind }: CommandContext,
): Promise<BashResult> {
  const { hooks, cwd } = session;
  const taken = hooks.has("user_bash")
    ? await hooks.emit({ type: "user_bash", command, excludeFromContext, cwd })
    : undefined;
  const options = { id, behind, excludeFromContext: excludeFromContext || undefined };
  if (!taken?.result) return session.executeBash(command, undefined, { ...options, operations: taken?.operations });
  session.recordBashResult(command, taken.result, options);
  return taken.result;
}
