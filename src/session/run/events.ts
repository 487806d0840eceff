import { sumUsage } from "../../log/totals.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { type AgentMessage, hasFailed } from "../../protocol/messages.ts";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Needs } from "../host.ts";
import type { Inbox } from "../inbox.ts";
import type { ModelChoice } from "../model-choice.ts";
import type { NestedLedger } from "../tools/nested.ts";
import { uncountedCost } from "./metered.ts";
import type { Retry } from "./retry.ts";
import { reviewReply } from "./review.ts";

type EventsHost = Needs<"agent" | "log" | "hooks" | "run" | "emit" | "record" | "mask"> & {
  choice: ModelChoice;
  inbox: Inbox;
  retry: Retry;
  checkpoints: Checkpoints;
  nestedCalls: Map<string, NestedLedger>;
  turnIndex: number;
};

/** Passes each event of the loop to the hooks, then to the log, then to the session's listeners. */
export function forwardEvents(session: EventsHost): (event: AgentEvent) => void | Promise<void> {
  const { hooks } = session;
  let turnIndex = 0;

  function deliver(event: AgentEvent): void {
    if (event.type === "agent_end") session.emit({ ...event, willRetry: session.retry.isDue() });
    else session.emit(event);
  }

  function forward(event: AgentEvent): void | Promise<void> {
    switch (event.type) {
      case "agent_start":
        turnIndex = 0;
        if (session.run?.signal.aborted) session.agent.abort();
        break;
      case "turn_start":
        session.turnIndex = turnIndex++;
        if (!hooks.has("turn_start")) return deliver(event);
        return hooks.emit({ ...event, turnIndex: session.turnIndex, timestamp: Date.now() }).then(() => deliver(event));
      case "message_start":
        session.inbox.delivered(event.message);
        if (event.message.role === "user") session.checkpoints.nextPrompt();
        break;
      case "message_end":
        if (event.message.role === "assistant") reviewReply(session, event.message);
        if (!hooks.has("message_end")) return conclude(session, event.message);
        return hooks.emit({ ...event }).then((outcome) => conclude(session, event.message, outcome?.message));
      case "agent_end": {
        const recording = session.checkpoints.finish();
        if (recording) return recording.then(() => hooks.emit(event)).then(() => deliver(event));
        break;
      }
      case "turn_end":
        // Its hook has run already, at a point where it could still change what follows.
        deliver(event);
        return session.inbox.flushAsides();
    }
    if (!hooks.has(event.type)) return deliver(event);
    return hooks.emit(event).then(() => deliver(event));
  }

  // Nearly all events are updates, and their path is kept short.
  return (event) => (event.type === "message_update" && !hooks.has(event.type) ? session.emit(event) : forward(event));
}

/** The last moment at which a message may change. The loop holds this very object, so it is changed in place. */
function conclude(session: EventsHost, message: AgentMessage, replacement: AgentMessage = message): void {
  if (replacement !== message) {
    // What the user or the model wrote is never masked.
    if (message.role !== "user" && message.role !== "assistant") replacement = session.mask(replacement);
    for (const key of Object.keys(message)) if (!(key in replacement)) Reflect.deleteProperty(message, key);
    Object.assign(message, replacement);
  }
  if (message.role === "toolResult") {
    const nested = session.nestedCalls.get(message.toolCallId)?.summary;
    session.nestedCalls.delete(message.toolCallId);
    if (nested) message.nestedCalls = nested.nestedCalls;
    if (nested?.usage) message.usage = sumUsage([message.usage, nested.usage]);
  }

  const entryId = session.record(message);
  const { run } = session;
  if (message.role === "assistant")
    run?.receive(message, uncountedCost(session.choice.answering, { messages: session.agent.state.messages }, message));
  if (message.role === "toolResult") run?.task.meter.report(message.usage);
  if (message.role === "assistant" || message.role === "toolResult") run?.turnEntryIds.push(entryId);
  session.emit({ type: "message_end", message });
  if (message.role === "assistant" && !hasFailed(message)) session.retry.end();
}
