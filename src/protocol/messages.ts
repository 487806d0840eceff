import type { Model, ThinkingLevel } from "./model.ts";
import type { Tool } from "./tools.ts";

export type JsonValue = null | boolean | number | string | readonly JsonValue[] | JsonObject;
export type JsonObject = { [key: string]: JsonValue };

/** Every `*Signature` field is opaque, and goes back only to the provider that made it. */
export interface TextContent {
  type: "text";
  text: string;
  textSignature?: string;
}

export interface ThinkingContent {
  type: "thinking";
  thinking: string;
  thinkingSignature?: string;
  /** The provider withheld the text; the signature holds it in encrypted form. */
  redacted?: boolean;
}

export interface ImageContent {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface ToolCall {
  type: "toolCall";
  id: string;
  name: string;
  arguments: Record<string, any>;
  /** Why the model's arguments could not be parsed. Such a call is answered with an error and never runs. */
  argumentsError?: string;
  thoughtSignature?: string;
  namespace?: string;
}

export type Content = TextContent | ImageContent;

export const imagesIn = (content: string | Content[]): ImageContent[] =>
  Array.isArray(content) ? content.filter((block) => block.type === "image") : [];

/** Token counts do not overlap: `input` leaves out what the cache read or wrote. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The share of `cacheWrite` that is kept for an hour. */
  cacheWrite1h?: number;
  /** The share of `output` spent on thinking. */
  reasoning?: number;
  totalTokens: number;
  /** US dollars. */
  cost: Record<"input" | "output" | "cacheRead" | "cacheWrite" | "total", number> & { totalFromProvider?: boolean };
}

export type StopReason = "pending" | "stop" | "length" | "toolUse" | "error" | "aborted" | "deferred";

interface Timed {
  /** Unix milliseconds. */
  timestamp: number;
}

/** The first one declares the prompt and tools. Each later one is a patch; a `null` section is removed. */
export interface SystemMessage extends Timed {
  role: "system";
  content: string | TextContent[];
  sections?: Record<string, string | null>;
  toolsAdded?: Tool[];
  toolsRemoved?: { name: string }[];
}

export interface UserMessage extends Timed {
  role: "user";
  content: string | Content[];
}

export interface AssistantMessageDiagnostic extends Timed {
  type: string;
  error?: { name?: string; message: string; stack?: string; code?: string | number };
  details?: JsonObject;
}

export interface AssistantMessage extends Timed {
  role: "assistant";
  content: (TextContent | ThinkingContent | ToolCall)[];
  api: string;
  provider: string;
  model: string;
  usage: Usage;
  stopReason: StopReason;
  errorMessage?: string;
  rawStopReason?: string;
  responseId?: string;
  responseModel?: string;
  thinkingLevel?: ThinkingLevel;
  providerThinkingLevel?: string;
  diagnostics?: AssistantMessageDiagnostic[];
  endTurn?: boolean;
  durationMs?: number;
}

export interface NestedToolCallRecord {
  id: string;
  name: string;
  status: "ok" | "error" | "unfinished";
  arguments?: JsonObject;
  argumentsBytes?: number;
  error?: string;
  durationMs?: number;
}

export interface ToolResultMessage<Details = any> extends Timed {
  role: "toolResult";
  toolCallId: string;
  toolName: string;
  content: Content[];
  isError: boolean;
  details?: Details;
  /** Model work that the tool did itself. */
  usage?: Usage;
  nestedCalls?: { calls: NestedToolCallRecord[]; complete: boolean };
  durationMs?: number;
}

/** What a model can be sent. */
export type Message = SystemMessage | UserMessage | AssistantMessage | ToolResultMessage;

export interface BashResult {
  /** Cleaned, and cut to its end if it is long. */
  output: string;
  /** `undefined` for a cancelled command. */
  exitCode: number | undefined;
  cancelled: boolean;
  truncated: boolean;
  fullOutputPath?: string;
  fullOutputError?: string;
}

/** A command that the user ran, not the model. */
export interface BashExecutionMessage extends BashResult, Timed {
  role: "bashExecution";
  command: string;
  excludeFromContext?: boolean;
}

export interface CustomMessage<Details = unknown> extends Timed {
  role: "custom";
  customType: string;
  content: string | Content[];
  display: boolean;
  details?: Details;
}

export interface BranchSummaryMessage extends Timed {
  role: "branchSummary";
  summary: string;
  fromId: string | null;
}

export interface CompactionSummaryMessage extends Timed {
  role: "compactionSummary";
  summary: string;
  tokensBefore: number;
}

/** Roles that become a `Message` before a request. A program adds its own by declaration merging. */
export interface CustomAgentMessages {
  bashExecution: BashExecutionMessage;
  custom: CustomMessage;
  branchSummary: BranchSummaryMessage;
  compactionSummary: CompactionSummaryMessage;
}

export type AgentMessage = Message | CustomAgentMessages[keyof CustomAgentMessages];

/** A reply that broke off. It stays in the log, and no model is shown it. */
export function hasFailed({ stopReason }: AssistantMessage): boolean {
  return stopReason === "error" || stopReason === "aborted";
}

/** All that was sent, whether or not the provider's cache had it. */
export function promptTokens(usage: Pick<Usage, "input" | "cacheRead" | "cacheWrite">): number {
  return usage.input + usage.cacheRead + usage.cacheWrite;
}

export function emptyUsage(): Usage {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost };
}

/** A model's reply before anything of it has arrived. */
export function emptyReply({ api, provider, id: model }: Model): AssistantMessage {
  const usage = emptyUsage();
  return { role: "assistant", content: [], api, provider, model, usage, stopReason: "pending", timestamp: Date.now() };
}

type MessageContent = string | readonly (Content | AssistantMessage["content"][number])[];

/** The text blocks of a message's content, joined by newlines. */
export function textOf(content: MessageContent, separator = "\n"): string {
  if (typeof content === "string") return content;
  if (content.length === 1 && content[0]?.type === "text") return content[0].text ?? "";
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join(separator);
}
