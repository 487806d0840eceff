// What may be cleared from a conversation, whatever it would cost.
import type { ProjectedSessionEntry } from "../../log/context.ts";
import {
  type AgentMessage,
  type AssistantMessage,
  type Content,
  imagesIn,
  type ToolCall,
  type ToolResultMessage,
  textOf,
} from "../../protocol/messages.ts";
import { counted, oneLine } from "../../util/text.ts";
import { withoutThinking } from "../compaction/thinking.ts";
import { estimateAll } from "../compaction/tokens.ts";
import { isClearedPath, noteFor } from "./notes.ts";

/** A reply, its results, and whatever else comes before the next reply. Sizes are estimates. */
export interface Step {
  id: string;
  reply: AssistantMessage;
  /** The reply as it was written, before any edit. */
  written: AssistantMessage;
  results: { id: string; message: ToolResultMessage; call?: ToolCall; isEdited: boolean }[];
  tokens: number;
  /** The user spoke after this reply. */
  endsTurn: boolean;
}

export interface Edit {
  targetId: string;
  content: Content[] | AssistantMessage["content"];
  savedTokens: number;
}

/** The results that always stay: those of the last replies, and the last ones as far as they fit in `tokens`. */
const RECENT = { replies: 2, results: 10, tokens: 15_000 };
/** A file's text stays while one of this many last replies works on that file. */
const IN_USE_REPLIES = 10;
/** A note has a length too, and short texts are often the telling ones. */
const LEAST_SAVED_TOKENS = 30;

