// The agent is not alone in the workspace.
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { text, tool } from "../sdk/support.ts";
import { scratch } from "../support/scratch.ts";
import { call } from "../support/world.ts";
import { bash, edit, meanwhile, undoable, write } from "./support.ts";

test("a file that was edited since is listed and left alone unless asked for, and even then is not lost", async () => {
  const { ask, checkpoints, put, read } = await undoable({ a: "one", b: "one", c: "one" });
  await ask(bash("echo two | tee a b"));
  put("a", "mine");
  put("c", "mine");

  expect(await checkpoints.undo()).toMatchObject({ edited: ["a"], restored: [{ path: "b", change: "changed" }] });
  expect(["a", "b", "c"].map((name) => read(name))).toEqual(["mine", "one", "mine"]);
  await checkpoints.redo();
  await checkpoints.undo({ overwrite: "edited" });
  expect(["a", "b", "c"].map((name) => read(name))).toEqual(["one", "one", "mine"]);
  await checkpoints.redo();
  expect(["a", "b", "c"].map((name) => read(name))).toEqual(["mine", "two\n", "mine"]);
});

test("an edit between two prompts survives the undo of both", async () => {
  const { ask, checkpoints, put, read } = await undoable({ a: "1 x" });
  await ask(edit("a", "1", "2"));
  put("a", "2 mine");
  await ask(edit("a", "2", "3"));
  await checkpoints.undo();
  expect(read("a")).toBe("2 mine");
  expect((await checkpoints.undo()).edited).toEqual(["a"]);
  expect(read("a")).toBe("2 mine");
});

test("what the user does while the model thinks is not the session's", async () => {
  const { ask, checkpoints, put, read, path } = await undoable({ a: "1", b: "1", "docs/c": "1", "src/d": "1" });
  function user() {
    put("a", "2 mine");
    put("b", "1 mine");
    put("new", "mine");
    rmSync(path("docs/c"));
  }
  await ask(bash("rm -rf src"), edit("a", "1", "2"), meanwhile(user, edit("b", "1", "2")));
  expect((await checkpoints.diff()).files.map((file) => file.path)).toEqual(["a", "b", "src/d"]);
  expect(await checkpoints.undo()).toMatchObject({ edited: ["a"], unsure: ["docs/c", "new"] });
  expect(["a", "b", "new", "src/d"].map((name) => read(name))).toEqual(["2 mine", "1 mine", "mine", "1"]);

  await checkpoints.redo();
  await checkpoints.undo({ overwrite: "edited" });
  expect([read("a"), read("new"), existsSync(path("docs/c"))]).toEqual(["1", "mine", false]);
});

test("two sessions in one workspace each take back their own work", async () => {
  const { ask, askIn, open, checkpoints, tree } = await undoable({ base: "x" });
  const other = await open();
  const interleave = () => askIn(other, bash("touch theirs"), write("written", "x"));
  await ask(bash("touch ours"), meanwhile(interleave, bash("touch later")));
  await checkpoints.undo();
  expect(Object.keys(tree())).toEqual(["base", "theirs", "written"]);
  await checkpoints.redo();
  await other.checkpoints.undo();
  expect(Object.keys(tree())).toEqual(["base", "later", "ours"]);
});

test("a repository that the agent made stays whole once someone has committed to it", async () => {
  const { ask, checkpoints, path } = await undoable();
  const commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m";
  await ask(bash(`git init -q lib && cd lib && ${commit} one`));
  execSync(`${commit} two`, { cwd: path("lib") });
  expect((await checkpoints.undo()).edited).toEqual(["lib/.git"]);
  expect(execSync("git log --format=%s && git fsck", { cwd: path("lib"), encoding: "utf8" })).toBe("two\none\n");
});

test("an extension's tool that writes by itself is covered", async () => {
  const patch = tool("patch", async () => {
    place.put("a", "two");
    return text("ok");
  });
  const place = await undoable({ a: "one" }, { session: { customTools: [patch] } });
  await place.ask(call("patch", {}));
  await place.checkpoints.undo();
  expect(place.read("a")).toBe("one");
});

test("a database stays whole once a server has written to its log", async () => {
  const { ask, checkpoints, put, read } = await undoable({ "dev.db": "SQLite format 3\0old", a: "one" });
  await ask(bash("echo migrated | tee -a dev.db a"));
  put("dev.db-wal", "rows for the new schema");
  expect(await checkpoints.undo()).toMatchObject({ edited: ["dev.db"], restored: [{ path: "a" }] });
  expect(read("dev.db")).toContain("migrated");
});

test("a database server's data goes back whole or not at all, and never under a running server", async () => {
  const files = { "pg/global/pg_control": "1", "pg/base/table": "1", "pg/postgresql.conf": "1", a: "1" };
  const { ask, checkpoints, put, read, path } = await undoable({ ...files, "pg/rewritten": "same" });
  const contents = () => Object.keys(files).map((name) => read(name).trim());
  await ask(bash(`printf same > pg/rewritten; echo 2 | tee ${Object.keys(files).join(" ")}`));
  await checkpoints.undo();
  expect(contents()).toEqual(["1", "1", "1", "1"]);

  for (const [name, reason] of [
    ["pg/postmaster.pid", "has not been stopped"],
    ["pg/base/later", "only a part"],
  ]) {
    await checkpoints.redo();
    put(name, "7");
    const { leftOut } = await checkpoints.undo({ overwrite: "all" });
    expect(leftOut).toEqual([{ path: "pg/", reason: expect.stringContaining(reason) }]);
    expect(contents()).toEqual(["2", "2", "1", "1"]);
    rmSync(path(name));
  }
});

test("a change through a hard link, and a workspace that the user has replaced, are followed", async () => {
  const { ask, checkpoints, cwd, tree } = await undoable(
    { "one/a": "one", "two/b": "" },
    { session: { sandbox: "off" } },
  );
  execSync("ln -f one/a two/b", { cwd });
  const before = tree();
  await ask(bash("echo more >> two/b"));
  await checkpoints.undo();
  expect(tree()).toEqual(before);
  execSync(`mv ${cwd} ${cwd}.old; cp -a ${cwd}.old ${cwd}`);
  await ask(bash("rm one/a"));
  await checkpoints.undo();
  expect(tree()).toEqual(before);
});

test("an undo names the hard links that keep a change", async () => {
  const { ask, checkpoints, cwd, read } = await undoable({ a: "one" }, { session: { sandbox: "off" } });
  execSync(`ln a b; ln a ${scratch()}/c`, { cwd });
  await ask(edit("a", "one", "two"));
  expect((await checkpoints.undo()).leftOut).toEqual([
    { path: "b", reason: "a hard link to a" },
    { path: "other names of a", reason: expect.stringContaining("hard links") },
  ]);
  expect([read("a"), read("b")]).toEqual(["one", "two"]);
});

test("a file that the user deletes after an undo stays deleted when the prompt before is undone too", async () => {
  const { ask, checkpoints, cwd, read } = await undoable({ a: "one", b: "one" });
  await ask(bash("echo two > b"));
  await ask(bash("rm a"));
  await checkpoints.undo();
  rmSync(`${cwd}/a`);

  await checkpoints.undo();
  expect([existsSync(`${cwd}/a`), read("b")]).toEqual([false, "one"]);
});
