import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { call, jsonLines, REIN, world } from "../support/world.ts";
import { assistant, chain, header, jsonl, user } from "./records.ts";

const never = () => new Promise(() => {});
const prompts = (request) => [...request.text.matchAll(/(?:ask|answer)-\d/g)].map(([word]) => word);

/** A saved session of two exchanges, and a model that has one more answer. */
async function twoExchanges() {
  const w = await world(["answer-1", "answer-2", "answer-3", "answer-4"]);
  await w.rein(["-p", "ask-1"]);
  await w.rein(["-c", "-p", "ask-2"]);
  const [path] = w.sessionFiles();
  return { ...w, path, lines: readFileSync(path, "utf8").split("\n") };
}

test("a session is saved in pi's place, privately, and --no-session saves nothing", async () => {
  const w = await world("answer-1");
  await w.rein(["-p", "ask-1"]);
  await w.rein(["--no-session", "-p", "ask-2"]);
  const [path, ...others] = w.sessionFiles();
  expect(others).toEqual([]);
  expect(dirname(path)).toBe(join(w.agentDir, "sessions", `-${w.cwd.replaceAll("/", "-")}--`));
  expect([path, dirname(path), dirname(dirname(path))].map((item) => statSync(item).mode & 0o777)).toEqual([
    0o600, 0o700, 0o700,
  ]);
  const [{ id, version }] = jsonLines(readFileSync(path, "utf8"));
  expect(version).toBe(3);
  await w.rein(["--session", id.slice(0, 16), "-p", "ask-3"]);
  expect(prompts(w.requests[2])).toEqual(["ask-1", "answer-1", "ask-3"]);
});

test.skipIf(process.platform === "win32")("a disk with no room names the file and a way out", async () => {
  const w = await world("answer-1");
  await w.rein(["-p", "ask-1"]);
  const [path] = w.sessionFiles();
  // Under this limit a file can be made but not written, as on a full disk. That one sends no signal.
  const node = [process.execPath, "--import", 'data:text/javascript,process.on("SIGXFSZ", () => {})'];
  const full = (args, input) =>
    w.launch("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", ...node, REIN, ...args], { input }).done;
  for (const flags of [[], ["-c"], ["--session-id", "mine"]]) {
    const { code, stderr } = await full([...flags, "-p", "ask-2"]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot save the session to \/[\s\S]*--no-session/)]);
  }
  // An empty lock would hold up every later start.
  expect(readdirSync(dirname(path)).filter((name) => name.endsWith(".lock"))).toEqual([]);
  expect(await full(["--no-session", "-p", "ask-2"])).toMatchObject({ code: 0, stdout: "answer-1\n" });
  expect((await full(["auth", "login", "groq"], "key\n")).stderr).toContain(join(w.agentDir, "auth.json"));
});

test("after kill -9 the first prompt resumes, and the dead process's lock is no obstacle", async () => {
  const w = await world([never, "answer-2"]);
  const first = w.start(["-p", "ask-1"]);
  await expect.poll(() => w.requests.length, { timeout: 30_000 }).toBe(1);
  first.child.kill("SIGKILL");
  await first.done;
  expect(await w.rein(["-c", "-p", "ask-2"])).toMatchObject({ code: 0 });
  expect(prompts(w.requests[1])).toEqual(["ask-1", "ask-2"]);
});

test("a torn last line costs nothing, now or later", async () => {
  const w = await twoExchanges();
  appendFileSync(w.path, '{"type":"message","id":"ab');
  expect(await w.rein(["-c", "-p", "ask-3"])).toMatchObject({ code: 0 });
  expect(await w.rein(["-c", "-p", "ask-4"])).toMatchObject({ code: 0, stderr: "" });
  expect(prompts(w.requests[3])).toEqual(["ask-1", "answer-1", "ask-2", "answer-2", "ask-3", "answer-3", "ask-4"]);
});

test.each([
  ["a line in the middle", "answer-1"],
  ["the header", '"type":"session"'],
])("damage to %s is reported, and every other entry stays", async (_, marker) => {
  const w = await twoExchanges();
  const at = w.lines.findIndex((line) => line.includes(marker));
  const damaged = w.lines.with(at, "\0\0 garbage").join("\n");
  writeFileSync(w.path, damaged);
  const { code, stderr } = await w.rein(["-c", "-p", "ask-3"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`${w.path}: line ${at + 1} is damaged`)]);
  expect(prompts(w.requests[2])).toEqual(
    ["ask-1", "answer-1", "ask-2", "answer-2", "ask-3"].filter((word) => word !== marker),
  );
  expect(readFileSync(w.path, "utf8").slice(0, damaged.length)).toBe(damaged);
});

test("a result whose call was damaged stays in context, in a valid request", async () => {
  const w = await world([call("read", { path: "a.txt" }), "answer-1", "answer-2"], {
    files: { "a.txt": "file-content" },
  });
  await w.rein(["-p", "ask-1"]);
  const [path] = w.sessionFiles();
  writeFileSync(path, readFileSync(path, "utf8").replace('{"type":"toolCall"', "garbage"));
  await w.rein(["-c", "-p", "ask-2"]);
  expect(w.requests[2].text).toContain("file-content");
  expect(w.requests[2].body.messages.map(({ role }) => role)).not.toContain("tool");
});