/** Any other tool may return the user's own words, as a question does, or instructions. */
const CLEARABLE_RESULTS = /^(read|write|edit|bash|powershell|grep|find|ls|job|codemode|read_mcp_resource|mcp__.*)$/;
const INSTRUCTIONS = /\b(SKILL|AGENTS(\.\w+)?|CLAUDE(\.\w+)?)\.md\b|(^|[\s\\/"'])skills[\\/]\S*\.md\b/i;

export function stepsOf(entries: ProjectedSessionEntry[]): Step[] {
  const steps: Step[] = [];
  for (const { sourceEntry: entry, messages } of entries) {
    const [message] = messages;
    const source = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "assistant" && source?.role === "assistant")
      steps.push({ id: entry.id, reply: message, written: source, results: [], tokens: 0, endsTurn: false });
    const step = steps.at(-1);
    if (!step || !message) continue;
    step.tokens += estimateAll(messages);
    step.endsTurn ||= message.role === "user";
    if (message.role !== "toolResult") continue;
    // Some servers give every call the same id.
    const call = callsOf(step.written).find(
      (call) => call.id === message.toolCallId && !step.results.some((result) => result.call === call),
    );
    step.results.push({ id: entry.id, message, call, isEdited: message !== source });
  }
  return steps;
}

const callsOf = ({ content }: AssistantMessage): ToolCall[] => content.filter((block) => block.type === "toolCall");

/** The number of steps, from the first, that are no longer recent. */
export function countOld(steps: Step[]): number {
  let [results, tokens] = [0, 0];
  for (let at = steps.length - 1; at >= 0; at--) {
    const newest = steps[at]?.results.at(-1);
    const fits = results < RECENT.results && tokens + (newest ? estimateAll([newest.message]) : 0) <= RECENT.tokens;
    if (!fits && steps.length - at > RECENT.replies) return at + 1;
    for (const { message } of steps[at]?.results ?? [])
      [results, tokens] = [results + 1, tokens + estimateAll([message])];
  }
  return 0;
}

/** The calls that stay with their results: they loaded instructions, show a file in use, or got something back. */
export function callsToKeep(steps: Step[], skillFiles: readonly string[]): Set<ToolCall> {
  const inUse = new Set<unknown>();
  const kept = new Set<ToolCall>();
  const skillNames = skillFiles.map((file) => file.split(/[\\/]/).at(-1) ?? file);
  for (const [age, { results }] of steps.toReversed().entries()) {
    for (const { call, message, isEdited } of results.toReversed()) {
      if (!call || message.isError) continue;
      const { path, command } = call.arguments ?? {};
      const subject = isEdited || call.name === "write" || call.name === "edit" ? "" : String(path ?? command ?? "");
      if (INSTRUCTIONS.test(subject) || skillNames.some((name) => subject.includes(name))) kept.add(call);
      if (isClearedPath(path)) kept.add(call);
      if (call.name === "edit" && age < IN_USE_REPLIES) inUse.add(path);
      if ((call.name === "read" || call.name === "write") && inUse.delete(path)) kept.add(call);
    }
  }
  return kept;
}

const lines = (text: string): string => counted(text.trimEnd().split("\n").length, "line");

function describeResult({ toolName, content, isError }: ToolResultMessage, call: ToolCall): string {
  const images = imagesIn(content).length;
  const path = typeof call.arguments?.path === "string" ? ` ${oneLine(call.arguments.path, 80)}` : "";
  const size = images ? counted(images, "image") : lines(textOf(content));
  return `${size} from ${isError ? "a failed " : ""}${oneLine(toolName, 64)}${path}`;
}

function describeArguments({ name, arguments: { content, command } }: ToolCall): string | undefined {
  if (name === "edit") return "the edits";
  if (name === "write" && typeof content === "string") return `the content, ${lines(content)}`;
  const isScript = (name === "bash" || name === "powershell") && typeof command === "string" && command.length > 500;
  return isScript ? `the command, ${lines(command)}: ${oneLine(command, 60)}` : undefined;
}

/** The note takes a key that no tool has, so a call that imitates it lacks a required argument and cannot run. */
function clearedCall(call: ToolCall, reference: string): ToolCall {
  // Gemini signs the call itself, and wants it back as it was.
  const what = call.arguments && !call.thoughtSignature ? describeArguments(call) : undefined;
  if (!what || JSON.stringify(call.arguments).length < 4 * (LEAST_SAVED_TOKENS + 30)) return call;
  const { path } = call.arguments;
  return { ...call, arguments: { ...(path !== undefined && { path }), cleared: noteFor(what, reference) } };
}

/** The policy looks at every message before each request, and a message's edit never changes. */
const edits = new WeakMap<AgentMessage, Edit | undefined>();

function editOf(targetId: string, message: AgentMessage, content: () => Edit["content"]): Edit[] {
  if (!edits.has(message)) {
    const edit = { targetId, content: content() };
    const savedTokens = estimateAll([message]) - estimateAll([{ ...message, content: edit.content } as AgentMessage]);
    edits.set(message, savedTokens >= LEAST_SAVED_TOKENS ? { ...edit, savedTokens } : undefined);
  }
  const edit = edits.get(message);
  return edit ? [edit] : [];
}

/** The reason why a call was blocked may be the user's own words. */
const wasRefused = ({ isError, durationMs }: ToolResultMessage): boolean => isError && durationMs === undefined;

/** The edits that clear a step. What someone else has edited is left to them. */
export function clearStep({ id, reply, written, results }: Step, kept: Set<ToolCall>): Edit[] {
  const calls = callsOf(reply);
  const originals = callsOf(written);
  const isOwn = reply === written || isOnlyWithoutThinking(reply, written);
  const keepsArguments = !isOwn || originals.some((call) => call.name !== "read" && kept.has(call));
  const cleared = (block: AssistantMessage["content"][number]): typeof block =>
    block.type === "toolCall" ? clearedCall(block, `${id}/${calls.indexOf(block)}`) : block;
  return [
    ...(keepsArguments ? [] : editOf(id, reply, () => reply.content.map(cleared))),
    ...results.flatMap(({ id, message, call, isEdited }) =>
      isEdited || !call || wasRefused(message) || kept.has(call) || !CLEARABLE_RESULTS.test(call.name)
        ? []
        : editOf(id, message, () => [{ type: "text", text: noteFor(describeResult(message, call), id) }]),
    ),
  ];
}

const unthinking = new WeakMap<AssistantMessage, boolean>();

function isOnlyWithoutThinking(reply: AssistantMessage, written: AssistantMessage): boolean {
  const known =
    unthinking.get(reply) ?? JSON.stringify(reply.content) === JSON.stringify(withoutThinking(written.content));
  unthinking.set(reply, known);
  return known;
}
