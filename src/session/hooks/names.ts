import { nearestNames } from "../../ai/models/names.ts";
import type { HookType } from "./events.ts";

// A record, so that the compiler insists on every hook.
const EMITTED: Record<HookType, true> = {
  project_trust: true,
  resources_discover: true,
  mcp_servers_change: true,
  session_start: true,
  session_info_changed: true,
  session_before_switch: true,
  session_before_fork: true,
  session_before_compact: true,
  session_compact: true,
  session_compact_failed: true,
  session_before_tree: true,
  session_tree: true,
  session_shutdown: true,
  model_select: true,
  thinking_level_select: true,
  ui_prompt_start: true,
  ui_prompt_end: true,
  user_bash: true,
  input: true,
  before_agent_start: true,
  agent_start: true,
  turn_start: true,
  context: true,
  context_with_system: true,
  before_provider_headers: true,
  before_provider_request: true,
  after_provider_response: true,
  provider_stream_event: true,
  message_start: true,
  message_update: true,
  message_end: true,
  tool_execution_start: true,
  tool_call: true,
  tool_execution_update: true,
  tool_result: true,
  tool_execution_end: true,
  turn_end: true,
  agent_end: true,
  agent_before_settle: true,
  agent_settled: true,
  cache_warming_decision: true,
};

export const isHook = (name: string): name is HookType => Object.hasOwn(EMITTED, name);

export const noSuchHook = (name: string): string =>
  `There is no event "${name}". The nearest are ${nearestNames(String(name), Object.keys(EMITTED))}.`;

/** Whether `name` differs from an event's only in case, in punctuation, and in one letter or a swap of two. */
export function isMisspeltHook(name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  const lessOne = (text: string): string[] => [
    text,
    ...[...text].map((_, at) => text.slice(0, at) + text.slice(at + 1)),
  ];
  const typed = new Set(lessOne(letters(String(name))));
  return Object.keys(EMITTED).some((known) => lessOne(letters(known)).some((form) => typed.has(form)));
}