test("a second process is refused by name, and may fork", async () => {
  const held = [];
  const w = await world(["answer-1", () => new Promise((resolve) => held.push(resolve)), "answer-3"]);
  await w.rein(["-p", "ask-1"]);
  const [path] = w.sessionFiles();
  const first = w.start(["-c", "-p", "ask-2"]);
  await expect.poll(() => held.length, { timeout: 30_000 }).toBe(1);
  const second = await w.rein(["-c", "-p", "ask-3"]);
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${path} is in use by process ${first.child.pid}`),
  });
  expect(await w.rein(["--fork", path, "-p", "ask-3"])).toMatchObject({ code: 0 });
  held[0]("answer-2");
  await first.done;
  expect(w.sessionFiles().map((file) => prompts({ text: readFileSync(file, "utf8") }))).toEqual([
    ["ask-1", "answer-1", "ask-2", "answer-2"],
    ["ask-1", "answer-1", "ask-2", "ask-3", "answer-3"],
  ]);
});

test("a session deleted during a run, folder and all, is written again whole", async () => {
  const remove = () => {
    rmSync(join(w.agentDir, "sessions"), { recursive: true });
    return "answer-2";
  };
  const w = await world(["answer-1", remove, "answer-3"]);
  for (const n of [1, 2, 3]) await w.rein(["-c", "-p", `ask-${n}`]);
  expect(prompts(w.requests[2])).toEqual(["ask-1", "answer-1", "ask-2", "answer-2", "ask-3"]);
  expect(statSync(w.sessionFiles()[0]).mode & 0o777).toBe(0o600);
});

const BROKEN = {
  "a call without a name": (entry) => [{ ...entry, message: assistant([{ type: "toolCall", id: "c1" }]) }],
  "a command without output": (entry) => [{ ...entry, message: { role: "bashExecution", command: "ls" } }],
  "a note that is no text": ({ message, ...entry }) => [{ ...entry, type: "custom_message", content: { a: 1 } }],
  "a removed line": () => [],
  "a changed id": (entry) => [{ ...entry, id: "other" }],
  "no parent": (entry) => [{ ...entry, parentId: undefined }],
  "itself as its parent": (entry) => [{ ...entry, parentId: entry.id }],
  "a null block": (entry) => [{ ...entry, message: assistant([null]) }],
  "a text block without text": (entry) => [{ ...entry, message: assistant([{ type: "text" }]) }],
  "a number as content": (entry) => [{ ...entry, message: user(5) }],
  "a compaction without a summary": (entry) => [{ ...entry, type: "compaction" }],
};

test.each(Object.keys(BROKEN))("valid JSON with %s hides no other entry, in a short file or a long", async (kind) => {
  const w = await world("ok");
  for (const padding of [0, 300_000]) {
    const notes = { type: "custom", customType: "notes", data: "x".repeat(padding) };
    const [first, second, ...rest] = chain([user("ask-1"), assistant("lost"), notes, user("ask-2"), notes]);
    const path = join(w.home, `${padding}.jsonl`);
    writeFileSync(path, jsonl([header({ cwd: w.cwd }), first, ...BROKEN[kind](second), ...rest]));
    const { code, stderr } = await w.rein(["--session", path, "-p", "ask-3"]);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/line [34] is .*damaged/)]);
    expect(prompts(w.requests.at(-1))).toEqual(["ask-1", "ask-2", "ask-3"]);
  }
});

test("another program's messages, with a bare string or no content, are read as they were meant", async () => {
  const w = await world("ok");
  const path = join(w.home, "foreign.jsonl");
  const entries = chain([
    { role: "system", sections: { a: "b" } },
    user("ask-1"),
    { role: "assistant", content: "answer-1" },
  ]);
  writeFileSync(path, jsonl([header({ cwd: w.cwd }), ...entries]));
  expect(await w.rein(["--session", path, "-p", "ask-2"])).toMatchObject({ code: 0, stderr: "" });
  expect(prompts(w.requests[0])).toEqual(["ask-1", "answer-1", "ask-2"]);
});

test("a file in format 1 survives the loss of its header", async () => {
  const w = await world("ok");
  const path = join(w.home, "old.jsonl");
  const entries = [user("ask-1"), assistant("answer-1")].map((message) => ({ type: "message", message }));
  writeFileSync(path, `garbage\n${jsonl(entries)}`);
  expect((await w.rein(["--session", path, "-p", "ask-2"])).stderr).toContain("line 1 is damaged");
  await w.rein(["--session", path, "-p", "ask-3"]);
  expect(prompts(w.requests[1])).toEqual(["ask-1", "answer-1", "ask-2", "ask-3"]);
});

test("a project whose path is too long for a folder's name is saved and continued", async () => {
  const w = await world("ok");
  const cwd = join(w.cwd, "项目".repeat(30), "文件".repeat(30));
  mkdirSync(cwd, { recursive: true });
  await w.rein(["-p", "ask-1"], { cwd });
  await w.rein(["-c", "-p", "ask-2"], { cwd });
  expect(prompts(w.requests[1])).toEqual(["ask-1", "ask-2"]);
});
