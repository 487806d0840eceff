import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import * as ai from "../../dist/ai.js";
import * as sdk from "../../dist/index.js";
import { writeFiles } from "../support/scratch.ts";
import { call } from "../support/world.ts";
import { FAST_RETRY, said, sdkSession, sdkWorld, text, toolNames } from "./support.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const simple = (execute) => ({
  name: "simple",
  description: "d",
  parameters: sdk.Type.Object({ n: sdk.Type.Number() }),
  execute,
});

test.each([
  ["the root", sdk],
  ["/ai", ai],
])("getModel, Type and StringEnum come from %s", (_name, { getModel, Type, StringEnum }) => {
  expect(getModel("anthropic", "claude-sonnet-4").id).toMatch(/^claude-sonnet-4/);
  expect(() => getModel("anthropic", "claude-sonet-4")).toThrow(/claude-sonnet-4/);
  expect(JSON.parse(JSON.stringify(Type.Object({ unit: StringEnum(["c", "f"]) })))).toEqual({
    type: "object",
    required: ["unit"],
    properties: { unit: { type: "string", enum: ["c", "f"] } },
  });
});

test.each(["authStorage", "modelRegistry"])("%s supplies the key", async (option) => {
  const { open, model, requests } = await sdkWorld("ok");
  const authStorage = sdk.AuthStorage.create();
  const given = { authStorage, modelRegistry: new sdk.ModelRegistry(authStorage) };
  authStorage.setRuntimeApiKey("groq", "from-the-program");
  await (await open({ [option]: given[option], model: { ...model.model, provider: "groq" } })).prompt("go");
  expect(requests[0].headers.authorization).toBe("Bearer from-the-program");
});

test("~ in agentDir is the home folder", async () => {
  const { open, model } = await sdkWorld("ok");
  writeFiles(homedir(), { "bot/models.json": model.modelsJson });
  const session = await open({ agentDir: "~/bot" });
  await session.prompt("go");
  expect(session.sessionFile.startsWith(join(homedir(), "bot/sessions"))).toBe(true);
});

test("tool objects act in the session's folder, and custom tools stay beside them", async () => {
  const options = { tools: [sdk.readTool, sdk.lsTool], customTools: [simple(() => 1)] };
  const { session, requests } = await sdkSession([call("read", { path: "a.txt" }), "ok"], options, {
    files: { "a.txt": "here" },
  });
  await session.prompt("go");
  expect([toolNames(requests[0]), said(requests[1]).at(-1)]).toEqual([["read", "ls", "simple"], "tool: here"]);
});

test.each([
  ["bash edit read write", sdk.codingTools],
  ["find grep ls read", sdk.readOnlyTools],
  ["bash edit find grep ls read write", sdk.allBuiltInTools],
  ["bash edit find grep write", [sdk.bashTool, sdk.editTool, sdk.writeTool, sdk.grepTool, sdk.findTool]],
])("a list of tool objects gives %s", async (names, tools) => {
  const { session } = await sdkSession([], { tools });
  expect(session.getActiveToolNames().sort().join(" ")).toBe(names);
});

test("a simple tool's value is text for the model and details for the caller", async () => {
  const double = simple(async ({ n }, update) => {
    update("halfway");
    return { doubled: 2 * n };
  });
  const { session, requests, ofType } = await sdkSession([call("simple", { n: 2 }), "ok"], { customTools: [double] });
  await session.prompt("go");
  expect(said(requests[1]).at(-1)).toBe('tool: {"doubled":4}');
  expect(ofType("tool_execution_update")[0].partialResult.details).toBe("halfway");
  expect(ofType("tool_execution_end")[0].result.details).toEqual({ doubled: 4 });
});

test.each([
  ["without a label", simple(async () => text("x")), "add a label"],
  ["from defineTool", sdk.defineTool(simple(async (_id, { n }) => text(`got ${n}`))), "got 2"],
  ["with three parameters", simple(async (_id, { n }, _signal) => text(`got ${n}`)), "got 2"],
])("a tool in the long form %s", async (_name, custom, told) => {
  const { session, requests } = await sdkSession([call("simple", { n: 2 }), "ok"], { customTools: [custom] });
  await session.prompt("go");
  expect(said(requests[1]).at(-1)).toContain(told);
});

test("on() reports a whole prompt as one turn, retries and all", async () => {
  const script = [{ thinking: "hm", ...call("simple", { n: 1 }) }, { status: 503 }, "Done.", { status: 401 }];
  const { session } = await sdkSession(script, { customTools: [simple(() => 1)] }, FAST_RETRY);
  const events = [];
  session.on((event) => events.push(event));
  await session.sendMessage("go");
  expect(events.splice(0)).toMatchObject([
    { type: "turn_start" },
    { type: "thinking_delta", delta: "hm" },
    { type: "tool_call_start", toolName: "simple" },
    { type: "tool_call_end", toolName: "simple" },
    { type: "text_delta", delta: "Done." },
    { type: "turn_end", stopReason: "stop" },
  ]);
  await session.sendMessage("again");
  expect(events).toMatchObject([{ type: "turn_start" }, { type: "error" }, { type: "turn_end", stopReason: "error" }]);
  expect(events[1].error.message).toContain("401");
});

