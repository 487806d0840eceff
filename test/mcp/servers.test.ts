import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getEncoding } from "js-tiktoken";
import { expect, test, vi } from "vitest";
import { madeUp, starred } from "../secrets/support.ts";
import { call } from "../support/world.ts";
import { overHttp } from "./remote.ts";
import { direct, isRunning, mcpWorld, script, shop, toolsOf } from "./support.ts";

const use = (tool, args = {}) => call(`mcp__shop__${tool}`, args);

test("50 tools add under 300 tokens, and their server does not start until it is needed", async () => {
  const encoding = getEncoding("o200k_base");
  const { run, rein, requests, pids } = await mcpWorld({ shop: shop(40) });
  await run(["--no-mcp"]);
  await run();
  expect(pids()).toEqual([]);
  expect((await rein(["mcp", "list"])).stdout).toContain("connected, 50 tools");
  await run();
  expect(pids()).toHaveLength(1);
  const [without, unknown, cached] = requests.map(({ text }) => encoding.encode(text).length);
  expect(Math.max(unknown, cached) - without).toBeLessThan(300);
  expect(toolsOf(requests[0])).toEqual(["read", "bash", "edit", "write"]);
  expect(toolsOf(requests[2]).slice(4)).toEqual(["codemode", "tool_search"]);
  expect(requests[1].text).toContain("mcp__shop");
  expect(requests[2].text).toContain("Keeps the stock of a shop.");
});

test("a search loads a tool from the last page, and it stays declared when the session resumes", async () => {
  const calls = [
    use("aisle_39"),
    call("tool_search", { query: "shelves number39", limit: 1 }),
    use("aisle_39", { item: "tea" }),
  ];
  const { run, requests, pids } = await mcpWorld({ shop: { ...shop(40), exposure: "deferred" } }, calls);
  const { texts } = await run();
  expect(texts[0]).toContain("tool_search");
  expect(texts[2]).toBe('aisle-39 {"item":"tea"}');
  calls.length = 0;
  await run(["-c"]);
  expect(toolsOf(requests.at(-1)).slice(4)).toEqual(["tool_search", "mcp__shop__aisle_39"]);
  expect(pids()).toHaveLength(1);
});

test("toolExposure decides tool by tool, and names that collide are told apart", async () => {
  const toolExposure = { "a*": "direct", "aisle-0": "hidden", pid: "codemode" };
  const { run, requests } = await mcpWorld({ shop: { ...shop(2), exposure: "hidden", toolExposure } }, [
    script("return ALL_TOOLS.map(({ name }) => name).filter((name) => /pid|die|aisle/.test(name))"),
  ]);
  expect((await run()).texts[0]).toContain('["mcp__shop__aisle_1","mcp__shop__pid"]');
  const declared = toolsOf(requests[0]).filter((name) => name.startsWith("mcp__"));
  expect(declared.map((name) => name.replace(/[\da-f]{8}$/, "#"))).toEqual([
    "mcp__shop__aisle_1",
    "mcp__shop__a_b_#",
    "mcp__shop__a_b_#",
  ]);
  expect(new Set(declared).size).toBe(3);
});

test("a server that dies gives an error result, and starts again for the next call", async () => {
  const { run, pids } = await mcpWorld({ shop: direct(shop()) }, [use("die"), use("pid"), use("refuse")]);
  const { results, code } = await run();
  expect(results).toMatchObject([
    { isError: true, text: "The MCP server shop exited with code 3. It last wrote:\nout of stock" },
    { isError: false, text: String(pids()[1]) },
    { isError: true, text: "closed today" },
  ]);
  expect(code).toBe(0);
});

test("a call that hangs gives an error result, and a frozen server is replaced", async () => {
  const { run, pids } = await mcpWorld({ shop: direct(shop(), { timeout: 3 }) }, [use("freeze"), use("pid")]);
  const { results } = await run();
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining("did not answer within 3 s") });
  expect(results[1].text).toBe(String(pids()[1]));
  expect(pids().filter(isRunning)).toEqual([]);
});

