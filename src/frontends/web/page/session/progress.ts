// What a session is doing now, from its events. All that is finished is read from the log.

import type { ToolResult } from "../../../../session/transcript/tool.ts";
import { oneLine } from "../../../../util/text.ts";
import { describeCheck } from "../../../check-report.ts";

export interface Reply {
  timestamp: number;
  blocks: { type: string; text: string; toolName?: string }[];
}

export interface Progress {
  /** Those that are streaming, or that have ended so lately that the log has not been read since. */
  replies: Reply[];
  tools: Map<string, { result?: ToolResult; isRunning: boolean }>;
  queue: { steering: string[]; followUp: string[] };
  /** Such as a compaction or a retry. */
  step?: string;
  notices: Map<string, { text: string; tone: string }>;
  /** What extensions show, by their keys. */
  widgets: Map<string, string[]>;
  /** Why the last task did not finish. */
  failure?: string;
  /** A server's last run. Its prompt is in the log only once a worker has it and the checkout is set up. */
  run?: { id: string; isUnheard: boolean; hasEnded?: boolean };
}

export const noProgress = (): Progress => ({
  replies: [],
  tools: new Map(),
  queue: { steering: [], followUp: [] },
  notices: new Map(),
  widgets: new Map(),
});

const SHOWN_ARGUMENTS = 1000;

function stream({ replies }: Progress, { type, contentIndex, delta = "", toolName }: any): void {
  const [kind, moment] = type.split("_");
  const blocks = replies.at(-1)?.blocks;
  if (!blocks || !moment) return;
  blocks[contentIndex] ??= { type: kind, text: "", toolName };
  const block = blocks[contentIndex];
  if (kind !== "toolcall" || block.text.length < SHOWN_ARGUMENTS) block.text += delta;
}

function display({ notices, widgets }: Progress, event: any): void {
  if (event.method === "notify") notices.set(event.id, { text: event.message, tone: event.notifyType ?? "info" });
  if (event.method === "setStatus")
    widgets.set(`status ${event.statusKey}`, event.statusText ? [event.statusText] : []);
  // The todo list is read from the log, so that it shows for a session that is not open too.
  if (event.method === "setWidget" && event.widgetKey !== "todo") widgets.set(event.widgetKey, event.widgetLines ?? []);
}

export function advance(progress: Progress, event: any): void {
  const { type, message, toolCallId } = event;
  switch (type) {
    case "events_lost":
      Object.assign(progress, noProgress(), { step: undefined, failure: undefined, run: undefined });
      break;
    case "run_queued":
      // A run is queued again when its question has been answered.
      progress.run = {
        id: event.runId,
        isUnheard: progress.run?.id !== event.runId || Boolean(progress.run?.isUnheard),
      };
      progress.failure = undefined;
      break;
    case "agent_start":
      if (progress.run) progress.run = { ...progress.run, isUnheard: false };
      Object.assign(progress, { step: undefined, failure: undefined });
      break;
    case "message_start":
      if (message.role === "assistant") progress.replies.push({ timestamp: message.timestamp, blocks: [] });
      break;
    case "message_update":
      stream(progress, event.assistantMessageEvent);
      break;
    case "message_end":
      // Its worker died, and another starts the reply again.
      if (event.interrupted && message.role === "assistant") progress.replies.pop();
      break;
    case "tool_execution_start":
    case "tool_execution_update":
      progress.tools.set(toolCallId, { result: event.partialResult, isRunning: true });
      break;
    case "tool_execution_end":
      if (event.interrupted) progress.tools.delete(toolCallId);
      else progress.tools.set(toolCallId, { result: { ...event.result, isError: event.isError }, isRunning: false });
      break;
    case "queue_update":
      progress.queue = event;
      break;
    case "compaction_start":
      progress.step = "Summarising older messages";
      break;
    case "auto_retry_start":
      progress.step = `Trying again (${event.attempt} of ${event.maxAttempts}): ${oneLine(event.errorMessage, 120)}`;
      break;
    case "check_start":
      progress.step = `Checking: ${oneLine(event.command, 80)}`;
      break;
    case "check_end":
      progress.notices.set("check", {
        text: describeCheck(event.result),
        tone: event.result.passed ? "good" : "warning",
      });
      progress.step = undefined;
      break;
    case "compaction_end":
    case "auto_retry_end":
      progress.step = undefined;
      break;
    case "run_end":
      progress.run &&= event.result.ok ? undefined : { ...progress.run, hasEnded: true };
      progress.failure = event.result.reason === "aborted" ? undefined : event.result.error;
      break;
    case "extension_ui_request":
      display(progress, event);
      break;
  }
}
