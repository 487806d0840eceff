// Events of one run, from the prompt to the moment that nothing more will happen by itself.

import type { ProjectedSessionEntry } from "../../log/context.ts";
import type { ContextEditEntry } from "../../protocol/entries.ts";
import type {
  AgentMessage,
  CustomMessage,
  ImageContent,
  Message,
  ToolResultMessage,
  Usage,
} from "../../protocol/messages.ts";
import type { AssistantMessageEvent } from "../../protocol/stream.ts";
import type { NormalizedBuildSystemPromptOptions } from "../prompt/options.ts";

export type CustomMessageDraft<Details = unknown> = Omit<CustomMessage<Details>, "role" | "timestamp">;

interface PromptState {
  type: "before_agent_start";
  /** Follows what earlier handlers did to `systemPromptOptions`. */
  readonly systemPrompt: string;
  systemPromptOptions: NormalizedBuildSystemPromptOptions;
}
export type BeforeAgentStartUserEvent = PromptState & { messageType: "user"; prompt: string; images?: ImageContent[] };
export type BeforeAgentStartCustomEvent = PromptState & { messageType: "custom"; message: CustomMessage };
export type BeforeAgentStartEvent = BeforeAgentStartUserEvent | BeforeAgentStartCustomEvent;
export type BeforeAgentStartEventResult = { message?: CustomMessageDraft; systemPrompt?: string };

export type AgentStartEvent = { type: "agent_start" };
export type AgentEndEvent = { type: "agent_end"; messages: AgentMessage[] };
export type AgentSettledEvent = { type: "agent_settled"; aborted: boolean };
export type TurnStartEvent = { type: "turn_start"; turnIndex: number; timestamp: number };

export type CustomEntryDraft = { type: "custom"; customType: string; data?: unknown };
export type CustomMessageEntryDraft = CustomMessageDraft & { type: "custom_message" };
export type ContextEditEntryDraft = Pick<ContextEditEntry, "type" | "targetId" | "replacement">;
export interface CompactionEntryDraft {
  type: "compaction";
  summary: string;
  /** `null` keeps nothing but the summary. */
  firstKeptEntryId: string | null;
  details?: unknown;
  usage?: Usage;
}
export type SessionBoundaryDraft =
  CustomEntryDraft | CustomMessageEntryDraft | ContextEditEntryDraft | CompactionEntryDraft;

/** The context as it would be with the proposed entries. */
export interface BoundaryContextPreview {
  contextEntries: ProjectedSessionEntry[];
  contextMessages: AgentMessage[];
  llmMessages: Message[];
  pendingMessages: AgentMessage[];
  canContinue: boolean;
}

export type AgentActivityOutcome = "completed" | "aborted" | "error";

/** At a boundary, handlers propose entries to append and may ask for one more request. */
export interface BoundaryState {
  entries: SessionBoundaryDraft[];
  continue: boolean;
  context: BoundaryContextPreview;
  outcome: AgentActivityOutcome;
}
export type BoundaryResult = { entries?: SessionBoundaryDraft[]; continue?: boolean };

export interface TurnEndEvent extends BoundaryState {
  type: "turn_end";
  turnIndex: number;
  message: AgentMessage;
  messageEntryId: string;
  toolResults: ToolResultMessage[];
  toolResultEntryIds: string[];
}
export type TurnEndEventResult = BoundaryResult;
export type AgentBeforeSettleEvent = BoundaryState & { type: "agent_before_settle" };
export type AgentBeforeSettleEventResult = BoundaryResult;

export type MessageStartEvent = { type: "message_start"; message: AgentMessage };
export type MessageUpdateEvent = {
  type: "message_update";
  message: AgentMessage;
  assistantMessageEvent: AssistantMessageEvent;
};
export type MessageEndEvent = { type: "message_end"; message: AgentMessage };
export type MessageEndEventResult = { message?: AgentMessage };

/** A copy of the conversation without its system messages, for one request. */
export type ContextEvent = { type: "context"; messages: AgentMessage[] };
/** The same after every `context` handler, with the system messages. */
export type ContextWithSystemEvent = { type: "context_with_system"; messages: AgentMessage[] };
export type ContextEventResult = { messages?: AgentMessage[] };

/** Change `headers` in place; `null` removes one. */
export type BeforeProviderHeadersEvent = { type: "before_provider_headers"; headers: Record<string, string | null> };
export type BeforeProviderRequestEvent = { type: "before_provider_request"; payload: unknown };
export type BeforeProviderRequestEventResult = unknown;
export type AfterProviderResponseEvent = {
  type: "after_provider_response";
  status: number;
  headers: Record<string, string>;
};
export type ProviderStreamEvent = {
  type: "provider_stream_event";
  provider: string;
  api: string;
  model: string;
  data: unknown;
};

export interface CacheWarmingDecisionEvent {
  type: "cache_warming_decision";
  action: "warm" | "stop";
  warmCost: number;
  missCost: number;
  continuationProbability: number;
}
export type CacheWarmingDecisionEventResult = { action?: "warm" | "stop" };
