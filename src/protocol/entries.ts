import type { AgentMessage, AssistantMessage, Content, SystemMessage, Usage } from "./messages.ts";

export const CURRENT_SESSION_VERSION = 3;

/** The first record of a session. It is no part of the tree. */
export interface SessionHeader {
  type: "session";
  /** Absent in format 1. */
  version?: number;
  /** The session that this one was forked from. */
  parentSession?: string;
  id: string;
  timestamp: string;
  /** The folder in which the session began. */
  cwd: string;
}

/** What every node of the tree has. */
export interface SessionEntryBase {
  /** Unique within the session. */
  id: string;
  /** `null` for a root. */
  parentId: string | null;
  /** ISO 8601. */
  timestamp: string;
  type: string;
}

export interface SessionMessageEntry extends SessionEntryBase {
  type: "message";
  message: AgentMessage;
  /** A user's message that reached the model in the middle of its work on an earlier prompt. */
  isSteering?: boolean;
}

/** Model work that left no message. */
export interface UsageEntry extends SessionEntryBase {
  type: "usage";
  kind: string;
  provider: string;
  model: string;
  usage: Usage;
  note?: string;
}

interface SummaryEntry<Details> extends SessionEntryBase {
  summary: string;
  details?: Details;
  /** What writing the summary cost. */
  usage?: Usage;
  /** An extension wrote the summary, so `details` has that extension's shape. */
  fromHook?: boolean;
}

/** Stands in the context for everything before `firstKeptEntryId`, which is its own id when nothing is kept. */
export interface CompactionEntry<Details = unknown> extends SummaryEntry<Details> {
  type: "compaction";
  firstKeptEntryId: string;
  tokensBefore: number;
  /** All earlier system messages, folded into one. */
  systemMessage?: SystemMessage;
}

/** Tells the model what happened on the branch that ends at `fromId`. */
export interface BranchSummaryEntry<Details = unknown> extends SummaryEntry<Details> {
  type: "branch_summary";
  fromId: string;
}

/** State of an extension, or of Rein itself. The model never sees it. */
export interface CustomEntry<Data = unknown> extends SessionEntryBase {
  type: "custom";
  customType: string;
  data?: Data;
}

export interface CustomMessageEntry<Details = unknown> extends SessionEntryBase {
  type: "custom_message";
  customType: string;
  content: string | Content[];
  display: boolean;
  details?: Details;
}

export type ContextEditableContent = string | Content[] | AssistantMessage["content"];

/** Changes what the model sees of an earlier entry. A `null` replacement leaves the entry out. */
export interface ContextEditEntry extends SessionEntryBase {
  type: "context_edit";
  targetId: string;
  replacement: { content: ContextEditableContent } | null;
}

/** The model in force from here on, until a reply names another. */
export interface ModelChangeEntry extends SessionEntryBase {
  type: "model_change";
  provider: string;
  modelId: string;
}

/** The level in force from here on. Without one, it is `off`. */
export interface ThinkingLevelChangeEntry extends SessionEntryBase {
  type: "thinking_level_change";
  thinkingLevel: string;
}

export interface LabelEntry extends SessionEntryBase {
  type: "label";
  targetId: string;
  label: string | undefined;
}

export interface SessionInfoEntry extends SessionEntryBase {
  type: "session_info";
  name?: string;
}

/** A log may also hold types that are not listed here. They keep their place in the tree and are otherwise ignored. */
export type SessionEntry =
  | SessionMessageEntry
  | ThinkingLevelChangeEntry
  | ModelChangeEntry
  | UsageEntry
  | CompactionEntry
  | BranchSummaryEntry
  | CustomEntry
  | CustomMessageEntry
  | ContextEditEntry
  | LabelEntry
  | SessionInfoEntry;

export type EntryOf<Type extends SessionEntry["type"]> = Extract<SessionEntry, { type: Type }>;

export type FileEntry = SessionHeader | SessionEntry;

export interface SessionTreeNode {
  entry: SessionEntry;
  children: SessionTreeNode[];
  label?: string;
  labelTimestamp?: string;
}

/** A session as a list of sessions shows it. */
export interface SessionInfo {
  path: string;
  id: string;
  cwd: string;
  name?: string;
  parentSessionPath?: string;
  created: Date;
  modified: Date;
  messageCount: number;
  firstMessage: string;
  /** What the user and the model said, for searching. */
  allMessagesText: string;
}

export const isPrompt = (entry: SessionEntry): boolean => entry.type === "message" && entry.message.role === "user";

/** A piece of work starts here, such as one undo takes back. A steering message belongs to the prompt that it steered. */
export const startsWork = (entry: SessionEntry): boolean =>
  entry.type === "message" && entry.message.role === "user" && !entry.isSteering;

/** A custom entry that marks where a move in the tree has led. A log that is opened again goes on from its last entry. */
export const MOVE_ENTRY = "rein.move";
