import { Type } from "typebox";
import { describe, expect, test } from "vitest";
import { provider } from "./dialects.ts";
import { ask, blocks, resultOf, user } from "./server.ts";

const tool = (name, more) => ({ name, description: "d", parameters: Type.Object({ path: Type.String() }), ...more });
const system = (fields) => ({ role: "system", content: "", timestamp: 0, ...fields });

/** What `api` sends for a model with these fields. */
async function sent(api, fields, options, context) {
  const { model, requests } = await provider(api, undefined, fields);
  const reply = await ask(
    model,
    { sessionId: "s1", ...options },
    { systemPrompt: "S", tools: [tool("read")], ...context },
  ).result();
  const [{ body, headers, text } = {}] = requests;
  return { ...body, headers, text, reply, body };
}

const CHAT = "openai-completions";
const CLAUDE = "anthropic-messages";
const RESPONSES = "openai-responses";
const GEMINI = "google-generative-ai";
const BEDROCK = "bedrock-converse-stream";
const MISTRAL = "mistral-conversations";
const template = { on: { $var: "thinking.enabled" }, effort: { $var: "thinking.effort", omitWhenOff: true }, fixed: 1 };
const format = (thinkingFormat, more) => ({ compat: { thinkingFormat, ...more } });
const gemini = (thinkingConfig) => ({ generationConfig: { thinkingConfig } });

