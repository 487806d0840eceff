import type { SettingsManager } from "../../config/settings/manager.ts";
import type { SessionManager } from "../../log/session-manager.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { Message } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { StreamFn, StreamOptions } from "../../protocol/stream.ts";
import type { Hooks } from "../hooks/hooks.ts";

export type CompactionEvent = Extract<AgentSessionEvent, { type: `compaction_${string}` | `summarization_${string}` }>;

/** What compaction and moves in the tree need of a session. */
export interface CompactionHost {
  readonly log: SessionManager;
  readonly hooks: Hooks;
  readonly settings: SettingsManager;
  model(): Model | undefined;
  thinkingLevel(): ThinkingLevel;
  /** Finds the credential itself. */
  stream: StreamFn;
  /** Clears old tool output, where that pays or makes enough room. */
  clear(): Promise<void>;
  /** The conversation as the provider has cached it, if that is cheaper to send than a transcript of so many tokens. */
  cachedConversation(transcriptTokens: number): Promise<Message[] | undefined>;
  cacheOptions(model: Model): StreamOptions;
  /** `reference` is `provider/id`, or an id alone. */
  findModel(reference: string): Model | undefined;
  /** Takes secrets out of what an extension has written. */
  mask(text: string): string;
  emit(event: CompactionEvent): void;
  /** The log's context has changed other than by growing, so the agent's messages must be read from it again. */
  contextChanged(): void;
  /** A compaction or a move is over, however it ended. */
  finished?(): void;
}
