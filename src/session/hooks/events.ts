import type * as Run from "./run-events.ts";
import type * as Session from "./session-events.ts";
import type * as Tool from "./tool-events.ts";

/** Every hook: its event, then what a handler may return. */
interface HookTable {
  project_trust: [Session.ProjectTrustEvent, Session.ProjectTrustEventResult];
  resources_discover: [Session.ResourcesDiscoverEvent, Session.ResourcesDiscoverResult];
  mcp_servers_change: [Session.McpServersChangeEvent];
  session_start: [Session.SessionStartEvent];
  session_info_changed: [Session.SessionInfoChangedEvent];
  session_before_switch: [Session.SessionBeforeSwitchEvent, Session.SessionBeforeSwitchResult];
  session_before_fork: [Session.SessionBeforeForkEvent, Session.SessionBeforeForkResult];
  session_before_compact: [Session.SessionBeforeCompactEvent, Session.SessionBeforeCompactResult];
  session_compact: [Session.SessionCompactEvent];
  session_compact_failed: [Session.SessionCompactFailedEvent];
  session_before_tree: [Session.SessionBeforeTreeEvent, Session.SessionBeforeTreeResult];
  session_tree: [Session.SessionTreeEvent];
  session_shutdown: [Session.SessionShutdownEvent];
  model_select: [Session.ModelSelectEvent];
  thinking_level_select: [Session.ThinkingLevelSelectEvent];
  ui_prompt_start: [Session.UIPromptStartEvent];
  ui_prompt_end: [Session.UIPromptEndEvent];
  user_bash: [Session.UserBashEvent, Session.UserBashEventResult];
  input: [Session.InputEvent, Session.InputEventResult];
  before_agent_start: [Run.BeforeAgentStartEvent, Run.BeforeAgentStartEventResult];
  agent_start: [Run.AgentStartEvent];
  turn_start: [Run.TurnStartEvent];
  context: [Run.ContextEvent, Run.ContextEventResult];
  context_with_system: [Run.ContextWithSystemEvent, Run.ContextEventResult];
  before_provider_headers: [Run.BeforeProviderHeadersEvent];
  before_provider_request: [Run.BeforeProviderRequestEvent, Run.BeforeProviderRequestEventResult];
  after_provider_response: [Run.AfterProviderResponseEvent];
  provider_stream_event: [Run.ProviderStreamEvent];
  message_start: [Run.MessageStartEvent];
  message_update: [Run.MessageUpdateEvent];
  message_end: [Run.MessageEndEvent, Run.MessageEndEventResult];
  tool_execution_start: [Tool.ToolExecutionStartEvent];
  tool_call: [Tool.ToolCallEvent, Tool.ToolCallEventResult];
  tool_execution_update: [Tool.ToolExecutionUpdateEvent];
  tool_result: [Tool.ToolResultEvent, Tool.ToolResultEventResult];
  tool_execution_end: [Tool.ToolExecutionEndEvent];
  turn_end: [Run.TurnEndEvent, Run.BoundaryResult];
  agent_end: [Run.AgentEndEvent];
  agent_before_settle: [Run.AgentBeforeSettleEvent, Run.BoundaryResult];
  agent_settled: [Run.AgentSettledEvent];
  cache_warming_decision: [Run.CacheWarmingDecisionEvent, Run.CacheWarmingDecisionEventResult];
}

export type HookType = keyof HookTable;
export type HookEvent<Type extends HookType = HookType> = HookTable[Type][0];
export type HookResult<Type extends HookType> = HookTable[Type] extends [unknown, infer Result] ? Result : undefined;

export type ExtensionEvent = HookEvent;
export type SessionEvent = HookEvent<Extract<HookType, `session_${string}`>>;

export interface ExtensionError {
  extensionPath: string;
  /** The hook, command or call that failed. */
  event: string;
  error: string;
  stack?: string;
}
