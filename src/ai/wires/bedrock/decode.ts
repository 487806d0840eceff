import type { ContentBlockDelta, ConverseStreamOutput, TokenUsage } from "@aws-sdk/client-bedrock-runtime";
import type { OpenCall, Reply } from "../../reply/reply.ts";
import type { ModelRequest } from "../../request/request.ts";
import { eventFailure } from "../../transport/errors.ts";

export function decoder(
  reply: Reply,
  { model }: ModelRequest,
): (event: ConverseStreamOutput & { error?: any }) => void {
  const calls = new Map<number | undefined, OpenCall>();
  let counted = false;

  function readDelta(
    index: number | undefined,
    { text, toolUse, reasoningContent: reasoning }: Partial<ContentBlockDelta>,
  ): void {
    const call = calls.get(index);
    if (call) reply.callArguments(call, toolUse?.input);
    reply.text(text);
    reply.thinking(reasoning?.text);
    if (!reasoning?.signature && !reasoning?.redactedContent) return;
    const block = reply.thinkingBlock();
    const before = block.thinkingSignature ?? "";
    if (reasoning.signature) block.thinkingSignature = before + reasoning.signature;
    else {
      // Each piece is padded base64 of its own, so the bytes are joined and not the text.
      const pieces = [before, String(reasoning.redactedContent)].map((piece) => Buffer.from(piece, "base64"));
      Object.assign(block, { redacted: true, thinkingSignature: Buffer.concat(pieces).toString("base64") });
    }
  }

  function stop(reason: string): void {
    if (/content_filtered|guardrail|refusal/.test(reason)) reply.refuse(reason);
    else if (reason.startsWith("malformed")) reply.stop(eventFailure(model, { code: 500, message: reason }), reason);
    else reply.stop(/max_tokens|context_window/.test(reason) ? "length" : "stop", reason);
  }

  return ({
    error,
    contentBlockStart: start,
    contentBlockDelta: more,
    contentBlockStop: end,
    messageStop,
    metadata,
  }) => {
    if (error) throw eventFailure(model, { ...error, code: /validation|accessDenied/i.test(error.type) ? 400 : 500 });
    if (more?.delta) readDelta(more.contentBlockIndex, more.delta);
    const toolUse = start?.start?.toolUse;
    if (toolUse) calls.set(start.contentBlockIndex, reply.startCall(toolUse.toolUseId, toolUse.name));
    if (end) {
      const call = calls.get(end.contentBlockIndex);
      reply.endProse();
      if (call) reply.endCall(call);
    }
    if (messageStop) stop(messageStop.stopReason ?? "end_turn");
    if (metadata?.usage) count(reply, metadata.usage);
    counted ||= !!metadata;
    reply.complete = counted && !!reply.outcome;
  };
}

function count(reply: Reply, usage: TokenUsage): void {
  reply.count({
    input: usage.inputTokens,
    output: usage.outputTokens,
    cacheRead: usage.cacheReadInputTokens,
    cacheWrite: usage.cacheWriteInputTokens,
    cacheWrite1h: usage.cacheDetails?.find(({ ttl }) => ttl === "1h")?.inputTokens,
  });
}
