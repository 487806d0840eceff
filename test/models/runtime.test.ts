import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { saveKeyVariable } from "../../src/ai/auth/save-key.ts";
import { AuthStorage } from "../../src/ai/auth/storage.ts";
import { createProvider, envApiKeyAuth } from "../../src/ai/models/create-provider.ts";
import { getModel } from "../../src/ai/models/lookup.ts";
import { ModelRegistry } from "../../src/ai/models/registry.ts";
import { ModelRuntime } from "../../src/ai/models/runtime.ts";
import { complete } from "../../src/ai/models/standalone.ts";
import { streamModel } from "../../src/ai/stream.ts";
import { scratch } from "../support/scratch.ts";
import { answering, HI, runtimeWith } from "./support.ts";

const api = "openai-completions";
const keyOf = async (runtime, provider) => (await runtime.getAuth(provider))?.auth.apiKey;
const stored = (key) => ({ type: "api_key", key });
function setVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe("keys", () => {
  test("the run's key wins, then auth.json, then models.json, then the environment", async () => {
    const runtime = runtimeWith({
      env: { GROQ_API_KEY: "env\n" },
      auth: { groq: stored("stored") },
      providers: { groq: { apiKey: "file" } },
    });
    await runtime.setRuntimeApiKey("groq", "!$run");
    expect(await keyOf(runtime, "groq")).toBe("!$run");
    await runtime.removeRuntimeApiKey("groq");
    expect(await keyOf(runtime, "groq")).toBe("stored");
    await runtime.logout("groq");
    expect(await keyOf(runtime, "groq")).toBe("file");
    writeFileSync(join(runtime.agentDir, "models.json"), "{}");
    await runtime.refresh();
    expect(await keyOf(runtime, "groq")).toBe("env");
  });

  test("a stored command runs once, and never for a listing", async () => {
    const log = join(scratch({ log: "" }), "log");
    const runtime = runtimeWith({ auth: { groq: stored(`!echo ran >> "${log}" && echo secret`) } });
    expect(await runtime.getAvailable()).not.toEqual([]);
    expect(readFileSync(log, "utf8")).toBe("");
    expect([await keyOf(runtime, "groq"), await keyOf(runtime, "groq")]).toEqual(["secret", "secret"]);
    expect(readFileSync(log, "utf8").trim()).toBe("ran");
  });

  test("a key that does not resolve is an error, and no other key stands in", async () => {
    const env = { GROQ_API_KEY: "other", XAI_API_KEY: "other" };
    const runtime = runtimeWith({ env, auth: { groq: stored("!exit 3"), xai: stored("$UNSET") } });
    await expect(runtime.getAuth("groq")).rejects.toThrow("exited with code 3");
    await expect(runtime.getAuth("xai")).rejects.toThrow("UNSET");
  });

  test("a request without a key says how to give one, and is not sent", async () => {
    const { baseUrl, requests } = await answering();
    const runtime = runtimeWith({ providers: { groq: { baseUrl } } });
    const reply = await runtime.complete(runtime.getModels("groq")[0], HI);
    expect(reply.errorMessage).toMatch(/GROQ_API_KEY.*rein auth login groq/);
    expect(requests).toEqual([]);
  });

  test("a project's key holds in its folders alone", async () => {
    setVariable("REIN_DATA_DIR", scratch());
    const project = scratch({ "src/a": "" });
    await saveKeyVariable("GROQ_API_KEY", "mine", { project });
    const auth = { groq: stored("global") };
    expect(await keyOf(runtimeWith({ auth, cwd: join(project, "src") }), "groq")).toBe("mine");
    expect(await keyOf(runtimeWith({ auth, cwd: scratch() }), "groq")).toBe("global");
  });

  test("an isolated runtime sees neither the home nor the environment", async () => {
    setVariable("GROQ_API_KEY", "env");
    setVariable("PI_CODING_AGENT_DIR", scratch({ "auth.json": { xai: stored("home") } }));
    expect(await (await ModelRuntime.create({ isolated: true })).getAvailable()).toEqual([]);
    expect(await keyOf(await ModelRuntime.create(), "xai")).toBe("home");
  });

  test("a store of the host's own is read and written", async () => {
    const inner = AuthStorage.inMemory({ groq: stored("hosted") });
    const credentials = Object.fromEntries(
      ["read", "list", "modify", "delete"].map((name) => [name, inner[name].bind(inner)]),
    );
    const runtime = await ModelRuntime.create({ isolated: true, credentials });
    expect(runtime.hasConfiguredAuth("groq")).toBe(true);
    await runtime.login("xai", "api_key", { prompt: async () => " typed ", notify() {} });
    expect(inner.get("xai")).toEqual(stored("typed"));
  });

  test("the secrets are every real key in use, and no dummy", async () => {
    const runtime = runtimeWith({
      env: { OPENAI_API_KEY: "from-the-environment", MINE: "from-my-own-variable" },
      auth: {
        xai: { type: "oauth", access: "the-access-token", refresh: "the-refresh-token", expires: 1 },
        groq: stored("!echo from-the-command"),
      },
      providers: { ollama: { apiKey: "ollama" }, own: { headers: { Authorization: "Bearer $MINE" } } },
    });
    await runtime.getAuth("groq");
    const { variables, values } = runtime.getSecrets();
    expect(variables).toEqual(expect.arrayContaining(["MINE", "HF_TOKEN", "AWS_SECRET_ACCESS_KEY"]));
    expect(values.sort()).toEqual([
      "from-my-own-variable",
      "from-the-command",
      "from-the-environment",
      "the-access-token",
      "the-refresh-token",
    ]);
  });

  test("a new key leaves the comments in its entry", async () => {
    const text = '{ "groq": {\n  // work\n  "type": "api_key",\n  "key": "old"\n} }';
    const runtime = runtimeWith({ files: { "auth.json": text } });
    await runtime.login("groq", "api_key", { prompt: async () => "new", notify() {} });
    expect(readFileSync(join(runtime.agentDir, "auth.json"), "utf8")).toBe(text.replace("old", "new"));
  });

  test("a damaged auth.json is reported and never overwritten", async () => {
    const runtime = runtimeWith({ files: { "auth.json": '{"groq": {' } });
    expect(runtime.getError()).toMatch(/auth\.json:1:\d+: not valid JSON/);
    await expect(runtime.login("xai", "api_key", { prompt: async () => "k", notify() {} })).rejects.toThrow("JSON");
    expect(readFileSync(join(runtime.agentDir, "auth.json"), "utf8")).toBe('{"groq": {');
  });
});

