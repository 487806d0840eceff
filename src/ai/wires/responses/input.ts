import type { ResponseInputImage, ResponseInputItem, ResponseInputText } from "openai/resources/responses/responses";
import type { AssistantMessage, Content } from "../../../protocol/messages.ts";
import { renderSystemMessageUpdate } from "../../../protocol/system.ts";
import { textOf } from "../../../protocol/text.ts";
import { wellFormedJson } from "../../request/body.ts";
import { isFrom } from "../../request/hand-over.ts";
import { encodeHistory } from "../../request/history.ts";
import type { ModelRequest } from "../../request/request.ts";
import { tryJson } from "../../transport/errors.ts";
import { dataUrl } from "../openai.ts";

function parts(content: string | Content[]): (ResponseInputText | ResponseInputImage)[] {
  if (typeof content === "string") return [{ type: "input_text", text: content }];
  return content.map((block) =>
    block.type === "text"
      ? { type: "input_text", text: block.text }
      : { type: "input_image", detail: "auto", image_url: dataUrl(block) },
  );
}

const itemId = (id: unknown): string | undefined => (typeof id === "string" && id.length <= 64 ? id : undefined);

/** `ownIds` are the calls' ids as the model made them, `call|item`. An item id ties a call to its reasoning. */
function assistantItems({ content }: AssistantMessage, ownIds: string[]): ResponseInputItem[] {
  const items = content.flatMap((block): ResponseInputItem[] => {
    if (block.type === "thinking") {
      // Nothing is stored at the provider, so an item that is only an id would not be found.
      const item = tryJson(block.thinkingSignature ?? "");
      return item?.encrypted_content || item?.content?.length ? [item] : [];
    }
    if (block.type === "toolCall") {
      const { id: call_id, name, namespace } = block;
      const id = itemId(ownIds.find((own) => own.startsWith(`${call_id}|fc_`))?.split("|")[1]);
      return [{ type: "function_call", id, call_id, name, namespace, arguments: wellFormedJson(block.arguments) }];
    }
    const { id: signedId, phase } = tryJson(block.textSignature ?? "") ?? { id: block.textSignature };
    const id = itemId(signedId);
    if (!id) return [{ role: "assistant", content: block.text, phase }];
    const text = { type: "output_text" as const, text: block.text, annotations: [] };
    return [{ type: "message", role: "assistant", id, status: "completed", phase, content: [text] }];
  });
  // Reasoning that led to nothing is rejected.
  return items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1);
}

export function instructionRole({ model }: ModelRequest): "developer" | "system" {
  return model.reasoning && model.compat?.supportsDeveloperRole !== false ? "developer" : "system";
}

export function responsesInput(request: ModelRequest): ResponseInputItem[] {
  return encodeHistory<ResponseInputItem>(request, {
    validId: /^[\w-]{1,64}$/,
    imagesInResults: true,
    encode(message, original) {
      if (message.role === "user") return [{ role: "user", content: parts(message.content) }];
      if (message.role === "assistant") {
        const own = original.role === "assistant" && isFrom(request.model, original) ? original.content : [];
        return assistantItems(
          message,
          own.flatMap((block) => (block.type === "toolCall" ? block.id : [])),
        );
      }
      if (message.role === "toolResult") {
        const { content, toolCallId: call_id } = message;
        const output = content.some((block) => block.type === "image") ? parts(content) : textOf(content);
        return [{ type: "function_call_output", call_id, output }];
      }
      const update = renderSystemMessageUpdate(message);
      return update ? [{ role: instructionRole(request), content: update }] : [];
    },
  });
}
