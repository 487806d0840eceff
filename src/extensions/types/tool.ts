import type { Static, TSchema } from "typebox";
import type { SourceInfo } from "../../config/resources/types.ts";
import type { Theme } from "../../config/theme/theme.ts";
import type {
  AgentToolResult,
  AgentToolUpdateCallback,
  Tool,
  ToolEffect,
  ToolExecutionMode,
} from "../../protocol/tools.ts";
import type { ToolExposure, ToolLoadout, ToolLoadoutChanges, ToolNamespace } from "../../session/tools/types.ts";
import type { Component } from "../../tui/contract.ts";
import type { ExtensionToolContext } from "./context.ts";
import type { ToolRenderContext, ToolRenderResultOptions } from "./render.ts";

export type { ToolExposure, ToolLoadout, ToolLoadoutChanges, ToolNamespace };

/** Claims of the tool's author, as in MCP. Nothing checks them. */
export type ToolAnnotations = Partial<
  Record<"readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint", boolean>
>;

export type PendingNamespace = { namespace: ToolNamespace; ready: Promise<void> };

export interface ToolDefinition<Params extends TSchema = TSchema, Details = unknown, State = any> extends Tool<Params> {
  label: string;
  /** The tool's line in the system prompt. Without one it is only declared. */
  promptSnippet?: string;
  /** Rules for the system prompt while the tool is active. Each must name the tool. */
  promptGuidelines?: string[];
  /** The schema of `structuredContent`. */
  outputSchema?: TSchema;
  exposure?: ToolExposure;
  namespace?: ToolNamespace;
  annotations?: ToolAnnotations;
  /** `false` registers the tool without activating it. */
  defaultActive?: boolean;
  effect?: ToolEffect;
  executionMode?: ToolExecutionMode;
  /** Mends raw arguments before they are validated. */
  prepareArguments?: (raw: unknown) => Static<Params>;
  /** For a tool that calls others: the words of `input` that may name them. */
  reachesTools?: (input: Record<string, unknown>) => "all" | readonly string[];
  /** Changes how the active tools are presented, whenever they change. */
  prepareLoadout?: (loadout: ToolLoadout) => ToolLoadoutChanges | undefined;
  /** What to tell a model that called a tool which it does not have. */
  directCallError?: (toolName: string, loadout: ToolLoadout) => string | undefined;
  execute(
    callId: string,
    args: Static<Params>,
    signal: AbortSignal | undefined,
    onUpdate: AgentToolUpdateCallback<Details> | undefined,
    ctx: ExtensionToolContext,
  ): Promise<AgentToolResult<Details>>;
  /** `self` leaves the frame around a call to its renderers. */
  renderShell?: "default" | "self";
  renderCall?: (args: Static<Params>, theme: Theme, context: ToolRenderContext<State, Static<Params>>) => Component;
  renderResult?: (
    result: AgentToolResult<Details>,
    options: ToolRenderResultOptions,
    theme: Theme,
    context: ToolRenderContext<State, Static<Params>>,
  ) => Component;
}

export type AnyToolDefinition = ToolDefinition<any, any, any>;
export type ToolRenderers = Pick<AnyToolDefinition, "renderShell" | "renderCall" | "renderResult">;
export type ToolRendererResolver = (
  toolName: string,
  next: () => ToolRenderers | undefined,
) => ToolRenderers | undefined;
export type RegisteredTool = { definition: ToolDefinition; sourceInfo: SourceInfo };

type Described = "name" | "description" | "parameters" | "outputSchema" | "promptGuidelines";
export interface ToolInfo extends Pick<ToolDefinition, Described | "reachesTools" | "namespace" | "annotations"> {
  exposure: ToolExposure;
  sourceInfo: SourceInfo;
}
