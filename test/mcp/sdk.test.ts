import { expect, onTestFinished, test, vi } from "vitest";
import {
  createAgentSession,
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
  DefaultResourceLoader,
} from "../../dist/index.js";
import { call } from "../support/world.ts";
import { direct, isRunning, mcpWorld, shop, toolsOf } from "./support.ts";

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
  session.subscribe(
    ({ type, toolName }) =>
      type === "tool_execution_start" && /hang/.test(toolName) && setImmediate(() => session.abort()),
  );
  expect((await session.prompt("go")).reason).toBe("aborted");
  expect(place.pids().map(isRunning)).toEqual([true]);
  await session.reload();
  calls[0] = call("mcp__shop__pid", {});
  await session.prompt("go");
  expect(place.pids().map(isRunning)).toEqual([false, true]);
  session.dispose();
  await vi.waitFor(() => expect(place.pids().filter(isRunning)).toEqual([]), 10_000);
});
