import { execSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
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

test("a steering message is undone with its prompt, unless it came after the answer", async () => {
  const { ask, checkpoints, session, tree, prompts } = await undoable();
  const steer = (text, reply) => async () => {
    await session.steer(text);
    return reply;
  };
  await ask(steer("use tabs", bash("touch a")), bash("touch b"), steer("next", "Finished."), bash("touch c"));
  const titles = (await checkpoints.list()).checkpoints.map(({ title, files }) => [title, ...files]);
  expect(titles).toEqual([
    ["next", "c"],
    ["prompt 1", "a", "b"],
  ]);
  expect((await checkpoints.undo()).editorText).toBe("next");
  expect((await checkpoints.diff("prompt")).files.map(({ path }) => path)).toEqual(["a", "b"]);
  expect((await checkpoints.undo()).editorText).toBe("prompt 1\n\nuse tabs");
  expect([tree(), prompts()]).toEqual([{}, []]);

  await checkpoints.restore(session.sessionManager.getEntries().find(({ isSteering }) => isSteering).id);
  expect(Object.keys(tree())).toEqual(["a"]);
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

test("ignored files are covered, and dependencies and build output only for write and edit", async () => {
  const { ask, checkpoints, read, path } = await undoable({
    ".gitignore": ".env\r\n*.log\r\nout/\r\n",
    ".env": "A=1",
    "out/kept.js": "one",
    "run.log": "one",
  });
  await ask(
    bash("echo two > run.log; mkdir node_modules; touch node_modules/x; rm .gitignore"),
    edit(".env", "1", "2"),
    edit("out/kept.js", "one", "two"),
  );
  const { leftOut } = await checkpoints.undo();
  expect([".env", "out/kept.js", "run.log"].map((name) => read(name))).toEqual(["A=1", "one", "one"]);
  expect(existsSync(path("node_modules/x"))).toBe(true);
  expect(leftOut).toEqual([
    { path: "node_modules/", reason: "dependencies or build output" },
    { path: "out/", reason: "dependencies or build output" },
  ]);
});

test.each([
  ["sha1", 2],
  ["sha1", 4],
  ["sha256", 3],
])("files in build folders that git tracks are covered (%s, index version %i)", async (format, version) => {
  const tracked = [`out/${"long".repeat(40)}`, "out/tief/é.js", "z.log"];
  const others = ["out/other", "dist/a", "dist/deep/b"];
  const files = Object.fromEntries([...tracked, ...others].map((name) => [name, "one"]));
  const { ask, checkpoints, read, cwd } = await undoable({ ".gitignore": "out\ndist\n*.log", ...files });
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

test("an ignored file that a command renamed moves back, and a build folder stays under its new name", async () => {
  const { ask, checkpoints, read } = await undoable({ ".gitignore": ".env\nout\n", ".env": "A=1", "out/a": "built" });
  await ask(bash("mv .env settings; mv out release"));
  const { leftOut } = await checkpoints.undo();
  expect(leftOut.map(({ path }) => path).sort()).toEqual(["out/", "release/a"]);
  expect([read(".env"), read("release/a")]).toEqual(["A=1", "built"]);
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
  expect(await checkpoints.undo({ overwrite: "all" })).toMatchObject({ edited: ["src/deep/a"], failed: [] });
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
  const { ask, checkpoints, put, session } = await undoable({ a: "one\n", gone: "bye\n", mine: "1\n", tool: "x" });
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
  await session.close();
  expect((await checkpoints.diff("prompt")).files.map(({ path }) => path)).toEqual(["gone", "image", "tool"]);
});
