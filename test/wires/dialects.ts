// For each wire: how its events are framed, and how its provider streams an answer. Written from the providers' docs.
import { EventStreamCodec } from "@smithy/core/event-streams";
import { anthropicFrames, openAiFrames } from "../../src/testing/frames.ts";
import { modelAt, serve } from "./server.ts";

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const namedSse = (events) => events.map((event) => `event: ${event.type}\n${sse([event])}`).join("");
const sseWithDone = (events) => `${sse(events)}data: [DONE]\n\n`;

function awsFrames(events) {
  const frames = events.flatMap(Object.entries).map(([name, payload]) => {
    const kind = name.endsWith("Exception") ? "exception" : "event";
    const headers = { ":message-type": kind, [`:${kind}-type`]: name, ":content-type": "application/json" };
    return codec.encode({
      headers: Object.fromEntries(Object.entries(headers).map(([key, value]) => [key, { type: "string", value }])),
      body: Buffer.from(JSON.stringify(payload)),
    });
  });
  return Buffer.concat(frames);
}

const pieces = (text = "") => text.match(/.{1,5}/gsu) ?? [];
export const USAGE = { input: 100, cacheRead: 40, output: 20 };

function scripted(framer) {
  return (answer) => {
    const frames = [...framer({ ...answer, usage: USAGE, chunkSize: 5 }, { index: answer.turn ?? 0, text: "" })];
    return frames.flatMap((frame) => (frame.includes("[DONE]") ? [] : JSON.parse(frame.slice(frame.indexOf("{")))));
  };
}

function responsesEvents({ thinking, text, toolCalls = [], cut, turn = 0 }) {
  const output = [];
  const events = [{ type: "response.created", response: { id: "resp_1", model: "mock", output: [] } }];
  function item(empty, whole, type, content, part) {
    const at = { output_index: output.push({ ...empty, ...whole }) - 1, content_index: 0, summary_index: 0 };
    events.push({ type: "response.output_item.added", ...at, item: empty });
    if (part) events.push({ ...part, ...at });
    for (const delta of pieces(content)) events.push({ type: `response.${type}.delta`, ...at, delta });
    events.push({ type: "response.output_item.done", ...at, item: output.at(-1) });
  }
  if (thinking) {
    const whole = { summary: [{ type: "summary_text", text: thinking }], encrypted_content: `sealed_${turn}` };
    const part = { type: "response.reasoning_summary_part.added", part: { type: "summary_text", text: "" } };
    item({ type: "reasoning", id: `rs_${turn}`, summary: [] }, whole, "reasoning_summary_text", thinking, part);
  }
  if (text) {
    const part = { type: "response.content_part.added", part: { type: "output_text", text: "" } };
    const empty = { type: "message", id: `msg_${turn}`, role: "assistant", content: [] };
    item(empty, { content: [{ type: "output_text", text }] }, "output_text", text, part);
  }
  toolCalls.forEach(({ name, arguments: args }, index) => {
    const empty = {
      type: "function_call",
      id: `fc_${turn}${index}`,
      call_id: `call_${turn}${index}`,
      name,
      arguments: "",
    };
    item(empty, { arguments: JSON.stringify(args) }, "function_call_arguments", JSON.stringify(args));
  });
  const status = cut ? "incomplete" : "completed";
  const usage = {
    input_tokens: 140,
    input_tokens_details: { cached_tokens: 40 },
    output_tokens: 20,
    total_tokens: 160,
  };
  const incomplete_details = cut ? { reason: "max_output_tokens" } : null;
  return [
    ...events,
    { type: `response.${status}`, response: { id: "resp_1", status, incomplete_details, output, usage } },
  ];
}

function googleEvents({ thinking, text, toolCalls = [], cut, turn = 0 }) {
  const thoughtSignature = btoa(`gemini_${turn}`);
  const parts = [
    ...pieces(thinking).map((text) => ({ text, thought: true })),
    ...pieces(text).map((text) => ({ text })),
    ...toolCalls.map(({ name, arguments: args }, index) => ({
      functionCall: { name, args },
      ...(!index && { thoughtSignature }),
    })),
  ];
  const usageMetadata = {
    promptTokenCount: 140,
    cachedContentTokenCount: 40,
    candidatesTokenCount: 15,
    thoughtsTokenCount: 5,
    totalTokenCount: 160,
  };
  const chunk = (part, more) => ({ candidates: [{ content: { role: "model", parts: [part] }, ...more }] });
  const last = chunk(
    { text: "", ...(!toolCalls.length && { thoughtSignature }) },
    { finishReason: cut ? "MAX_TOKENS" : "STOP" },
  );
  return [...parts.map((part) => chunk(part)), { ...last, usageMetadata }];
}