describe("models.json", () => {
  test("a field in another spelling is named, and a gateway's key never goes to the usual address", async () => {
    const groq = { baseURL: "http://localhost:1/v1", apiKey: "for-the-gateway" };
    const own = { baseUrl: "http://localhost:1/v1", api, models: [{ id: "a", context_window: 4096 }] };
    const runtime = runtimeWith({ providers: { groq, own }, env: { GROQ_API_KEY: "key" } });
    expect((await runtime.getAvailable()).map(({ provider }) => provider)).toEqual(["own"]);
    expect(runtime.getError()).toContain('providers.groq: "baseURL" is not read. Write "baseUrl".');
    expect(runtime.getError()).toContain('providers.own: "context_window" is not read. Write "contextWindow".');
  });

  test("a server on this machine needs no key, and a model only its id", async () => {
    const { baseUrl, requests } = await answering("hello");
    const runtime = runtimeWith({ providers: { ollama: { baseUrl, api, models: [{ id: "qwen:7b" }] } } });
    const [model] = await runtime.getAvailable();
    expect(model).toMatchObject({ id: "qwen:7b", contextWindow: 128_000, maxTokens: 16_384, input: ["text"] });
    expect((await runtime.complete(model, HI)).content).toEqual([{ type: "text", text: "hello" }]);
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  test("headers are resolved for each request, and stay off the model", async () => {
    const { baseUrl, requests } = await answering("ok", { api: "anthropic-messages" });
    const models = [{ id: "m", headers: { "X-Model": "!echo run" } }];
    const headers = { "X-Team": "team-$TEAM-$$5" };
    const provider = { baseUrl, api: "anthropic-messages", apiKey: "k", authHeader: true, headers, models };
    const runtime = runtimeWith({ providers: { own: provider }, env: { TEAM: "a" } });
    await runtime.complete(runtime.getModel("own", "m"), HI);
    expect(requests[0].headers).toMatchObject({ "x-team": "team-a-$5", "x-model": "run", authorization: "Bearer k" });
    expect(runtime.getModel("own", "m").headers).toBeUndefined();
  });

  test("a redirect also holds for a model from getModel, and a bearer token is sent as one", async () => {
    const { baseUrl, requests } = await answering("ok", { api: "anthropic-messages" });
    const runtime = runtimeWith({ providers: { anthropic: { baseUrl } }, env: { ANTHROPIC_AUTH_TOKEN: "t" } });
    await runtime.complete(getModel("anthropic", "claude-sonnet-4"), HI);
    expect(requests[0].body.model).toBe("claude-sonnet-4-0");
    expect(requests[0].headers.authorization).toBe("Bearer t");
    expect(requests[0].headers["x-api-key"]).toBeUndefined();
  });

  test("an override merges field by field and leaves other runtimes alone", () => {
    const modelOverrides = { "gpt-4o": { cost: { input: 9 }, contextWindow: 5 }, absent: { name: "x" } };
    const stock = getModel("openai", "gpt-4o");
    const changed = runtimeWith({ providers: { openai: { modelOverrides } } }).getModel("openai", "gpt-4o");
    expect(changed).toEqual({ ...stock, contextWindow: 5, cost: { ...stock.cost, input: 9 } });
    expect(runtimeWith().getModel("openai", "gpt-4o")).toEqual(stock);
  });

  test.each([
    [{ baseUrl: "localhost:11434" }, "providers.own.baseUrl must be an address"],
    [{ models: [{ id: "m", contextWindow: "8k" }] }, "providers.own.models[0].contextWindow must be a number"],
    [{ models: ["m"] }, "providers.own.models[0] must be an object"],
    [{ baseUrl: "http://h", models: [{ id: "m" }] }, 'own/m needs "api"'],
    [{ models: [{ id: "pic", type: "image" }] }, "Rein runs no image models"],
  ])("a mistake is named and spares the other providers: %j", (own, message) => {
    const runtime = runtimeWith({ providers: { own, good: { baseUrl: "http://h", api, models: [{ id: "m" }] } } });
    expect(runtime.getError()).toContain(message);
    expect(runtime.getModel("good", "m")).toBeDefined();
  });

  test("an address with an account in it is filled from the credential", async () => {
    const { baseUrl, requests } = await answering();
    const runtime = runtimeWith({ auth: { "llama.cpp": { type: "api_key", env: { LLAMA_BASE_URL: baseUrl } } } });
    await runtime.complete(runtime.assumeModel("llama.cpp", "any"), HI);
    expect(requests[0].path).toBe("/v1/chat/completions");
    const cloudflare = runtimeWith({ env: { CLOUDFLARE_API_KEY: "k" } });
    const reply = await cloudflare.complete(cloudflare.getModels("cloudflare-workers-ai")[0], HI);
    expect(reply.errorMessage).toContain("needs CLOUDFLARE_ACCOUNT_ID");
  });
});

describe("extensions' providers", () => {
  test("a custom stream gets the key and a transcript, in its own runtime only", async () => {
    const { model, baseUrl, requests } = await answering("custom");
    const seen = [];
    const runtime = runtimeWith();
    runtime.registerProvider("acme", {
      baseUrl,
      api: "acme-api",
      apiKey: "k",
      models: [{ id: "m" }],
      streamSimple(_, context, options) {
        seen.push(context.messages[0].role, options.apiKey);
        return streamModel(model, context, options);
      },
    });
    const acme = runtime.getModel("acme", "m");
    await runtime.complete(acme, { ...HI, systemPrompt: "Be brief." });
    expect([seen, requests.length]).toEqual([["system", "k"], 1]);
    expect((await runtimeWith().complete(acme, HI)).errorMessage).toContain("acme-api");
    runtime.unregisterProvider("acme");
    expect(runtime.getModels("acme")).toEqual([]);
  });

  test("a whole provider has its own credential, and keeps what it discovers", async () => {
    const { model, requests } = await answering();
    const make = async () => {
      const runtime = runtimeWith({ env: { OWN_KEY: "k" }, modelsStorePath });
      const auth = { apiKey: envApiKeyAuth("Own key", ["OWN_KEY"]) };
      const fetchModels = async () => [model];
      runtime.registerNativeProvider(createProvider({ id: "scripted", auth, models: [], fetchModels }));
      await runtime.ready();
      return runtime;
    };
    const modelsStorePath = join(scratch(), "store.json");
    await (await make()).refresh({ providers: ["scripted"], allowNetwork: true });
    const later = await make();
    await later.complete(later.getAvailableSnapshot()[0], HI);
    expect(requests[0].headers.authorization).toBe("Bearer k");
  });

  test("a built-in provider can be wrapped and registered in its own place", async () => {
    const { baseUrl, requests } = await answering();
    const runtime = runtimeWith({ providers: { groq: { baseUrl } }, env: { GROQ_API_KEY: "k" } });
    runtime.registerNativeProvider({ ...runtime.getProvider("groq"), name: "Wrapped" });
    await runtime.complete((await runtime.getAvailable("groq"))[0], HI);
    expect(requests[0].headers.authorization).toBe("Bearer k");
  });

  test("an extension's sign-in is stored and renewed by the extension", async () => {
    const runtime = runtimeWith();
    runtime.registerProvider("acme", {
      oauth: {
        name: "Acme",
        login: async ({ onPrompt }) => ({ access: await onPrompt({ message: "Code" }), refresh: "r", expires: 1 }),
        refreshToken: async (old) => ({ ...old, access: `${old.access}+`, expires: Date.now() + 1e7 }),
        getApiKey: ({ access }) => `key:${access}`,
      },
    });
    await runtime.login("acme", "oauth", { prompt: async () => "a", notify() {} });
    expect([await keyOf(runtime, "acme"), await keyOf(runtime, "acme")]).toEqual(["key:a+", "key:a+"]);
  });

  test("a virtual model routes to a real one, whose limits clamp the thinking level", async () => {
    const server = await answering();
    const runtime = runtimeWith({ providers: server.modelsJson.providers });
    const route = ({ reason }) => ({ model: server.model, thinkingLevel: "high", state: reason });
    runtime.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route });
    const [auto] = await runtime.getAvailable("router");
    const routed = await runtime.resolveModel(auto, [], { reason: "user", thinkingLevel: "off" });
    expect(routed).toMatchObject({ model: { id: "scripted" }, thinkingLevel: "off", state: "user" });
    expect(await runtime.complete(auto, HI)).toMatchObject({ provider: "scripted", stopReason: "stop" });
    expect(() => runtime.registerVirtualModel({ provider: "scripted", id: "scripted", route })).toThrow("real model");
  });
});

test("a registry works on an AuthStorage as on a runtime", async () => {
  const storage = AuthStorage.inMemory();
  const registry = new ModelRegistry(storage);
  const model = registry.find("openai", "gpt-4o");
  expect(await registry.getApiKeyAndHeaders(model)).toMatchObject({ ok: false });
  storage.setRuntimeApiKey("openai", "k");
  expect(await new ModelRegistry(registry.runtime).getApiKeyAndHeaders(model)).toEqual({ ok: true, apiKey: "k" });
});

test("complete, by itself, takes the key from the environment and prices the reply", async () => {
  const { baseUrl, requests } = await answering({ text: "ok", usage: { input: 1000, output: 0 } });
  setVariable("GROQ_API_KEY", "k");
  const model = { ...getModel("groq", "openai/gpt-oss-120b"), baseUrl };
  const reply = await complete(model, HI);
  expect(requests[0].headers.authorization).toBe("Bearer k");
  expect(reply.usage.cost.total).toBeCloseTo(model.cost.input / 1000, 10);
});
