export { Agent, type AgentOptions } from "../../agent/agent.ts";
export { runAgentLoop, runAgentLoopContinue } from "../../agent/loop.ts";
export { agentLoop, agentLoopContinue } from "../../agent/loop-stream.ts";
export type { AgentInitialState, AgentState } from "../../agent/state.ts";
export { type RunToolCallOptions, runToolCall } from "../../agent/tool-call.ts";
export type * from "../../agent/types.ts";
export type { AgentEvent } from "../../protocol/events.ts";
export type { AgentMessage, CustomAgentMessages } from "../../protocol/messages.ts";
export type { ThinkingLevel } from "../../protocol/model.ts";
export type { StreamFn } from "../../protocol/stream.ts";
export type {
  AgentTool,
  AgentToolResult,
  AgentToolUpdateCallback,
  ToolArguments as AgentToolParams,
  ToolEffect,
  ToolExecutionMode,
} from "../../protocol/tools.ts";
