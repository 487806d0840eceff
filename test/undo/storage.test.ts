import { execSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createLocalEnvironment, memoryStore, SessionManager } from "../../dist/index.js";
import { text, tool } from "../sdk/support.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { call } from "../support/world.ts";
import { bash, edit, undoable, write } from "./support.ts";

const storesIn = (data) =>
  readdirSync(join(data, "checkpoints"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(data, "checkpoints", name));
const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const sizeOf = (data) =>
  storesIn(data)
    .flatMap(filesIn)
    .reduce((sum, file) => sum + statSync(file).size, 0);

test("a prompt that only reads leaves no checkpoint", async () => {
  const { ask, session } = await undoable({ a: "one" });
  await ask(call("read", { path: "a" }), bash("ls"));
  expect(session.sessionManager.getEntries().filter(({ type }) => type === "custom")).toEqual([]);
});

test("a session with only a program's own tools keeps nothing", async () => {
  const customTools = [tool("stock", async () => text("12"))];
  const { ask, data } = await undoable({ a: "one" }, { session: { noTools: "builtin", customTools } });
  await ask(call("stock", {}));
  expect(existsSync(join(data, "checkpoints"))).toBe(false);
});

test.each([
  ["not saved in a file", () => ({ sessionManager: SessionManager.inMemory() })],
  ["not saved in a file", () => ({ store: memoryStore() })],
  ["tools act elsewhere", () => ({ environment: createLocalEnvironment() })],
  ["rein.checkpoints is off", () => ({}), { rein: { checkpoints: false } }],
])("there are no checkpoints where %s", async (reason, options, settings) => {
  const { ask, checkpoints, data, read, session } = await undoable({}, { session: options(), settings });
  await ask(write("a", "one"), bash("echo two > a"));
  session.environment.dispose();
  await expect(checkpoints.undo()).rejects.toThrow(reason);
  expect([read("a"), existsSync(join(data, "checkpoints"))]).toEqual(["two\n", false]);
});

test("the store is private, and an unchanged file is kept once", async () => {
  const { ask, data } = await undoable({ a: "one", large: randomBytes(500_000) });
  await ask(edit("a", "one", "two"));
  for (const round of [1, 2, 3]) await ask(bash(`echo ${round} > a`));
  expect(sizeOf(data)).toBeLessThan(530_000);
  for (const path of [join(data, "checkpoints"), ...storesIn(data), ...storesIn(data).flatMap(filesIn)]) {
    expect(statSync(path).mode & 0o077).toBe(0);
  }
});

test("storage stays near its limit, and a pruned checkpoint is refused by name", async () => {
  const { ask, checkpoints, data, session } = await undoable({}, { settings: { rein: { checkpointsMaxMb: 1 } } });
  for (let round = 0; round < 16; round++) await ask(bash("head -c 200000 /dev/urandom > noise"));
  expect(sizeOf(data)).toBeLessThan(1.5 * 2 ** 20);
  expect((await checkpoints.undo()).restored).toEqual([{ path: "noise", change: "changed" }]);
  const first = session.sessionManager.getEntries()[0].id;
  await expect(checkpoints.restore(first)).rejects.toThrow("has been pruned");
});

test("in a workspace past the limits, large files give way to small ones and are listed", async () => {
  const files = { "data/1": randomBytes(400_000), "data/2": randomBytes(400_000), "src/a": "one" };
  const { ask, checkpoints, tree } = await undoable(files, { settings: { rein: { checkpointsMaxMb: 4 } } });
  await ask(bash("rm data/* src/a"));
  expect((await checkpoints.undo()).leftOut).toEqual([{ path: "data/2", reason: "past the limits of a checkpoint" }]);
  expect(Object.keys(tree())).toEqual(["data", "data/1", "src", "src/a"]);
});

test("a file that was past the limits is covered once there is room", async () => {
  const files = { "data/1": randomBytes(400_000), "data/2": randomBytes(400_001) };
  const { ask, checkpoints, tree } = await undoable(files, { settings: { rein: { checkpointsMaxMb: 4 } } });
  await ask(bash("rm data/1"));
  const before = tree();
  await ask(bash("rm data/2"));
  await checkpoints.undo();
  expect(tree()).toEqual(before);
});

test("a folder is covered from the next prompt on once git's list of excludes no longer has it", async () => {
  const { ask, checkpoints, put, tree, cwd } = await undoable({ "build/a": "one" });
  execSync("git init -q; echo build > .git/info/exclude", { cwd });
  await ask(bash("touch other"));
  put(".git/info/exclude", "");
  const before = tree();
  await ask(bash("rm -r build"));
  await checkpoints.undo();
  expect(tree()).toEqual(before);
});

test("a store that nobody has used for a month is deleted", async () => {
  const { ask, data } = await undoable();
  writeFiles(data, { "checkpoints/old.1/a.pack": "x", "checkpoints/recent.1/a.pack": "x" });
  utimesSync(join(data, "checkpoints/old.1"), new Date(0), new Date(Date.now() - 31 * 86_400_000));
  await ask(write("a", "one"));
  expect(["old.1", "recent.1"].map((name) => existsSync(join(data, "checkpoints", name)))).toEqual([false, true]);
});

test("damaged content is reported, never written, and does not spoil later checkpoints", async () => {
  const { ask, checkpoints, data, read } = await undoable({ a: "one", b: "one" });
  await ask(bash("echo two > a"));
  for (const file of storesIn(data).flatMap(filesIn)) if (file.endsWith(".pack")) truncateSync(file, 1);
  await expect(checkpoints.undo()).rejects.toThrow(/damaged.*Nothing was changed/);
  expect(read("a")).toBe("two\n");
  await ask(bash("rm b"));
  await checkpoints.undo();
  expect(read("b")).toBe("one");
});

test("where no checkpoint can be written, the work goes on and the user is told once", async () => {
  const { ask, checkpoints, read, session, data } = await undoable();
  const errors = [];
  await session.bindExtensions({ onError: ({ error }) => errors.push(error) });
  writeFiles(data, { checkpoints: "not a folder" });
  await ask(write("a", "one"), bash("echo two > a"));
  expect([read("a"), errors]).toEqual(["two\n", [expect.stringContaining("this prompt cannot be undone")]]);
  await expect(checkpoints.undo()).rejects.toThrow("A prompt ran without a checkpoint");
  rmSync(join(data, "checkpoints"));
  await ask(bash("echo three > a"));
  await checkpoints.undo();
  expect(read("a")).toBe("two\n");
});

test("the home folder is not scanned, but its edits are covered", async () => {
  const { ask, checkpoints, cwd, data, read } = await undoable({ notes: "one", large: randomBytes(100_000) });
  vi.stubEnv("HOME", cwd);
  await ask(bash("echo x > made"), edit("notes", "one", "two"));
  expect((await checkpoints.undo()).leftOut).toEqual([
    { path: "./", reason: "what commands change in the home folder" },
  ]);
  expect([read("notes"), read("made")]).toEqual(["one", "x\n"]);
  expect(sizeOf(data)).toBeLessThan(2000);
});

test("the workspace is the whole repository, without the session's own file", async () => {
  const root = scratch({ ".git/HEAD": "ref: refs/heads/main\n", "lib/a": "one", "app/b": "one" });
  const cwd = join(root, "app");
  const sessionManager = SessionManager.create(cwd, cwd);
  const { ask, checkpoints } = await undoable({}, { session: { cwd, sessionManager } });
  await ask(bash("rm ../lib/a"), bash("true"));
  expect(await checkpoints.undo()).toMatchObject({
    workspace: root,
    restored: [{ path: "lib/a", change: "created" }],
    unsure: [],
    edited: [],
  });
});
