import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { SUBCOMMANDS } from "../../src/cli/subcommands.ts";
import { emptyUsage } from "../../src/protocol/messages.ts";
import { OVERFLOW } from "../sessions/strict-model.ts";
import { BROKEN_PROJECT } from "../support/projects.ts";
import { call, jsonLines, REIN, ROOT, world } from "../support/world.ts";

const lastSent = (request) => JSON.stringify(request.body.messages.at(-1));

describe.each(["openai-completions", "anthropic-messages"])("on %s", (api) => {
  test("fixes a failing test", async () => {
    const script = [
      call("bash", { command: "node sum.test.js" }),
      call("read", { path: "sum.js" }),
      call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }),
      call("bash", { command: "node sum.test.js" }),
      "Fixed.",
    ];
    const { rein, requests, read } = await world(script, { files: BROKEN_PROJECT, model: { api } });
    expect(await rein(["-p", "fix the failing test"])).toMatchObject({ code: 0, stdout: "Fixed.\n" });
    expect(lastSent(requests[1])).toContain("AssertionError");
    expect(lastSent(requests[2])).toContain("a - b");
    expect(lastSent(requests[4])).toContain("sums pass");
    expect(read("sum.js")).toContain("a + b");
  });
});

describe("input", () => {
  test("piped text, attached files and the prompt make one message", async () => {
    const { rein, requests, cwd } = await world(["one", "two"], { files: { "a.txt": "\ufeffAAA\0" } });
    const { stdout } = await rein(["-p", "@a.txt", "first", "second"], { input: "piped\n" });
    expect(stdout).toBe("two\n");
    expect(lastSent(requests[0])).toContain(
      JSON.stringify(`piped\n\n<file name="${cwd}/a.txt">\nAAA␀\n</file>\nfirst`).slice(1, -1),
    );
    expect(lastSent(requests[1])).toContain("second");
  });

  test("an image is attached as an image", async () => {
    const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const { rein, requests } = await world("green", { files: { "dot.png": Buffer.from(png, "base64") } });
    await rein(["-p", "@dot.png", "colour?"]);
    expect(lastSent(requests[0])).toContain(`data:image/png;base64,${png}`);
  });

  test("a silent pipe is waited for in plain sight, and what comes late is kept", async () => {
    const { start, requests } = await world("ok");
    const { child, output, done } = start(["-p", "hi"], { input: null });
    await vi.waitFor(() => expect(output.stderr).toContain("Waiting for standard input"), { timeout: 30_000 });
    child.stdin.end("late input");
    expect((await done).code).toBe(0);
    expect(lastSent(requests[0])).toContain("late input");
  });

  test.each([
    [["-p"], "There is no prompt"],
    [["-p", "@missing.txt", "hi"], "Cannot attach missing.txt"],
    [["-p", "@.", "hi"], "not a regular file"],
    [["-p", "--nonsense", "hi"], "Unknown option: --nonsense"],
    [["-p", "hi", "--session", "nope"], 'No session found matching "nope"'],
    [["-p", "hi", "--model", "nope-nope"], "nope-nope"],
    [["-p", "hi", "--output-schema", "none.json"], "none.json is not there"],
  ])("%j is refused before any request", async (args, message) => {
    const { rein, requests } = await world();
    expect(await rein(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
    expect(requests).toEqual([]);
  });
});

describe("output", () => {
  test("JSON mode gives the header, then events whose deltas add up", async () => {
    const { rein } = await world([{ text: "Hello there", chunkSize: 3 }]);
    const events = jsonLines((await rein(["--mode", "json", "hi"])).stdout);
    expect(events[0]).toMatchObject({ type: "session", version: 3 });
    expect(events.at(-1)).toEqual({ type: "agent_settled", aborted: false });
    const updates = events.filter(({ type }) => type === "message_update");
    expect(updates.map((update) => update.assistantMessageEvent.delta ?? "").join("")).toBe("Hello there");
    expect(JSON.stringify(updates)).not.toContain("partial");
  });

  test("what an extension prints goes to standard error, and its switch leaves the prompt alone", async () => {
    const extension = `export default (pi) => {
      pi.registerFlag("loud", { type: "boolean", description: "Be loud" });
      pi.on("session_start", () => console.log("loud is", pi.getFlag("loud")));
    }`;
    const { rein, requests } = await world("ok", { agentFiles: { "extensions/loud.ts": extension } });
    const { stdout, stderr } = await rein(["-p", "--loud", "the prompt"]);
    expect([stdout, stderr.includes("loud is true")]).toEqual(["ok\n", true]);
    expect(lastSent(requests[0])).toContain("the prompt");
    expect((await rein(["--help"])).stdout).toMatch(/--loud +Be loud/);
  });

  test("--output-schema prints the checked value", async () => {
    const schema = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };
    const answer = ({ body, index }) => call(body.tools.at(-1).function.name, { total: index ? 7 : "many" });
    const { rein } = await world(answer, { files: { "schema.json": schema } });
    expect(await rein(["-p", "count", "--output-schema", "schema.json"])).toMatchObject({
      code: 0,
      stdout: '{"total":7}\n',
    });
  });

  test("--dump-request shows the very body that a run sends, and sends nothing", async () => {
    const { rein, requests, agentDir } = await world("ok");
    const { stdout, stderr } = await rein(["--dump-request", "hi"]);
    expect([requests.length, existsSync(join(agentDir, "sessions"))]).toEqual([0, false]);
    expect(stderr).toMatch(/\d+ {2}tool: bash/);
    await rein(["-p", "hi"]);
    expect(JSON.parse(stdout)).toEqual(requests[0].body);
  });

  test("a reader that leaves ends the run quietly", async () => {
    const { start } = await world({ text: "x".repeat(500_000), chunkSize: 10 });
    const { child, done } = start(["--mode", "json", "hi"]);
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await done).toMatchObject({ code: 129, stderr: expect.not.stringContaining("EPIPE") });
  });

  test.each(Object.keys(SUBCOMMANDS))("rein %s --help explains the command", async (name) => {
    const { code, stdout } = await (await world()).rein([name, "--help"]);
    expect([code, stdout.includes("rein ")]).toEqual([0, true]);
  });

  test("rein help is the help, and a longer prompt that starts so is a prompt", async () => {
    const { rein, requests } = await world("Gladly.");
    expect([(await rein(["help"])).stdout, requests]).toEqual([expect.stringContaining("--max-cost"), []]);
    expect((await rein(["help", "me"])).stdout).toContain("Gladly.");
  });

  test("--version is the package's", async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    expect((await (await world()).rein(["-v"])).stdout).toBe(`${version}\n`);
  });
});

