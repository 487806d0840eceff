import type { AgentEvent } from "../protocol/events.ts";
import type { AgentMessage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import { createInitialSystemMessage, getCurrentSystemPrompt } from "../protocol/system.ts";
import type { AgentTool } from "../protocol/tools.ts";

/** Stands in `state.model` until a model is chosen. */
export const NO_MODEL: Model = {
  provider: "unknown",
  id: "unknown",
  name: "unknown",
  api: "unknown",
  baseUrl: "",
  contextWindow: 0,
  maxTokens: 0,
  input: [],
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  reasoning: false,
};

export type AgentInitialState = Partial<
  Pick<AgentState, "systemPrompt" | "model" | "thinkingLevel" | "tools" | "messages">
>;

/** What an agent knows. A list that is assigned to it is copied. */
export class AgentState {
  model: Model;
  thinkingLevel: ThinkingLevel;
  isStreaming = false;
  streamingMessage?: AgentMessage;
  pendingToolCalls = new Set<string>();
  /** Why the last turn failed, if it did. */
  errorMessage?: string;
  #tools: AgentTool[];
  #messages: AgentMessage[];

  constructor({
    systemPrompt,
    model = NO_MODEL,
    thinkingLevel = "off",
    tools = [],
    messages = [],
  }: AgentInitialState = {}) {
    this.model = model;
    this.thinkingLevel = thinkingLevel;
    this.#tools = [...tools];
    const head = messages[0]?.role === "system" ? undefined : createInitialSystemMessage(systemPrompt, tools);
    this.#messages = head ? [head, ...messages] : [...messages];
  }

  /** As the system messages so far add up. Append another to change it. */
  get systemPrompt(): string {
    return getCurrentSystemPrompt(this.#messages);
  }

  get tools(): AgentTool[] {
    return this.#tools;
  }

  set tools(tools: AgentTool[]) {
    this.#tools = [...tools];
  }

  get messages(): AgentMessage[] {
    return this.#messages;
  }

  set messages(messages: AgentMessage[]) {
    this.#messages = [...messages];
  }
}

export function applyEvent(state: AgentState, event: AgentEvent): void {
  switch (event.type) {
    case "message_start":
    case "message_update":
      state.streamingMessage = event.message;
      break;
    case "message_end":
      state.streamingMessage = undefined;
      state.messages.push(event.message);
      break;
    case "tool_execution_start":
      state.pendingToolCalls.add(event.toolCallId);
      break;
    case "tool_execution_end":
      state.pendingToolCalls.delete(event.toolCallId);
      break;
    case "turn_end":
      if (event.message.role === "assistant") state.errorMessage = event.message.errorMessage;
  }
}
