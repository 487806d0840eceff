// What models do wrong, met by the built command.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, jsonLines, world } from "../support/world.ts";
import { FAST_RETRY, said } from "./support.ts";

const WIRES = ["openai-completions", "anthropic-messages"];
const eventsOf = (stdout, prefix) => jsonLines(stdout).filter(({ type }) => type.startsWith(prefix));

test.each(WIRES)("on %s, a call with an empty name gets an error, and the next request is valid", async (api) => {
  const { rein, requests } = await world([call("", {}), "Sorry."], { model: { api } });
  expect(await rein(["-p", "go"])).toMatchObject({ code: 0, stdout: "Sorry.\n" });
  expect(requests[1].text).toContain("The call has no tool name");
  expect(requests[1].text).not.toContain('"name":""');
});

test("a stream cut inside a call's arguments never runs it, and the turn is retried", async () => {
  const delta = { tool_calls: [{ index: 0, id: "c", function: { name: "bash", arguments: '{"command":"touch ran' } }] };
  const cut = {
    raw: (response) =>
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`),
  };
  const { rein, requests, cwd } = await world([cut, "Whole."], FAST_RETRY);
  expect(await rein(["-p", "go"])).toMatchObject({ code: 0, stdout: "Whole.\n" });
  expect([existsSync(join(cwd, "ran")), requests[1].text]).toEqual([false, requests[0].text]);
});

test.each([[""], [" \n"], [{ thinking: "Only this." }]])(
  "the empty reply %j is retried, and then an error",
  async (empty) => {
    const { rein, requests } = await world([empty, "There.", empty, empty, empty, empty], FAST_RETRY);
    expect(await rein(["-p", "go"])).toMatchObject({ code: 0, stdout: "There.\n" });
    expect(await rein(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining("empty reply") });
    expect(requests).toHaveLength(6);
  },
);

test("a reply cut at the output limit is reported as cut", async () => {
  const { rein } = await world({ text: "The answer is", cut: true });
  for (const mode of ["text", "json"]) {
    expect(await rein(["--mode", mode, "-p", "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("output limit"),
    });
  }
});

test("a call cut at the output limit never runs, and is not tried for ever", async () => {
  const { rein, requests, cwd } = await world(({ index }) => ({
    ...call("write", { path: "a", content: `${index}` }),
    cut: true,
  }));
  expect(await rein(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringContaining("output limit") });
  expect([existsSync(join(cwd, "a")), requests.length]).toEqual([false, 3]);
  expect(said(requests[1]).at(-1)).toContain("smaller calls");
});

test.each([429, 503])("the wait that a %i asks for is kept, and announced", async (status) => {
  const times = [];
  const script = () => (times.push(performance.now()) === 1 ? { status, headers: { "retry-after": "1" } } : "Now.");
  const { rein } = await world(script, FAST_RETRY);
  const { code, stdout } = await rein(["--mode", "json", "-p", "go"]);
  expect([code, ...eventsOf(stdout, "auto_retry")]).toMatchObject([
    0,
    { type: "auto_retry_start", attempt: 1, maxAttempts: 3, delayMs: 1000 },
    { type: "auto_retry_end", attempt: 1, success: true },
  ]);
  expect(times[1] - times[0]).toBeGreaterThan(990);
});

test("a wait beyond the limit is reported instead", async () => {
  const { rein, requests } = await world({ status: 429, headers: { "retry-after": "3600" } }, FAST_RETRY);
  expect(await rein(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/3600|hour|60 min/) });
  expect(requests).toHaveLength(1);
});

test.each([
  ["one call", () => call("read", { path: "a" })],
  ["two calls in turn", ({ index }) => call("read", { path: index % 2 ? "a" : "b" })],
  ["a command with long output", () => call("bash", { command: "seq 2100" })],
  [
    "many calls at once",
    { toolCalls: [..."abcdefghijklmnopqrst"].map((path) => ({ name: "read", arguments: { path } })) },
  ],
])("a model that repeats %s is told, and then stopped", async (_name, script) => {
  const { rein, requests } = await world(script, { files: { a: "same" } });
  expect(await rein(["-p", "go"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/repeated the same \w+ call/),
  });
  expect(requests.length).toBeLessThan(40);
  expect(requests[15].text).toContain("You have repeated the same call");
});

test("polling whose result changes goes on", async () => {
  const poll = call("bash", { command: "echo x >> count; wc -l < count" });
  const { rein, requests } = await world(({ index }) => (index < 40 ? poll : "Ready."));
  expect(await rein(["-p", "go"])).toMatchObject({ code: 0, stdout: "Ready.\n" });
  expect(requests.at(-1).text).not.toContain("repeated");
});
