import type { AgentEvent } from "../../protocol/events.ts";
import type { Content, JsonValue, Usage } from "../../protocol/messages.ts";
import type {
  BashToolDetails,
  BashToolInput,
  EditToolDetails,
  EditToolInput,
  FindToolDetails,
  FindToolInput,
  GrepToolDetails,
  GrepToolInput,
  LsToolDetails,
  LsToolInput,
  ReadToolDetails,
  ReadToolInput,
  WriteToolInput,
} from "../../tools/types.ts";

interface Call<Name extends string = string> {
  toolName: Name;
  toolCallId: string;
  /** Present when a tool made the call, not the model. */
  parentToolCallId?: string;
}

export type ToolExecutionStartEvent = Extract<AgentEvent, { type: "tool_execution_start" }>;
export type ToolExecutionUpdateEvent = Extract<AgentEvent, { type: "tool_execution_update" }>;
export type ToolExecutionEndEvent = Extract<AgentEvent, { type: "tool_execution_end" }>;

/** A change to `input` reaches later handlers and the tool, and is not validated again. */
export type ToolCallOf<Name extends string, Input> = Call<Name> & { type: "tool_call"; input: Input };

export type BashToolCallEvent = ToolCallOf<"bash", BashToolInput>;
export type PowerShellToolCallEvent = ToolCallOf<"powershell", BashToolInput>;
export type ReadToolCallEvent = ToolCallOf<"read", ReadToolInput>;
export type EditToolCallEvent = ToolCallOf<"edit", EditToolInput>;
export type WriteToolCallEvent = ToolCallOf<"write", WriteToolInput>;
export type GrepToolCallEvent = ToolCallOf<"grep", GrepToolInput>;
export type FindToolCallEvent = ToolCallOf<"find", FindToolInput>;
export type LsToolCallEvent = ToolCallOf<"ls", LsToolInput>;
export type CustomToolCallEvent = ToolCallOf<string, Record<string, unknown>>;
export type BuiltInToolCallEvent =
  | BashToolCallEvent
  | PowerShellToolCallEvent
  | ReadToolCallEvent
  | EditToolCallEvent
  | WriteToolCallEvent
  | GrepToolCallEvent
  | FindToolCallEvent
  | LsToolCallEvent;
export type ToolCallEvent = BuiltInToolCallEvent | CustomToolCallEvent;
export type ToolCallEventResult = { block?: boolean; reason?: string; terminate?: boolean };

interface ToolResultOf<Name extends string, Details> extends Call<Name> {
  type: "tool_result";
  input: Record<string, unknown>;
  content: Content[];
  details: Details | undefined;
  structuredContent?: JsonValue;
  isError: boolean;
  usage?: Usage;
}

export type BashToolResultEvent = ToolResultOf<"bash", BashToolDetails>;
export type PowerShellToolResultEvent = ToolResultOf<"powershell", BashToolDetails>;
export type ReadToolResultEvent = ToolResultOf<"read", ReadToolDetails>;
export type EditToolResultEvent = ToolResultOf<"edit", EditToolDetails>;
export type WriteToolResultEvent = ToolResultOf<"write", undefined>;
export type GrepToolResultEvent = ToolResultOf<"grep", GrepToolDetails>;
export type FindToolResultEvent = ToolResultOf<"find", FindToolDetails>;
export type LsToolResultEvent = ToolResultOf<"ls", LsToolDetails>;
export type CustomToolResultEvent = ToolResultOf<string, unknown>;
export type ToolResultEvent =
  | BashToolResultEvent
  | PowerShellToolResultEvent
  | ReadToolResultEvent
  | EditToolResultEvent
  | WriteToolResultEvent
  | GrepToolResultEvent
  | FindToolResultEvent
  | LsToolResultEvent
  | CustomToolResultEvent;

/** New `content` without `structuredContent` drops the latter, which may hold what the handler removed. */
export type ToolResultEventResult = Partial<
  Pick<CustomToolResultEvent, "content" | "details" | "structuredContent" | "isError" | "usage">
>;