test.each([
  [CHAT, {}, "high", { reasoning_effort: "high" }],
  [CHAT, { thinkingLevelMap: { off: "none" } }, undefined, { reasoning_effort: "none" }],
  [CHAT, { thinkingLevelMap: { max: "ultra" } }, "max", { reasoning_effort: "ultra" }],
  [CHAT, format("openrouter"), "low", { reasoning: { effort: "low" } }],
  [CHAT, format("deepseek"), undefined, { thinking: { type: "disabled" } }],
  [CHAT, format("together"), "low", { reasoning: { enabled: true }, reasoning_effort: "low" }],
  [CHAT, format("zai"), "low", { thinking: { type: "enabled" } }],
  [
    CHAT,
    format("qwen", { thinkingTokenBudgetField: "thinking_budget" }),
    "low",
    { enable_thinking: true, thinking_budget: 2048 },
  ],
  [CHAT, format("qwen-chat-template"), undefined, { chat_template_kwargs: { enable_thinking: false } }],
  [
    CHAT,
    format("chat-template", { chatTemplateKwargs: template }),
    "low",
    { chat_template_kwargs: { on: true, effort: "low", fixed: 1 } },
  ],
  [CHAT, format("baseten", { chatTemplateArgs: template }), undefined, { chat_template_args: { on: false } }],
  [CHAT, format("string-thinking"), "medium", { thinking: "medium" }],
  [CLAUDE, {}, "medium", { thinking: { type: "enabled", budget_tokens: 8192 } }],
  [CLAUDE, { maxTokens: 4096 }, "high", { thinking: { budget_tokens: 3072 }, max_tokens: 4096 }],
  [CLAUDE, { id: "claude-sonnet-4-20250514" }, undefined, { thinking: { type: "disabled" } }],
  [CLAUDE, { id: "claude-opus-4-7" }, "minimal", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  [CLAUDE, { id: "claude-sonnet-5-5" }, undefined, { output_config: { effort: "low" } }],
  [RESPONSES, {}, "low", { reasoning: { effort: "low", summary: "auto" }, include: ["reasoning.encrypted_content"] }],
  [GEMINI, { id: "gemini-2.5-flash" }, "medium", gemini({ includeThoughts: true, thinkingBudget: 8192 })],
  [GEMINI, { id: "gemini-2.5-flash" }, undefined, gemini({ thinkingBudget: 0 })],
  [GEMINI, { id: "gemini-3-flash-preview" }, "medium", gemini({ thinkingLevel: "MEDIUM" })],
  [GEMINI, {}, undefined, gemini({ includeThoughts: false, thinkingLevel: "LOW" })],
  [BEDROCK, {}, "low", { additionalModelRequestFields: { thinking: { budget_tokens: 2048 } } }],
  [MISTRAL, {}, "low", { prompt_mode: "reasoning" }],
  [MISTRAL, { id: "mistral-small-latest" }, "low", { reasoning_effort: "high" }],
])("%s %j thinks at %s", async (api, fields, reasoning, expected) => {
  expect((await sent(api, fields, { reasoning })).body).toMatchObject(expected);
});

test.each([
  [CHAT, { supportsStore: true, supportsDeveloperRole: true }, { store: false, messages: [{ role: "developer" }, {}] }],
  [CHAT, { maxTokensField: "max_completion_tokens", vllmPriority: 3 }, { max_completion_tokens: 32_000, priority: 3 }],
  [CHAT, { openRouterRouting: { only: ["a"] }, zaiToolStream: true }, { provider: { only: ["a"] }, tool_stream: true }],
  [CHAT, { vercelGatewayRouting: { order: ["a"] } }, { providerOptions: { gateway: { order: ["a"] } } }],
  [
    CHAT,
    { sendSessionAffinityHeaders: true, promptCacheKeyMode: "enabled" },
    { prompt_cache_key: "s1", headers: { session_id: "s1" } },
  ],
  [
    CLAUDE,
    { supportsEagerToolInputStreaming: false },
    { headers: { "anthropic-beta": "fine-grained-tool-streaming-2025-05-14" } },
  ],
  [CLAUDE, { allowedFallbackModels: [{ model: "older", cost: {} }] }, { fallbacks: [{ model: "older" }] }],
  [
    RESPONSES,
    { supportsDeveloperRole: false, sessionAffinityFormat: "openrouter" },
    { input: [{ role: "system" }, {}], headers: { "x-session-id": "s1" } },
  ],
])("%s obeys %j", async (api, compat, expected) => {
  expect(await sent(api, { compat })).toMatchObject(expected);
});

test.each([
  [CHAT, { supportsUsageInStreaming: false }, "stream_options"],
  [CHAT, { supportsReasoningEffort: false }, "reasoning_effort"],
  [CLAUDE, { supportsLongCacheRetention: false }, "ttl"],
  [RESPONSES, { supportsMaxOutputTokens: false }, "max_output_tokens"],
  [RESPONSES, { promptCacheKeyMode: "disabled" }, "prompt_cache_key"],
  [RESPONSES, { supportsLongCacheRetention: false }, "prompt_cache_retention"],
])("%s with %j leaves out %s", async (api, compat, field) => {
  const options = { reasoning: "low", cacheRetention: "long" };
  expect((await sent(api, {}, options)).text).toContain(field);
  expect((await sent(api, { compat }, options)).text).not.toContain(field);
});

test.each([
  [CLAUDE, {}, /cache_control/g, 3],
  [CHAT, { cacheControlFormat: "anthropic" }, /cache_control/g, 3],
  [BEDROCK, {}, /cachePoint/g, 2],
  [RESPONSES, {}, /prompt_cache_key/g, 1],
  [MISTRAL, {}, /prompt_cache_key/g, 1],
])("%s %j asks for caching, unless told not to", async (api, compat, marker, count) => {
  expect((await sent(api, { compat })).text.match(marker)).toHaveLength(count);
  expect((await sent(api, { compat }, { cacheRetention: "none" })).text).not.toMatch(marker);
});

describe("typed results", () => {
  const outputSchema = Type.Object({ score: Type.Number() });
  const closed = { ...outputSchema, additionalProperties: false };
  const named = { type: "function", function: { name: "read" } };
  const chat = [{ tool_choice: named }, { response_format: { json_schema: { schema: closed, strict: true } } }];
  test.each([
    [CHAT, ...chat],
    [MISTRAL, ...chat],
    [
      CLAUDE,
      { tool_choice: { type: "tool", name: "read" }, thinking: { type: "disabled" } },
      { output_config: { format: { schema: closed } } },
    ],
    [
      RESPONSES,
      { tool_choice: { type: "function", name: "read" } },
      { text: { format: { schema: closed, strict: true } } },
    ],
    [
      GEMINI,
      { toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["read"] } } },
      { generationConfig: { responseJsonSchema: outputSchema } },
    ],
    [
      BEDROCK,
      { toolConfig: { toolChoice: { tool: { name: "read" } } } },
      { outputConfig: { textFormat: { type: "json_schema" } } },
    ],
  ])("%s forces a tool, or holds the reply to a schema", async (api, forced, structured) => {
    expect((await sent(api, {}, { toolChoice: { name: "read" }, reasoning: "low" })).body).toMatchObject(forced);
    expect((await sent(api, {}, { outputSchema })).body).toMatchObject(structured);
  });
});

