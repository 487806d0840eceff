import {
  type Content,
  hasFailed,
  imagesIn,
  type Message,
  type ToolCall,
  type ToolResultMessage,
} from "../../protocol/messages.ts";
import { keep } from "./body.ts";
import { handOver, portableId, repliesDisowned } from "./hand-over.ts";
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

/** A reply and all that follows it up to the next one. It ends after so many messages, sources and items. */
interface Step {
  messages: number;
  sources: number;
  items: number;
  ids: string[];
}

/** The lists are flat, since reading them for each request is slow where they lie all over the memory. */
interface Encoded<Item> {
  steps: Step[];
  /** All that the items were made from. Strings compare by reference first, so checking it costs next to nothing. */
  sources: unknown[];
  items: Item[];
  usedIds: Set<string>;
}

interface Encoding<Item> {
  target: string;
  encoded: Encoded<Item>;
  ends: Message[];
}

/** What the latest request of each conversation held, by its first message and by its last. */
const encodings = new WeakMap<Message, Encoding<any>>();

/** A compaction replaces the first message. The log keeps that one, so what was encoded for it has to be let go. */
function encodedFor<Item>(messages: Message[], target: string): Encoded<Item> {
  const ends = [messages[0], messages.at(-1)] as [Message, Message];
  const link = encodings.has(ends[0]) ? ends[0] : messages.findLast((message) => encodings.has(message));
  const known = link && encodings.get(link);
  for (const end of known?.ends ?? []) encodings.delete(end);
  const encoded =
    known?.target === target ? known.encoded : { steps: [], sources: [], items: [], usedIds: new Set<string>() };
  const encoding = { target, encoded, ends };
  for (const end of ends) encodings.set(end, encoding);
  return encoded;
}

function eachSource(message: Message, take: (source: unknown) => void): void {
  const { role, content } = message;
  take(message);
  take(role === "assistant" && !hasFailed(message) ? message.model : role);
  take(Array.isArray(content) ? content.length : content);
  if (!Array.isArray(content)) return;
  for (let index = 0; index < content.length; index++) {
    const block = content[index] as (typeof content)[number];
    take(block);
    take(block.type === "text" ? block.text : block.type === "toolCall" && block.arguments);
  }
}

/** How many messages, from the first on, are as they were when they were encoded. */
function unchangedCount(messages: Message[], sources: unknown[]): number {
  let [at, isSame] = [0, true];
  const compare = (source: unknown): void => {
    isSame &&= sources[at++] === source;
  };
  for (let count = 0; count < messages.length; count++) {
    eachSource(messages[count] as Message, compare);
    if (!isSame) return count;
  }
  return messages.length;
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
    repliesDisowned(),
  ]);
  const { steps, sources, items, usedIds } = encodedFor<Item>(messages, target);

  const unchanged = unchangedCount(messages, sources);
  const endsStep = (count: number): boolean => count === messages.length || messages[count]?.role === "assistant";
  // Which ids are free depends on all the steps before, so those after a changed one are made again too.
  const valid = steps.findLastIndex((step) => step.messages <= unchanged && endsStep(step.messages)) + 1;
  for (const outdated of steps.splice(valid)) for (const id of outdated.ids) usedIds.delete(id);
  const last = steps.at(-1);
  sources.length = last?.sources ?? 0;
  items.length = last?.items ?? 0;

  for (let start = last?.messages ?? 0, end = start + 1; start < messages.length; start = end++) {
    while (!endsStep(end)) end++;
    const own = messages.slice(start, end);
    const step = encodeStep(own, request, dialect, usedIds);
    for (const message of own) eachSource(message, (source) => sources.push(source));
    for (const item of step.items) items.push(item);
    steps.push({ messages: end, sources: sources.length, items: items.length, ids: step.ids });
  }
  return items.slice();
}

function encodeStep<Item extends object>(
  messages: Message[],
  request: ModelRequest,
  dialect: Dialect<Item>,
  usedIds: Set<string>,
): { items: Item[]; ids: string[] } {
  const step = { items: [] as Item[], ids: [] as string[] };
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
      const images = dialect.imagesInResults ? [] : imagesIn(result.content);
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
