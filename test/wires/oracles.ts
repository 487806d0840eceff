// What each vendor's own SDK makes of a stream: its text, thinking, calls and output tokens.
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import { Mistral } from "@mistralai/mistralai";
import OpenAI from "openai";

const messages = [{ role: "user", content: "hi" }];
const joined = (items, pick) => items.map((item) => pick(item) || "").join("");
const parsed = (json) => JSON.parse(json || "{}");

async function all(stream) {
  const events = [];
  for await (const event of await stream) events.push(event);
  return events;
}

/** Chat deltas as an SDK parsed them, put together by index. */
function fromDeltas(deltas, callsOf) {
  const calls = [];
  for (const [position, piece] of deltas.flatMap((delta) => (callsOf(delta) ?? []).map((call, at) => [at, call]))) {
    const index = piece.index || position;
    calls[index] ??= { name: piece.function.name, json: "" };
    calls[index].json += piece.function.arguments ?? "";
  }
  const parts = deltas.flatMap(({ content }) => (Array.isArray(content) ? content : { text: content }));
  return {
    text: joined(parts, (part) => part.text),
    thinking:
      joined(deltas, (delta) => delta.reasoning_content ?? delta.reasoning) +
      joined(
        parts.flatMap((part) => part.thinking ?? []),
        (part) => part.text,
      ),
    calls: calls.map(({ name, json }) => [name, parsed(json)]),
  };
}

export const ORACLES = {
  async "openai-chat"(baseURL) {
    const client = new OpenAI({ baseURL, apiKey: "k", maxRetries: 0 });
    const chunks = await all(client.chat.completions.create({ model: "m", messages, stream: true }));
    const usage = chunks.findLast((chunk) => chunk.usage)?.usage;
    const deltas = chunks.flatMap((chunk) => chunk.choices[0]?.delta ?? []);
    return { ...fromDeltas(deltas, (delta) => delta.tool_calls), tokens: usage?.total_tokens };
  },
  async mistral(serverURL) {
    const events = await all(new Mistral({ serverURL, apiKey: "k" }).chat.stream({ model: "m", messages }));
    const deltas = events.map((event) => event.data.choices[0].delta);
    return { ...fromDeltas(deltas, (delta) => delta.toolCalls), tokens: events.at(-1).data.usage.totalTokens };
  },
  async anthropic(baseURL) {
    const client = new Anthropic({ baseURL, apiKey: "k", maxRetries: 0 });
    const { content, usage, stop_reason } = await client.messages
      .stream({ model: "m", max_tokens: 9, messages })
      .finalMessage();
    if (stop_reason === "refusal") throw new Error("declined");
    return {
      text: joined(content, (block) => block.text),
      thinking: joined(content, (block) => block.thinking),
      calls: content.filter((block) => block.type === "tool_use").map((block) => [block.name, block.input]),
      tokens:
        usage.input_tokens +
        usage.output_tokens +
        (usage.cache_read_input_tokens ?? 0) +
        (usage.cache_creation_input_tokens ?? 0),
    };
  },
  async "openai-responses"(baseURL) {
    const client = new OpenAI({ baseURL, apiKey: "k", maxRetries: 0 });
    const events = await all(client.responses.create({ model: "m", input: "hi", stream: true }));
    const { output, usage } = events.at(-1).response;
    const of = (type) => output.filter((item) => item.type === type);
    return {
      text: joined(
        of("message").flatMap((item) => item.content),
        (part) => part.text,
      ),
      thinking: joined(of("reasoning"), (item) =>
        [...item.summary, ...(item.content ?? [])].map((part) => part.text).join("\n\n"),
      ),
      calls: of("function_call").map((item) => [item.name, parsed(item.arguments)]),
      tokens: usage.total_tokens,
    };
  },
  async google(baseUrl) {
    const client = new GoogleGenAI({ apiKey: "k", httpOptions: { baseUrl } });
    const chunks = await all(client.models.generateContentStream({ model: "m", contents: "hi" }));
    const parts = chunks.flatMap((chunk) => chunk.candidates[0].content?.parts ?? []);
    return {
      text: joined(parts, (part) => !part.thought && part.text),
      thinking: joined(parts, (part) => part.thought && part.text),
      calls: chunks.flatMap((chunk) => chunk.functionCalls ?? []).map((call) => [call.name, call.args]),
      tokens: chunks.at(-1).usageMetadata.totalTokenCount,
    };
  },
  async bedrock(endpoint) {
    // The SDK's own handler speaks only HTTP/2.
    async function handle() {
      const response = await fetch(endpoint, { method: "POST" });
      const body = (await import("node:stream")).Readable.fromWeb(response.body);
      return { response: { statusCode: response.status, headers: Object.fromEntries(response.headers), body } };
    }
    const credentials = { accessKeyId: "id", secretAccessKey: "secret" };
    const client = new BedrockRuntimeClient({
      endpoint,
      region: "us-east-1",
      credentials,
      maxAttempts: 1,
      requestHandler: { handle },
    });
    const events = await all((await client.send(new ConverseStreamCommand({ modelId: "m" }))).stream);
    const deltas = events.flatMap((event) => event.contentBlockDelta ?? []);
    const input = (index) => joined(deltas, (more) => more.contentBlockIndex === index && more.delta.toolUse.input);
    return {
      text: joined(deltas, ({ delta }) => delta.text),
      thinking: joined(deltas, ({ delta }) => delta.reasoningContent?.text),
      calls: events
        .filter((event) => event.contentBlockStart?.start?.toolUse)
        .map(({ contentBlockStart: block }) => [block.start.toolUse.name, parsed(input(block.contentBlockIndex))]),
      tokens: events.find((event) => event.metadata).metadata.usage.totalTokens,
    };
  },
};

/** The same view of one of our messages. */
export function summary({ content, usage }) {
  return {
    text: joined(content, (block) => block.text),
    thinking: joined(content, (block) => block.thinking),
    calls: content.filter((block) => block.type === "toolCall").map((call) => [call.name, call.arguments]),
    tokens: usage.totalTokens || undefined,
  };
}
