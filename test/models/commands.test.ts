import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { world } from "../support/world.ts";
import { oauthServer, readJson, redirectOf } from "./support.ts";

test("with nothing set up, -p names the three ways forward", async () => {
  const { rein } = await world([], { agentFiles: { "models.json": {}, "settings.json": {} } });
  const { code, stdout, stderr } = await rein(["-p", "hi"]);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/API key.*local server.*--model local/s);
});

test("--list-models shows what has a key, and searches it", async () => {
  const { rein } = await world();
  const all = await rein(["--list-models"]);
  expect(all.stdout.split("\n").map((line) => line.split(/ +/))).toEqual([
    ["provider", "model", "context", "max-out", "thinking", "images"],
    ["scripted", "scripted", "200K", "8.2K", "no", "yes"],
    [""],
  ]);
  const found = await rein(["--list-models", "oss 120"], { env: { GROQ_API_KEY: "k" } });
  expect(found.stdout.trim().split("\n").slice(1)).toEqual([expect.stringMatching(/^groq +openai\/gpt-oss-120b /)]);
});

test("a key is piped in, checked, printed and removed", async () => {
  const { rein } = await world();
  const check = ["auth", "check", "--provider", "groq"];
  expect(await rein(check)).toMatchObject({ code: 1, stdout: "not_ready\n" });
  const login = await rein(["auth", "login", "Groq"], { input: "gsk-secret\r\n" });
  expect([login.code, (login.stdout + login.stderr).includes("gsk-secret")]).toEqual([0, false]);
  expect(JSON.parse((await rein([...check, "--json"])).stdout)).toEqual({
    status: "ready",
    provider: "groq",
    authType: "api_key",
  });
  expect((await rein(["auth", "print-api-key", "--model", "gpt-oss-120b"])).stdout).toBe("gsk-secret\n");
  expect((await rein(["auth"])).stdout).toMatch(/^groq +stored key$/m);
  for (const _ of [1, 2]) expect((await rein(["auth", "logout", "groq"])).code).toBe(0);
  expect((await rein(check)).code).toBe(1);
  expect(await rein(["auth", "check"])).toMatchObject({ code: 2, stdout: "invalid\n" });
});

test.each(["login", "logout", "print-api-key"])(
  "a key in the place of %s's provider is not repeated",
  async (action) => {
    const { stdout, stderr } = await (await world()).rein(["auth", action, "gsk-secret"]);
    expect(stdout + stderr).toContain("There is no provider of that name");
    expect(stdout + stderr).not.toContain("gsk-secret");
  },
);

test("a remote user pastes the browser's address back", async () => {
  const { settings } = await oauthServer();
  const { start, agentDir } = await world([], { settings });
  const { child, output, done } = start(["auth", "login", "anthropic", "--no-browser"], { input: null });
  const [url] = await vi.waitUntil(() => /http:\S+authorize\S+/.exec(output.stderr), 20_000);
  expect(output.stderr).toMatch(/works as shipped.*per token/s);
  child.stdin.write(`${await redirectOf(url)}\n`);
  expect(await done).toMatchObject({ code: 0, stdout: "Signed in to anthropic.\n" });
  expect(readJson(join(agentDir, "auth.json")).anthropic).toMatchObject({ type: "oauth", access: "access-1" });
});

test("a project's key is used there, stays out of it, and can be removed", async () => {
  const { rein, cwd, home } = await world();
  await rein(["config", "set", "GROQ_API_KEY=everywhere"]);
  await rein(["config", "set", "-l", "GROQ_API_KEY=here"]);
  const key = async (options) => (await rein(["auth", "print-api-key", "--provider", "groq"], options)).stdout;
  expect([await key(), await key({ cwd: home }), readdirSync(cwd)]).toEqual(["here\n", "everywhere\n", []]);
  const login = await rein(["auth", "login", "groq"], { input: "newer\n" });
  expect(login.stderr).toContain("This project has its own key");
  await rein(["auth", "logout", "groq"]);
  expect(await key()).toBe("newer\n");
  const logout = await rein(["auth", "logout", "groq"], { env: { GROQ_API_KEY: "left" } });
  expect(logout.stderr).toContain("GROQ_API_KEY is still there");
});

test("a client id is set from the command line, and never by a project", async () => {
  const { settings } = await oauthServer();
  delete settings.rein.oauth["openai-codex"].clientId;
  const { rein } = await world([], { settings });
  const login = ["auth", "login", "openai-codex", "--no-browser"];
  const assignment = "rein.oauth.openai-codex.clientId=my-client";
  expect((await rein(login)).stderr).toContain("rein config set rein.oauth.openai-codex.clientId=");
  expect((await rein(["config", "set", "-l", assignment])).code).toBe(1);
  await rein(["config", "set", assignment]);
  expect(await rein(login)).toMatchObject({ code: 0, stdout: "Signed in to openai-codex.\n" });
});

test("--models takes a model that no list holds", async () => {
  const { rein, requests } = await world("ok");
  await rein(["--models", "scripted/unlisted", "-p", "hi"]);
  expect(requests[0].body.model).toBe("unlisted");
});
