// A conversation in the protocol's terms, whether it is happening or being replayed.
import type { SessionUpdate, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { resolvePath } from "../../disk/paths.ts";
import type { AgentMessage, Content } from "../../protocol/messages.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import { decode, encodingOf } from "../../tools/files/encoding.ts";

export type Send = (update: SessionUpdate) => void;

const KINDS: Record<string, ToolKind> = {
  read: "read",
  edit: "edit",
  write: "edit",
  bash: "execute",
  grep: "search",
  find: "search",
  ls: "search",
};
const LARGEST_DIFF_BYTES = 1 << 20;

/** Sends the session's events as they happen. */
export function follow(session: AgentSession, send: Send, isBehind: () => unknown): void {
  const diffs = new Map<string, ToolCallContent[]>();
  session.hooks.on("tool_call", async ({ toolCallId, toolName, input }) => {
    const before = toolName === "write" ? await currentText(session, input) : undefined;
    diffs.set(toolCallId, diffsOf(toolName, input, session.cwd, before));
  });
  session.subscribe((event) => {
    if (event.type === "message_update") {
      const update = event.assistantMessageEvent;
      if (update.type === "text_delta") send(said("agent_message_chunk", update.delta));
      if (update.type === "thinking_delta") send(said("agent_thought_chunk", update.delta));
    } else if (event.type === "message_end" && event.message.role === "custom") {
      replay([event.message], session.cwd, send);
    } else if (event.type === "tool_execution_start") {
      send(callBegun(event.toolCallId, event.toolName, event.args, session.cwd));
    } else if (event.type === "tool_execution_update" && !isBehind()) {
      const content = shown(event.partialResult?.content);
      send({ sessionUpdate: "tool_call_update", toolCallId: event.toolCallId, content });
    } else if (event.type === "tool_execution_end") {
      const { toolCallId, result, isError } = event;
      send(callEnded(toolCallId, result.content, isError, diffs.get(toolCallId)));
      diffs.delete(toolCallId);
    } else if (event.type === "session_info_changed") {
      send({ sessionUpdate: "session_info_update", title: event.name ?? null });
    }
  });
}

export function replay(messages: AgentMessage[], cwd: string, send: Send): void {
  const unanswered = new Map<string, ToolCallContent[]>();
  for (const message of messages) {
    if (message.role === "user" || (message.role === "custom" && message.display)) {
      const sessionUpdate = message.role === "user" ? "user_message_chunk" : "agent_message_chunk";
      if (typeof message.content === "string") send(said(sessionUpdate, message.content));
      else for (const block of message.content) send({ sessionUpdate, content: block });
    } else if (message.role === "toolResult") {
      send(callEnded(message.toolCallId, message.content, message.isError, unanswered.get(message.toolCallId)));
      unanswered.delete(message.toolCallId);
    } else if (message.role === "assistant") {
      for (const block of message.content) {
        if (block.type === "text") send(said("agent_message_chunk", block.text));
        else if (block.type === "thinking") send(said("agent_thought_chunk", block.thinking));
        else if (block.type === "toolCall") {
          send(callBegun(block.id, block.name, block.arguments, cwd));
          unanswered.set(block.id, diffsOf(block.name, block.arguments, cwd));
        }
      }
    }
  }
  for (const id of unanswered.keys()) send(callEnded(id, [], true));
}

export function said(
  sessionUpdate: `${"agent_message" | "agent_thought" | "user_message"}_chunk`,
  text: string,
): SessionUpdate {
  return { sessionUpdate, content: { type: "text", text } };
}

function callBegun(toolCallId: string, name: string, args: any, cwd: string): SessionUpdate {
  const subject = [args?.command, args?.pattern, args?.path].find((value) => typeof value === "string");
  const path = pathOf(args, cwd);
  return {
    sessionUpdate: "tool_call",
    toolCallId,
    name,
    title: name === "bash" ? (subject ?? name) : `${name} ${subject ?? ""}`.trim(),
    kind: Object.hasOwn(KINDS, name) ? KINDS[name] : "other",
    status: "in_progress",
    locations: path ? [{ path }] : [],
    rawInput: args,
  };
}

function callEnded(
  toolCallId: string,
  result: Content[],
  failed: boolean,
  diffs: ToolCallContent[] = [],
): SessionUpdate {
  const content = !failed && diffs.length ? diffs : shown(result);
  return { sessionUpdate: "tool_call_update", toolCallId, status: failed ? "failed" : "completed", content };
}

/** Editors draw text as Markdown, and a tool's output is not that. */
function shown(blocks: Content[] = []): ToolCallContent[] {
  return blocks.map((block) => {
    if (block.type !== "text") return { type: "content", content: block };
    const longest = (block.text.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
    const fence = "`".repeat(longest + 1);
    return { type: "content", content: { type: "text", text: `${fence}\n${block.text.trimEnd()}\n${fence}` } };
  });
}

function diffsOf(name: string, args: any, cwd: string, before?: string): ToolCallContent[] {
  const path = pathOf(args, cwd);
  const changes = name === "write" ? [{ oldText: before ?? null, newText: args?.content }] : args?.edits;
  if (!path || KINDS[name] !== "edit" || !Array.isArray(changes)) return [];
  return changes
    .filter((change) => typeof change?.newText === "string")
    .map(({ oldText, newText }) => ({ type: "diff", path, oldText, newText }));
}

function pathOf(args: any, cwd: string): string | undefined {
  return typeof args?.path === "string" ? resolvePath(args.path, cwd) : undefined;
}

async function currentText({ environment, cwd }: AgentSession, args: unknown): Promise<string | undefined> {
  try {
    const path = pathOf(args, cwd) ?? "";
    const info = await environment.stat(path);
    if (info?.kind !== "file" || info.size > LARGEST_DIFF_BYTES) return undefined;
    const bytes = await environment.readFile(path);
    return decode(bytes, encodingOf(bytes));
  } catch {
    // The tool meets the same obstacle, and reports it.
    return undefined;
  }
}
