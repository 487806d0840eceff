import { expect, onTestFinished, test, vi } from "vitest";
import {
  createAgentSession,
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
  DefaultResourceLoader,
} from "../../dist/index.js";
import { call } from "../support/world.ts";
import { direct, isRunning, mcpWorld, script, shop, toolsOf } from "./support.ts";

async function open({ cwd, agentDir }, options) {
  const extensionFactories = [createCodemodeExtension(), createToolSearchExtension(), createMcpExtension({ agentDir })];
  const resourceLoader = new DefaultResourceLoader({ cwd, agentDir, extensionFactories });
  await resourceLoader.reload();
  const { session } = await createAgentSession({ cwd, agentDir, resourceLoader, ...options });
  onTestFinished(() => session.close());
  await session.bindExtensions({});
  return session;
}

test.each([
  [{ noTools: "all" }, []],
  [{ noTools: "builtin" }, []],
  [{ tools: ["read", "codemode"] }, []],
  [{ tools: ["+codemode"] }, []],
  [{ tools: ["read", "mcp__shop__p*"] }, ["mcp__shop__pid"]],
])("with %j, the MCP tools are %j", async (options, names) => {
  const place = await mcpWorld({ shop: direct(shop()) });
  const session = await open(place, options);
  await session.prompt("go");
  const mcp = (all) => all.filter((name) => name.includes("mcp"));
  expect(mcp(session.getAllTools().map(({ name }) => name))).toEqual(names);
  expect(mcp(toolsOf(place.requests[0]))).toEqual(names);
  expect(place.pids()).toHaveLength(names.length);
});

test("an abort ends a call and keeps the server; a reload and the session's end stop it", async () => {
  const calls = [call("mcp__shop__hang", {})];
  const place = await mcpWorld({ shop: direct(shop()) }, calls);
  const session = await open(place);
  const prompted = session.prompt("go");
  await vi.waitFor(() => place.read("hung"), 10_000);
  await session.abort();
  expect((await prompted).reason).toBe("aborted");
  expect(JSON.stringify(session.messages)).toContain("shop may have acted");
  expect(place.pids().map(isRunning)).toEqual([true]);
  await session.reload();
  calls[0] = call("mcp__shop__pid", {});
  await session.prompt("go");
  expect(place.pids().map(isRunning)).toEqual([false, true]);
  session.dispose();
  await vi.waitFor(() => expect(place.pids().filter(isRunning)).toEqual([]), 10_000);
});

test("PI_CODEMODE_MAX_WORKERS has the scripts of a process take turns", async () => {
  vi.stubEnv("PI_CODEMODE_MAX_WORKERS", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const place = await mcpWorld(undefined, [script("await tools.ls({}); await tools.ls({});")]);
  const sessions = await Promise.all([0, 1].map(() => open(place, { tools: ["ls", "codemode"] })));
  const callers = [];
  for (const session of sessions) {
    session.subscribe(
      ({ type, toolName }) => type === "tool_execution_start" && toolName === "ls" && callers.push(session),
    );
  }
  await Promise.all(sessions.map((session) => session.prompt("go")));
  expect(callers.map((caller) => caller === callers[0])).toEqual([true, true, false, false]);
});