describe("budgets", () => {
  const busy = ({ index }) => ({ ...call("bash", { command: `echo ${index}` }), usage: { input: 1e5, output: 0 } });
  const cost = { input: 10, output: 0, cacheRead: 0, cacheWrite: 0 };

  test.each([
    ["--max-turns", "2"],
    ["--max-cost", "1.5"],
  ])("%s stops with exit code 3, and the session goes on", async (flag, value) => {
    const { rein, requests } = await world([busy, busy, "finished"], { model: { cost } });
    expect((await rein(["-p", "work", flag, value])).code).toBe(3);
    expect(requests).toHaveLength(2);
    expect(await rein(["-p", "-c", "go on"])).toMatchObject({ code: 0, stdout: "finished\n" });
    expect(requests[2].body.messages.filter(({ role }) => role === "tool")).toHaveLength(2);
  });

  test("--max-cost says when the model has no prices", async () => {
    const [free, priced] = [await world("ok"), await world("ok", { model: { cost } })];
    expect((await free.rein(["-p", "hi", "--max-cost", "1"])).stderr).toContain("scripted/scripted has no prices");
    expect((await priced.rein(["-p", "hi", "--max-cost", "1"])).stderr).toBe("");
  });

  test("--max-time ends a command that is running", async () => {
    const { rein } = await world(call("bash", { command: "sleep 600" }));
    expect((await rein(["-p", "work", "--max-time", "500ms"])).code).toBe(3);
  });

  test("what an extension spends on one prompt is gone for the next", async () => {
    const { rein, requests, cwd } = await world("ok");
    const usage = { ...emptyUsage(), cost: { ...emptyUsage().cost, total: 0.6 } };
    const record = JSON.stringify({ kind: "subagent", provider: "p", model: "m", usage });
    writeFileSync(
      join(cwd, "spend.ts"),
      `export default (rein) => rein.on("turn_end", () => rein.appendUsage(${record}));`,
    );
    expect((await rein(["-p", "a", "b", "c", "-e", "spend.ts", "--max-cost", "1"])).code).toBe(3);
    expect(requests).toHaveLength(2);
  });

  test("several prompts share one budget", async () => {
    const { rein, requests } = await world("ok");
    expect((await rein(["-p", "a", "b", "c", "--max-turns", "2"])).code).toBe(3);
    expect(requests).toHaveLength(2);
  });
});

