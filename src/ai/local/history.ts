import type { Message } from "../../protocol/messages.ts";
import { textOf } from "../../protocol/text.ts";
import { encodeHistory } from "../request/history.ts";
import type { ModelRequest } from "../request/request.ts";

export type HistoryItem = { type: "system" | "user"; text: string } | { type: "model"; response: unknown[] };

const AS_MESSAGES = { validId: /./, imagesInResults: true, encode: (message: Message): Message[] => [message] };

/** The conversation as node-llama-cpp takes it: all that the model does between two prompts is one item. */
export function chatHistory(request: ModelRequest): HistoryItem[] {
  const history: HistoryItem[] = request.system ? [{ type: "system", text: request.system }] : [];
  const calls = new Map<string, { result: string }>();
  function response(): unknown[] {
    const last = history.at(-1);
    const item = last?.type === "model" ? last : { type: "model" as const, response: [] };
    if (item !== last) history.push(item);
    return item.response;
  }
  for (const message of encodeHistory(request, AS_MESSAGES)) {
    if (message.role === "toolResult") {
      const call = calls.get(message.toolCallId);
      if (call) call.result = textOf(message.content);
    } else if (message.role !== "assistant") history.push({ type: "user", text: textOf(message.content) });
    else {
      let startsNewChunk = true;
      for (const block of message.content) {
        if (block.type === "text") response().push(block.text);
        if (block.type !== "toolCall") continue;
        const call = { type: "functionCall", name: block.name, params: block.arguments, result: "", startsNewChunk };
        calls.set(block.id, call);
        response().push(call);
        startsNewChunk = false;
      }
    }
  }
  // The last item is the one that the model goes on with.
  response();
  return history;
}
