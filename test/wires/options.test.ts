import { expect, test } from "vitest";
import { isContextOverflow, isRetryableAssistantError } from "../../src/ai/failure.ts";
import { provider } from "./dialects.ts";
import { ask, modelAt, serve } from "./server.ts";

async function sent(api, options, fields) {
  const { model, requests } = await provider(api, undefined, fields);
  const reply = await ask(model, { reasoning: "low", ...options }).result();
  return { ...requests[0]?.body, headers: requests[0]?.headers, reply };
}

test.each([
  ["anthropic-messages", { thinkingDisplay: "omitted" }, { thinking: { display: "omitted" } }],
  ["openai-responses", { reasoningSummary: "detailed" }, { reasoning: { summary: "detailed" } }],
  ["openai-codex-responses", { textVerbosity: "low" }, { text: { verbosity: "low" } }],
  ["azure-openai-responses", { azureDeploymentName: "mine" }, { model: "mine" }],
  ["mistral-conversations", { reasoning: undefined, promptMode: "reasoning" }, { prompt_mode: "reasoning" }],
])("%s takes %j", async (api, options, fields) => {
  expect(await sent(api, options)).toMatchObject(fields);
});

test("summaries and interleaved thinking can be switched off", async () => {
  expect((await sent("openai-responses", { reasoningSummary: null })).reasoning).toEqual({ effort: "low" });
  expect((await sent("anthropic-messages", {})).headers["anthropic-beta"]).toContain("interleaved");
  expect((await sent("anthropic-messages", { interleavedThinking: false })).headers["anthropic-beta"]).toBeUndefined();
});

test("an option that Rein lacks is refused if it would change the answer, and noted if not", async () => {
  expect((await sent("anthropic-messages", { claudeCodeToolNames: true })).reply.errorMessage).toContain(
    "claudeCodeToolNames",
  );
  const { reply } = await sent("openai-responses", { transport: "websocket", identity: {} });
  expect(reply.stopReason).toBe("stop");
  expect(reply.diagnostics.map(({ details }) => details.option)).toEqual(["identity", "transport"]);
});

test("a request that is tried again after its headers starts only once", async () => {
  const { url } = await serve(({ index }, response) => {
    const answer = { choices: [{ delta: { content: "ok" }, finish_reason: "stop" }] };
    response.end(`data: ${JSON.stringify(index ? answer : { error: { code: 503, message: "busy" } })}\n\n`);
  });
  const types = [];
  for await (const { type } of ask(modelAt(url, "openai-completions"), { maxRetries: 1 })) types.push(type);
  expect(types).toEqual(["start", "text_start", "text_delta", "text_end", "done"]);
});

test.each([
  "Prompt exceeds max length",
  "The number of tokens to keep is too high (n_keep: 5120 >= n_ctx: 4096)",
  "Input length 265000 exceeds the maximum of 262144 tokens",
])("'%s' is an overflow", async (message) => {
  const { url } = await serve((_, response) => response.writeHead(400).end(JSON.stringify({ error: { message } })));
  expect(isContextOverflow(await ask(modelAt(url, "openai-completions")).result())).toBe(true);
});

const partial = { type: "response.output_text.delta", output_index: 0, delta: "part" };

async function replyTo(api, ...events) {
  const { url } = await serve((_, response) =>
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")),
  );
  return ask(modelAt(url, api)).result();
}

test.each([
  ["openai-completions", { choices: [{ delta: { content: "part" }, finish_reason: "abort" }] }, "abort", true],
  ["openai-responses", { type: "response.completed", response: { status: "cancelled" } }, "cancelled", true],
  ["anthropic-messages", { type: "message_delta", delta: { stop_reason: "sensitive" } }, "declined", false],
  ["anthropic-messages", { choices: [{ delta: { content: "a" }, finish_reason: "stop" }] }, "speaks anthropic", true],
])("on %s, %j is no answer", async (api, event, words, retried) => {
  const reply = await replyTo(api, event);
  expect(reply.errorMessage).toContain(words);
  expect(isRetryableAssistantError(reply)).toBe(retried);
});

test("a Responses stream may leave out a finished item's content, and end with 'done'", async () => {
  const item = { type: "response.output_item.done", output_index: 0, item: { type: "message", id: "m" } };
  const reply = await replyTo("openai-responses", partial, item, {
    type: "response.done",
    response: { status: "completed" },
  });
  expect(reply).toMatchObject({ stopReason: "stop", content: [{ text: "part" }] });
});
