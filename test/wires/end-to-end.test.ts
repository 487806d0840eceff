import { execFileSync } from "node:child_process";
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { call, world } from "../support/world.ts";
import { APIS, provider } from "./dialects.ts";

const files = {
  "sum.js": "exports.sum = (a, b) => a - b;\n",
  "test.js": 'require("node:assert").equal(require("./sum.js").sum(2, 3), 5);\nconsole.log("all" + " passed");\n',
};

/** Each step, and what its request must show of the step before. */
const STEPS = [
  ["fix the failing test", call("bash", { command: "node test.js" })],
  ["AssertionError", call("read", { path: "sum.js" })],
  ["a - b", call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] })],
  ["sum.js", call("bash", { command: "node test.js" })],
  ["all passed", { text: "Fixed." }],
];

async function expectFix(api, baseUrl, id) {
  const scripted = { api, baseUrl, apiKey: "mock-key", models: [{ id }] };
  const { rein, cwd } = await world([], {
    files,
    settings: { defaultModel: id, retry: { enabled: false } },
    agentFiles: { "models.json": { providers: { scripted } } },
  });
  expect(await rein(["-p", "fix the failing test"])).toMatchObject({ code: 0, stderr: "", stdout: "Fixed.\n" });
  expect(execFileSync(process.execPath, ["test.js"], { cwd, encoding: "utf8" })).toBe("all passed\n");
}

test.each(Object.keys(APIS))("the command fixes a failing test on %s", async (api) => {
  const { url, model, requests } = await provider(api, ({ index }) => STEPS[index][1]);
  await expectFix(api, url, model.id);
  for (const [index, [shown]] of STEPS.entries()) expect(requests[index].text).toContain(shown);
});

test.each([
  ["openai-completions", "/v1"],
  ["anthropic-messages", ""],
  ["openai-responses", "/v1"],
  ["google-generative-ai", "/v1beta"],
  ["bedrock-converse-stream", ""],
])("the command fixes a failing test against aimock on %s", async (api, path) => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  for (const [index, [shown, { text, toolCalls }]] of STEPS.entries()) {
    const predicate = ({ messages }) =>
      messages.filter(({ role }) => role === "tool").length === index &&
      JSON.stringify(messages.at(-1)).includes(shown);
    const calls = toolCalls?.map((call) => ({ name: call.name, arguments: JSON.stringify(call.arguments) }));
    mock.addFixture({ match: { predicate }, response: text ? { content: text } : { toolCalls: calls } });
  }
  const url = await mock.start();
  onTestFinished(() => mock.stop());
  await expectFix(api, url + path, "mock");
});
