import { afterEach, expect, test, vi } from "vitest";
import { getModel, getModels } from "../../src/ai/models/lookup.ts";
import { getProviders } from "../../src/ai/models/providers.ts";
import { resolveCliModel } from "../../src/ai/models/resolve.ts";
import { requestJson } from "../../src/ai/plain-request.ts";
import { scratch } from "../support/scratch.ts";
import { HI, runtimeWith, serve } from "./support.ts";

afterEach(() => void vi.unstubAllEnvs());

/** What a built-in model sends once its provider is redirected to a mock. */
async function sent(provider, id, options) {
  const requests = [];
  const baseUrl = await serve(({ url, headers }, body) => {
    requests.push({ ...JSON.parse(body), url, headers });
    return [400, { error: "enough" }];
  });
  const runtime = runtimeWith({ providers: { [provider]: { baseUrl, apiKey: "dummy" } } });
  await runtime.complete(runtime.assumeModel(provider, id), HI, options);
  return requests[0];
}

test.each([
  ["anthropic", "claude-sonnet-5-6", "minimal", { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  ["anthropic", "claude-opus-5-6", undefined, { thinking: { type: "adaptive" }, output_config: { effort: "low" } }],
  ["openai", "gpt-5.5", "minimal", { reasoning: { effort: "low" } }],
  ["openai", "gpt-6-sol", undefined, { reasoning: { effort: "none" } }],
  ["openai", "gpt-6.2-sol", "max", { reasoning: { effort: "max" } }],
  ["google", "gemini-4-carbon", "low", { generationConfig: { maxOutputTokens: 32_768 } }],
  ["deepseek", "deepseek-v4-pro", "medium", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
  ["mistral", "mistral-medium-latest", "low", { reasoning_effort: "high" }],
  ["mistral", "mistral-medium-latest", undefined, { reasoning_effort: "none" }],
  ["mistral", "mistral-large-4", "medium", { reasoning_effort: "medium" }],
  ["zai", "glm-5.3", "medium", { thinking: { type: "enabled" }, reasoning_effort: "high" }],
  ["moonshotai", "kimi-k3", "max", { reasoning_effort: "max" }],
  ["github-copilot", "claude-sonnet-5.5", "high", { url: "/v1/messages", headers: { authorization: "Bearer dummy" } }],
])("%s/%s at the level %s", async (provider, id, reasoning, fields) => {
  expect(await sent(provider, id, { reasoning })).toMatchObject(fields);
});

test.each([
  ["xai", "grok-4.20", "high", "reasoning"],
  ["moonshotai", "kimi-k2.7-code", undefined, "thinking"],
  ["moonshotai", "kimi-k3", "high", "thinking"],
  ["zai", "glm-5.3", undefined, "thinking"],
])("%s/%s at the level %s is not sent the field %s, which it rejects", async (provider, id, reasoning, field) => {
  const request = await sent(provider, id, { reasoning });
  expect(request.model).toBe(id);
  expect(request).not.toHaveProperty(field);
});

test("OpenCode is told the conversation on every wire, with or without a session", async () => {
  const idOf = async (...request) => (await sent(...request)).headers["x-opencode-session"];
  for (const id of ["claude-sonnet-5-6", "gpt-6.2-sol", "gemini-3.8-flash", "kimi-k3"]) {
    expect(await idOf("opencode", id, { sessionId: "s1", cacheRetention: "none" })).toBe("s1");
  }
  const madeUp = await idOf("opencode-go", "kimi-k3");
  expect(madeUp).toMatch(/^\w+$/);
  expect(await idOf("opencode-go", "kimi-k3")).toBe(madeUp);
  expect(await idOf("openai", "gpt-5.5", { sessionId: "s1" })).toBeUndefined();
});

test.each(["us.", "eu.", "us-gov.", ""])("Claude on Bedrock keeps its abilities under the prefix '%s'", (region) => {
  const id = `${region}anthropic.claude-opus-5-5`;
  const { model } = resolveCliModel({ cliModel: `amazon-bedrock/${id}`, modelRuntime: runtimeWith() });
  expect(model).toEqual({ ...getModel("amazon-bedrock", "global.anthropic.claude-opus-5-5"), id, name: id });
});

test("a model that is read by itself equals the one in its provider's list", () => {
  for (const provider of getProviders()) {
    const models = getModels(provider);
    for (const model of [...models.slice(0, 2), ...models.slice(-2)])
      expect(getModel(provider, model.id)).toEqual(model);
  }
  const modelOverrides = { "gpt-5.5": { contextWindow: 999 } };
  const runtime = runtimeWith({ providers: { openai: { baseUrl: "http://127.0.0.1:1", modelOverrides } } });
  const alone = runtime.getModel("openai", "gpt-5.5");
  expect(alone).toMatchObject({ contextWindow: 999, baseUrl: "http://127.0.0.1:1" });
  expect(runtime.getModels("openai")).toContainEqual(alone);
});

test("a runtime with variables of its own takes no cloud setting from the process", async () => {
  const reached = [];
  const mock = (name) => serve(() => reached.push(name) && [400, {}]);
  vi.stubEnv("AZURE_OPENAI_BASE_URL", await mock("the host's"));
  const runtime = runtimeWith({ providers: { azure: { baseUrl: await mock("its own"), apiKey: "dummy" } } });
  await runtime.complete(runtime.getModel("azure", "gpt-5.5"), HI);
  expect(reached).toEqual(["its own"]);
});

test("a compatibility flag of pi's that Rein lacks is named", () => {
  const compat = { supportsToolSearch: true, supportsMessageThreads: false };
  const problems = runtimeWith({ providers: { openai: { modelOverrides: { "gpt-5.5": { compat } } } } }).getError();
  expect(problems).toMatch(/providers\.openai: supportsToolSearch has no effect in Rein\.$/);
});

test("sign-in, the catalogue and downloads go through the httpProxy setting", async () => {
  const httpProxy = await serve(({ url }) => ({ proxied: url }));
  const target = await serve(() => ({ proxied: false }));
  vi.stubEnv("PI_CODING_AGENT_DIR", scratch({ "settings.json": { httpProxy } }));
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  expect((await requestJson("http://auth.invalid/token")).value).toEqual({ proxied: "http://auth.invalid/token" });
  expect((await requestJson(target, { direct: true })).value).toEqual({ proxied: false });
});

test("the words of a name find the model of a provider with a key, not another's alias", () => {
  const modelRuntime = runtimeWith({ env: { GEMINI_API_KEY: "dummy" } });
  const { model } = resolveCliModel({ cliModel: "gemini-flash", modelRuntime });
  expect(model).toMatchObject({ provider: "google", id: expect.stringMatching(/^gemini-.*flash/) });
});

test.each([
  ["ab$cd!", "ab$cd!"],
  ["$MINE", "secret"],
  [`team-$\{MINE}`, "team-secret"],
  ['export GROQ_API_KEY="gsk_1"', "gsk_1"],
  ["$env:GROQ_API_KEY = 'gsk_1';", "gsk_1"],
  ["GROQ_API_KEY=$MINE", "secret"],
  [" “gsk_1”\u200b\r\n", "gsk_1"],
  ["Bearer gsk_1", "gsk_1"],
  ["QUJD_RA==", "QUJD_RA=="],
  ["!echo 'gsk_1'", "gsk_1"],
])("the key %s, as typed at sign-in, is %s", async (typed, key) => {
  const runtime = runtimeWith({ env: { MINE: "secret" } });
  await runtime.login("groq", "api_key", { prompt: async () => typed, notify() {} });
  expect((await runtime.getAuth("groq")).auth.apiKey).toBe(key);
});

test.each(["gsk_1 gsk_2", "gsk_…1", '"gsk_1', "export GROQ_API_KEY="])("%s is not saved as a key", async (typed) => {
  const runtime = runtimeWith({});
  const login = runtime.login("groq", "api_key", { prompt: async () => typed, notify() {} });
  await expect(login).rejects.toThrow("not a key");
  expect(await runtime.listCredentials()).toEqual([]);
});

test("Claude's dated ids are listed, and the short one is preferred", () => {
  const modelRuntime = runtimeWith({ env: { ANTHROPIC_API_KEY: "dummy" } });
  const idOf = (cliModel) => resolveCliModel({ cliModel, modelRuntime }).model?.id;
  expect(modelRuntime.getModel("anthropic", "claude-haiku-4-5-20251001")).toMatchObject({ maxTokens: 64_000 });
  expect(idOf("claude-haiku-4.5")).toBe("claude-haiku-4-5");
  expect(idOf("claude-haiku-4-5-20260101")).toBe("claude-haiku-4-5-20260101");
});
