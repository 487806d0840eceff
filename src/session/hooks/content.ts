// What an extension adds is stored, and sent with every later request. One bad block would end the session for good.
import { isContent } from "../../agent/tool-call.ts";
import type { AgentMessage } from "../../protocol/messages.ts";

export function checkContent(content: unknown): void {
  if (content == null || typeof content === "string" || (Array.isArray(content) && content.every(isContent))) return;
  throw new Error(
    '`content` must be a string, or a list of { type: "text", text } and { type: "image", data, mimeType }',
  );
}

export const isMessageList = (messages: unknown): boolean =>
  Array.isArray(messages) && messages.every((message) => typeof message?.role === "string");

export const NOT_A_MESSAGE_LIST = "`messages` must be an array of messages, each with a `role`";

export function checkMessage(message: AgentMessage): void {
  if (message.role !== "assistant") {
    checkContent("content" in message ? message.content : undefined);
    return;
  }
  const isSound = (block: (typeof message.content)[number]): boolean =>
    block?.type === "thinking" || block?.type === "toolCall" || isContent(block);
  if (!message.usage?.cost || !Array.isArray(message.content) || !message.content.every(isSound))
    throw new Error("a reply needs its `usage`, and a list of blocks as `content`. Start from a copy of event.message");
}
