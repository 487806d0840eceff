// From what a user types to a message: commands, `input` hooks, skills and templates; then a queue or a run.

import { userMessage } from "../agent/agent.ts";
import { isContent } from "../agent/tool-call.ts";
import { expandSkillCommand } from "../config/resources/skills.ts";
import { expandPromptTemplate } from "../config/resources/templates.ts";
import type { SendMessageOptions } from "../extensions/types/context.ts";
import { type Content, type ImageContent, imagesIn, textOf, type UserMessage } from "../protocol/messages.ts";
import { checkContent } from "../session/hooks/content.ts";
import type { CustomMessageDraft } from "../session/hooks/run-events.ts";
import type { InputSource } from "../session/hooks/session-events.ts";
import type { Delivery } from "../session/inbox.ts";
import { type Budget, JOINED_BUDGET } from "../session/run/budget.ts";
import { customMessage, drive } from "../session/run/drive.ts";
import { ABORTED, type PromptResult } from "../session/run/result.ts";
import type { Resumption } from "../session/run/resume.ts";
import type { Task } from "../session/run/task.ts";
import type { Until } from "../session/until/options.ts";
import type { AgentSession } from "./agent-session.ts";
import { checkOptionNames } from "./options.ts";

export type QueuedInputDisposition = "handled" | "queued";
export type PromptDisposition = QueuedInputDisposition | "started";

export interface PromptOptions {
  images?: ImageContent[];
  /** Aborts all that this prompt starts. */
  signal?: AbortSignal;
  budget?: Budget;
  /** A command that runs in the sandbox whenever the model stops. The model goes on until it passes. */
  until?: Until;
  /** How to join a run in progress. Without it, a prompt to a busy session rejects. */
  streamingBehavior?: Delivery;
  /** `false` sends `/name` as text, and not as a command, skill or template. */
  expandPromptTemplates?: boolean;
  /** For `input` handlers. */
  source?: InputSource;
  /** Told what became of the prompt as soon as it is accepted. */
  preflightResult?: (disposition: PromptDisposition) => void;
}

export interface TaskPromptOptions extends PromptOptions {
  /** The schema of the result's `value`. */
  output?: object;
  /** For a task that another process began: what it has logged, and when it started. Its budget holds for the whole. */
  resume?: Resumption;
}

export interface QueueOptions {
  source?: InputSource;
  /** Told of the message as it enters the queue. */
  onQueued?: (message: UserMessage) => unknown;
}

const PROMPT_OPTIONS = [
  "images",
  "signal",
  "budget",
  "until",
  "output",
  "resume",
  "streamingBehavior",
  "expandPromptTemplates",
  "source",
  "preflightResult",
];

/** A prompt with `output` did not produce its value. */
export class PromptError extends Error {
  override name = "PromptError";
  readonly result: PromptResult;

  constructor(result: PromptResult) {
    super(result.error);
    this.result = result;
  }
}

export function startTask(session: AgentSession, text: string, options: TaskPromptOptions): Task {
  const { budget, signal, output, resume } = options;
  checkOptionNames("prompt()", options, PROMPT_OPTIONS);
  const { streamingBehavior: delivery } = options;
  if (delivery && delivery !== "steer" && delivery !== "followUp")
    throw new Error(`streamingBehavior must be "steer" or "followUp", not ${JSON.stringify(delivery)}.`);
  const needsCheck = options.until !== undefined;
  return session.tasks.start({ budget, signal, needsCheck, startedAt: resume?.startedAt }, async (task) => {
    if (output !== undefined) task.goal = (await import("../session/run/output.ts")).outputGoal(output);
    const until = options.until ?? (session.core.run ? undefined : session.tasks.until);
    if (until !== undefined) task.check = await (await import("./until.ts")).checkOf(session, until, task.signal);
    if (resume && (await (await import("../session/run/resume.ts")).resume(session.core, task, resume))) return;
    await submit(session, task, text, options);
  });
}

export async function submit(session: AgentSession, task: Task, text: string, options: PromptOptions): Promise<void> {
  const { core } = session;
  const { streamingBehavior, preflightResult } = options;
  function handled(): void {
    if (task.signal.aborted) task.ending ??= ABORTED;
    preflightResult?.("handled");
  }

  assertSendable(session, text);
  const mayBeCommand = options.expandPromptTemplates !== false && text.startsWith("/");
  if (mayBeCommand && (await session.extensionRunner.runCommand(text, task))) {
    handled();
    // A command may send its prompt from a promise that it does not return.
    return new Promise(setImmediate);
  }
  // A plain prompt waits for nothing, so the session is busy as soon as `prompt()` returns.
  const isPlain = !core.hooks.has("input") && !options.images?.length;
  const message = isPlain
    ? userMessage(expand(session, text, options))
    : await toMessage(session, text, { ...options, streamingBehavior: core.run && streamingBehavior });
  if (!message) return handled();
  // A run that is being stopped would leave the message in its queue, to be sent after some later prompt.
  if (streamingBehavior && core.run?.signal.aborted && task !== core.run.task) await core.waitForIdle();
  if (!core.run && !core.choice.hasCredential) await core.choice.assertUsable(core.choice.model);
  if (!core.run && core.isRewriting) await core.waitForIdle();

  assertSendable(session, text);
  if (!core.run) return drive(core, task, message, { onStart: () => preflightResult?.("started") });
  if ((task.goal || options.until) && task !== core.run.task) {
    const option = task.goal ? "output" : "until";
    throw new Error(
      `Agent is already processing, and a prompt with \`${option}\` cannot be queued. Await waitForIdle().`,
    );
  }
  if (!streamingBehavior) {
    throw new Error(
      "Agent is already processing. Pass streamingBehavior ('steer' or 'followUp') to queue the message, or await waitForIdle().",
    );
  }
  if (task !== core.run.task) {
    if (task.signal.aborted) return handled();
    task.outcome.reason = "queued";
    if (options.budget) task.warnings.add(JOINED_BUDGET);
  }
  core.inbox.add(streamingBehavior, message);
  preflightResult?.("queued");
}

