import type { BetaRawContentBlockStartEvent } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type {
  MessageDeltaUsage,
  RawContentBlockStartEvent,
  RawMessageStreamEvent,
  Usage,
} from "@anthropic-ai/sdk/resources/messages";
import { ProviderFailure } from "../../failure.ts";
import type { OpenCall, Reply } from "../../reply/reply.ts";
import type { ModelRequest } from "../../request/request.ts";
import { eventFailure } from "../../transport/errors.ts";

type Event = RawMessageStreamEvent | { type: "error"; error: unknown };

export function decoder(reply: Reply, { model }: ModelRequest): (event: Event) => void {
  /** `input` is what the block began with: some gateways send the arguments there and no deltas. */
  const calls = new Map<number, { call: OpenCall; input: unknown }>();

  /** Another model took over from one that declined. It is billed at its own prices, and cannot use the first's work. */
  function fallBack(id: string): void {
    if (reply.message.content.length) {
      throw new ProviderFailure(
        `${model.id} declined in mid-reply, and ${id} took over. Reword the request, or use ${id}.`,
      );
    }
    reply.identify(undefined, id);
    reply.prices =
      model.compat?.allowedFallbackModels?.find((other: { model: string }) => other.model === id)?.cost ?? model.cost;
  }

  function startBlock({
    index,
    content_block: block,
  }: RawContentBlockStartEvent | BetaRawContentBlockStartEvent): void {
    reply.endProse();
    calls.delete(index);
    if (block.type === "text") reply.text(block.text);
    else if (block.type === "fallback") fallBack(block.to.model);
    else if (block.type === "tool_use")
      calls.set(index, { call: reply.startCall(block.id, block.name), input: block.input });
    else if (block.type === "thinking") {
      reply.thinkingBlock().thinkingSignature = block.signature ?? "";
      reply.thinking(block.thinking);
    } else if (block.type === "redacted_thinking") {
      Object.assign(reply.thinkingBlock(), { redacted: true, thinkingSignature: block.data });
    }
  }

  return (event) => {
    if ("error" in event && event.error) throw eventFailure(model, event.error);
    switch (event.type) {
      case "content_block_delta": {
        const { delta } = event;
        const open = calls.get(event.index);
        if (delta.type === "input_json_delta" && open) reply.callArguments(open.call, delta.partial_json);
        else if (delta.type === "text_delta") reply.text(delta.text);
        else if (delta.type === "thinking_delta") reply.thinking(delta.thinking);
        else if (delta.type === "signature_delta") {
          const block = reply.thinkingBlock();
          block.thinkingSignature = (block.thinkingSignature ?? "") + delta.signature;
        }
        break;
      }
      case "content_block_start":
        startBlock(event);
        break;
      case "content_block_stop": {
        const open = calls.get(event.index);
        reply.endProse();
        if (!open) break;
        if (!open.call.json && Object.keys(open.input ?? {}).length) reply.callArguments(open.call, open.input);
        reply.endCall(open.call);
        break;
      }
      case "message_start": {
        const { id, model: responseModel, usage } = event.message;
        if (reply.message.content.length && id !== reply.message.responseId) {
          throw new ProviderFailure(`${model.provider} began a second reply inside the first. Try again.`, {
            retryable: true,
          });
        }
        reply.identify(id, responseModel);
        if (usage) count(reply, usage);
        break;
      }
      case "message_delta": {
        if (event.usage) count(reply, event.usage);
        const reason = event.delta?.stop_reason;
        if (reason && /^(refusal|sensitive)$/.test(reason)) reply.refuse(reason, event.delta.stop_details?.explanation);
        else if (reason)
          reply.stop(/^(max_tokens|model_context_window_exceeded)$/.test(reason) ? "length" : "stop", reason);
        break;
      }
      case "message_stop":
        if (!reply.outcome) reply.stop("stop");
        reply.complete = true;
    }
  };
}

function count(reply: Reply, usage: MessageDeltaUsage & Partial<Pick<Usage, "cache_creation">>): void {
  reply.count({
    input: usage.input_tokens,
    output: usage.output_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens,
    cacheWrite1h: usage.cache_creation?.ephemeral_1h_input_tokens || undefined,
    reasoning: usage.output_tokens_details?.thinking_tokens,
  });
}
