// How the conversation is changed for one request, without a trace in the log. Usually it is not changed at all.

import { isDeepStrictEqual } from "node:util";
import { convertToLlm } from "../../log/to-llm.ts";
import { copyJson } from "../../protocol/json.ts";
import type { AgentMessage, Message } from "../../protocol/messages.ts";
import { getCurrentSystemMessage, isSystem } from "../../protocol/system.ts";
import { isMessageList, NOT_A_MESSAGE_LIST } from "../hooks/content.ts";
import type { Needs } from "../host.ts";
import type { SystemPrompt } from "../prompt/system-prompt.ts";
import type { ToolSet } from "../tools/tool-set.ts";

type ContextHost = Needs<"settings" | "hooks" | "mask"> & { tools: ToolSet; prompt: SystemPrompt };

export async function transformContext(session: ContextHost, conversation: AgentMessage[]): Promise<AgentMessage[]> {
  const { hooks, tools, prompt } = session;
  let messages = conversation;
  if (hooks.has("context")) {
    const spoken = messages.filter((message) => !isSystem(message));
    const edited = await offerCopy(session, "context", spoken);
    const head = getCurrentSystemMessage(messages);
    if (edited !== spoken) messages = head ? [head, ...edited] : edited;
  }
  if (hooks.has("context_with_system")) {
    messages = await offerCopy(session, "context_with_system", messages);
    if (messages[0]?.role !== "system" && conversation[0]?.role === "system") {
      const error = "A handler removed the leading system message, so the request has no prompt and no tools.";
      hooks.report({ extensionPath: "<context_with_system>", event: "context_with_system", error });
    }
  }

  const forced = prompt.override?.forceSystemPrompt;
  if (forced !== undefined) {
    const { toolsAdded, timestamp = 0 } = getCurrentSystemMessage(messages) ?? {};
    messages = [
      { role: "system", content: forced, toolsAdded, timestamp },
      ...messages.filter((message) => !isSystem(message)),
    ];
  }
  if (!tools.hidden.length) return messages;
  const shown = ({ name }: { name: string }): boolean => !tools.hidden.includes(name);
  return messages.map((message) =>
    isSystem(message)
      ? { ...message, toolsAdded: message.toolsAdded?.filter(shown), toolsRemoved: message.toolsRemoved?.filter(shown) }
      : message,
  );
}

/** Handlers get a copy. What they leave as it was is swapped back for the original, whose encoding is cached. */
async function offerCopy(
  { hooks, mask }: ContextHost,
  type: "context" | "context_with_system",
  originals: AgentMessage[],
): Promise<AgentMessage[]> {
  const event = { type, messages: originals.map(copyJson) };
  const sources = new Map(event.messages.map((message, index) => [message, originals[index]]));
  await hooks.emit(event);
  // A handler may have changed the event and returned nothing.
  if (!isMessageList(event.messages)) {
    hooks.report({ extensionPath: `<${type}>`, event: type, error: NOT_A_MESSAGE_LIST });
    return originals;
  }
  const messages = event.messages.map((message, index) => {
    const source = sources.get(message) ?? originals[index];
    return source && isDeepStrictEqual(message, source) ? source : message;
  });
  const untouched =
    messages.length === originals.length && messages.every((message, index) => message === originals[index]);
  if (untouched) return originals;
  const known = new Set(originals);
  const changed = messages.filter((message) => !known.has(message));
  if (!changed.length) return messages;
  const { maskAdded } = await import("../hooks/mask-added.ts");
  const masked = maskAdded(changed, originals, mask).values();
  return messages.map((message) => (known.has(message) ? message : (masked.next().value ?? message)));
}

export function toModelMessages(session: ContextHost, conversation: AgentMessage[]): Message[] {
  const messages = convertToLlm(conversation);
  return session.settings.get("images.blockImages") ? messages.map(withoutImages) : messages;
}

function withoutImages(message: Message): Message {
  if (message.role !== "user" && message.role !== "toolResult") return message;
  if (typeof message.content === "string" || message.content.every(({ type }) => type !== "image")) return message;
  const notice = {
    type: "text",
    text: "[An image was left out, because the setting images.blockImages is on.]",
  } as const;
  return { ...message, content: message.content.map((block) => (block.type === "image" ? notice : block)) };
}
