import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { COMMANDS } from "../../src/frontends/commands/table.ts";
import { call, jsonLines, ROOT, world } from "../support/world.ts";
import { answerDialogs, DIALOGS, rpc, silence } from "./support.ts";

test("a bad line gets an error that names the cause, and the process goes on", async () => {
  const { rein } = await world();
  const lines = [
    "{oops",
    "",
    "null",
    '{"id":"a","type":"constructor"}',
    '{"id":"b","type":"prompt","message":5}',
    '{"id":"c","type":"set_thinking_level","level":"huge"}',
    '{"type":"extension_ui_response","id":"nobody asked"}',
    `"${"x".repeat(65 * 1024 * 1024)}"`,
    '{"id":"u","type":"prompt","message":"/undo"}',
    '{"id":"d","type":"get_entries","since":null}',
  ];
  const { code, stdout } = await rein(["--mode", "rpc"], { input: lines.join("\r\n") });
  expect(jsonLines(stdout)).toMatchObject([
    { command: "parse", success: false, error: expect.stringContaining("Failed to parse command") },
    { command: "parse", error: expect.stringContaining('an object with a "type"') },
    { id: "a", error: "Unknown command: constructor" },
    { id: "b", error: expect.stringContaining("message: must be string") },
    { id: "c", error: expect.stringContaining('"xhigh"') },
    { command: "parse", error: expect.stringContaining("longer than the limit") },
    { id: "u", success: false, error: expect.stringContaining("/undo is not a prompt") },
    { id: "d", success: true },
  ]);
  expect(code).toBe(0);
});

test("commands sent in one burst reach the session that the commands before them leave", async () => {
  const { start, requests } = await world(["one", "two"]);
  const client = rpc(start);
  await client.prompt("first");
  client.write({ type: "new_session" }, { type: "prompt", message: "a\u2028b" });
  await client.next("agent_settled");
  expect(requests[1].text).not.toContain("first");
  expect(JSON.stringify(requests[1].body.messages.at(-1))).toContain("a\u2028b");
});

test("a prompt with `output` responds with its value, after a wrong one has been sent back", async () => {
  const { start } = await world([call("submit_result", { n: "many" }), call("submit_result", { n: 3 })]);
  const output = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };
  const { data } = await rpc(start).send("prompt", { message: "count", output });
  expect(data).toMatchObject({ disposition: "started", ok: true, reason: "done", value: { n: 3 } });
});

test("a budget holds for each prompt, from the command or from the flags", async () => {
  const { start, requests } = await world(({ index }) => call("read", { path: `${index}.txt` }));
  const client = rpc(start, ["--max-turns", "1"]);
  await client.prompt("go");
  expect(requests).toHaveLength(1);
  const { data } = await client.send("prompt", { message: "go", budget: { maxTurns: 2 } });
  expect(data).toMatchObject({ ok: false, reason: "budget", error: expect.stringContaining("2 turns") });
  expect(requests).toHaveLength(3);
  expect((await client.send("prompt", { message: "go", budget: { turns: 2 } })).error).toContain("budget.turns");
});

test.each([
  ["the end of input", 0, (child) => child.stdin.end()],
  ["SIGTERM", 143, (child) => child.kill()],
])("%s aborts the work, answers what was asked and saves the session", async (_, exitCode, stop) => {
  const { start, rein, requests } = await world([silence, "back"]);
  const client = rpc(start);
  const prompted = client.send("prompt", { message: "remember this", wait: true });
  const ran = client.send("bash", { command: "echo begun; sleep 600" });
  await client.next("bash_execution_update");
  await vi.waitUntil(() => requests.length, 30_000);
  stop(client.child);
  expect((await client.done).code).toBe(exitCode);
  expect([(await prompted).data.reason, (await ran).data.cancelled]).toEqual(["aborted", true]);
  await rein(["-c", "-p", "again"]);
  expect(requests[1].text).toContain("remember this");
});

test("a reader that stops holds a command back, and later gets all of its output", async () => {
  const { start, cwd } = await world();
  const client = rpc(start);
  await client.send("get_state");
  client.child.stdout.pause();
  client.write({ type: "bash", command: "touch begun; head -c 12000000 /dev/zero | tr '\\0' x; touch ended" });
  await vi.waitUntil(() => existsSync(join(cwd, "begun")), 30_000);
  // The same work takes a second process this long, with a reader.
  await rpc(start).send("bash", { command: "head -c 12000000 /dev/zero | tr '\\0' x" });
  expect(existsSync(join(cwd, "ended"))).toBe(false);
  client.child.stdout.resume();
  await vi.waitUntil(() => client.output.stdout.includes('"command":"bash"'), 30_000);
  expect(client.records().reduce((sum, { delta = "" }) => sum + delta.length, 0)).toBe(12_000_000);
});

test("a reader that stops holds the model's stream back", async () => {
  const reply = { text: "x".repeat(200_000), chunkSize: 10, toolCalls: [{ name: "read", arguments: { path: "a" } }] };
  const [slow, quick] = [await world([reply, "done"]), await world([reply, "done"])];
  const client = rpc(slow.start);
  client.child.stdout.pause();
  client.write({ type: "prompt", message: "go" });
  await vi.waitUntil(() => slow.requests.length, 30_000);
  await quick.rein(["--mode", "json", "go"]);
  expect(slow.requests).toHaveLength(1);
  client.child.stdout.resume();
  await vi.waitUntil(() => slow.requests.length === 2, 30_000);
});

test("an extension's dialogs go to the client, and it may end the process", async () => {
  const { start } = await world([], { agentFiles: { "extensions/ask.ts": DIALOGS } });
  const client = rpc(start);
  const asked = client.send("prompt", { message: "/ask" });
  await answerDialogs(client);
  expect((await asked).data).toEqual({ disposition: "handled" });
  const { message } = await client.next(({ method }) => method === "notify");
  expect(JSON.parse(message)).toEqual(["rpc", true, "b", true, null, "after", false, null]);
  expect((await client.send("prompt", { message: "/leave" })).success).toBe(true);
  expect((await client.done).code).toBe(0);
});

test("a dialog can be answered during start-up, and an abort dismisses the run's", async () => {
  const gate = `export default (pi) => {
    pi.on("session_start", async (_, { ui }) => { console.log("noise"); ui.notify(await ui.input("Who?")); });
    pi.on("tool_call", async (_, { ui }) => ({ block: !(await ui.confirm("Run?", "")) }));
  };`;
  const { start, cwd } = await world([call("bash", { command: "touch ran" })], {
    agentFiles: { "extensions/g.ts": gate },
  });
  const client = rpc(start);
  client.write({ type: "extension_ui_response", id: (await client.next("extension_ui_request")).id, value: "me" });
  expect(await client.next("extension_ui_request")).toMatchObject({ message: "me" });
  await client.send("prompt", { message: "go" });
  await client.next(({ method }) => method === "confirm");
  await client.send("abort");
  expect(existsSync(join(cwd, "ran"))).toBe(false);
  expect((await client.end()).stderr).toContain("noise");
});

test("flags that RPC mode cannot use are refused by name", async () => {
  const { rein } = await world();
  expect(await rein(["--mode", "rpc", "@a.txt"])).toMatchObject({ code: 1, stderr: expect.stringContaining("@file") });
});

test("the manual names every command", () => {
  const manual = readFileSync(join(ROOT, "docs/rpc.md"), "utf8");
  expect(Object.keys(COMMANDS).filter((type) => !manual.includes(`\`${type}\``))).toEqual([]);
});
