// `event.toolName === "bash"` cannot narrow an event, since a custom tool's name is any string. These can.
import type { BuiltInToolCallEvent, ToolCallEvent, ToolCallOf, ToolResultEvent } from "../session/hooks/tool-events.ts";

export function isToolCallEventType<Name extends BuiltInToolCallEvent["toolName"]>(
  toolName: Name,
  event: ToolCallEvent,
): event is Extract<BuiltInToolCallEvent, { toolName: Name }>;
export function isToolCallEventType<Name extends string, Input extends Record<string, unknown>>(
  toolName: Name,
  event: ToolCallEvent,
): event is ToolCallOf<Name, Input>;
export function isToolCallEventType(toolName: string, event: ToolCallEvent): boolean {
  return event.toolName === toolName;
}

type ResultGuard<Name> = (event: ToolResultEvent) => event is Extract<ToolResultEvent, { toolName: Name }>;

const resultOf =
  <Name extends string>(toolName: Name): ResultGuard<Name> =>
  (event): event is Extract<ToolResultEvent, { toolName: Name }> =>
    event.toolName === toolName;

export const isBashToolResult = resultOf("bash");
export const isPowerShellToolResult = resultOf("powershell");
export const isReadToolResult = resultOf("read");
export const isEditToolResult = resultOf("edit");
export const isWriteToolResult = resultOf("write");
export const isGrepToolResult = resultOf("grep");
export const isFindToolResult = resultOf("find");
export const isLsToolResult = resultOf("ls");
