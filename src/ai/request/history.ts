import {
  type Content,
  hasFailed,
  type Message,
  type ToolCall,
  type ToolResultMessage,
} from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { keep } from "./body.ts";
import { handOver, isFrom, portableId } from "./hand-over.ts";
import type { ModelRequest } from "./request.ts";

/** How a wire writes a conversation. */
export interface Dialect<Item> {
  /** The call ids that the provider takes; any other is replaced. */
  validId: RegExp;
  /** False if a result cannot hold images. They then follow the results, in a user message. */
  imagesInResults: boolean;
  /** Anything beside the model that `encode` depends on. */
  variant?: string;
  encode(message: Message, original: Message): Item[];
}

/** A reply and all that follows it up to the next one, encoded. */
interface Step<Item> {
  /** All that the items were made from. Strings compare by reference first, so checking it costs next to nothing. */
  sources: unknown[];
  items: Item[];
  ids: string[];
}

interface Encoding<Item> {
  target: string;
  steps: Step<Item>[];
  usedIds: Set<string>;
  ends: Message[];
}

/** What the latest request of each conversation held, by its first message and by its last. */
const encodings = new WeakMap<Message, Encoding<any>>();

/** A compaction replaces the first message. The log keeps that one, so what was encoded for it has to be let go. */
function encodingFor<Item>(messages: Message[], target: string): Encoding<Item> {
  const ends = [messages[0], messages.at(-1)] as [Message, Message];
  const link = encodings.has(ends[0]) ? ends[0] : messages.findLast((message) => encodings.has(message));
  const known = link && encodings.get(link);
  for (const end of known?.ends ?? []) encodings.delete(end);
  const { steps, usedIds } = known?.target === target ? known : { steps: [], usedIds: new Set<string>() };
  const encoding = { target, steps, usedIds, ends };
  for (const end of ends) encodings.set(end, encoding);
  return encoding;
}

function eachSource(
  model: Model,
  messages: Message[],
  start: number,
  end: number,
  take: (source: unknown) => void,
): void {
  for (let index = start; index < end; index++) {
    const message = messages[index] as Message;
    take(message);
    take(message.content);
    if (message.role === "assistant") take(hasFailed(message) ? undefined : isFrom(model, message));
    if (!Array.isArray(message.content)) continue;
    for (const block of message.content) {
      take(block);
      take(block.type === "text" ? block.text : block.type === "toolCall" && block.arguments);
    }
  }
}

function unanswered({ id, name }: ToolCall): ToolResultMessage {
  const content: Content[] = [{ type: "text", text: "This call was interrupted and has no result." }];
  return { role: "toolResult", toolCallId: id, toolName: name, content, isError: true, timestamp: 0 };
}

/**
 * A conversation in one wire's terms, whoever wrote it. Failed replies are left out, every call has a valid id of its
 * own and is followed by exactly one result, and a message that was encoded for an earlier request is not encoded again.
 */
export function encodeHistory<Item extends object>(request: ModelRequest, dialect: Dialect<Item>): Item[] {
  const { model, messages, laterTools } = request;
  if (!messages[0]) return [];
  const { api, provider, id, baseUrl, input, reasoning, compat } = model;
  const target = JSON.stringify([
    api,
    provider,
    id,
    baseUrl,
    input,
    reasoning,
    compat,
    dialect.variant,
    !laterTools[0],
  ]);
  const { steps, usedIds } = encodingFor<Item>(messages, target);

  let step: Step<Item> | undefined;
  let matched = 0;
  const compare = (source: unknown): void => {
    matched = step?.sources[matched] === source ? matched + 1 : Number.NaN;
  };
  const history: Item[] = [];
  let count = 0;
  for (let start = 0, end = 1; start < messages.length; start = end++, count++) {
    while (end < messages.length && messages[end]?.role !== "assistant") end++;
    step = steps[count];
    matched = 0;
    if (step) eachSource(model, messages, start, end, compare);
    if (matched !== step?.sources.length) {
      // Which ids are free depends on all the steps before, so those after a changed one are made again too.
      for (const outdated of steps.splice(count)) for (const id of outdated.ids) usedIds.delete(id);
      const fresh = encodeStep(messages.slice(start, end), request, dialect, usedIds);
      eachSource(model, messages, start, end, (source) => fresh.sources.push(source));
      steps.push(fresh);
      step = fresh;
    }
    for (const item of step.items) history.push(item);
  }
  return history;
}

function encodeStep<Item extends object>(
  messages: Message[],
  request: ModelRequest,
  dialect: Dialect<Item>,
  usedIds: Set<string>,
): Step<Item> {
  const step: Step<Item> = { sources: [], items: [], ids: [] };
  function add(message: Message, original: Message): void {
    for (const item of dialect.encode(message, original)) step.items.push(keep(item));
  }

  function idOf({ id }: ToolCall): string {
    // The Responses wire keeps an item id behind a bar.
    const own = String(id).split("|", 1)[0] ?? "";
    let valid = dialect.validId.test(own) ? own : portableId(own);
    while (usedIds.has(valid)) valid = portableId(`${valid}${usedIds.size}`);
    usedIds.add(valid);
    return valid;
  }

  const [reply] = messages;
  if (reply?.role === "assistant" && !hasFailed(reply)) {
    const calls = reply.content.filter((block) => block.type === "toolCall");
    step.ids = calls.map(idOf);
    add(handOver(reply, request, step.ids), reply);

    const results = messages.filter((message) => message.role === "toolResult");
    /** Images that must wait until every call of the reply has its result. */
    const later: [message: Message, original: Message][] = [];
    for (const [position, call] of calls.entries()) {
      const found = results.findIndex((result) => result.toolCallId === call.id);
      const [original = unanswered(call)] = found < 0 ? [] : results.splice(found, 1);
      const result = handOver(original, request, step.ids.slice(position, position + 1)) as ToolResultMessage;
      const images = dialect.imagesInResults ? [] : result.content.filter((block) => block.type === "image");
      if (images.length) {
        const caption: Content = {
          type: "text",
          text: `From the result of ${result.toolName} (${result.toolCallId}):`,
        };
        later.push([{ role: "user", content: [caption, ...images], timestamp: result.timestamp }, original]);
        result.content = result.content.filter((block) => block.type === "text");
      }
      add(result, original);
    }
    for (const [message, original] of later) add(message, original);
  }
  for (const message of messages) {
    if (message.role === "user" || message.role === "system") add(handOver(message, request, []), message);
  }
  return step;
}
