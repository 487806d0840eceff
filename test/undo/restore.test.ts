import { execSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { bash, edit, laterStamp, meanwhile, treeOf, undoable, write } from "./support.ts";

const GIT = "git -c user.name=t -c user.email=t@example.com";

test("a tree comes back byte for byte after rm -rf, and git's own files are not touched", async () => {
  const { ask, checkpoints, cwd, tree, path } = await undoable({
    ".gitattributes": "* text=auto eol=lf filter=loud\n",
    "src/crlf.txt": "one\r\ntwo\r\n",
    "src/binary.bin": Buffer.from([0, 255, 13, 10, 128]),
    "src/empty": "",
    "src/run.sh": "#!/bin/sh\n",
    "src/locked/secret": "s",
    "src/odd \n näme": "x",
    "src/vendor/lib.c": "int x;\n",
  });
  const sh = (command) => execSync(command, { cwd, stdio: "pipe" });
  sh(`chmod 755 src/run.sh; chmod 400 src/locked/secret; chmod 750 src/locked; mkdir src/hollow
    ln -s crlf.txt src/link; ln -s /nowhere src/dangling; ln -s .. src/up
    (cd src/vendor && git init -q && git add . && ${GIT} commit -qm vendor)
    git init -q && git add src/run.sh && ${GIT} commit -qm one && echo x >> src/run.sh && ${GIT} stash -q && git add src/empty
    git config filter.loud.clean 'touch FILTERED; tr a-z A-Z'; git config core.fsmonitor 'touch MONITORED'`);
  const before = tree();

  await ask(bash("rm -rf src"));
  expect(existsSync(path("src"))).toBe(false);
  const after = tree();
  const result = await checkpoints.undo();
  expect(tree()).toEqual(before);
  expect(result).toMatchObject({ edited: [], unsure: [], failed: [], editorText: "prompt 1" });
  expect(result.restored).toContainEqual({ path: "src/crlf.txt", change: "created" });

  await checkpoints.redo();
  expect(tree()).toEqual(after);
});

test("any series of commands and writes is undone and redone, prompt by prompt", async () => {
  const name = fc.constantFrom("a", "b", "d/a", "d/e/a", "d", "d/e");
  const command = fc.oneof(
    fc.tuple(name, fc.nat(9)).map(([path, n]) => bash(`mkdir -p $(dirname ${path}); echo ${n} >> ${path}`)),
    name.map((path) => bash(`rm -rf ${path}`)),
    name.map((path) => bash(`rm -rf ${path}; mkdir -p ${path}`)),
    name.map((path) => bash(`rm -rf ${path}; ln -s b ${path}`)),
    name.map((path) => bash(`chmod 750 ${path}`)),
    fc.tuple(name, name).map(([from, to]) => bash(`mv ${from} ${to}`)),
    fc.tuple(name, fc.nat(9)).map(([path, n]) => write(path, `${n}`)),
    name.map((path) => edit(path, "old", "new")),
  );
  const prompts = fc.array(fc.array(command, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(prompts, async (prompts) => {
      const { ask, checkpoints, tree, session } = await undoable({ a: "old", "d/a": "old", "d/e/a": "old" });
      await laterStamp();
      const trees = [tree()];
      for (const replies of prompts) {
        await ask(...replies);
        trees.push(tree());
      }
      for (const expected of trees.slice(0, -1).reverse()) {
        expect(await checkpoints.undo()).toMatchObject({ edited: [], unsure: [], failed: [] });
        expect(tree()).toEqual(expected);
      }
      for (const expected of trees.slice(1)) {
        await checkpoints.redo();
        expect(tree()).toEqual(expected);
      }
      await session.close();
    }),
    { numRuns: Number(process.env.REIN_TEST_RUNS ?? 15) },
  );
});

test("a folder that was moved, and then edited, moves back", async () => {
  const { ask, checkpoints, tree } = await undoable({ "lib/a": "one", "lib/deep/b": "one", "lib/c": "one" });
  const before = tree();
  await laterStamp();
  await ask(
    edit("lib/c", "one", "two"),
    bash("mv lib src"),
    meanwhile(() => {}, edit("src/a", "one", "two")),
  );
  await checkpoints.undo();
  expect(tree()).toEqual(before);
});

test("the conversation goes back and forth with the files", async () => {
  const { ask, checkpoints, prompts, read, requests } = await undoable({ a: "one" });
  await expect(checkpoints.undo()).rejects.toThrow("There is no prompt to undo.");
  await ask(edit("a", "one", "two"));
  await ask();
  await expect(checkpoints.redo()).rejects.toThrow("There is nothing to redo.");

  expect((await checkpoints.undo()).restored).toEqual([]);
  expect([prompts(), read("a")]).toEqual([["prompt 1"], "two"]);
  await checkpoints.undo({ dryRun: true });
  expect([prompts(), read("a")]).toEqual([["prompt 1"], "two"]);
  await checkpoints.undo();
  expect([prompts(), read("a")]).toEqual([[], "one"]);
  await checkpoints.redo();
  await checkpoints.redo();
  expect([prompts(), read("a")]).toEqual([["prompt 1", "prompt 2"], "two"]);

  await checkpoints.undo();
  await ask();
  expect(requests.at(-1).text).not.toMatch(/prompt 2|checkpoint/);
  await expect(checkpoints.redo()).rejects.toThrow("There is nothing to redo.");
});

test("a prompt that was queued behind another is undone by itself", async () => {
  const { ask, checkpoints, session, tree } = await undoable();
  const queue = async () => {
    await session.followUp("more");
    return "First.";
  };
  await ask(bash("touch first"), queue, bash("touch second"));
  expect((await checkpoints.undo()).editorText).toBe("more");
  expect(Object.keys(tree())).toEqual(["first"]);
});

test("a point on another branch gets its own files", async () => {
  const { ask, checkpoints, session, tree } = await undoable({ a: "one" });
  await ask(edit("a", "one", "two"), write("only/here", "x"));
  const [leaf, there] = [session.sessionManager.getLeafId(), tree()];
  await checkpoints.undo();
  await ask(bash("echo three > a; touch other"));
  await checkpoints.restore(leaf);
  expect(tree()).toEqual(there);
  expect(session.getLastAssistantText()).toBe("Done.");
});

test("ignored and very large files are covered for write and edit, and listed for commands", async () => {
  const large = `start\n${"x".repeat(17 << 20)}`;
  const { ask, checkpoints, read, path } = await undoable({
    ".gitignore": ".env\r\n*.log\r\nout/\r\n",
    ".env": "A=1",
    "out/kept.js": "one",
    "run.log": "one",
    "edited.txt": large,
    "appended.txt": large,
  });
  await ask(
    bash("echo two > run.log; echo more >> appended.txt; mkdir node_modules; touch node_modules/x; rm .gitignore"),
    edit(".env", "1", "2"),
    edit("out/kept.js", "one", "two"),
    edit("edited.txt", "start", "begin"),
  );
  const { leftOut } = await checkpoints.undo();
  expect([read(".env"), read("out/kept.js"), read("edited.txt") === large]).toEqual(["A=1", "one", true]);
  expect([read("run.log"), existsSync(path("node_modules/x"))]).toEqual(["two\n", true]);
  expect(leftOut).toEqual([
    { path: "appended.txt", reason: "too large" },
    { path: "out/", reason: "ignored" },
    { path: "run.log", reason: "ignored" },
    { path: "node_modules/", reason: "ignored" },
  ]);
});

test.each([
  ["sha1", 2],
  ["sha1", 4],
  ["sha256", 3],
])("ignored files that git tracks are covered (%s, index version %i)", async (format, version) => {
  const tracked = [`out/${"long".repeat(40)}`, "out/tief/é.js", "z.log"];
  const others = ["out/other", "out.log", "outer/a"];
  const files = Object.fromEntries([...tracked, ...others].map((name) => [name, "one"]));
  const { ask, checkpoints, read, cwd } = await undoable({ ".gitignore": "out*\n*.log", ...files });
  const git = (words) => execSync(`git ${words}`, { cwd });
  git(`init -q --object-format=${format}`);
  await ask(bash("true"));
  git(`add -f ${tracked.join(" ")}`);
  git("add -N .gitignore");
  git(`update-index --index-version ${version}`);
  await ask(bash(`printf two | tee ${Object.keys(files).join(" ")}; rm -r out/tief`));
  await checkpoints.undo();
  expect(Object.keys(files).map((name) => read(name))).toEqual(["one", "one", "one", "two", "two", "two"]);
});

test("an ignored file or folder that a command renamed is not removed, since it is the only copy", async () => {
  const { ask, checkpoints, read } = await undoable({ ".gitignore": ".env\nout\n", ".env": "A=1", "out/a": "built" });
  await ask(bash("mv .env settings; mv out release"));
  const { leftOut } = await checkpoints.undo();
  expect(leftOut.map(({ path }) => path).sort()).toEqual([".env", "out/", "release", "settings"]);
  expect([read("settings"), read("release/a")]).toEqual(["A=1", "built"]);
});

test("a folder that the agent replaced by a link comes back, and nothing is written through the link", async () => {
  const outside = scratch({ a: "theirs" });
  const { ask, checkpoints, tree } = await undoable({ "src/a": "one", "src/b": "two" });
  const [before, theirs] = [tree(), treeOf(outside)];
  await ask(edit("src/a", "one", "1"), bash(`rm -rf src; ln -s ${outside} src`));
  const after = tree();
  await checkpoints.undo();
  expect(tree()).toEqual(before);
  await checkpoints.redo();
  expect([tree(), treeOf(outside)]).toEqual([after, theirs]);
});

test("a link that appeared since is never followed, even on request", async () => {
  const outside = scratch({ made: "theirs", file: "theirs" });
  const { ask, checkpoints, path, read } = await undoable({ "src/deep/a": "one", file: "one" });
  const theirs = treeOf(outside);
  await ask(bash("rm -rf src/deep; touch src/made; echo two > file"));
  for (const name of ["src", "file"]) rmSync(path(name), { recursive: true });
  symlinkSync(outside, path("src"));
  symlinkSync(`${outside}/file`, path("file"));
  const { failed } = await checkpoints.undo({ overwrite: "all" });
  expect(failed.map((item) => item.path)).toEqual(["src/deep", "src/deep/a"]);
  expect([treeOf(outside), read("file")]).toEqual([theirs, "one"]);
});

test("a write outside the workspace is listed and stays", async () => {
  const outside = scratch();
  const { ask, checkpoints } = await undoable({}, { session: { sandbox: "off" } });
  await ask(write(`${outside}/note`, "x"));
  expect((await checkpoints.undo()).leftOut).toEqual([{ path: `${outside}/note`, reason: "outside the workspace" }]);
  expect(readdirSync(outside)).toEqual(["note"]);
});

test("the diff shows what the agent changed, for the session or the last prompt", async () => {
  const { ask, checkpoints, put } = await undoable({ a: "one\n", gone: "bye\n", mine: "1\n", tool: "x" });
  await ask(edit("a", "one", "two"));
  put("mine", "2\n");
  await ask(bash("rm gone; printf '\\0\\1' > image; chmod 700 tool"));
  expect((await checkpoints.diff()).files).toEqual([
    { path: "a", change: "changed", patch: "--- a\n+++ a\n@@ -1,1 +1,1 @@\n-one\n+two\n" },
    { path: "gone", change: "deleted", patch: "--- gone\n+++ gone\n@@ -1,1 +0,0 @@\n-bye\n" },
    { path: "image", change: "created", patch: "image is binary or too large to compare.\n" },
    { path: "tool", change: "changed", patch: expect.stringMatching(/^tool went from mode 6\d\d to 700/) },
  ]);
  await checkpoints.undo();
  expect((await checkpoints.diff()).files.map(({ path }) => path)).toEqual(["a"]);
  await checkpoints.redo();
  expect((await checkpoints.diff("prompt")).files.map(({ path }) => path)).toEqual(["gone", "image", "tool"]);
});

test("git's folder is named as left out only if something in it changed", async () => {
  const { ask, checkpoints } = await undoable({ a: "one" });
  await ask(bash("git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first"));
  const leftOutBy = async (command) => {
    await ask(bash(command));
    return (await checkpoints.diff("prompt")).leftOut.map(({ path }) => path);
  };
  expect(await leftOutBy("echo two > a; git status")).toEqual([]);
  expect(await leftOutBy("git branch topic/one")).toEqual([".git/"]);
  expect(await leftOutBy("git add a")).toEqual([".git/"]);
});