test("servers that cannot start say why, and the others work", async () => {
  const servers = { shop: shop(), mute: { ...shop(0, "mute"), timeout: 0.2 }, gone: { command: "no-such-program -y" } };
  const { run } = await mcpWorld(servers, [
    script("await tools.mcp__gone__x()"),
    call("tool_search", { query: "pid" }),
  ]);
  const { results } = await run();
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining("Its arguments belong in args") });
  expect(results[1].text).toMatch(/mcp__shop__pid[\s\S]*mute did not answer within 0.2 s/);
});

test("a server behind a wrapper is ended, however stubborn, also when Rein is told to stop", async () => {
  const finished = await mcpWorld({ shop: direct(shop(0, "wrapper")) }, [use("pid")]);
  await finished.run();
  const stopped = await mcpWorld({ shop: direct(shop(0, "wrapper")) }, [use("hang")]);
  const { child, done, output } = stopped.start(["--mode", "json", "go"]);
  await vi.waitFor(() => expect(output.stdout).toContain("tool_execution_start"), 30_000);
  child.kill("SIGTERM");
  await done;
  const pids = [...finished.pids(), ...stopped.pids()];
  expect(pids).toHaveLength(4);
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 10_000);
});

test("a changed tool list is followed, logs are kept, and long text is cut for the model alone", async () => {
  const { run, requests, agentDir } = await mcpWorld({ shop: direct(shop(1), { toolExposure: { pid: "codemode" } }) }, [
    use("swap"),
    ...["pid", "pid"].map((tool) => script(`await tools.shop.${tool}()`)),
    use("big"),
    script("return (await tools.shop.big()).content[0].text.length"),
  ]);
  const { results } = await run();
  expect(toolsOf(requests.at(-1))).toContain("mcp__shop__fresh");
  expect(toolsOf(requests.at(-1))).not.toContain("mcp__shop__aisle_0");
  expect(readFileSync(join(agentDir, "mcp.log"), "utf8")).toContain("[shop] info stock: swapped");
  expect(results[3].text).toMatch(/^startx+\n…79528 chars truncated…\nx+end\n/);
  expect(readFileSync(results[3].details.fullOutputPath, "utf8")).toHaveLength(100_008);
  expect(results[4].text).toContain("100008");
});

test("a server gets its variables and no provider's key, and its secrets are masked", async () => {
  const env = { A: "$GIVEN-1", B: "!echo ran", SHOP_TOKEN: madeUp(20, 1), ECHO: madeUp(20, 2) };
  const calls = ["A", "B", "GIVEN", "OPENAI_API_KEY", "SHOP_TOKEN", "ECHO"].map((name) => use("variable", { name }));
  const { run } = await mcpWorld({ shop: direct(shop(0, "--api-key", env.ECHO), { env }) }, calls);
  expect((await run([], { env: { GIVEN: "x", OPENAI_API_KEY: "k" } })).texts.map(starred)).toEqual([
    "x-1",
    "ran",
    "x",
    "unset",
    "***",
    "***",
  ]);
});

