import type { Static, TSchema } from "typebox";
import type { Content, JsonValue, Usage } from "./messages.ts";

/** A tool as the model sees it. `parameters` is a JSON Schema. */
export interface Tool<Schema extends object = object> {
  name: string;
  description: string;
  parameters: Schema;
  constrainedSampling?:
    | false
    | { type: "json_schema"; strict: "prefer" | "require" }
    | { type: "grammar"; variants: Partial<Record<"openai_lark" | "openai_regex", string>> };
}

export interface AgentToolResult<Details = any> {
  /** For the model. */
  content: Content[];
  /** For the caller; the model never sees it. */
  details: Details;
  structuredContent?: JsonValue;
  isError?: boolean;
  usage?: Usage;
  /** Ends the run without another request, once every call of the reply has said so. */
  terminate?: boolean;
}

export type AgentToolUpdateCallback<Details = any> = (partial: AgentToolResult<Details>) => void;

export type ToolExecutionMode = "sequential" | "parallel";

export type ToolArguments<Schema> = 0 extends 1 & Schema ? any : Schema extends TSchema ? Static<Schema> : any;

/**
 * What a call does to the workspace. Calls of one reply start in order: a "write" waits for the reads and writes before
 * it, a "read" waits for the writes before it, and a tool that declares no effect waits for nothing.
 */
export type ToolEffect = "read" | "write";

export interface AgentTool<Schema extends object = any, Details = any> extends Tool<Schema> {
  label: string;
  effect?: ToolEffect;
  executionMode?: ToolExecutionMode;
  outputSchema?: object;
  /** Mends raw arguments before they are validated. */
  prepareArguments?: (raw: unknown) => ToolArguments<Schema>;
  /** `execute` checks its arguments itself, and `parameters` only describes them. */
  skipValidation?: boolean;
  execute(
    callId: string,
    args: ToolArguments<Schema>,
    signal?: AbortSignal,
    onUpdate?: AgentToolUpdateCallback<Details>,
  ): Promise<AgentToolResult<Details>>;
}
