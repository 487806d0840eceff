import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadMcpConfig } from "../../src/bundled/mcp/config.ts";
import { scratch } from "../support/scratch.ts";
import { direct, mcpWorld, shop, toolsOf } from "./support.ts";

function load(own, project) {
  const home = scratch({ "mcp.json": own, ".pi/mcp.json": project ?? {} });
  return loadMcpConfig(home, home, true);
}

test("a file is read as people save it", () => {
  const text =
    '\ufeff{\r\n // mine\r\n "mcpServers": { "a": { "type": "HTTP", "url": "https://a.test", "exposure": "Codemode-Deferred", }, }\r\n}';
  expect(load(text)).toMatchObject({ errors: [], servers: [{ config: { type: "http", exposure: "codemode" } }] });
});

test("numbers and booleans are passed on as text", () => {
  const a = { command: "a", args: ["--port", 8080], env: { DEBUG: true, RATE: 0.5 } };
  const { servers } = load({ mcpServers: { a, b: { url: "https://b.test", headers: { Version: 2 } } } });
  expect(servers.map(({ config }) => config)).toMatchObject([
    { args: ["--port", "8080"], env: { DEBUG: "true", RATE: "0.5" } },
    { headers: { Version: "2" } },
  ]);
});

test("a server that another client's file switches off stays off", () => {
  const { servers } = load({
    mcpServers: { a: { command: "a", disabled: true }, b: { command: "b", disabled: false } },
  });
  expect(servers.map(({ config }) => config.enabled)).toEqual([false, true]);
});

test.each([
  [{ type: "sse", url: "https://a.test" }, "SSE is not supported"],
  [{}, "needs a command or a url"],
  [{ command: "a", args: "-y b" }, "args must be a list"],
  [{ command: "a", env: { ID: 2 ** 60 } }, "in quotes"],
  [{ command: "a", timeout: 0 }, "timeout must be"],
  [{ url: "http://a.test", auth: { provider: "openai" } }, "url must be https"],
  [{ url: "https://a.test", oauth: { callbackUrl: "https://b.test/back" } }, "oauth.callbackUrl must be"],
  [{ url: "https://a.test", oauth: { clientRegistration: "cimd" } }, "no client metadata document"],
])("%j is skipped with a reason", (bad, reason) => {
  expect(load({ mcpServers: { bad, good: { command: "a" } } })).toMatchObject({
    servers: [{ name: "good" }],
    errors: [expect.stringContaining(reason)],
  });
});

test("a project replaces or overrides a server, but cannot direct a credential", () => {
  const own = { a: { command: "a", env: { K: "v" } }, "b-c": { command: "b" }, b_c: { command: "twin" } };
  const project = {
    a: { enabled: false },
    b_c: { command: "new" },
    d: { url: "https://d.test", auth: { provider: "openai" } },
  };
  const { servers, errors } = load({ mcpServers: own }, { mcpServers: project });
  expect(servers.map(({ config }) => config)).toEqual([{ ...own.a, enabled: false }, { command: "new" }]);
  expect(errors).toEqual([expect.stringContaining("those of b-c"), expect.stringContaining("only in your own")]);
});

test("a project's servers need trust", async () => {
  const files = { ".pi/mcp.json": { mcpServers: { shop: direct(shop()) } } };
  const { run, rein, requests, pids } = await mcpWorld({}, [], { files });
  await run();
  expect((await rein(["mcp", "list"])).stderr).toContain("not trusted");
  expect(pids()).toEqual([]);
  await run(["--approve"]);
  expect(toolsOf(requests[1])).toContain("mcp__shop__pid");
});

test("a broken file is reported, and the run goes on", async () => {
  const { run } = await mcpWorld(undefined, [], { agentFiles: { "mcp.json": '{\n "mcpServers": {' } });
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining("mcp.json:2:") });
});

test("rein mcp add leaves a file alone that has its servers under another name", async () => {
  const file = '{ "servers": { "old": { "command": "old" } } }';
  const { rein, agentDir } = await mcpWorld(undefined, [], { agentFiles: { "mcp.json": file } });
  const added = await rein(["mcp", "add", "shop", "shop"]);
  expect(added).toMatchObject({ code: 1, stderr: expect.stringContaining('Rename "servers"') });
  expect(readFileSync(join(agentDir, "mcp.json"), "utf8")).toBe(file);
});

test("rein mcp adds, lists and removes, and keeps the file's comments", async () => {
  const { rein, agentDir, read } = await mcpWorld(undefined, [], { agentFiles: { "mcp.json": "{\n  // mine\n}\n" } });
  const { command, args } = shop(1);
  await rein(["mcp", "add", "shop", "--env", "A=b=c", "--", command, ...args]);
  await rein(["mcp", "add", "gone", "no-such-program", "--json", "-y"]);
  await rein(["mcp", "add", "-l", "docs", "--url", "https://docs.test/mcp", "--bearer-token-env-var", "T"]);
  expect(JSON.parse(read(".pi/mcp.json")).mcpServers.docs.headers.Authorization).toMatch(/^Bearer \$\{T\}$/);
  expect(await rein(["mcp", "add", "a b", "x"])).toMatchObject({ code: 1, stderr: expect.stringContaining("letters") });

  const listed = await rein(["mcp", "list", "--json"]);
  expect(listed.code).toBe(1);
  expect(JSON.parse(listed.stdout).servers).toMatchObject([
    { name: "shop", state: "connected", tools: expect.arrayContaining(["aisle-0", "variable"]) },
    { name: "gone", state: "failed", transport: "no-such-program --json -y" },
  ]);
  await rein(["mcp", "remove", "gone"]);
  expect(await rein(["mcp", "list"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("shop: connected, 11 tools"),
  });
  expect(readFileSync(join(agentDir, "mcp.json"), "utf8")).toMatch(/(?=[\s\S]*\/\/ mine)[\s\S]*"A": "b=c"/);
});