test("sendMessage takes text and images, and refuses an image that is none", async () => {
  const { session, requests } = await sdkSession("ok");
  const parts = (data) => [
    { type: "text", text: "What is this?" },
    { type: "image", data, mimeType: "image/png" },
  ];
  await session.sendMessage(parts(PIXEL));
  expect(requests[0].body.messages[1].content).toMatchObject([
    { text: "What is this?" },
    { image_url: { url: expect.stringContaining(PIXEL) } },
  ]);
  await expect(session.sendMessage(parts(PIXEL.slice(0, 40)))).rejects.toThrow("Image 1 of the prompt");
});

test("changeModel and changeThinkingLevel apply to the next request, and to a resumed session", async () => {
  const { session, model, requests, open } = await sdkSession("ok", {}, { model: { reasoning: true } });
  await session.changeModel({ ...model.model, id: "other" });
  session.changeThinkingLevel("high");
  await session.prompt("go");
  expect(requests[0].body).toMatchObject({ model: "other", reasoning_effort: "high" });
  expect(session.state).toMatchObject({ model: { id: "other" }, thinkingLevel: "high", isStreaming: false });
  await session.changeModel(model.model);
  session.changeThinkingLevel("low");
  session.dispose();
  const resumed = await open({ sessionManager: sdk.SessionManager.open(session.sessionFile) });
  expect([resumed.model.id, resumed.thinkingLevel]).toEqual(["scripted", "low"]);
});

test("compact takes its instructions in an object", async () => {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const { session, requests } = await sdkSession("a reply of some length", {}, { settings });
  await session.prompt("one");
  await session.prompt("two");
  expect((await session.compact({ customInstructions: "Keep the colours." })).summary).toContain("a reply");
  expect(requests.slice(2).some(({ text }) => text.includes("Keep the colours."))).toBe(true);
});

test("executeBash gives the output, which the model sees next", async () => {
  const { session, requests, cwd } = await sdkSession("ok");
  expect(await session.executeBash("echo $PI_SESSION_ID; pwd")).toMatchObject({
    output: `${session.sessionId}\n${cwd}\n`,
    exitCode: 0,
  });
  await session.prompt("go");
  expect([session.cwd, requests[0].text.includes(session.sessionId)]).toEqual([cwd, true]);
  expect(requests[0].body.messages[0]).toMatchObject({
    role: "system",
    content: expect.stringContaining("You are Rein"),
  });
});

test("create always starts a new session in its folder, and continueRecent resumes", async () => {
  const { open, cwd, home } = await sdkWorld("ok");
  const sessionDir = join(home, "kept");
  mkdirSync(sessionDir);
  const sessionManager = sdk.SessionManager.create(cwd, { sessionDir });
  const session = await open({ sessionManager, settingsManager: undefined });
  await session.prompt("go");
  session.dispose();
  expect(dirname(sessionManager.getSessionPath())).toBe(sessionDir);
  expect(sdk.SessionManager.create(cwd, { sessionDir }).getSessionId()).not.toBe(session.sessionId);
  expect(sdk.SessionManager.continueRecent(cwd, sessionDir).getSessionId()).toBe(session.sessionId);
});

test("SettingsManager.create needs no arguments, and the loader's lists are arrays", async () => {
  expect(sdk.SettingsManager.create().getRetryEnabled()).toBe(true);
  const agentFiles = {
    "prompts/fix.md": "Fix $1.",
    "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies.\n---\nSweep.",
  };
  const { session, requests } = await sdkSession("ok", {}, { agentFiles });
  const loader = session.resourceLoader;
  expect(loader.getPromptTemplates().map(({ name }) => name)).toEqual(["fix"]);
  expect([loader.getSkills().map(({ name }) => name), loader.getSkills().skills.length]).toEqual([["tidy"], 1]);
  expect([loader.getThemes().length, loader.getThemes().diagnostics]).toEqual([0, []]);
  await session.prompt("/fix it");
  await session.prompt("/skill:tidy now");
  expect(said(requests[1])).toEqual(["user: Fix it.", "assistant: ok", expect.stringMatching(/Sweep.*now/s)]);
});

test("a big integer from a tool or in an entry is kept as text, and the session goes on being saved", async () => {
  const options = { customTools: [simple(() => ({ id: 7n }))] };
  const { session, requests } = await sdkSession([call("simple", { n: 1 }), "ok", "again"], options);
  await session.prompt("go");
  expect(said(requests[1]).at(-1)).toBe('tool: {"id":"7"}');
  session.appendCustomEntry("row", { id: 8n });
  expect((await session.prompt("more")).text).toBe("again");
  expect(sdk.SessionManager.open(session.sessionFile).getEntriesOfType("custom").at(-1).data).toEqual({ id: "8" });
});

test("a tool without parameters can be called", async () => {
  const options = { customTools: [{ name: "now", label: "Now", description: "d", execute: async () => text("noon") }] };
  const { session, requests } = await sdkSession([call("now", {}), "ok"], options);
  await session.prompt("go");
  expect(said(requests[1]).at(-1)).toBe("tool: noon");
});

test("a model's name, a lone tool name and an unknown part are refused in plain words", async () => {
  const { open, requests } = await sdkWorld("ok");
  await expect(open({ model: "openai/gpt-4o" })).rejects.toThrow("is no model");
  await expect(open({ tools: "read" })).rejects.toThrow("tools must be a list");
  const session = await open();
  await expect(session.changeModel("gpt-4o")).rejects.toThrow("is no model");
  await expect(session.sendMessage([{ type: "file", data: "" }])).rejects.toThrow("A message is a string");
  expect(requests).toEqual([]);
});
