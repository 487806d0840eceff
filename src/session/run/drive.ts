import type { AgentTurnContext } from "../../agent/types.ts";
import { BUILTIN_PREFIX } from "../../config/resources/discover.ts";
import {
  type AgentMessage,
  type CustomMessage,
  hasFailed,
  imagesIn,
  textOf,
  type UserMessage,
} from "../../protocol/messages.ts";
import { messageOf } from "../../util/text.ts";
import type { CustomMessageDraft } from "../hooks/run-events.ts";
import type { Session } from "../session.ts";
import { crossBoundary } from "./boundary.ts";
import { unpricedWarning } from "./budget.ts";
import { Run } from "./run.ts";
import { stopCutReplies, stopRepeats } from "./stalls.ts";
import type { Task } from "./task.ts";

export interface RunOptions {
  /** Called when the run is prepared, before its first request. */
  onStart?: () => void;
  /** The log or the inbox has the prompt already. Nothing is added before the first request. */
  isResumed?: boolean;
}

/** Makes one run of a task. The session is busy from the call on, so what is sent meanwhile joins this run. */
export async function drive(
  session: Session,
  task: Task,
  prompt: UserMessage | CustomMessage,
  options: RunOptions = {},
): Promise<void> {
  if (!task.mayRun()) return;
  const goal = task.goal?.reached ? undefined : task.goal;
  const run = new Run(task);
  const end = session.begin(run);
  if (goal) run.checks.push(goal.check, () => void (goal.reached && session.agent.hasQueuedMessages() && run.reopen()));
  run.checks.push(stopRepeats(), stopCutReplies(), (turn) => checkWhenStopped(session, run, turn));
  if (goal) session.tools.lend(goal.tool);

  try {
    // A run that a handler of `agent_settled` starts waits until all have heard that the last one is over.
    await session.settled?.heard;
    session.syncContext();
    session.choice.record();
    let input = await runInput(session, prompt);
    if (options.isResumed) input = [];
    session.inbox.forNextPrompt.length = 0;
    options.onStart?.();
    session.choice.warnOfCredential();
    for (let again = true; again; input = []) {
      const patch = session.prompt.patch();
      if (!input.length && !patch.length && session.agent.hasQueuedMessages()) await session.agent.continue();
      else await session.agent.prompt([...patch, ...input]);
      session.inbox.flushAsides();
      again = await hasMoreWork(session, run);
      await session.log.flush();
      // Nothing is awaited from here until the session is idle, so no queued message can be stranded.
      again ||= session.agent.hasQueuedMessages() && run.reopen();
    }
  } catch (error) {
    run.ending = { reason: "error", error: messageOf(error) };
  }

  if (goal) session.tools.lend(undefined);
  task.outcome = run.outcome();
  task.warnings.add(unpricedWarning(task.meter.budget, session.choice.answering)).add(session.tools.absenceWarning);
  task.warnings.add(session.warning);
  session.retry.end(task.outcome.error);
  session.prompt.override = undefined;
  await end();
}

/** Where the model would stop, the task's check decides whether it may. */
async function checkWhenStopped(session: Session, run: Run, { needsReply }: AgentTurnContext): Promise<void> {
  const { check, goal } = run.task;
  const goesOn = needsReply || run.notes.length > 0 || session.agent.hasQueuedMessages();
  if (!check || (run.ending ? run.ending.reason !== "done" : goesOn)) return;
  const verdict = await check.round(run.signal);
  if (run.signal.aborted || run.task.check !== check) return;
  if (!verdict) {
    session.tasks.passed = session.tasks.until ?? session.tasks.passed;
    session.tasks.until = undefined;
    return;
  }
  // An answer that came with a failing check is no answer.
  if (goal) goal.reached = undefined;
  run.ending = typeof verdict === "string" ? undefined : verdict;
  if (typeof verdict === "string") run.tell(verdict, "check");
}

/** The messages that start a run, once `before_agent_start` handlers have had their say. */
export async function runInput(session: Session, prompt: UserMessage | CustomMessage): Promise<AgentMessage[]> {
  const { hooks, tools, inbox } = session;
  if (!hooks.has("before_agent_start")) return [prompt, ...inbox.forNextPrompt];

  const systemPromptOptions = session.prompt.baseOptions();
  session.prompt.override = systemPromptOptions;
  const images = imagesIn(prompt.content);
  const outcome = await hooks.emit({
    type: "before_agent_start",
    ...(prompt.role === "user"
      ? { messageType: "user" as const, prompt: textOf(prompt.content), images: images.length ? images : undefined }
      : { messageType: "custom" as const, message: prompt }),
    systemPromptOptions,
    get systemPrompt(): string {
      return session.prompt.text;
    },
  });
  // Rein's own features add no secret, and a search for one would delay the first request.
  if (hooks.sources("before_agent_start").some((source) => !source.startsWith(BUILTIN_PREFIX))) {
    const { maskAdded } = await import("../hooks/mask-added.ts");
    Object.assign(systemPromptOptions, maskAdded(systemPromptOptions, session.prompt.baseOptions(), session.mask));
  }
  tools.activate(systemPromptOptions.selectedTools);
  return [
    prompt,
    ...inbox.forNextPrompt,
    ...(outcome?.messages ?? []).map((draft) => session.mask(customMessage(draft))),
  ];
}

export function customMessage({ customType, content, display, details }: CustomMessageDraft): CustomMessage {
  return { role: "custom", customType, content: content ?? [], display, details, timestamp: Date.now() };
}

/** After a pass of the loop: a retry, a compaction that makes room for one, a queued message, or a hook's wish. */
async function hasMoreWork(session: Session, run: Run): Promise<boolean> {
  const { agent, compactor, hooks, retry } = session;
  const reply = run.lastReply;
  if (reply?.stopReason === "aborted") run.interrupt();
  if (run.signal.aborted || !reply) return false;
  if (!run.ending) {
    if (await retry.wait(run)) return true;
    retry.end(reply.errorMessage);
    if (reply.stopReason === "error" || reply.stopReason === "length") {
      if (await compactor.recover(reply, run.signal)) return run.mayContinue();
    }
    if (!hasFailed(reply) && !run.task.meter.exhausted()) await compactor.beforeRequest(run.signal);
  }
  if (agent.hasQueuedMessages() && run.reopen()) return true;
  if (run.signal.aborted || !hooks.has("agent_before_settle")) return false;
  const wanted = await crossBoundary(session, { type: "agent_before_settle" }, reply);
  return wanted && run.mayContinue();
}
