import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import type { TextContent, ThinkingContent } from "../../../protocol/messages.ts";
import type { OpenCall, Reply } from "../../reply/reply.ts";
import type { ModelRequest } from "../../request/request.ts";
import { eventFailure } from "../../transport/errors.ts";

import { grammarsOf, textArgument } from "../grammar.ts";

/** One output item. They are found by position, since Copilot gives an item a new id in every event. */
interface Slot {
  call?: OpenCall;
  thinking?: ThinkingContent;
  text?: TextContent;
  done?: boolean;
}

export function decoder(reply: Reply, request: ModelRequest): (event: ResponseStreamEvent) => void {
  const { model } = request;
  const opening = (name: string): string => textArgument.open(grammarsOf(request).get(name));
  const slots = new Map<number, Slot>();
  let refusal = "";

  function slotAt(index: number): Slot {
    if (!slots.has(index)) slots.set(index, {});
    return slots.get(index) as Slot;
  }

  function startItem(slot: Slot, item: ResponseOutputItem): void {
    reply.endProse();
    reply.progress++;
    if (item.type === "reasoning") slot.thinking = reply.thinkingBlock();
    if (item.type !== "function_call" && item.type !== "custom_tool_call") return;
    slot.call = reply.startCall(item.call_id && item.id ? `${item.call_id}|${item.id}` : item.call_id, item.name);
    if (item.namespace) slot.call.block.namespace = item.namespace;
    if (item.type === "custom_tool_call") reply.callArguments(slot.call, opening(item.name));
  }

  /** The finished item is the truth: some servers send no deltas, and Azure adds the encrypted reasoning only at the end. */
  function endItem(slot: Slot, item: ResponseOutputItem): void {
    if (item.type === "reasoning") {
      if (!slot.thinking) {
        startItem(slot, item);
        reply.thinking(
          (item.summary?.length ? item.summary : (item.content ?? [])).map(({ text }) => text).join("\n\n"),
        );
      }
      const { status: _status, ...replayable } = item;
      if (slot.thinking && (!slot.done || item.encrypted_content))
        slot.thinking.thinkingSignature = JSON.stringify(replayable);
    } else if (slot.done) return;
    else if (item.type === "message") {
      const parts = item.content ?? [];
      const text = parts.map((part) => (part.type === "refusal" ? "" : part.text)).join("");
      for (const part of parts) if (part.type === "refusal") refusal += part.refusal;
      if (text && !slot.text) {
        slot.text = reply.textBlock();
        reply.text(text);
      }
      if (slot.text) {
        slot.text.text = text || slot.text.text;
        slot.text.textSignature = JSON.stringify({ v: 1, id: item.id, phase: item.phase ?? undefined });
      }
    } else if (item.type === "function_call" || item.type === "custom_tool_call") {
      if (!slot.call) startItem(slot, item);
      const call = slot.call as OpenCall;
      const whole =
        item.type === "function_call"
          ? item.arguments || call.json
          : opening(item.name) + textArgument.piece(item.input) + textArgument.close;
      if (whole.startsWith(call.json)) reply.callArguments(call, whole.slice(call.json.length));
      else call.json = whole;
      reply.endCall(call);
    }
    slot.done = true;
  }

  function finish(response: Response): void {
    reply.identify(response.id, response.model);
    if (response.usage) count(reply, response.usage);
    if (response.error || response.status === "failed" || response.status === "cancelled") {
      throw eventFailure(model, response.error ?? { code: 500, message: `the reply ended as "${response.status}"` });
    }
    const streamed = slots.size > 0;
    response.output?.forEach((item, index) => {
      if (!streamed || (item.type === "reasoning" && slots.get(index)?.thinking)) endItem(slotAt(index), item);
    });
    const cause = response.incomplete_details?.reason;
    if (refusal || cause === "content_filter") reply.refuse(cause ?? "refusal", refusal);
    else reply.stop(response.status === "incomplete" ? "length" : "stop", cause ?? response.status);
    reply.complete = true;
  }

  return (event) => {
    if ("error" in event && event.error) throw eventFailure(model, event.error);
    switch (event.type) {
      case "response.output_text.delta":
        if (event.delta) slotAt(event.output_index).text ??= reply.textBlock();
        return reply.text(event.delta);
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        slotAt(event.output_index).thinking ??= reply.thinkingBlock();
        return reply.thinking(event.delta);
      case "response.reasoning_summary_part.added":
        return reply.thinking(event.summary_index > 0 ? "\n\n" : "");
      case "response.custom_tool_call_input.delta":
      case "response.function_call_arguments.delta": {
        const { call } = slotAt(event.output_index);
        const isJson = event.type === "response.function_call_arguments.delta";
        return call && reply.callArguments(call, isJson ? event.delta : textArgument.piece(event.delta));
      }
      case "response.output_item.added":
        slots.delete(event.output_index);
        return startItem(slotAt(event.output_index), event.item);
      case "response.output_item.done":
        return endItem(slotAt(event.output_index), event.item);
      case "response.created":
        return reply.identify(event.response.id, event.response.model);
      case "error":
        throw eventFailure(model, event);
      default:
        // OpenRouter and Codex may end with "done", which OpenAI's types lack.
        if ("response" in event && /\.(completed|incomplete|failed|done)$/.test(event.type)) finish(event.response);
    }
  };
}

function count(reply: Reply, usage: NonNullable<Response["usage"]> & { cost?: number }): void {
  const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = usage.input_tokens_details ?? {};
  const input = usage.input_tokens - cacheRead - cacheWrite;
  const reasoning = usage.output_tokens_details?.reasoning_tokens;
  reply.count({ input, output: usage.output_tokens, cacheRead, cacheWrite, reasoning }, usage.cost);
}
