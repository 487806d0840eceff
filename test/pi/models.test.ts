import { chmodSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { addLocalServer } from "../../src/ai/local/servers.ts";
import { expiredToken, oauthServer, readJson, serve } from "../models/support.ts";
import { scratch } from "../support/scratch.ts";
import { NODE_24, PI, world } from "../support/world.ts";

test("pi reads the keys that Rein stores, and still answers", async () => {
  const { rein, pi } = await world("still here");
  await rein(["auth", "login", "groq"], { input: "first\n" });
  await rein(["config", "set", "AZURE_OPENAI_RESOURCE_NAME=mine"]);
  await rein(["config", "set", "AZURE_OPENAI_API_KEY=second"]);
  await rein(["config", "set", "-l", "XAI_API_KEY=third"]);
  const keyOf = async (provider) => (await pi(["auth", "print-api-key", "--provider", provider])).stdout;
  expect([await keyOf("groq"), await keyOf("azure")]).toEqual(["first\n", "second\n"]);
  await rein(["auth", "logout", "groq"]);
  expect(await keyOf("groq")).toBe("");
  expect(await pi(["-p", "hi"])).toMatchObject({ code: 0, stdout: "still here\n", stderr: "" });
});

test("pi reads the sign-ins that Rein stores", async () => {
  const { settings } = await oauthServer();
  const { start, rein, pi } = await world("still here", { settings });
  expect((await rein(["auth", "login", "xai", "--no-browser"])).code).toBe(0);
  const { output, done } = start(["auth", "login", "openrouter", "--no-browser"]);
  await fetch((await vi.waitUntil(() => /http:\S+authorize\S+/.exec(output.stderr), 20_000))[0]);
  await done;
  const secretOf = async (id) => (await pi(["auth", "check", "--provider", id, "--credentials"])).stdout;
  expect([await secretOf("xai"), await secretOf("openrouter")]).toEqual(["access-1\n", "sk-or-issued\n"]);
  expect(await pi(["-p", "hi"])).toMatchObject({ code: 0, stdout: "still here\n", stderr: "" });
});

test("pi lists a server that Rein added, and a catalogue refresh leaves its home alone", async () => {
  const { rein, pi, agentDir } = await world();
  const server = { provider: "vllm", baseUrl: await serve(() => ({})), models: [{ id: "coder" }] };
  await addLocalServer(server, join(agentDir, "models.json"));
  const before = readdirSync(agentDir);
  const REIN_CATALOGUE_URL = await serve(() => ({
    groq: { models: { a: { id: "a", tool_call: true, limit: { context: 9000 } } } },
  }));
  expect((await rein(["update", "--models"], { env: { REIN_CATALOGUE_URL, PI_OFFLINE: "" } })).code).toBe(0);
  expect(readdirSync(agentDir)).toEqual(before);
  expect((await pi(["--list-models"])).stdout).toMatch(/^vllm +coder /m);
});

test("pi understands Rein's request for a token", async () => {
  const auth = { xai: expiredToken() };
  const { rein, env, agentDir } = await world([], { agentFiles: { "auth.json": auth } });
  // pi's own renewal would go to the provider, so a fresh token is put in its place as pi starts.
  const fresh = { xai: expiredToken({ access: "renewed", expires: Date.now() + 3_600_000 }) };
  const wrapper = scratch({
    pi: `#!/bin/sh\necho '${JSON.stringify(fresh)}' > "$PI_CODING_AGENT_DIR/auth.json" && exec "${NODE_24}" "${PI}" "$@"`,
  });
  chmodSync(join(wrapper, "pi"), 0o755);
  const PATH = wrapper + delimiter + env.PATH;
  const result = await rein(["auth", "print-bearer-token", "--provider", "xai"], { env: { PATH } });
  expect(result).toMatchObject({ code: 0, stdout: "renewed\n" });
  expect(readJson(join(agentDir, "auth.json"))).toEqual(fresh);
});
