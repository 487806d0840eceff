// What a subagent has done so far, and how its call shows that.
import { type AgentSessionEvent, formatCost, oneLine, type Theme, textOf } from "rein-agent";
import type { AssistantMessage, Usage } from "rein-agent/ai";
import { type Component, Text, TruncatedText } from "rein-agent/tui";

export interface Progress {
  model: string;
  turns: number;
  cost: number;
  /** The latest of what it said and did, a line each. */
  steps: string[];
  /** The whole transcript, as a session file. */
  file?: string;
}

const STEPS = { kept: 100, folded: 4 };

const replyOf = (event: AgentSessionEvent): AssistantMessage | undefined =>
  event.type === "message_end" && event.message.role === "assistant" ? event.message : undefined;

export const usageIn = (event: AgentSessionEvent): Usage | undefined =>
  event.type === "compaction_end" ? event.result?.usage : replyOf(event)?.usage;

function stepsOf(event: AgentSessionEvent): string[] {
  if (event.type === "tool_execution_start") {
    const subject = Object.values(event.args ?? {}).find((value) => typeof value === "string");
    return [`→ ${event.toolName} ${subject ?? ""}`];
  }
  if (event.type === "tool_execution_end" && event.isError) return [`✗ ${textOf(event.result.content)}`];
  const lines = textOf(replyOf(event)?.content ?? "").split("\n");
  return lines.filter((line) => line.trim());
}

/** Gives nothing for an event that changes nothing. */
export function advanced(progress: Progress, event: AgentSessionEvent): Progress | undefined {
  const usage = usageIn(event);
  const steps = stepsOf(event).map((step) => oneLine(step));
  if (!usage && steps.length === 0) return undefined;
  return {
    ...progress,
    turns: progress.turns + (replyOf(event) ? 1 : 0),
    cost: progress.cost + (usage?.cost.total ?? 0),
    steps: [...progress.steps, ...steps].slice(-STEPS.kept),
  };
}

/** Wrapped while the call is expanded, and otherwise cut at the edge. */
export const row = (text: string, expanded: boolean): Component =>
  expanded ? new Text(text, 0, 0) : new TruncatedText(text, 0, 0);

export function progressRows(
  { model, turns, cost, steps, file }: Progress,
  expanded: boolean,
  theme: Theme,
): Component[] {
  const shown = expanded ? steps : steps.slice(-STEPS.folded);
  const facts = [model, `turn ${turns}`, cost > 0 && formatCost(cost), expanded && file];
  return [
    ...shown.map((step) => row(theme.fg("muted", step), expanded)),
    new Text(theme.fg("dim", facts.filter(Boolean).join(" · ")), 0, 0),
  ];
}