export async function enqueue(
  session: AgentSession,
  delivery: Delivery,
  text: string,
  { onQueued, ...options }: QueueOptions & Pick<PromptOptions, "images">,
): Promise<QueuedInputDisposition> {
  const { core } = session;
  assertSendable(session, text);
  const refusal = whyNotQueued(session, text);
  if (refusal) throw new Error(refusal);
  const { run } = core;
  const prepared = toMessage(session, text, { ...options, streamingBehavior: run && delivery }).then((message) => {
    if (!message) return "handled";
    onQueued?.(message);
    core.inbox.add(delivery, message);
    // The run that it was meant for has ended while `input` handlers looked at it.
    if (run && !core.run && run.outcome().reason === "done" && !run.task.signal.aborted)
      void run.task.track(drive(core, run.task, message, { isResumed: true }));
    return "queued";
  });
  void run?.task.track(prepared.catch(() => {}));
  return prepared;
}

export function whyNotQueued({ extensionRunner }: AgentSession, text: string): string | undefined {
  const name = /^\/(\S+)/.exec(text)?.[1];
  if (!name || !extensionRunner.getCommand(name)) return undefined;
  return `The extension command "/${name}" cannot be queued. Send it with prompt().`;
}

export async function sendCustom(
  { core }: AgentSession,
  draft: CustomMessageDraft,
  { triggerTurn, deliverAs }: SendMessageOptions = {},
): Promise<void> {
  checkContent(draft.content);
  const message = core.mask(customMessage(draft));
  if (deliverAs === "nextTurn") return void core.inbox.forNextPrompt.push(message);
  if (core.run && triggerTurn !== false) return core.inbox.add(deliverAs ?? "steer", message);
  if (!triggerTurn || core.isClosed) return core.inbox.addAside(message);
  let isSent = false;
  const onStart = (): unknown => (isSent = true);
  async function send(task: Task): Promise<unknown> {
    if (!core.run && core.isRewriting) await core.waitForIdle();
    if (!core.run) return core.isClosed || drive(core, task, message, { onStart });
    core.inbox.add(deliverAs === "followUp" ? deliverAs : "steer", message);
    return onStart();
  }
  // Where a stop or a budget rules a reply out, the model still sees the message with the next prompt.
  await core.tasks.join(send).finally(() => isSent || core.isClosed || core.inbox.addAside(message));
}

/** A part of another kind is refused, since the model would answer without it. */
export function fromParts(parts: string | Content[]): { text: string; images?: ImageContent[] } {
  if (typeof parts === "string") return { text: parts };
  if (!Array.isArray(parts) || !parts.every(isContent)) {
    throw new Error(
      'A message is a string, or a list of { type: "text", text } and { type: "image", data, mimeType }.',
    );
  }
  const images = imagesIn(parts);
  return { text: textOf(parts), ...(images.length > 0 && { images }) };
}

function assertSendable({ core }: AgentSession, text: unknown): void {
  core.assertOpen();
  if (typeof text !== "string")
    throw new Error(`A prompt must be a string, not ${typeof text}. sendMessage() takes parts.`);
}

/** Gives nothing where an `input` handler has dealt with the text. */
export async function toMessage(
  session: AgentSession,
  typed: string,
  options: PromptOptions,
): Promise<UserMessage | undefined> {
  const { core } = session;
  const { source = "interactive", streamingBehavior } = options;
  let text = typed;
  let { images } = options;
  if (core.hooks.has("input")) {
    const outcome = await core.hooks.emit({ type: "input", text, images, source, streamingBehavior });
    if (outcome?.action === "handled") return undefined;
    if (outcome?.action === "transform") {
      const { maskAdded } = await import("../session/hooks/mask-added.ts");
      [text, images] = [maskAdded(outcome.text, typed, core.mask), outcome.images];
    }
  }
  text = expand(session, text, options);
  if (!images?.length) return userMessage(text);
  const { fitPromptImages } = await import("../tools/images/fit.ts");
  return userMessage(text, await fitPromptImages(images, session.toolHost));
}

function expand({ resourceLoader, core }: AgentSession, typed: string, options: PromptOptions): string {
  const attached = core.secrets?.maskAttachments(typed) ?? typed;
  const text = options.source === "extension" ? core.mask(attached) : attached;
  if (options.expandPromptTemplates === false || !text.startsWith("/")) return text;
  const withSkill = expandSkillCommand(text, resourceLoader.getSkills().skills);
  return expandPromptTemplate(withSkill, resourceLoader.getPrompts().prompts);
}
