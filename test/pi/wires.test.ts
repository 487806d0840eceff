import { expect, test } from "vitest";
import { call, world } from "../support/world.ts";
import { APIS, provider } from "../wires/dialects.ts";
import { RULES } from "../wires/rules.ts";

test.each([
  ["anthropic-messages", /signature_\d/g],
  ["openai-responses", /sealed_\d/g],
  ["google-generative-ai", /Z2VtaW5p/g],
])("signatures on %s survive a session that Rein and pi take turns in", async (api, signature) => {
  const answer = ({ index }) => ({ thinking: "hm", ...(index % 2 ? { text: "done" } : call("read", { path: "a" })) });
  const { url, model, requests } = await provider(api, answer);
  const scripted = { api, baseUrl: url, apiKey: "mock-key", models: [{ id: model.id, reasoning: true }] };
  const agentFiles = { "models.json": { providers: { scripted } } };
  const { rein, pi } = await world([], { files: { a: "text" }, settings: { defaultModel: model.id }, agentFiles });

  for (const run of [rein, pi, rein])
    expect(await run(["-c", "-p", "go"])).toMatchObject({ code: 0, stdout: "done\n" });
  expect([requests[2], requests[4]].map((request) => request.text.match(signature).length)).toEqual([2, 4]);
  RULES[APIS[api]](requests[5].body);
});
