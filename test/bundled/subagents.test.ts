import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/scripted-model.ts";
import { call, jsonLines, world } from "../support/world.ts";
import { overRpc, resultsIn, toolsOf } from "./support.ts";

const WITH = ["--with", "subagents"];
const taskOf = (request) => JSON.stringify(request.body.messages.find(({ role }) => role === "user").content);
/** Gives each conversation its own script, chosen by a word of its first message. */
const byTask = (scripts) => (request) => {
  const steps = Object.entries(scripts).find(([word]) => taskOf(request).includes(word))[1];
  const step =
    steps[Math.min(request.body.messages.filter(({ role }) => role === "assistant").length, steps.length - 1)];
  return typeof step === "function" ? step(request) : step;
};
const delegate = (...tasks) => ({ toolCalls: tasks.map((args) => ({ name: "subagent", arguments: args })) });
const DOLLAR_A_REQUEST = { model: { cost: { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } } };
const paid = (reply) => ({ ...reply, usage: { input: 1000, output: 1 } });

test("children work in parallel, are watched and saved, and are paid for once", async () => {
  let arrived = 0;
  const together = async (reply) => {
    arrived++;
    await expect.poll(() => arrived, { timeout: 20_000 }).toBe(2);
    return paid(reply);
  };
  const setting = await world(
    byTask({
      parent: [paid(delegate({ task: "alpha", tools: ["read"] }, { task: "beta" })), paid({ text: "done" })],
      alpha: [() => together(call("read", { path: "a.txt" })), paid({ text: "Report A" })],
      beta: [() => together(call("write", { path: "b.txt", content: "B" })), paid({ text: "Report B" })],
    }),
    { ...DOLLAR_A_REQUEST, files: { "a.txt": "secret A", "AGENTS.md": "Use tabs." } },
  );
  const rpc = overRpc(setting, WITH);
  expect((await rpc.prompt("parent")).data.usage.cost.total).toBeCloseTo(6);
  expect((await rpc.send("get_session_stats")).data.cost).toBeCloseTo(6);
  await rpc.quit();

  const last = (word) => setting.requests.findLast((request) => taskOf(request).includes(word));
  expect(resultsIn(last("parent"))).toEqual(["Report A", "Report B"]);
  expect(toolsOf(last("alpha"))).toEqual(["read"]);
  expect(toolsOf(last("beta"))).toEqual(["read", "bash", "edit", "write"]);
  expect(last("alpha").text).toContain("Use tabs.");
  expect(setting.read("b.txt")).toBe("B");

  const updates = rpc.records.filter(({ type, args }) => type === "tool_execution_update" && args.task === "alpha");
  expect(updates.map(({ partialResult }) => partialResult.details.steps)).toContainEqual(["→ read a.txt"]);
  expect(readFileSync(updates[0].partialResult.details.file, "utf8")).toContain("secret A");
  expect((await setting.rein(["usage"])).stdout).toContain("$6.00");
  await setting.rein(["-c", "-p", "again"]);
  expect(taskOf(setting.requests.at(-1))).toContain("parent");
});

test("a child has its own model, and bad choices come back as errors", async () => {
  await using small = await scriptedModel("From the small one", { provider: "other", id: "small" });
  const tasks = [{ model: "other/small" }, { model: "no-such-model" }, { tools: ["subagent"] }, { maxCost: -1 }];
  const { rein, requests, model, agentDir } = await world([
    delegate(...tasks.map((one) => ({ task: "look", ...one }))),
    "done",
  ]);
  const providers = { ...model.modelsJson.providers, ...small.modelsJson.providers };
  writeFileSync(join(agentDir, "models.json"), JSON.stringify({ providers }));
  await rein([...WITH, "-p", "go"]);
  expect(resultsIn(requests[1])).toEqual([
    "From the small one",
    expect.stringContaining("no-such-model"),
    expect.stringContaining("cannot have subagent"),
    expect.stringContaining("maxCost must be a number above 0"),
  ]);
});