describe("sessions", () => {
  test("--session takes the start of an id, --fork copies, and --no-session saves nothing", async () => {
    const { rein, requests, sessionFiles } = await world("ok");
    await rein(["-p", "first", "--session-id", "task-42"]);
    await rein(["-p", "second", "--session", "task"]);
    await rein(["-p", "unsaved", "--session", "task", "--no-session"]);
    expect(requests[2].text).toMatch(/first.*second.*unsaved/);
    expect((await rein(["--dump-request", "dumped", "--fork", "task-42"])).stdout).toMatch(/second.*dumped/s);
    expect(sessionFiles()).toHaveLength(1);

    await rein(["-p", "third", "--fork", "task-42", "--name", "The copy"]);
    const [original, copy] = sessionFiles().map((path) => readFileSync(path, "utf8"));
    expect(original).not.toMatch(/third|unsaved/);
    expect(copy).toMatch(/second.*The copy.*third/s);
  });

  test("--agent-dir moves settings and sessions", async () => {
    const { rein, agentDir, cwd } = await world("ok");
    const { code } = await rein(["--agent-dir", agentDir, "-p", "hi"], { env: { HOME: cwd } });
    expect([code, existsSync(join(agentDir, "sessions")), existsSync(join(cwd, ".pi"))]).toEqual([0, true, false]);
  });
});

test("tools are named in any letter case, and a name that no tool has is reported", async () => {
  const { rein, requests } = await world("ok");
  expect((await rein(["-p", "hi", "--exclude-tools", "Bash,wirte"])).stderr).toContain('no tool "wirte"');
  await rein(["-p", "hi", "--tools", "Read"]);
  const offered = requests.map(({ body }) => body.tools.map((tool) => tool.function.name));
  expect(offered).toEqual([["read", "edit", "write"], ["read"]]);
});

test("what PowerShell saves or pipes is text, and a stray byte garbles no attachment", async () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const files = { "AGENTS.md": wide("Use tabs."), a: Buffer.concat([Buffer.from("naïve"), Buffer.from([0xff])]) };
  const agentFiles = { "settings.json": wide('{ "defaultTools": ["LS"] }') };
  const { rein, requests } = await world("ok", { files, agentFiles });
  await rein(["-p", "--model", "scripted/scripted", "@a"], { input: wide("Piped in.") });
  for (const text of ["Use tabs.", "Piped in.", "naïve", '"name":"ls"']) expect(requests[0].text).toContain(text);
});

test.skipIf(!existsSync("/dev/full")).each(["-p hi", "--mode json hi", "auth"])(
  "what %s loses on a full disk is a failure",
  async (words) => {
    const { launch } = await world("ok");
    const command = ["-c", '"$@" >/dev/full', "sh", process.execPath, REIN, ...words.split(" ")];
    expect(await launch("sh", command).done).toMatchObject({ code: 1, stderr: expect.stringContaining("ENOSPC") });
  },
);

test("settings behind a broken link stop the run", async () => {
  const { rein, agentDir, home } = await world("ok");
  rmSync(join(agentDir, "settings.json"));
  symlinkSync(join(home, "unmounted/settings.json"), join(agentDir, "settings.json"));
  expect(await rein(["-p", "hi"])).toMatchObject({ code: 1, stderr: expect.stringContaining("leads nowhere") });
});

test("a failed compaction is named on stderr, in the provider's words", async () => {
  const script = ["One.", OVERFLOW, { status: 400, body: "No summaries today." }];
  const { stderr } = await (await world(script)).rein(["-p", "first", "second"]);
  expect(stderr).toContain("No summaries today.");
  expect(stderr).not.toContain("..");
});