function bedrockEvents({ thinking, text, toolCalls = [], cut, turn = 0 }) {
  const events = [{ messageStart: { role: "assistant" } }];
  let contentBlockIndex = 0;
  function block(deltas, start) {
    if (start) events.push({ contentBlockStart: { contentBlockIndex, start } });
    for (const delta of deltas) events.push({ contentBlockDelta: { contentBlockIndex, delta } });
    events.push({ contentBlockStop: { contentBlockIndex: contentBlockIndex++ } });
  }
  const reasoning = [...pieces(thinking).map((text) => ({ text })), { signature: `bedrock_${turn}` }];
  if (thinking) block(reasoning.map((reasoningContent) => ({ reasoningContent })));
  if (text) block(pieces(text).map((text) => ({ text })));
  toolCalls.forEach(({ name, arguments: args }, index) => {
    const deltas = pieces(JSON.stringify(args)).map((input) => ({ toolUse: { input } }));
    block(deltas, { toolUse: { toolUseId: `tooluse_${turn}-${index}`, name } });
  });
  const usage = { inputTokens: 100, cacheReadInputTokens: 40, outputTokens: 20, totalTokens: 160 };
  const stopReason = cut ? "max_tokens" : toolCalls.length ? "tool_use" : "end_turn";
  return [...events, { messageStop: { stopReason } }, { metadata: { usage } }];
}

function mistralEvents({ thinking, text, toolCalls = [], cut, turn = 0 }) {
  const chunk = (delta, finish_reason = null) => ({
    id: "1",
    model: "mock",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const tool_calls = toolCalls.map(({ name, arguments: args }, index) => ({
    id: `mistral${turn}${index}`,
    function: { name, arguments: JSON.stringify(args) },
  }));
  const usage = {
    prompt_tokens: 140,
    prompt_tokens_details: { cached_tokens: 40 },
    completion_tokens: 20,
    total_tokens: 160,
  };
  return [
    ...pieces(thinking).map((text) => chunk({ content: [{ type: "thinking", thinking: [{ type: "text", text }] }] })),
    ...pieces(text).map((content) => chunk({ content })),
    { ...chunk({ tool_calls }, cut ? "length" : toolCalls.length ? "tool_calls" : "stop"), usage },
  ];
}

const chatError = { error: { message: "The server is overloaded", code: 503 } };

/** By the name of each family's folder of recordings. `refusal` and `error` are whole streams. */
export const FAMILIES = {
  "openai-chat": {
    frame: sseWithDone,
    events: scripted(openAiFrames),
    refusal: [{ choices: [{ delta: {}, finish_reason: "content_filter" }] }],
    error: [chatError],
    overflow: "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens.",
  },
  anthropic: {
    frame: namedSse,
    events: scripted(anthropicFrames),
    refusal: [{ type: "message_delta", delta: { stop_reason: "refusal" } }, { type: "message_stop" }],
    error: [{ type: "error", error: { type: "overloaded_error", message: "The server is overloaded" } }],
    overflow: "prompt is too long: 210000 tokens > 200000 maximum",
  },
  "openai-responses": {
    frame: namedSse,
    events: responsesEvents,
    refusal: [
      {
        type: "response.completed",
        response: { output: [{ type: "message", content: [{ type: "refusal", refusal: "No" }] }] },
      },
    ],
    error: [
      { type: "response.failed", response: { error: { code: "server_error", message: "The server is overloaded" } } },
    ],
    overflow: "Your input exceeds the context window of this model. Please adjust your input and try again.",
  },
  google: {
    frame: (events) => sse(events).replaceAll("\n", "\r\n"),
    events: googleEvents,
    refusal: [{ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }],
    error: [chatError],
    overflow: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    id: "gemini-3-pro-preview",
  },
  bedrock: {
    frame: awsFrames,
    type: "application/vnd.amazon.eventstream",
    events: bedrockEvents,
    refusal: [{ messageStop: { stopReason: "guardrail_intervened" } }],
    error: [{ serviceUnavailableException: { message: "The server is overloaded" } }],
    overflow: "Input is too long for requested model.",
    id: "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
  },
  mistral: {
    frame: sseWithDone,
    events: mistralEvents,
    refusal: [{ choices: [{ delta: {}, finish_reason: "content_filter" }] }],
    error: [chatError],
    overflow: "Prompt contains 140000 tokens, too large for model with 131072 maximum context length",
    id: "magistral-medium-latest",
  },
};

export const APIS = {
  "openai-completions": "openai-chat",
  "anthropic-messages": "anthropic",
  "openai-responses": "openai-responses",
  "azure-openai-responses": "openai-responses",
  "openai-codex-responses": "openai-responses",
  "google-generative-ai": "google",
  "google-vertex": "google",
  "bedrock-converse-stream": "bedrock",
  "mistral-conversations": "mistral",
};

export const familyOf = (api) => FAMILIES[APIS[api]];

/** A provider on `api`. `script(request)` gives an answer, a list of events, `{ bytes }` or `{ status, body }`. */
export async function provider(api, script = () => ({ text: "ok" }), fields = {}) {
  const { frame, events, type = "text/event-stream", id = "mock" } = familyOf(api);
  const server = await serve((request, response) => {
    const reply = script(request);
    if (reply.status) return response.writeHead(reply.status, { "content-type": "application/json" }).end(reply.body);
    const bytes = reply.bytes ?? frame(Array.isArray(reply) ? reply : events({ turn: request.index, ...reply }));
    response.writeHead(200, { "content-type": type }).end(bytes);
  });
  return { ...server, model: modelAt(server.url, api, { id, ...fields }) };
}
