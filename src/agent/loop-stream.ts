import { EventStream } from "../ai/event-stream.ts";
import type { AgentEvent } from "../protocol/events.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import type { StreamFn } from "../protocol/stream.ts";
import { assertAnswerable, runAgentLoop } from "./loop.ts";
import { failedReply } from "./reply.ts";
import type { AgentContext, AgentLoopConfig } from "./types.ts";

/** The loop as a stream of events, for `for await`. Unlike a sink, a reader does not hold the loop up. */
export function agentLoop(
  prompts: AgentMessage[],
  context: AgentContext,
  config: AgentLoopConfig,
  signal: AbortSignal | undefined,
  streamFn: StreamFn,
): EventStream<AgentEvent, AgentMessage[]> {
  const stream = new EventStream<AgentEvent, AgentMessage[]>(
    (event) => event.type === "agent_end",
    (event) => (event.type === "agent_end" ? event.messages : []),
  );
  runAgentLoop(prompts, context, config, (event) => stream.push(event), signal, streamFn)
    .catch((error) => stream.push({ type: "agent_end", messages: [failedReply(config.model, error, signal)] }))
    .finally(() => stream.end());
  return stream;
}

export function agentLoopContinue(
  context: AgentContext,
  config: AgentLoopConfig,
  signal: AbortSignal | undefined,
  streamFn: StreamFn,
): EventStream<AgentEvent, AgentMessage[]> {
  assertAnswerable(context.messages);
  return agentLoop([], context, config, signal, streamFn);
}