test("over HTTP: headers are sent, a busy server is tried again, and a lost session or server is dealt with", async () => {
  let busy = 2;
  let unknown = 0;
  const remote = await overHttp(shop(), (request, response) => {
    if (busy-- > 0) return response.writeHead(503).end();
    return request.method === "POST" && unknown-- > 0 && response.writeHead(400).end("No valid session ID provided");
  });
  const after = (step, next) => () => {
    step();
    return next;
  };
  const { run } = await mcpWorld({ shop: direct({ url: remote.url, headers: { Authorization: "Bearer $TOKEN" } }) }, [
    after(() => Object.assign(remote, { session: "new" }), use("pid")),
    after(() => (unknown = 1), use("pid")),
    after(remote.close, use("pid")),
  ]);
  const { results } = await run([], { env: { TOKEN: "t" } });
  expect(results).toMatchObject([
    { isError: false },
    { isError: false },
    { isError: true, text: expect.stringMatching(/shop failed.*ECONN/) },
  ]);
  expect(new Set(remote.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer t"]));
});

test("an extension can register a server with no mcp.json, and its hooks see the calls", async () => {
  const extension = `export default (rein) => {
    rein.on("session_start", () => rein.registerMcpServer("shop", ${JSON.stringify(shop())}));
    rein.on("tool_call", ({ toolName, parentToolCallId }) => toolName === "mcp__shop__die" && parentToolCallId ? { block: true, reason: "not that" } : undefined);
  }`;
  const { run, pids } = await mcpWorld(undefined, [script("text(await tools.shop.pid()); await tools.shop.die()")], {
    agentFiles: { "extensions/shop.js": extension },
  });
  const { texts } = await run();
  expect(texts[0]).toMatch(new RegExp(`${pids()[0]}[^]*not that`));
});

test.each([
  ["while it loads", "REGISTER", []],
  ["in a command", 'rein.registerCommand("shop", { handler: () => REGISTER })', ["/shop"]],
])("a server that an extension registers %s brings MCP on", async (_, body, prompts) => {
  const register = `rein.registerMcpServer("shop", ${JSON.stringify(direct(shop()))})`;
  const agentFiles = { "extensions/shop.js": `export default (rein) => { ${body.replace("REGISTER", register)} }` };
  const { run, pids } = await mcpWorld(undefined, [call("mcp__shop__pid", {})], { agentFiles });
  const { texts, stderr } = await run(prompts);
  expect([texts, stderr]).toEqual([[String(pids()[0])], ""]);
});

test("with no server, MCP is not loaded, whatever extensions there are", async () => {
  const lister = `export default (rein) => rein.on("session_start", () => console.error(rein.getCommands().map(({ name }) => name)))`;
  const { run } = await mcpWorld({}, [], { agentFiles: { "extensions/lister.js": lister } });
  expect(await run()).toMatchObject({ code: 0, stderr: "[]\n" });
});

test("a server that is registered does not bring on an MCP that settings put off", async () => {
  const extension = `export default (rein) => rein.registerMcpServer("shop", ${JSON.stringify(direct(shop()))})`;
  const options = { agentFiles: { "extensions/shop.js": extension }, settings: { rein: { features: ["-mcp"] } } };
  const { run, pids } = await mcpWorld(undefined, [], options);
  expect([(await run()).stderr, pids()]).toEqual([expect.stringContaining("shop is not available"), []]);
});

test("an extension with its own /mcp takes over", async () => {
  const agentFiles = { "extensions/own.js": 'export default (rein) => rein.registerCommand("mcp", { handler() {} })' };
  const { run, requests, pids } = await mcpWorld({ shop: direct(shop()) }, [], { agentFiles });
  expect(await run()).toMatchObject({ code: 0, stderr: "" });
  expect([toolsOf(requests[0]).length, pids()]).toEqual([4, []]);
});

test.each([
  [["--tools", "read,codemode"], ["read", "codemode"], true],
  [["--tools", "read,mcp__shop__pid"], ["read", "mcp__shop__pid"], false],
  [["--tools", "codemode,mcp__other__*"], ["codemode"], false],
  [["--exclude-tools", "mcp__*,bash,edit,write"], ["read"], false],
])("%j", async (flags, declared, reachable) => {
  for (const server of [shop(), direct(shop())]) {
    const { run, requests } = await mcpWorld({ shop: server }, [script("await tools.mcp__shop__big()")]);
    const { results } = await run(flags);
    expect([toolsOf(requests[0]), !results[0].isError]).toEqual([declared, reachable]);
  }
});

test("a remote server that dies in the middle of a call gives an error result without the wait for its timeout", async () => {
  const remote = await overHttp(shop(), (_request, response, body) => {
    const headers = { "content-type": "text/event-stream" };
    return body.includes("tools/call") && [response.writeHead(200, headers).write(": working\n\n", remote.close)];
  });
  const { run } = await mcpWorld({ shop: direct({ url: remote.url }, { timeout: 600 }) }, [use("pid")]);
  expect((await run()).results).toMatchObject([
    { isError: true, text: "The MCP server shop closed the connection before it answered." },
  ]);
});
