import type { Message, SystemMessage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { asReasoning } from "../../protocol/model.ts";
import type { Context, StreamOptions } from "../../protocol/stream.ts";
import { getCurrentSystemMessage, getSystemMessageText, normalizeContext } from "../../protocol/system.ts";
import type { Tool } from "../../protocol/tools.ts";
import { clampThinkingLevel } from "../models/thinking.ts";
import { knownRepairs, type Repairs, repairedMessages, repairedModel, toolKey } from "./repairs.ts";

export interface Thinking {
  level: NonNullable<StreamOptions["reasoning"]>;
  /** The provider's word for the level. */
  effort: string;
  /** The level in tokens, leaving room for an answer. */
  budget: number;
}

/** One request, with everything worked out that does not depend on the wire. */
export interface ModelRequest {
  model: Model;
  options: StreamOptions;
  system: string;
  tools: Tool[];
  /** Tools that later system messages declare where they stand, which keeps the cached prefix. */
  laterTools: Tool[];
  /** Holds later system messages only if the model takes them; `system` then stays as it first was. */
  messages: Message[];
  maxTokens: number;
  thinking: Thinking | undefined;
  cache: "none" | "short" | "long";
  /** Already applied to the fields above. */
  repairs: Repairs;
}

const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384 };
const ANSWER_ROOM = 1024;

/** A variable as the request gives it, or else as the process has it. An empty one is unset. */
export function envVariable(options: StreamOptions, name: string): string | undefined {
  return (options.env?.[name] ?? process.env[name]) || undefined;
}

export function prepareRequest(
  given: Model,
  context: Context,
  options: StreamOptions,
  learned?: Repairs,
): ModelRequest {
  const whole = normalizeContext(context).messages;
  const repairs = learned ?? knownRepairs(given, whole);
  const model = repairedModel(given, repairs);
  const all = repairedMessages(model, whole, repairs);
  const firstTurn = all.findIndex((message) => message.role !== "system");
  const inPlace =
    model.compat?.supportsMidConvoSystemMessages && !/^(google|bedrock)-/.test(model.api) && firstTurn > 0;
  const patches: SystemMessage[] = [];
  const turns: Message[] = [];
  for (const message of all) {
    if (message.role === "system") patches.push(message);
    else turns.push(message);
  }
  const current = patches.length === 1 ? patches[0] : getCurrentSystemMessage(patches);
  const head = inPlace ? getCurrentSystemMessage(all.slice(0, firstTurn)) : current;
  const system = head ? getSystemMessageText(head) : "";
  const messages = inPlace ? all.slice(firstTurn) : turns;
  const declared = current?.toolsAdded ?? [];
  const { withoutTools } = repairs;
  const active = withoutTools ? declared.filter((tool) => !withoutTools.includes(toolKey(tool))) : declared;
  const laterTools = inPlace && !withoutTools ? toolsAddedInPlace(model, head?.toolsAdded ?? [], messages) : [];
  const tools = laterTools.length ? active.filter((tool) => !laterTools.includes(tool)) : active;

  // A provider rejects a level that the model lacks.
  const level = asReasoning(options.reasoning && clampThinkingLevel(model, options.reasoning));
  const capped = level === "xhigh" || level === "max" ? "high" : level;
  const budget = capped ? (options.thinkingBudgets?.[capped] ?? BUDGETS[capped]) : 0;
  // A caller's limit is for the answer, and every provider counts thinking against the same limit.
  const wanted = options.maxTokens
    ? Math.min(options.maxTokens + budget, model.maxTokens || Infinity)
    : model.maxTokens;
  // Many servers reject a limit that does not fit beside the prompt. Whole steps keep it the same from turn to turn.
  const room = model.contextWindow - guessPromptTokens(system, active, messages, model.contextWindow - wanted);
  const maxTokens = room < wanted ? Math.min(wanted, Math.max(room - (room % 4096), 2048)) : wanted;
  const thinking = level && {
    level,
    effort: model.thinkingLevelMap?.[level] ?? capped ?? level,
    budget: Math.min(budget, Math.max(0, maxTokens - ANSWER_ROOM)),
  };
  const cache = options.cacheRetention ?? (envVariable(options, "PI_CACHE_RETENTION") === "long" ? "long" : "short");
  return { model, options, system, tools, laterTools, messages, maxTokens, thinking, cache, repairs };
}

/** Wires can add a tool in place, but not withdraw or redefine one; after that, the request declares them all. */
function toolsAddedInPlace({ api, compat }: Model, first: Tool[], messages: Message[]): Tool[] {
  const able =
    api === "openai-completions"
      ? compat?.supportsMidConvoToolAdditions
      : api.endsWith("responses") && compat?.supportsAdditionalTools;
  const patches = able ? messages.filter((message) => message.role === "system") : [];
  const added = patches.flatMap((patch) => patch.toolsAdded ?? []);
  const names = [...first, ...added].map((tool) => tool.name);
  return patches.some((patch) => patch.toolsRemoved?.length) || new Set(names).size < names.length ? [] : added;
}

/**
 * A generous guess at the prompt's size: by its characters, or from the last count if that is lower. Up to `harmless`
 * tokens the size changes nothing, so the last count will do.
 */
function guessPromptTokens(system: string, tools: Tool[], messages: Message[], harmless: number): number {
  const counted = messages.findLastIndex((message) => message.role === "assistant" && message.usage?.totalTokens);
  const atMost = counted < 0 ? Infinity : addTokens(Infinity, messages.slice(counted));
  return atMost <= harmless ? atMost : addTokens(system.length / 3 + tools.length * 200, messages);
}

function addTokens(before: number, messages: Message[]): number {
  let tokens = before;
  for (const message of messages) {
    if (typeof message.content === "string") tokens += message.content.length / 3;
    else if (message.role === "assistant" && message.usage?.totalTokens) {
      tokens = Math.min(tokens + message.usage.output, message.usage.totalTokens);
    } else for (const block of message.content ?? []) tokens += block.type === "text" ? block.text.length / 3 : 1000;
  }
  return Math.ceil(tokens);
}

/** The extra body fields that the model's definition and the caller ask for, on OpenAI-compatible wires. */
export function samplingParams({ model, options, thinking }: ModelRequest): object {
  const byLevel = model.samplingParamsByThinkingLevel?.[thinking?.level ?? "off"];
  return { ...model.samplingParams, ...byLevel, ...options.samplingParams };
}
