import type { ContentBlockParam, ImageBlockParam, TextBlockParam } from "@anthropic-ai/sdk/resources/messages";
import type { AssistantMessage, Content } from "../../../protocol/messages.ts";
import { renderSystemMessageUpdate } from "../../../protocol/system.ts";
import { mergeTurns } from "../../request/body.ts";
import { encodeHistory } from "../../request/history.ts";
import type { ModelRequest } from "../../request/request.ts";

export type Turn =
  { role: "user" | "assistant"; content: ContentBlockParam[] } | { role: "system"; content: TextBlockParam[] };

function contentBlocks(content: string | Content[]): (TextBlockParam | ImageBlockParam)[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return content.map((block) =>
    block.type === "text"
      ? { type: "text", text: block.text }
      : { type: "image", source: { type: "base64", media_type: block.mimeType as "image/png", data: block.data } },
  );
}

function assistantBlocks({ content }: AssistantMessage, allowEmptySignature: boolean): ContentBlockParam[] {
  return content.flatMap((block): ContentBlockParam[] => {
    if (block.type === "toolCall")
      return [{ type: "tool_use", id: block.id, name: block.name, input: block.arguments }];
    if (block.type === "text") return [{ type: "text", text: block.text }];
    const { thinking, thinkingSignature: signature = "" } = block;
    if (block.redacted) return [{ type: "redacted_thinking", data: signature }];
    if (signature || allowEmptySignature) return [{ type: "thinking", thinking, signature }];
    return thinking.trim() ? [{ type: "text", text: thinking }] : [];
  });
}

export function anthropicTurns(request: ModelRequest): Turn[] {
  const turns = encodeHistory<Turn>(request, {
    validId: /^[\w-]{1,64}$/,
    imagesInResults: true,
    encode(message) {
      if (message.role === "assistant") {
        const content = assistantBlocks(message, request.model.compat?.allowEmptySignature);
        return content.some(({ type }) => type === "text" || type === "tool_use")
          ? [{ role: "assistant", content }]
          : [];
      }
      if (message.role === "system") {
        const text = renderSystemMessageUpdate(message);
        return text ? [{ role: "system", content: [{ type: "text", text }] }] : [];
      }
      const content = contentBlocks(message.content);
      if (message.role !== "toolResult") return [{ role: "user", content }];
      const { toolCallId: tool_use_id, isError: is_error } = message;
      const [only] = content;
      const result = content.length === 1 && only?.type === "text" ? only.text : content;
      return [{ role: "user", content: [{ type: "tool_result", tool_use_id, content: result, is_error }] }];
    },
  });
  return mergeTurns(systemTurnsLast(turns), "content");
}

/** A system turn must come after the user's, and right before the reply. */
function systemTurnsLast(turns: Turn[]): Turn[] {
  const waiting: Turn[] = [];
  const ordered: Turn[] = [];
  for (const turn of turns) {
    if (turn.role === "assistant" && ordered.at(-1)?.role === "user") ordered.push(...waiting.splice(0));
    (turn.role === "system" ? waiting : ordered).push(turn);
  }
  return ordered.concat(waiting);
}
