import type { ContentBlock, ImageFormat } from "@aws-sdk/client-bedrock-runtime";
import type { AssistantMessage, Content } from "../../../protocol/messages.ts";
import type { Model } from "../../../protocol/model.ts";
import { mergeTurns } from "../../request/body.ts";
import { encodeHistory } from "../../request/history.ts";
import type { ModelRequest } from "../../request/request.ts";

export type Turn = { role: "user" | "assistant"; content: ContentBlock[] };

/** An inference profile's id is an ARN that does not say which model is behind it, so the name counts too. */
export const isClaude = (model: Model): boolean => /claude/i.test(model.id + model.name);

/** AWS's types describe bytes before they are written; on the wire they are base64, which is what we hold. */
const asBytes = (base64: string): Uint8Array => base64 as unknown as Uint8Array;

function contentBlocks(content: string | Content[]): (ContentBlock.TextMember | ContentBlock.ImageMember)[] {
  if (typeof content === "string") return [{ text: content }];
  return content.map((block) => {
    if (block.type === "text") return { text: block.text };
    const format = block.mimeType.replace("image/", "") as ImageFormat;
    return { image: { format, source: { bytes: asBytes(block.data) } } };
  });
}

function assistantBlocks({ content }: AssistantMessage, model: Model, withTools: boolean): ContentBlock[] {
  return content.flatMap((block): ContentBlock[] => {
    if (block.type === "text") return [{ text: block.text }];
    if (block.type === "toolCall") {
      const { id: toolUseId, name, arguments: input } = block;
      return [
        withTools
          ? { toolUse: { toolUseId, name: name.slice(0, 64), input } }
          : { text: `Called ${name} with ${JSON.stringify(input)}` },
      ];
    }
    const { thinking: text, thinkingSignature: signature } = block;
    if (model.compat?.supportsReasoningReplay === false) return [];
    if (block.redacted) return [{ reasoningContent: { redactedContent: asBytes(signature ?? "") } }];
    // Claude takes its thinking back only with a signature; the other models take none.
    if (isClaude(model) && signature) return [{ reasoningContent: { reasoningText: { text, signature } } }];
    if (!text.trim()) return [];
    return [isClaude(model) ? { text } : { reasoningContent: { reasoningText: { text } } }];
  });
}

/** Bedrock rejects calls and results in a request that declares no tools, so there they are told as text. */
export function bedrockTurns(request: ModelRequest, withTools: boolean): Turn[] {
  const { model } = request;
  // Only Claude and Nova take a status, or an image, in a result.
  const richResults = isClaude(model) || /nova/i.test(model.id);
  const turns = encodeHistory<Turn>(request, {
    validId: /^[\w-]{1,64}$/,
    imagesInResults: richResults,
    variant: withTools ? "tools" : "text",
    encode(message) {
      if (message.role === "assistant") {
        const content = assistantBlocks(message, model, withTools);
        return content.some((block) => !block.reasoningContent) ? [{ role: "assistant", content }] : [];
      }
      const content = contentBlocks(message.content);
      if (message.role !== "toolResult") return [{ role: "user", content }];
      if (!withTools) return [{ role: "user", content: [{ text: `The result of ${message.toolName}:` }, ...content] }];
      const status = richResults ? (message.isError ? "error" : "success") : undefined;
      return [{ role: "user", content: [{ toolResult: { toolUseId: message.toolCallId, content, status } }] }];
    },
  });
  if (turns[0]?.role === "assistant")
    turns.unshift({ role: "user", content: [{ text: "(start of the conversation)" }] });
  return mergeTurns(turns, "content");
}
