import type { SourceInfo } from "../../config/resources/types.ts";
import type { AgentTool, AgentToolResult, AgentToolUpdateCallback } from "../../protocol/tools.ts";

/**
 * Who can call a tool. `direct`: the model and other tools. `model-only`: the model. `codemode` and `deferred`: other
 * tools, and the model once the tool is activated. `hidden`: nobody.
 */
export type ToolExposure = "direct" | "model-only" | "codemode" | "deferred" | "hidden";

export type ToolNamespace = { name: string; aliases?: readonly string[]; description?: string; instructions?: string };

/**
 * What the user's or the program's choice of tools leaves to a namespace: some tools that it names, any tool, only
 * those that are not declared to the model, or none.
 */
export type ToolAllowance = "named" | "any" | "undeclared" | "none";

/** A session's tools, as one that directs others sees them. */
export interface ToolLoadout {
  /** All that exist. */
  readonly registered: readonly AgentTool[];
  /** Those that the model is offered. */
  readonly declared: readonly AgentTool[];
  /** Those that other tools may call. */
  readonly callable: readonly AgentTool[];
  getNamespace(tool: string): ToolNamespace | undefined;
  getExposure(tool: string): ToolExposure;
  getPromptGuidelines(tool: string): readonly string[];
}

export interface ToolLoadoutChanges {
  descriptions?: Readonly<Record<string, string>>;
  /** Active tools that requests do not mention. */
  hiddenDeclarations?: readonly string[];
}

/** The part of a tool's definition that a session acts on. */
export interface SessionTool extends Omit<AgentTool, "execute"> {
  promptSnippet?: string;
  promptGuidelines?: string[];
  exposure?: ToolExposure;
  namespace?: ToolNamespace;
  defaultActive?: boolean;
  prepareLoadout?: (loadout: ToolLoadout) => ToolLoadoutChanges | undefined;
  directCallError?: (toolName: string, loadout: ToolLoadout) => string | undefined;
  execute(
    callId: string,
    args: any,
    signal: AbortSignal | undefined,
    onUpdate: AgentToolUpdateCallback | undefined,
    ctx: any,
  ): Promise<AgentToolResult>;
}

export interface ToolEntry {
  definition: SessionTool;
  /** The definition, bound to the session. */
  tool: AgentTool;
  sourceInfo: SourceInfo;
  /** Whether the tool is switched on when it first appears. */
  active: boolean;
}
