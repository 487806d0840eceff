import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratch } from "../support/scratch.ts";
import { world } from "../support/world.ts";
import { expiredToken, HI, oauthServer, readJson, redirectOf, runtimeWith, serve } from "./support.ts";

afterEach(() => vi.unstubAllEnvs());

async function setUp(options = {}) {
  const server = await oauthServer(options.server);
  const runtime = runtimeWith({ ...options, files: { "settings.json": server.settings } });
  vi.stubEnv("PI_CODING_AGENT_DIR", runtime.agentDir);
  return { ...server, runtime, saved: () => readJson(join(runtime.agentDir, "auth.json")) };
}

/** A user who picks `method`, and whose browser reaches Rein unless there is a way to `paste`. */
function user({ method = "browser", paste } = {}) {
  const events = [];
  return {
    events,
    notify: (event) => events.push(event),
    async prompt({ type }) {
      if (type === "select") return method;
      const { url } = events.find((event) => event.type === "auth_url");
      if (paste) return paste(await redirectOf(url));
      await fetch(url);
      return new Promise(() => {});
    },
  };
}

test.each(["anthropic", "xai", "openai-codex", "openai", "openrouter"])("%s: in a browser, or pasted", async (id) => {
  const { runtime, saved } = await setUp();
  for (const paste of [undefined, (address) => ` ${address}\n`]) {
    const { access } = await runtime.login(id, "oauth", user({ paste }));
    expect(access).toMatch(/^access-|^sk-or-/);
    expect([saved()[id].access, (await runtime.getAuth(id)).auth.apiKey]).toEqual([access, access]);
    await runtime.logout(id);
  }
});

test.each(["github-copilot", "xai", "openai-codex"])("%s: with a device code", async (id) => {
  const { runtime, state, saved } = await setUp();
  const person = user({ method: "device_code" });
  await runtime.login(id, "oauth", person);
  expect(person.events).toMatchObject([{ type: "device_code", userCode: "AB-CD" }]);
  expect([state.polls, saved()[id].access]).toEqual([3, "access-1"]);
  expect(statSync(join(runtime.agentDir, "auth.json")).mode & 0o777).toBe(0o600);
});

test.each([
  [(address) => address.replace(/state=\w+/, "state=other"), "another sign-in"],
  [(address) => address.replace("code=the-code", "error=access_denied"), "refused: access_denied"],
  [() => "wrong-code", "invalid_grant"],
  [() => "", "No code"],
])("a wrong answer saves nothing (%#)", async (paste, message) => {
  const { runtime, saved } = await setUp();
  await expect(runtime.login("xai", "oauth", user({ paste }))).rejects.toThrow(message);
  expect(saved()).toEqual({});
});

test("cancelling ends the sign-in", async () => {
  const { runtime } = await setUp();
  const controller = new AbortController();
  const prompt = () => new Promise(() => queueMicrotask(() => controller.abort(new Error("stopped"))));
  const interaction = { signal: controller.signal, prompt, notify() {} };
  await expect(runtime.login("anthropic", "oauth", interaction)).rejects.toThrow("stopped");
});

test("without a client id there is no sign-in, and Claude's billing is stated first", async () => {
  const person = user();
  await expect(runtimeWith().login("anthropic", "oauth", person)).rejects.toThrow("rein.oauth.anthropic.clientId");
  expect(person.events[0].message).toContain("per token");
});

test("ChatGPT: Rein gives its own name, and keeps to what a plan accepts", async () => {
  const bodies = [];
  const baseUrl = await serve((_, body) => bodies.push(JSON.parse(body)) && [400, {}]);
  const { runtime, state, saved } = await setUp({ providers: { openai: { baseUrl } } });
  await runtime.login("openai", "oauth", user());
  await runtime.login("openai", "oauth", user());
  expect(state.authorized[1]).toMatchObject({
    agent_name_hint: "Rein",
    ext_agent_host_id: state.authorized[0].ext_agent_host_id,
  });
  expect(saved().openai.reinClientId).toBe("issued-client");
  const tools = [{ name: "t", description: "", parameters: { type: "object", properties: {} } }];
  await runtime.complete(runtime.getModel("openai", "gpt-4o"), { ...HI, tools }, { temperature: 1 });
  expect(bodies[0].input[0]).toMatchObject({ type: "additional_tools", tools: [{ name: "t" }] });
  expect(Object.keys(bodies[0]).filter((field) => /^(tools|temperature|max_output_tokens)$/.test(field))).toEqual([]);
});

test("a failed renewal keeps the credential, and the next one works", async () => {
  const auth = { xai: expiredToken({ reinClientId: "my-client" }) };
  const { runtime, state, saved } = await setUp({ auth });
  state.down = true;
  await expect(runtime.getAuth("xai")).rejects.toThrow("The stored sign-in is kept");
  expect(saved()).toEqual(auth);
  state.down = false;
  expect((await runtime.getAuth("xai")).auth.apiKey).toBe("access-1");
  expect(saved().xai.refresh).toBe("refresh-1");
});

test("a token with minutes left still serves while renewal fails", async () => {
  const auth = { xai: expiredToken({ reinClientId: "my-client", expires: Date.now() + 200_000 }) };
  const { runtime, state } = await setUp({ auth });
  state.down = true;
  expect([(await runtime.getAuth("xai")).auth.apiKey, state.refreshes]).toEqual(["old", 1]);
});

test("processes that need one token at once renew it once", async () => {
  const { settings, state } = await oauthServer();
  const auth = { xai: expiredToken({ reinClientId: "my-client" }) };
  const { rein } = await world([], { settings, agentFiles: { "auth.json": auth } });
  const runs = await Promise.all([1, 2, 3].map(() => rein(["auth", "print-bearer-token", "--provider", "xai"])));
  expect(runs.map(({ stdout }) => stdout)).toEqual(["access-1\n", "access-1\n", "access-1\n"]);
  expect(state.refreshes).toBe(1);
});

test.skipIf(process.platform === "win32")("pi's token is renewed by pi or not at all", async () => {
  const bin = scratch({ pi: '#!/bin/sh\necho "$1 $2 $3 $4"' });
  chmodSync(join(bin, "pi"), 0o755);
  const auth = { xai: expiredToken() };
  const { runtime, state, saved } = await setUp({ auth, env: { PATH: bin } });
  expect((await runtime.getAuth("xai")).auth.apiKey).toBe("auth print-bearer-token --provider xai");
  await expect(runtimeWith({ auth }).getAuth("xai")).rejects.toThrow("no `pi` is on the PATH");
  expect([state.refreshes, saved()]).toEqual([0, auth]);
});
