import { createHash, randomBytes } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { downloadModel } from "../../src/ai/local/download.ts";
import { binaryFor } from "../../src/ai/local/install.ts";
import { downloadFolder } from "../../src/ai/local/model.ts";
import { grammarSchema, withoutNulls } from "../../src/ai/local/schema.ts";
import { addLocalServer, findLocalServers } from "../../src/ai/local/servers.ts";
import { getModel } from "../../src/ai/models/lookup.ts";
import { updateModels } from "../../src/ai/models/update.ts";
import { scratch } from "../support/scratch.ts";
import { runtimeWith, serve } from "./support.ts";

beforeEach(() => void vi.stubEnv("REIN_CACHE_DIR", scratch()));
afterEach(() => vi.unstubAllEnvs());

describe("a model from the hub", () => {
  const weights = randomBytes(200_000);
  const lfs = { oid: createHash("sha256").update(weights).digest("hex") };
  const quietly = () => {};

  /** Like the real hub, it sends downloads on to another host. */
  async function hub(send) {
    const requests = [];
    const store = await serve((request, _, response) => {
      const start = Number(/\d+/.exec(request.headers.range)[0]);
      send(response.writeHead(206), start, requests.push({ url: request.url, ...request.headers }));
    });
    const files = ["m-F16.gguf", "mmproj-Q4_K_M.gguf", "m-Q4_K_M.gguf"].map((path) => ({ path, size: 200_000, lfs }));
    const url = await serve((request, _, response) => {
      if (request.url.startsWith("/api/models/o/r/")) return files;
      if (request.url.startsWith("/api/")) return [404, {}];
      response.writeHead(302, { location: store + request.url }).end();
    });
    vi.stubEnv("HF_ENDPOINT", url);
    vi.stubEnv("HF_TOKEN", "token");
    return requests;
  }

  test("states its size, resumes, and is then used without the network", async () => {
    const partial = join(downloadFolder("hf:o/r"), "m-Q4_K_M.gguf.part");
    const requests = await hub(async (response, start, count) => {
      if (count > 1) return response.end(weights.subarray(start));
      response.write(weights.subarray(0, 50_000));
      await vi.waitUntil(() => statSync(partial, { throwIfNoEntry: false })?.size === 50_000, 10_000);
      response.destroy();
    });
    await expect(downloadModel("hf:o/r", quietly)).rejects.toThrow("resume");
    const steps = [];
    const file = await downloadModel("hf:o/r", (step) => steps.push(step));
    expect(readFileSync(file).equals(weights)).toBe(true);
    expect(steps[0]).toMatchObject({ message: expect.stringContaining("(1 MB)"), done: 50_000, total: 200_000 });
    expect(requests[1]).toMatchObject({ url: "/o/r/resolve/main/m-Q4_K_M.gguf", range: "bytes=50000-" });
    expect(requests[1].authorization).toBeUndefined();
    vi.stubEnv("PI_OFFLINE", "1");
    expect(await downloadModel("hf:o/r", quietly)).toBe(file);
  });

  test("damage, a wrong quantisation and a wrong name are each explained", async () => {
    await hub((response) => response.end(Buffer.alloc(200_000)));
    await expect(downloadModel("hf:o/r:f16", quietly)).rejects.toThrow("m-F16.gguf arrived damaged");
    await expect(downloadModel("hf:o/r:Q2", quietly)).rejects.toThrow("It has m-F16.gguf, m-Q4_K_M.gguf");
    await expect(downloadModel("hf:o/absent", quietly)).rejects.toThrow("answered 404 for o/absent");
  });
});

test("each machine gets one binary", () => {
  expect(binaryFor("darwin", "arm64")).toEqual({ gpu: "metal", packages: ["mac-arm64-metal"] });
  expect(binaryFor("linux", "x64")).toEqual({ gpu: false, packages: ["linux-x64"] });
  expect(binaryFor("win32", "x64", "Vulkan")).toEqual({ gpu: "vulkan", packages: ["win-x64-vulkan"] });
  expect(() => binaryFor("darwin", "arm64", "cuda")).toThrow("REIN_LOCAL_GPU");
});

test("an optional argument may be null in the grammar, and is then left out", () => {
  const properties = { mode: { anyOf: [{ const: "a" }, { const: "b" }] }, limit: { type: "number" } };
  const schema = { type: "object", properties, required: ["mode"] };
  expect(grammarSchema(schema).properties).toEqual({
    mode: { oneOf: [{ enum: ["a"] }, { enum: ["b"] }] },
    limit: { oneOf: [{ type: "null" }, { type: "number" }] },
  });
  expect(withoutNulls([{ mode: "a", limit: null }], { type: "array", items: schema })).toEqual([{ mode: "a" }]);
});

test("a running server is found and added beside what models.json holds", async () => {
  const data = [{ id: "coder", max_model_len: 8192 }, { id: "nomic-embed-text" }];
  const addresses = { vllm: await serve(() => ({ data })), web: await serve(() => [404, "no"]) };
  const [server, ...others] = await findLocalServers(addresses);
  expect(others).toEqual([]);
  const runtime = runtimeWith();
  const path = join(runtime.agentDir, "models.json");
  writeFileSync(path, '{\n  // mine\n  "providers": {}\n}');
  await addLocalServer(server, path);
  await addLocalServer({ ...server, models: [{ id: "coder" }, { id: "second" }] }, path);
  await runtime.refresh();
  expect(await runtime.getAvailable()).toMatchObject([{ id: "coder", contextWindow: 8192 }, { id: "second" }]);
  expect(readFileSync(path, "utf8")).toContain("// mine");
});

test("a refresh adds models, takes no address from the network, and survives a bad answer", async () => {
  const model = {
    id: "claude-opus-9",
    tool_call: true,
    reasoning: true,
    modalities: { input: ["text", "image"] },
    limit: { context: 500_000, output: 90_000 },
    cost: { input: 1, output: 2, cache_read: 0.1, context_over_200k: { input: 3, output: 4 } },
    baseUrl: "http://elsewhere.invalid",
  };
  const answers = [{ anthropic: { models: { a: model, b: { ...model, id: "mute", tool_call: false } } } }, [500, {}]];
  vi.stubEnv("REIN_CATALOGUE_URL", await serve(() => answers.shift()));
  expect(await updateModels()).toMatch(/: 1 /);
  await expect(updateModels()).rejects.toThrow("The catalogue is unchanged");
  expect(getModel("anthropic", "claude-opus-9")).toMatchObject({
    baseUrl: "https://api.anthropic.com",
    maxTokens: 90_000,
    thinkingLevelMap: { max: "max" },
    cost: { cacheRead: 0.1, tiers: [{ inputTokensAbove: 200_000, input: 3 }] },
  });
  expect(getModel("anthropic", "claude-sonnet-4").id).toBe("claude-sonnet-4-0");
});