describe("tool schemas", () => {
  test("Google is sent enums for literals, and only keywords that it knows", async () => {
    const parameters = Type.Object({
      unit: Type.Union([Type.Literal("c"), Type.Literal("f")], { description: "Unit" }),
      const: Type.Literal(1),
      flag: Type.Literal(true),
      name: Type.Union([Type.String({ minLength: 1 }), Type.Null()]),
      counts: Type.Record(Type.String(), Type.Number({ exclusiveMinimum: 0 })),
    });
    const { tools } = await sent(GEMINI, {}, {}, { tools: [tool("t", { parameters })] });
    expect(tools[0].functionDeclarations[0].parametersJsonSchema.properties).toEqual({
      unit: { type: "string", enum: ["c", "f"], description: "Unit" },
      const: { type: "number", enum: [1] },
      flag: { type: "boolean" },
      name: { anyOf: [{ type: "string" }, { type: "null" }] },
      counts: { type: "object", additionalProperties: { type: "number" } },
    });
  });

  test("a union at the root becomes one object", async () => {
    const [add, clear] = [Type.Literal("add"), Type.Literal("clear")];
    const parameters = Type.Union([Type.Object({ do: add, text: Type.String() }), Type.Object({ do: clear })]);
    const { tools } = await sent(CLAUDE, {}, {}, { tools: [tool("t", { parameters })] });
    const properties = { do: { anyOf: [add, clear] }, text: { type: "string" } };
    expect(tools[0].input_schema).toEqual({ type: "object", properties, required: ["do"] });
  });

  test("a tool is strict where it asks and can be, and an error where it must and cannot", async () => {
    const tools = (strict) => ({ tools: [tool("t", { constrainedSampling: { type: "json_schema", strict } })] });
    const able = await sent(CHAT, { compat: { supportsStrictMode: true } }, {}, tools("prefer"));
    expect(able.tools[0].function).toMatchObject({ strict: true, parameters: { additionalProperties: false } });
    expect((await sent(CHAT, {}, {}, tools("prefer"))).text).not.toContain("strict");
    expect((await sent(CHAT, {}, {}, tools("require"))).reply.errorMessage).toContain("The tool t requires strict");
  });

  const item = { type: "custom_tool_call", id: "ctc_1", call_id: "c", name: "t", input: 'a"b' };
  const custom = (fields, id) => ({ choices: [{ delta: { tool_calls: [{ index: 0, id, custom: fields }] } }] });
  test.each([
    [
      CHAT,
      [custom({ name: "t", input: "a" }, "c"), custom({ input: '"b' }), { choices: [{ finish_reason: "tool_calls" }] }],
    ],
    [
      RESPONSES,
      [
        { type: "response.output_item.added", output_index: 0, item },
        { type: "response.custom_tool_call_input.delta", output_index: 0, delta: 'a"' },
        { type: "response.output_item.done", output_index: 0, item },
        { type: "response.completed", response: {} },
      ],
    ],
  ])("%s carries a grammar tool's text as its one argument", async (api, events) => {
    const { model, requests } = await provider(api, () => events, { compat: { supportsOpenAIGrammarTools: true } });
    const tools = [tool("t", { constrainedSampling: { type: "grammar", variants: { openai_regex: "a.b" } } })];
    const reply = await ask(model, {}, { tools }).result();
    const [call] = blocks(reply, "toolCall");
    expect(call.arguments).toEqual({ path: 'a"b' });
    await ask(model, {}, { tools, messages: [user("hi"), reply, resultOf(call, "ok")] }).result();
    expect(requests[1].text).toMatch(/"syntax":"regex","definition":"a\.b".*"input":"a\\"b"/);
  });
});

describe("a system patch", () => {
  const first = system({ sections: { rules: "old rules" }, toolsAdded: [tool("read")] });
  const patch = system({ sections: { rules: "new rules" }, toolsAdded: [tool("grep")] });
  const context = { systemPrompt: undefined, tools: undefined, messages: [first, user("one"), patch, user("two")] };
  const compat = {
    supportsMidConvoSystemMessages: true,
    supportsMidConvoToolAdditions: true,
    supportsAdditionalTools: true,
  };

  test.each([CHAT, CLAUDE, RESPONSES, GEMINI, BEDROCK, MISTRAL])("is folded into the prompt on %s", async (api) => {
    const { text } = await sent(api, {}, {}, context);
    expect(text).toMatch(/"read".*"grep".*new rules.*"one"/);
    expect(text).not.toContain("old rules");
  });

  test.each([
    [CHAT, /"read".*old rules.*"one".*"grep".*new rules.*"two"/],
    [RESPONSES, /"read".*old rules.*"one".*"grep".*new rules.*"two"/],
    [CLAUDE, /"grep".*old rules.*"one".*"two".*"system".*new rules/],
  ])("stays in place on %s if the model allows", async (api, order) => {
    expect((await sent(api, { compat }, {}, context)).text).toMatch(order);
  });
});

test("sampling parameters layer: model, level, request", async () => {
  const fields = {
    samplingParams: { top_p: 0.1, top_k: 1, min_p: 1 },
    samplingParamsByThinkingLevel: { low: { top_k: 2, min_p: 2 } },
  };
  expect(await sent(CHAT, fields, { reasoning: "low", samplingParams: { min_p: 3 } })).toMatchObject({
    top_p: 0.1,
    top_k: 2,
    min_p: 3,
  });
});

test("the output limit shrinks to fit beside the prompt", async () => {
  const { max_tokens } = await sent(CHAT, { contextWindow: 32_000 }, {}, { messages: [user("word ".repeat(8000))] });
  expect(max_tokens).toBe(16_384);
});

test("signatures that their maker rejects are given up, once", async () => {
  const body = JSON.stringify({ error: { message: "messages.1.content.0: Invalid `signature` in `thinking` block" } });
  const script = ({ text, index }) =>
    text.includes('"signature"') ? { status: 400, body } : { thinking: index ? "" : "hm", text: "ok" };
  const { model, requests } = await provider(CLAUDE, script);
  const messages = [];
  for (let round = 0; round < 3; round++) {
    messages.push(user("go"));
    messages.push(await ask(model, {}, { messages }).result());
    expect(messages.at(-1).stopReason).toBe("stop");
  }
  expect(requests).toHaveLength(4);
});

test.each([
  [
    CHAT,
    { reasoningEffort: "high", toolChoice: { type: "function", function: { name: "read" } } },
    { reasoning_effort: "high", tool_choice: { function: { name: "read" } } },
  ],
  [CLAUDE, { thinkingEnabled: true, thinkingBudgetTokens: 3000 }, { thinking: { budget_tokens: 3000 } }],
  [GEMINI, { thinking: { enabled: true, level: "HIGH" } }, gemini({ thinkingLevel: "HIGH" })],
  [RESPONSES, { serviceTier: "flex" }, { reply: { errorMessage: expect.stringContaining('"serviceTier"') } }],
])("%s takes pi's option %j, or refuses it by name", async (api, options, expected) => {
  expect(await sent(api, {}, options)).toMatchObject(expected);
});

test("an image that no provider reads becomes a note", async () => {
  const images = ["image/bmp", "image/JPG"].map((mimeType) => ({ type: "image", mimeType, data: "AAAA" }));
  const { messages } = await sent(CLAUDE, {}, {}, { messages: [user(images)] });
  expect(messages[0].content).toMatchObject([
    { text: expect.stringContaining("image/bmp") },
    { source: { media_type: "image/jpeg" } },
  ]);
});

test("a reply without a finish_reason counts as cut, unless the server is known for that", async () => {
  const reply = async (compat) =>
    ask((await provider(CHAT, () => [{ choices: [{ delta: { content: "hi" } }] }], { compat })).model).result();
  expect((await reply({})).errorMessage).toContain("supportsFinishReason");
  expect((await reply({ supportsFinishReason: false })).stopReason).toBe("stop");
});
