// Takes a job's prompt to its end, from wherever the log says that earlier attempts left it.
import { messagesOf, sumUsage, usageOf } from "../../log/totals.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import {
  type AgentMessage,
  type AssistantMessage,
  hasFailed,
  type ToolCall,
  type UserMessage,
} from "../../protocol/messages.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import { submit } from "../../sdk/prompting.ts";
import type { Budget } from "../../session/run/budget.ts";
import { drive } from "../../session/run/drive.ts";
import { heldToGoal, type OutputGoal, outputGoal } from "../../session/run/output.ts";
import { type PromptResult, Run } from "../../session/run/run.ts";
import type { JobResult, JobSpec } from "../jobs/types.ts";

const INTERRUPTED =
  "This call was interrupted: the process that ran it stopped. It may or may not have taken effect, so check before you repeat it.";
const NOT_STARTED = "This call did not run, because the call before it was interrupted.";

export interface JobRun {
  spec: JobSpec;
  /** The position of the job's first entry, where the header is at 0. */
  startsAt: number;
  /** When the first attempt began, by this machine's clock. */
  startedAt: number;
  signal: AbortSignal;
}

export const entriesOf = (session: AgentSession, { startsAt }: JobRun): SessionEntry[] =>
  session.sessionManager.getEntries().slice(startsAt - 1);

export async function continueJob(session: AgentSession, job: JobRun): Promise<JobResult> {
  const goal = job.spec.output && outputGoal(job.spec.output);
  const result = await proceed(session, job, goal);
  // An extension's command may have started a run of its own.
  await session.waitForIdle();
  const usage = sumUsage(entriesOf(session, job).map(usageOf));
  return { ...heldToGoal(result, goal), usage, ...goal?.reached };
}

async function proceed(session: AgentSession, job: JobRun, goal: OutputGoal | undefined): Promise<PromptResult> {
  const { spec, signal } = job;
  const entries = entriesOf(session, job);
  const messages = messagesOf(entries);
  const prompt = messages.find((message): message is UserMessage => message.role === "user");
  if (!prompt)
    return submit(session, spec.prompt, { images: spec.images, budget: spec.budget, signal, source: "rpc" }, goal);

  const past = new Run();
  const replies = messages.filter((message) => message.role === "assistant");
  const reply = replies.at(-1);
  past.lastReply = reply;
  if (reply && (await closeTurn(session, reply, messages.slice(messages.lastIndexOf(reply) + 1), past, goal)))
    return past.result();

  const { maxTurns = Infinity, maxCost = Infinity, maxTimeMs = Infinity } = spec.budget ?? {};
  const budget: Budget = {
    maxTurns: maxTurns - replies.filter(({ stopReason }) => stopReason !== "error").length,
    maxCost: maxCost - sumUsage(entries.map(usageOf)).cost.total,
    maxTimeMs: maxTimeMs - (Date.now() - job.startedAt),
  };
  if (Object.values(budget).every((left) => left > 0))
    return drive(session.core, prompt, { budget, goal, signal, isResumed: true });
  past.end("budget", "Stopped at the limit of the job's budget.");
  return past.result();
}

/** Gives each call of the last reply a result, without running any. Resolves to whether the work was finished. */
async function closeTurn(
  session: AgentSession,
  reply: AssistantMessage,
  after: AgentMessage[],
  past: Run,
  goal: OutputGoal | undefined,
): Promise<boolean> {
  if (hasFailed(reply)) return false;
  const calls = reply.content.filter((block) => block.type === "toolCall");
  const isAnswered = ({ id }: ToolCall): boolean =>
    after.some((one) => one.role === "toolResult" && one.toolCallId === id);
  for (const [index, call] of calls.filter((call) => !isAnswered(call)).entries()) {
    const content = [{ type: "text" as const, text: index === 0 ? INTERRUPTED : NOT_STARTED }];
    const result = { toolCallId: call.id, toolName: call.name, content, isError: true, timestamp: Date.now() };
    const message = { role: "toolResult" as const, ...result };
    session.core.record(message);
    session.core.emit({ type: "message_end", message });
  }

  // The tool that takes a typed result has no effect but to check it, and the value stands in its call.
  for (const call of calls.filter(({ name }) => name === goal?.tool.name))
    await goal?.tool.execute(call.id, call.arguments).catch(() => {});
  const isAnswer = calls.length === 0 && !after.some(({ role }) => role === "user" || role === "custom");
  if (goal && isAnswer) {
    const context = { messages: session.messages };
    await goal.check({ message: reply, toolResults: [], needsReply: false, context, newMessages: [] }, past);
    for (const note of past.notes) session.core.record(note);
  }
  return goal ? goal.reached !== undefined : isAnswer && !session.agent.hasQueuedMessages();
}
