import type { Content, Message, ToolCall, ToolResultMessage } from "../../protocol/messages.ts";

import { keep } from "./body.ts";
import { handOver, hasFailed, isFrom, shortHash } from "./hand-over.ts";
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

interface Encoding<Item> {
  /** All that the items were made from. Strings compare by reference first, so checking it costs next to nothing. */
  sources: unknown[];
  items: Item[];
  /** Items that must wait until every call of the reply has its result. */
  later: Item[];
}

const encodings = new WeakMap<Message, Encoding<any>>();

let lastTarget = "";

function sourcesOf(message: Message, target: string, ids: string[]): unknown[] {
  const sources: unknown[] = [target, message.content, ...ids];
  if (!Array.isArray(message.content)) return sources;
  for (const block of message.content) {
    sources.push(block, block.type === "text" ? block.text : block.type === "toolCall" && block.arguments);
  }
  return sources;
}

function unanswered({ id, name }: ToolCall): ToolResultMessage {
  const content: Content[] = [{ type: "text", text: "This call was interrupted and has no result." }];
  return { role: "toolResult", toolCallId: id, toolName: name, content, isError: true, timestamp: 0 };
}

/** The results between the reply at `index` and the next reply. */
function resultsAfter(messages: Message[], index: number): ToolResultMessage[] {
  const results: ToolResultMessage[] = [];
  for (let at = index + 1; at < messages.length && messages[at]?.role !== "assistant"; at++) {
    const message = messages[at];
    if (message?.role === "toolResult") results.push(message);
  }
  return results;
}

/**
 * A conversation in one wire's terms, whoever wrote it. Failed replies are left out, every call has a valid id of its
 * own and is followed by exactly one result, and a message that was encoded for an earlier request is not encoded again.
 */
export function encodeHistory<Item extends object>(request: ModelRequest, dialect: Dialect<Item>): Item[] {
  const { model, messages, laterTools } = request;
  const described = JSON.stringify([
    model.api,
    model.provider,
    model.id,
    model.baseUrl,
    model.input,
    model.reasoning,
    model.compat,
    dialect.variant,
    laterTools.length > 0,
  ]);
  // One string object for as long as the target stays, so that comparing it is comparing a reference.
  const target = described === lastTarget ? lastTarget : described;
  lastTarget = target;
  const history: Item[] = [];
  const usedIds = new Set<string>();

  function idOf({ id }: ToolCall): string {
    // The Responses wire keeps an item id behind a bar.
    const own = String(id).split("|", 1)[0] ?? "";
    let valid = dialect.validId.test(own) ? own : shortHash(own);
    while (usedIds.has(valid)) valid = shortHash(`${valid}${usedIds.size}`);
    usedIds.add(valid);
    return valid;
  }

  function encode(message: Message, original: Message): Omit<Encoding<Item>, "sources"> {
    const items = (part: Message): Item[] => dialect.encode(part, original).map(keep);
    const images = message.role === "toolResult" ? message.content.filter((block) => block.type === "image") : [];
    if (message.role !== "toolResult" || dialect.imagesInResults || !images.length)
      return { items: items(message), later: [] };
    const caption: Content = { type: "text", text: `From the result of ${message.toolName} (${message.toolCallId}):` };
    return {
      items: items({ ...message, content: message.content.filter((block) => block.type === "text") }),
      later: items({ role: "user", content: [caption, ...images], timestamp: message.timestamp }),
    };
  }

  function add(message: Message, ids: string[]): Item[] {
    const sources = sourcesOf(message, target, ids);
    if (message.role === "assistant") sources.push(isFrom(model, message));
    let encoding = encodings.get(message);
    if (encoding?.sources.length !== sources.length || encoding.sources.some((source, at) => source !== sources[at])) {
      encoding = { sources, ...encode(handOver(message, request, ids), message) };
      encodings.set(message, encoding);
    }
    for (const item of encoding.items) history.push(item);
    return encoding.later;
  }

  messages.forEach((message, index) => {
    if (message.role === "user" || message.role === "system") add(message, []);
    if (message.role !== "assistant" || hasFailed(message)) return;
    const calls = message.content.filter((block) => block.type === "toolCall");
    const ids = calls.map(idOf);
    add(message, ids);
    if (!calls.length) return;
    const results = resultsAfter(messages, index);
    const later = calls.flatMap((call, position) => {
      const found = results.findIndex((result) => result.toolCallId === call.id);
      const [result = unanswered(call)] = found < 0 ? [] : results.splice(found, 1);
      return add(result, ids.slice(position, position + 1));
    });
    history.push(...later);
  });
  return history;
}
