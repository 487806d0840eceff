import type { ToolCallHooks } from "../../agent/types.ts";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { holdsNote, NOTE_REFUSAL } from "../cost/notes.ts";
import type { Needs } from "../host.ts";
import type { Caller, SystemPrompt } from "../prompt/system-prompt.ts";
import { callingSession } from "./host.ts";
import type { ToolSet } from "./tool-set.ts";

export type CallHooksHost = Caller &
  Needs<"log" | "hooks" | "secrets" | "mask" | "startSandbox"> & {
    tools: ToolSet;
    prompt: SystemPrompt;
    checkpoints: Checkpoints;
  };

const FILE_TOOLS = ["read", "edit", "write"];

/** What surrounds every tool call of a session, whether the model or another tool makes it. */
export function toolCallHooks(session: CallHooksHost, parentToolCallId?: string): ToolCallHooks {
  const { hooks } = session;
  const isNested = parentToolCallId !== undefined;
  const nested = isNested ? { parentToolCallId } : {};
  return {
    missingToolError: ({ name }) =>
      session.tools.explainMissing(name) ?? (isNested ? undefined : session.tools.substitute(name)),

    async beforeToolCall({ toolCall: { id: toolCallId, name: toolName }, args }) {
      if (holdsNote(session.log, args)) return { block: true, reason: NOTE_REFUSAL };
      // Nothing acts on the world before the log has the call.
      await session.log.flush();
      const call = { toolCallId, toolName, ...nested, input: args as Record<string, unknown> };
      if (!takesMasks(session, toolName)) session.secrets?.refuseMasks(args);
      const verdict = hooks.has("tool_call") ? await hooks.emit({ type: "tool_call", ...call }) : undefined;
      if (!verdict?.block && session.checkpoints.isNeededFor(toolName, call.input)) {
        if (toolName === "bash") await session.startSandbox?.();
        await session.checkpoints.beforeCommand(toolCallId);
      }
      return verdict && session.mask(verdict);
    },

    async afterToolCall({ toolCall: { id: toolCallId, name: toolName }, args, result, isError }) {
      await session.prompt.followCall({ name: toolName, arguments: args as object }, callingSession() ?? session);
      const { content, details, structuredContent, usage } = result;
      const raw = { content, details, structuredContent };
      const file = FILE_TOOLS.includes(toolName) ? String((args as { path?: unknown }).path) : undefined;
      const masked = session.secrets?.mask(raw, file) ?? session.mask(raw);
      const ifMasked = masked === raw ? undefined : masked;
      // A handler that formats what was written is part of the call.
      const ended = (): Promise<void> | undefined => session.checkpoints.afterCall(toolCallId);
      if (!hooks.has("tool_result")) {
        await ended();
        return ifMasked;
      }
      const call = { toolCallId, toolName, ...nested, input: args as Record<string, unknown> };
      const changes = await hooks.emit({ type: "tool_result", ...call, ...masked, usage, isError }).finally(ended);
      if (!changes) return ifMasked;
      // Structured content is dropped with the text that it came with, unless a handler gives both.
      const kept = changes.content && ifMasked ? { ...ifMasked, structuredContent: undefined } : ifMasked;
      const given = Object.entries(session.mask(changes)).filter(([, value]) => value !== undefined);
      return { ...kept, ...Object.fromEntries(given) };
    },
  };
}

/** Rein's `edit` and `write` turn a mask back into its value, and a script's calls are checked one by one. */
function takesMasks({ tools }: CallHooksHost, name: string): boolean {
  const tool = tools.get(name);
  if (tool?.effect === "read" || name === "codemode") return true;
  const source = tools.entries.find((entry) => entry.definition === tool)?.sourceInfo.source;
  // A tool without an entry is the one that takes a typed result.
  return source === undefined || (source === "builtin" && FILE_TOOLS.includes(name));
}
