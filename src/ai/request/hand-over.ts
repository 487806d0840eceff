import type { AssistantMessage, Content, Message } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";

import type { ModelRequest } from "./request.ts";

type Block = AssistantMessage["content"][number];

const leftOut = (reason: string): Content => ({ type: "text", text: `[An image is left out here: ${reason}.]` });

/** Nine letters and digits that depend only on `text`: the one form of id that every provider takes. */
export function portableId(text: string): string {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ (low >>> 13), 0x85ebca6b);
  }
  return ((high >>> 12) * 2 ** 32 + (low >>> 0)).toString(36).padStart(9, "0").slice(-9);
}

const disowned = new WeakSet<Message>();
let disownedCount = 0;

/** What was encoded while this gave another number may hold a signature that has lapsed. */
export const repliesDisowned = (): number => disownedCount;

/** Treats the replies of `model` as another model's from now on. False if there were none left to treat so. */
export function disownReplies(model: Model, messages: Message[]): boolean {
  const own = messages.filter((message) => message.role === "assistant" && isFrom(model, message));
  for (const message of own) disowned.add(message);
  disownedCount += own.length;
  return own.length > 0;
}

export function isFrom(model: Model, message: AssistantMessage): boolean {
  if (disowned.has(message)) return false;
  return message.provider === model.provider && message.api === model.api && message.model === model.id;
}

/** Models invent names, and providers reject a history that holds an empty or odd one. */
function validToolName(name: string, { tools }: ModelRequest): string {
  if (tools.some((tool) => tool.name === name)) return name;
  return name.replace(/[^\w-]/g, "_").slice(0, 128) || "unnamed_tool";
}

/** A block of another model's reply: its signatures would be rejected, and its thinking is only text to this one. */
function unsigned(block: Block): Block {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "thinking") return { type: "text", text: block.redacted ? "" : block.thinking };
  return { type: "toolCall", id: block.id, name: block.name, arguments: block.arguments };
}

function visible(content: string | Content[], model: Model): Content[] {
  const blocks: Content[] = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
  const shown = blocks.filter((block) => block.type === "image" || block.text?.trim());
  return shown.map((block) => {
    if (block.type !== "image") return block;
    if (!model.input.includes("image")) return leftOut("this model cannot see images");
    // An image that a provider rejects would fail every later request too.
    const mimeType = String(block.mimeType).toLowerCase().replace("/jpg", "/jpeg");
    const formats = model.api.startsWith("google-")
      ? /^image\/(png|jpeg|webp|hei[cf])$/
      : /^image\/(png|jpeg|webp|gif)$/;
    return block.data && formats.test(mimeType)
      ? { ...block, mimeType }
      : leftOut(`it is empty, or this model cannot read ${mimeType}`);
  });
}

/** A message as the model may be sent it. `ids` are the ids that its calls, or the call that it answers, go by. */
export function handOver(message: Message, request: ModelRequest, ids: readonly string[]): Message {
  const { model } = request;
  switch (message.role) {
    case "user": {
      const content = visible(message.content, model);
      return { ...message, content: content.length ? content : [{ type: "text", text: "(empty message)" }] };
    }
    case "toolResult": {
      const content = visible(message.content, model);
      if (!content.some((block) => block.type === "text")) {
        content.unshift({ type: "text", text: content.length ? "(see the image)" : "(no output)" });
      }
      return {
        ...message,
        content,
        toolCallId: ids[0] ?? "",
        toolName: validToolName(message.toolName ?? "", request),
      };
    }
    case "assistant": {
      let position = 0;
      const content = (isFrom(model, message) ? message.content : message.content.map(unsigned))
        .filter((block) => block.type !== "text" || block.text.trim() || block.textSignature)
        .map((block) =>
          block.type === "toolCall"
            ? {
                ...block,
                id: ids[position++] ?? "",
                name: validToolName(block.name, request),
                arguments: block.arguments ?? {},
              }
            : block,
        );
      return { ...message, content };
    }
    default:
      return message;
  }
}
