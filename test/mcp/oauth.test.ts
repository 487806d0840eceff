import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { overHttp, withOAuth } from "./remote.ts";
import { mcpWorld, script, shop } from "./support.ts";

const USE = [script("await tools.mcp__shop__pid()")];

/** Runs `rein mcp login`. `browse` gets the page's address and the command's input. */
async function login({ start }, browse = (url) => fetch(url)) {
  const { child, output, done } = start(["mcp", "login", "shop"], { input: null });
  await browse(await vi.waitFor(() => /Open (\S+)\n/.exec(output.stderr)[1], 30_000), child.stdin);
  return done;
}

test("sign-in, renewal by two runs at once, a wider scope, and sign-out", async () => {
  const remote = await withOAuth(shop());
  const place = await mcpWorld({ shop: { url: remote.url } }, USE);
  const result = async () => (await place.run()).results[0];
  expect(await result()).toMatchObject({ isError: true, text: expect.stringContaining("rein mcp login shop") });
  expect(remote.clients).toEqual([]);

  expect(await login(place)).toMatchObject({ code: 0, stdout: expect.stringContaining("connected, 10 tools") });
  expect(remote.approvals[0]).toMatchObject({ scope: "read", resource: remote.url });
  expect(statSync(join(place.agentDir, "mcp-auth.json")).mode & 0o777).toBe(0o600);

  remote.access.clear();
  expect(await Promise.all([result(), result()])).toMatchObject([{ isError: false }, { isError: false }]);
  expect(remote.grants).toEqual(["authorization_code", "refresh_token"]);

  remote.needsScope = "write";
  expect((await result()).text).toContain("needs a sign-in");
  await login(place);
  expect(remote.approvals[1].scope).toBe("read write");
  expect((await result()).isError).toBe(false);

  await place.rein(["mcp", "logout", "shop"]);
  expect(await place.rein(["mcp", "list"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("needs a sign-in"),
  });
});

test("a registered client signs in with a pasted address, and a revoked sign-in is asked for again", async () => {
  const remote = await withOAuth(shop());
  const oauth = { clientId: "mine", clientSecret: "a-secret", scope: "extra", callbackUrl: "http://localhost/back" };
  const place = await mcpWorld({ shop: { url: remote.url, oauth } }, USE);
  const paste = (change) => async (url, input) =>
    input.write(`${change((await fetch(url, { redirect: "manual" })).headers.get("location"))}\n`);
  expect(
    await login(
      place,
      paste((address) => `${address}0`),
    ),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining("another sign-in") });
  expect((await login(place, paste(String))).code).toBe(0);
  expect(remote.approvals[1]).toMatchObject({
    client_id: "mine",
    scope: "extra read",
    redirect_uri: expect.stringMatching(/localhost:\d+\/back$/),
  });
  expect(readFileSync(join(place.agentDir, "mcp-auth.json"), "utf8")).not.toContain("a-secret");

  remote.access.clear();
  remote.refresh.clear();
  expect((await place.run()).texts[0]).toContain("needs a sign-in");
  expect(remote.clients).toEqual([]);
});

test("auth sends a provider's credential, and a refusal names /login", async () => {
  const remote = await overHttp(
    shop(),
    ({ headers }, response) => headers.authorization !== "Bearer good" && response.writeHead(401).end(),
  );
  const { rein } = await mcpWorld({ shop: { url: remote.url, auth: { provider: "openai" } } });
  expect((await rein(["mcp", "list"], { env: { OPENAI_API_KEY: "good" } })).code).toBe(0);
  expect((await rein(["mcp", "list"], { env: { OPENAI_API_KEY: "bad" } })).stdout).toContain("/login openai");
});
