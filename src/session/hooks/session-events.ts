// Events about a session as a whole: its start and end, its tree, its model, and what the user does between runs.
import type { BranchSummaryEntry, CompactionEntry, SessionEntry } from "../../protocol/entries.ts";
import type { CompactionReason, CompactionResult } from "../../protocol/events.ts";
import type { BashResult, ImageContent, Usage } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { BashOperations } from "../../tools/types.ts";
import type { CompactionPreparation } from "../compaction/prepare.ts";
import type { RegisteredMcpServer } from "./mcp.ts";

export type ProjectTrustEvent = { type: "project_trust"; cwd: string };
export type ProjectTrustEventDecision = "yes" | "no" | "undecided";
export type ProjectTrustEventResult = { trusted: ProjectTrustEventDecision; remember?: boolean };

export type ResourcesDiscoverEvent = { type: "resources_discover"; cwd: string; reason: "startup" | "reload" };
export type ResourcesDiscoverResult = { skillPaths?: string[]; promptPaths?: string[]; themePaths?: string[] };

export type McpServersChangeEvent = { type: "mcp_servers_change"; servers: RegisteredMcpServer[] };

type Replacement = "reload" | "new" | "resume" | "fork";
export type SessionStartEvent = {
  type: "session_start";
  reason: "startup" | Replacement;
  previousSessionFile?: string;
};
export type SessionShutdownEvent = {
  type: "session_shutdown";
  reason: "quit" | Replacement;
  targetSessionFile?: string;
};
export type SessionInfoChangedEvent = { type: "session_info_changed"; name: string | undefined };

export type SessionBeforeSwitchEvent = {
  type: "session_before_switch";
  reason: "new" | "resume";
  targetSessionFile?: string;
};
export type SessionBeforeSwitchResult = { cancel?: boolean };

export type SessionBeforeForkEvent = { type: "session_before_fork"; entryId: string; position: "before" | "at" };
export type SessionBeforeForkResult = { cancel?: boolean; skipConversationRestore?: boolean };

interface CompactionCause {
  reason: CompactionReason;
  /** The request that overflowed is sent again afterwards. */
  willRetry: boolean;
}

export interface SessionBeforeCompactEvent extends CompactionCause {
  type: "session_before_compact";
  preparation: CompactionPreparation;
  branchEntries: SessionEntry[];
  customInstructions?: string;
  signal: AbortSignal;
}
export type SessionBeforeCompactResult = { cancel?: boolean; compaction?: CompactionResult };

export interface SessionCompactEvent extends CompactionCause {
  type: "session_compact";
  compactionEntry: CompactionEntry;
  fromExtension: boolean;
}

export interface SessionCompactFailedEvent extends CompactionCause {
  type: "session_compact_failed";
  errorMessage?: string;
  aborted: boolean;
  fromExtension: boolean;
}

export interface BranchSummaryChoices {
  customInstructions?: string;
  /** `customInstructions` is the whole request for a summary, not an addition to the usual one. */
  replaceInstructions?: boolean;
  label?: string;
}

export interface TreePreparation extends BranchSummaryChoices {
  targetId: string;
  oldLeafId: string | null;
  commonAncestorId: string | null;
  entriesToSummarize: SessionEntry[];
  userWantsSummary: boolean;
}

export type SessionBeforeTreeEvent = { type: "session_before_tree"; preparation: TreePreparation; signal: AbortSignal };
export interface SessionBeforeTreeResult extends BranchSummaryChoices {
  cancel?: boolean;
  summary?: { summary: string; details?: unknown; usage?: Usage };
}

export interface SessionTreeEvent {
  type: "session_tree";
  newLeafId: string | null;
  oldLeafId: string | null;
  summaryEntry?: BranchSummaryEntry;
  fromExtension?: boolean;
}

export type ModelSelectSource = "set" | "cycle" | "restore";
export type ModelSelectEvent = {
  type: "model_select";
  model: Model;
  previousModel: Model | undefined;
  source: ModelSelectSource;
};
export type ThinkingLevelSelectEvent = {
  type: "thinking_level_select";
  level: ThinkingLevel;
  previousLevel: ThinkingLevel;
};

export type InputSource = "interactive" | "rpc" | "extension";
export interface InputEvent {
  type: "input";
  /** As typed: skills and templates are not expanded yet. */
  text: string;
  images?: ImageContent[];
  source: InputSource;
  streamingBehavior?: "steer" | "followUp";
}
export type InputEventResult =
  { action: "continue" } | { action: "handled" } | { action: "transform"; text: string; images?: ImageContent[] };

export type UserBashEvent = { type: "user_bash"; command: string; excludeFromContext: boolean; cwd: string };
export type UserBashEventResult =
  { operations: BashOperations; result?: never } | { result: BashResult; operations?: never };

export type UIPromptKind = "select" | "confirm" | "input" | "editor" | "custom";
type UIPrompt = { reason: "ui_prompt"; kind: UIPromptKind; title?: string };
export type UIPromptStartEvent = UIPrompt & { type: "ui_prompt_start" };
export type UIPromptEndEvent = UIPrompt & { type: "ui_prompt_end" };
