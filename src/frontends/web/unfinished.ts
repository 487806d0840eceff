// A task that was at work when `rein web` stopped. A small file says what the log does not: the question that was
// open, the messages that waited, and the check to pass. After a restart, the task goes on once the user has answered.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { dataDir } from "../../disk/paths.ts";
import { identify, isRunning } from "../../disk/process-identity.ts";
import { writeAtomically } from "../../disk/text-file.ts";
import { entriesOf, fileText } from "../../env/look.ts";
import type { SessionReader } from "../../log/session-reader.ts";
import { isPrompt } from "../../protocol/entries.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import type { QueuedMessage } from "../../session/inbox.ts";
import type { Resumption } from "../../session/run/resume.ts";
import type { Until } from "../../session/until/options.ts";
import type { DialogAnswer } from "../rpc/ui.ts";
import type { Question } from "./records.ts";

export interface Unfinished {
  sessionId: string;
  /** The last prompt in the log. Another means that the session has gone on elsewhere. */
  promptId?: string;
  question?: Question;
  queued?: readonly QueuedMessage[];
  until?: Until;
}

const folder = (): string => join(dataDir(), "web/unfinished");
const pathOf = (sessionId: string): string => join(folder(), `${encodeURIComponent(sessionId)}.json`);

export const lastPromptId = (log: SessionReader): string | undefined => log.getBranch().findLast(isPrompt)?.id;

export function noteUnfinished(session: AgentSession, question?: Question, until?: Until): void {
  const task: Unfinished = {
    sessionId: session.sessionId,
    promptId: lastPromptId(session.sessionManager),
    // One that closes by itself has done so by the next start.
    question: question?.timeout ? undefined : question,
    queued: session.getQueuedMessages(),
    until,
  };
  writeAtomically(pathOf(task.sessionId), JSON.stringify({ owner: identify(process.pid), task }));
}

export const forgetUnfinished = (sessionId: string): void => rmSync(pathOf(sessionId), { force: true });

/** Those whose process has ended. */
export function readUnfinished(): Unfinished[] {
  return entriesOf(folder()).flatMap(({ name }) => {
    try {
      const { owner, task } = JSON.parse(fileText(join(folder(), name)));
      return name.endsWith(".json") && !isRunning(owner) ? task : [];
    } catch {
      return [];
    }
  });
}

/** A call that only reads is made again, and asks again. Any other may have done a part of its work. */
function fateOf(session: AgentSession, { title }: Question, answer: DialogAnswer): Resumption["fateOf"] {
  const reply = session.messages.findLast((message) => message.role === "assistant");
  const calls = reply?.content.filter((block) => block.type === "toolCall") ?? [];
  const onlyReads = calls.every(({ name }) => session.getToolDefinition(name)?.effect === "read");
  const result = `Rein was restarted while this call waited for the user's answer to "${title}", which is ${JSON.stringify(answer)}. The call may have done part of its work, so check before you repeat it.`;
  return () => (onlyReads ? "run" : { result });
}

export async function resumeTask(session: AgentSession, task: Unfinished, answer: DialogAnswer): Promise<void> {
  const branch = session.sessionManager.getBranch();
  const resume = {
    entries: branch.slice(branch.findLastIndex(isPrompt)),
    startedAt: Date.now(),
    fateOf: task.question && fateOf(session, task.question, answer),
  };
  await session.startTask("", { resume, until: task.until }).result;
}

export async function requeue(session: AgentSession, { queued = [] }: Unfinished): Promise<void> {
  for (const { delivery, text, images } of queued) await session[delivery](text, images);
}

/** The event with which an open session would show the task's queue. */
export function queueEvent({ queued = [] }: Unfinished): { type: string; steering: string[]; followUp: string[] } {
  const texts = (kind: string): string[] => queued.flatMap(({ delivery, text }) => (delivery === kind ? text : []));
  return { type: "queue_update", steering: texts("steer"), followUp: texts("followUp") };
}
