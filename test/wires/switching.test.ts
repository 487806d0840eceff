import fc from "fast-check";
import { Type } from "typebox";
import { describe, expect, test } from "vitest";
import { emptyUsage } from "../../src/protocol/messages.ts";
import { APIS, provider } from "./dialects.ts";
import { RULES } from "./rules.ts";
import { ask, blocks, resultOf, user } from "./server.ts";

const image = { type: "image", mimeType: "image/png", data: "iVBORw0KGgoPICTURE00" };
const unit = Type.Union([Type.Literal("c"), Type.Literal("f")]);
const tools = [
  {
    name: "look",
    description: "Looks",
    parameters: Type.Object({ unit, tags: Type.Record(Type.String(), Type.Number()) }),
  },
];
const CALLS = [
  { name: "look", arguments: { unit: "c" } },
  { name: "look", arguments: { unit: "f" } },
];
const SIGNATURES = /signature_\d|sealed_\d|bedrock_\d|Z2VtaW5p/;
const apis = Object.keys(APIS);

/** A provider that enforces its rules, thinks aloud under its own name, and calls two tools. */
function strictProvider(api, fields) {
  function answer({ body }) {
    try {
      RULES[APIS[api]](body);
      return { thinking: `${api} ponders`, text: `${api} speaks`, toolCalls: CALLS };
    } catch (error) {
      return { status: 400, body: JSON.stringify({ error: { message: error.message } }) };
    }
  }
  return provider(api, answer, fields);
}

async function turn({ model, requests }, messages, context) {
  const reply = await ask(
    model,
    { reasoning: "low" },
    { systemPrompt: "Be brief.", tools, messages, ...context },
  ).result();
  expect(reply.errorMessage).toBeUndefined();
  messages.push(reply);
  return { calls: blocks(reply, "toolCall"), sent: requests.at(-1).text };
}

test.each(apis.flatMap((from) => apis.map((to) => [from, to])))(
  "%s hands over to %s, and takes it back",
  async (from, to) => {
    const first = await strictProvider(from);
    const second = await strictProvider(to, { provider: "second" });
    const messages = [user([{ type: "text", text: "What is this?" }, image])];
    const opening = await turn(first, messages);
    messages.push(resultOf(opening.calls[1], [image]), resultOf(opening.calls[0], "21 degrees"));

    const handed = await turn(second, messages);
    expect(handed.sent).toContain(`${from} ponders`);
    expect(handed.sent).toContain("21 degrees");
    expect(handed.sent.split(image.data)).toHaveLength(3);
    expect(handed.sent).not.toMatch(SIGNATURES);

    messages.push(resultOf(handed.calls[0], "no such place", true), user("Never mind the other one."));
    const back = await turn(first, messages);
    expect(back.sent).toContain("interrupted");
    const signs = !["openai-chat", "mistral"].includes(APIS[from]);
    expect(back.sent.match(new RegExp(SIGNATURES, "g")) ?? []).toHaveLength(signs ? 1 : 0);
  },
);

describe.each(apis)("%s", (api) => {
  test("a model without vision is told of images instead", async () => {
    const blind = await strictProvider(api, { input: ["text"] });
    const messages = [user([image])];
    const { calls } = await turn(blind, messages);
    messages.push(resultOf(calls[0], [image]));
    const { sent } = await turn(blind, messages);
    expect(sent).not.toContain(image.data);
    expect(sent.match(/cannot see images/g)).toHaveLength(2);
  });

  test("takes a history of calls in a request without tools", async () => {
    const mock = await strictProvider(api);
    const messages = [user("go")];
    const { calls } = await turn(mock, messages);
    messages.push(resultOf(calls[0], "21 degrees"), user("Sum up."));
    expect((await turn(mock, messages, { tools: [] })).sent).toContain("21 degrees");
  });

  test("each request extends the one before it, byte for byte, across a resume too", async () => {
    const mock = await strictProvider(api);
    let messages = [user("go")];
    let before = "";
    for (let round = 0; round < 4; round++) {
      if (round === 2) messages = JSON.parse(JSON.stringify(messages));
      const { calls, sent } = await turn(mock, messages);
      const unmarked = sent.replace(/,"cache_control":\{.*?\}|,\{"cachePoint":\{.*?\}\}/g, "");
      expect(unmarked.slice(0, before.length)).toBe(before);
      before = unmarked.slice(0, -"]}".length);
      messages.push(...calls.map((call) => resultOf(call, `result ${round}`)));
    }
  });

  test("any history, however untidy, makes a valid request", async () => {
    const mock = await strictProvider(api);
    const id = fc.constantFrom("", "call_0", "call_0|fc_1", "functions.look:0", "x".repeat(300), "é");
    const text = fc.constantFrom("", " ", "words", "half \ud83d").map((text) => ({ type: "text", text }));
    const block = fc.oneof(
      text,
      fc.constant({ type: "thinking", thinking: "hm", thinkingSignature: "foreign" }),
      fc.constant({ type: "thinking", thinking: "", redacted: true, thinkingSignature: "foreign" }),
      fc
        .record({ id, name: fc.constantFrom("look", "", "a b") })
        .map((call) => ({ type: "toolCall", arguments: {}, ...call })),
    );
    const content = fc.array(fc.oneof(text, fc.constant(image)), { maxLength: 2 });
    const stopReason = fc.constantFrom("stop", "toolUse", "length", "error", "aborted");
    const message = fc.oneof(
      content.map(user),
      fc.tuple(id, content).map(([id, content]) => resultOf({ id, name: "look" }, content)),
      fc
        .record({ content: fc.array(block, { maxLength: 4 }), stopReason })
        .map((reply) => ({ role: "assistant", provider: "other", usage: emptyUsage(), ...reply })),
    );
    const property = fc.asyncProperty(fc.array(message, { maxLength: 8 }), async (middle) => {
      const { sent } = await turn(mock, [user("first"), ...middle, user("last")]);
      expect(sent).not.toMatch(/foreign|\\ud83d/);
    });
    await fc.assert(property, { numRuns: 60 });
  });
});

test("a message that the caller edits in place is encoded again", async () => {
  const { model, requests } = await provider("openai-completions");
  const messages = [user([{ type: "text", text: "before" }])];
  await ask(model, {}, { messages }).result();
  messages[0].content[0].text = "after";
  await ask(model, {}, { messages }).result();
  expect(requests.map((request) => request.body.messages[0].content)).toEqual(["before", "after"]);
});