test("a child stops at its own budget, and at its parent's", async () => {
  const endless = [({ index }) => paid(call("bash", { command: `echo ${index}` }))];
  const script = byTask({
    limited: [paid(delegate({ task: "endless", maxTurns: 2 })), "done"],
    endless,
  });
  const { rein, requests } = await world(script, DOLLAR_A_REQUEST);
  await rein([...WITH, "-p", "limited"]);
  expect(resultsIn(requests[3])[0]).toContain("limit of 2 turns");

  const second = await world(
    byTask({ parent: [paid(delegate({ task: "endless" })), "done"], endless }),
    DOLLAR_A_REQUEST,
  );
  expect((await second.rein([...WITH, "--max-cost", "3", "-p", "parent"])).code).toBe(3);
  expect(second.requests).toHaveLength(3);
});

test("an abort reaches a child's command", async () => {
  const setting = await world([delegate({ task: "wait" }), call("bash", { command: "touch started; sleep 600" })]);
  const rpc = overRpc(setting, WITH);
  const run = rpc.prompt("go");
  await expect.poll(() => existsSync(join(setting.cwd, "started")), { timeout: 20_000 }).toBe(true);
  await rpc.send("abort");
  expect((await run).data.reason).toBe("aborted");
  expect((await rpc.quit()).code).toBe(0);
  const child = setting.sessionFiles().find((path) => path.includes("subagents"));
  expect(jsonLines(readFileSync(child, "utf8")).map(({ message }) => message)).toContainEqual(
    expect.objectContaining({ role: "toolResult", isError: true }),
  );
});

test("neither model overwrites a file that only the other has seen", async () => {
  const [read, write] = [call("read", { path: "a.txt" }), (content) => call("write", { path: "a.txt", content })];
  const script = [
    read,
    delegate({ task: "rewrite" }),
    write("blind"),
    read,
    write("child"),
    "ok",
    write("stale"),
    "done",
  ];
  const setting = await world(script, { files: { "a.txt": "first" } });
  await setting.rein([...WITH, "-p", "go"]);
  expect(resultsIn(setting.requests[3])[0]).toContain("read it first");
  expect(resultsIn(setting.requests[7])[2]).toContain("has changed");
  expect(setting.read("a.txt")).toBe("child");
});

test("undo takes back what a child changed", async () => {
  const script = [delegate({ task: "change it" }), call("bash", { command: "echo new > a.txt" }), "ok", "done"];
  const { rein, read } = await world(script, { files: { "a.txt": "old" } });
  await rein([...WITH, "-p", "go"]);
  expect(read("a.txt")).toBe("new\n");
  expect(await rein(["undo"])).toMatchObject({ code: 0, stderr: "" });
  expect(read("a.txt")).toBe("old");
});

test("a child hears how its command ended in the background, and so does its parent", async () => {
  const untilEnded = async () => {
    writeFileSync(join(setting.cwd, "go"), "");
    await expect.poll(async () => (await rpc.send("list_jobs")).data.jobs[0].state).toBe("ended");
    return call("read", { path: "go" });
  };
  const setting = await world(
    byTask({
      parent: [delegate({ task: "alpha" }), "done"],
      alpha: [call("bash", { command: "until [ -e go ]; do sleep 0.02; done; exit 7" }), untilEnded, "Report"],
    }),
  );
  const rpc = overRpc(setting, WITH);
  const done = rpc.prompt("parent");
  await expect.poll(async () => (await rpc.send("background_command")).data.count).toBe(1);
  await done;
  for (const request of setting.requests.slice(-2))
    expect(JSON.stringify(request.body)).toContain("exited with code 7");
  expect(setting.requests.slice(-2).map(taskOf)).toEqual([
    expect.stringContaining("alpha"),
    expect.stringContaining("parent"),
  ]);
});
