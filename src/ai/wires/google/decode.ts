import type { GenerateContentResponse, Part } from "@google/genai";
import type { Reply } from "../../reply/reply.ts";
import type { ModelRequest } from "../../request/request.ts";
import { eventFailure } from "../../transport/errors.ts";

const REFUSALS = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE/;

export function decoder(
  reply: Reply,
  { model }: ModelRequest,
): (chunk: GenerateContentResponse & { error?: unknown }) => void {
  function readPart({ functionCall, text, thought, thoughtSignature: signature }: Part): void {
    if (functionCall) {
      const call = reply.startCall(functionCall.id, functionCall.name);
      if (signature) call.block.thoughtSignature = signature;
      reply.callArguments(call, functionCall.args ?? {});
      reply.endCall(call);
      return;
    }
    if (thought) reply.thinking(text);
    else reply.text(text);
    if (signature && thought) reply.thinkingBlock().thinkingSignature = signature;
    else if (signature) reply.textBlock().textSignature = signature;
  }

  return (chunk) => {
    if (chunk.error) throw eventFailure(model, chunk.error);
    reply.identify(chunk.responseId, chunk.modelVersion);
    if (chunk.usageMetadata?.promptTokenCount) {
      const { promptTokenCount, candidatesTokenCount = 0, thoughtsTokenCount: reasoning } = chunk.usageMetadata;
      const cacheRead = chunk.usageMetadata.cachedContentTokenCount ?? 0;
      reply.count({
        input: promptTokenCount - cacheRead,
        output: candidatesTokenCount + (reasoning ?? 0),
        cacheRead,
        reasoning,
      });
    }
    const { blockReason, blockReasonMessage } = chunk.promptFeedback ?? {};
    if (blockReason) reply.refuse(blockReason, blockReasonMessage);
    const { content, finishReason: reason, finishMessage } = chunk.candidates?.[0] ?? {};
    content?.parts?.forEach(readPart);
    if (!reason || reason === "FINISH_REASON_UNSPECIFIED") return;
    // Gemini itself ends a reply of calls with STOP; some compatible servers have a word for that.
    if (/^(STOP|FUNCTION_CALL|TOOL_CALLS?)$/.test(reason)) reply.stop("stop", reason);
    else if (reason === "MAX_TOKENS" || reason === "CONTINUATION") reply.stop("length", reason);
    else if (REFUSALS.test(reason)) reply.refuse(reason, finishMessage);
    // A malformed call is bad luck in sampling, which another try usually mends.
    else
      reply.stop(
        eventFailure(model, { code: 500, message: finishMessage ?? "the reply broke off", status: reason }),
        reason,
      );
  };
}
