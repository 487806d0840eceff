import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { silence } from "../sdk/support.ts";
import { jsonLines, REIN, world } from "../support/world.ts";
import { app } from "../terminal/support.ts";
import { bash, edit, project, treeOf, write } from "./support.ts";

const files = { "src/a.js": "one\n", "src/b.js": "one\n" };

test("rein undo takes back files and conversation for later runs, and --redo brings both back", async () => {
  const { rein, cwd, requests } = await world(["Hello.", bash("rm -rf src"), "Gone.", "Again."], { files });
  expect((await rein(["undo"])).stderr).toContain("There is no saved session here");
  const before = treeOf(cwd);
  await rein(["-p", "greet"]);
  await rein(["-c", "-p", "clean up"]);
  expect((await rein(["undo", "--diff"])).stdout).toContain("--- src/a.js\n+++ src/a.js\n@@ -1,1 +0,0 @@\n-one\n");
  expect((await rein(["undo", "--dry-run"])).stdout).toContain("2 files would be put back");
  expect(treeOf(cwd)).toEqual({});

  expect(await rein(["undo"])).toMatchObject({
    code: 0,
    stdout: "Took back: clean up\n2 files put back:\n  brought back  src/a.js\n  brought back  src/b.js\n",
  });
  expect(treeOf(cwd)).toEqual(before);
  await rein(["undo", "--redo"]);
  expect(treeOf(cwd)).toEqual({});
  await rein(["undo"]);
  await rein(["-c", "-p", "again"]);
  expect(requests.at(-1).text).toContain("greet");
  expect(requests.at(-1).text).not.toContain("clean up");
});

test("rein undo leaves an edited file alone without --force", async () => {
  const { rein, cwd, read } = await world([edit("src/a.js", "one", "two"), "Done."], { files });
  await rein(["-p", "edit"]);
  writeFileSync(join(cwd, "src/a.js"), "mine");
  expect((await rein(["undo"])).stdout).toContain("someone has edited them since:\n  src/a.js\n");
  expect(read("src/a.js")).toBe("mine");
  await rein(["undo", "--redo"]);
  expect(JSON.parse((await rein(["undo", "--force", "--json"])).stdout).restored).toHaveLength(1);
  expect(read("src/a.js")).toBe("one\n");
});

test("a run that was killed can be undone", async () => {
  const script = [write("new/file", "x"), bash("rm src/a.js; echo two > src/b.js"), silence];
  const { rein, start, cwd, requests } = await world(script, { files });
  const before = treeOf(cwd);
  const { child, done } = start(["-p", "go"]);
  await vi.waitUntil(() => requests.length === 3, { timeout: 30_000 });
  child.kill("SIGKILL");
  await done;
  expect(await rein(["undo"])).toMatchObject({ code: 0, stderr: "" });
  expect(treeOf(cwd)).toEqual(before);
});

test("at the start of a session, rein undo names the one before", async () => {
  const { rein, cwd } = await world([bash("touch a"), "Done.", "Hello."]);
  await rein(["-p", "make a"]);
  await rein(["-p", "greet"]);
  await rein(["undo"]);
  const [, id] = /no prompt to undo.*"make a".*--session ([\w-]+)/s.exec((await rein(["undo"])).stderr);
  expect(Object.keys(treeOf(cwd))).toEqual(["a"]);
  await rein(["undo", "--session", id]);
  expect(treeOf(cwd)).toEqual({});
});

test("--no-session leaves no checkpoint", async () => {
  const { rein, home } = await world([bash("touch a"), "Done."]);
  await rein(["--no-session", "-p", "go"]);
  expect(existsSync(join(home, ".local/share/rein/checkpoints"))).toBe(false);
});

test("RPC has get_diff, undo and redo", async () => {
  const { rein, start, read } = await world([edit("src/a.js", "one", "two"), "Done."], { files });
  await rein(["-p", "edit"]);
  const { child, output } = start(["-c", "--mode", "rpc"], { input: null });
  async function send(type, scope) {
    const id = `${type} ${scope}`;
    child.stdin.write(`${JSON.stringify({ id, type, scope })}\n`);
    const find = () => output.stdout.endsWith("\n") && jsonLines(output.stdout).find((line) => line.id === id);
    return (await vi.waitUntil(find, { timeout: 30_000 })).data;
  }
  expect((await send("get_diff")).files).toMatchObject([{ path: "src/a.js", change: "changed" }]);
  expect([(await send("undo")).editorText, read("src/a.js")]).toEqual(["edit", "one\n"]);
  expect((await send("get_diff", "prompt")).files).toEqual([]);
  expect([(await send("redo")).cancelled, read("src/a.js")]).toEqual([false, "two\n"]);
});

test("the terminal shows the diff, undoes, asks about an edited file, and redoes", async () => {
  const rein = await app([bash("echo two | tee src/*.js >/dev/null"), "Both done."], { files });
  await rein.run("change both", "Both done.");
  await rein.settled("Both done.");
  await rein.run("/diff", "2 files changed.");
  expect(rein.screen()).toMatch(/src\/a\.js changed\s+1 - one\s+1 \+ two/);
  writeFileSync(join(rein.cwd, "src/b.js"), "mine");
  await rein.run("/undo", "Put back the edited files too");
  expect(rein.screen()).toContain('Take back "change both"?');
  expect(rein.screen()).toMatch(/would be put back:\s+restored +src\/a\.js/);
  await rein.press("\r", "Took back the last prompt");
  expect([rein.read("src/a.js"), rein.read("src/b.js")]).toEqual(["one\n", "mine"]);
  expect(rein.screen()).toContain("change both");
  expect(rein.screen()).not.toContain("Both done.");
  rein.type("\x15");
  await rein.run("/redo", "1 file would be put back");
  await rein.press("\r", "Brought the prompt back.");
  expect(rein.read("src/a.js")).toBe("two\n");
  expect(rein.screen()).toContain("Both done.");
});

test("/diff folds a long file beside others, and shows it by its name", async () => {
  const rein = await app([bash("seq -f line%g 600 > lock; echo two > src/a.js"), "Done."], { files });
  await rein.run("install", "Done.");
  await rein.settled("Done.");
  await rein.run("/diff", "/diff PATH shows one file");
  expect(rein.screen()).toMatch(/600 lines, not shown.*1 \+ two.*lock +\+600 -0\s+src\/a\.js +\+1 -1/s);
  await rein.run("/diff last ./lock", /line600.*1 file changed/s);
  await rein.run("/diff lost", "No changed file matches lost");
});

test("a session that is at work elsewhere can be listed and compared, and its undo stays whole", async () => {
  const slow = bash("touch started; while [ -e started ]; do sleep 0.1; done; touch late");
  const { rein, start, cwd } = await world([edit("src/a.js", "one", "two"), slow, "Done."], { files });
  const before = treeOf(cwd);
  const { done } = start(["-p", "edit"]);
  await vi.waitUntil(() => existsSync(join(cwd, "started")), { timeout: 30_000 });
  expect((await rein(["undo", "--diff"])).stdout).toBe("--- src/a.js\n+++ src/a.js\n@@ -1,1 +1,1 @@\n-one\n+two\n");
  expect((await rein(["undo", "--list"])).stdout).toContain("src/a.js");
  expect((await rein(["undo"])).stderr).toContain("Use /undo there");
  rmSync(join(cwd, "started"));
  await done;
  await rein(["undo"]);
  expect(treeOf(cwd)).toEqual(before);
});

test("moving in the tree offers that point's files", async () => {
  const settings = { branchSummary: { skipPrompt: true } };
  const rein = await app([bash("rm -rf src"), "Gone."], { files, settings });
  await rein.run("clean up", "Gone.");
  await rein.settled("Gone.");
  await rein.run("/tree clean up", "Session tree");
  await rein.press("\r", "The files were different at that point.");
  await rein.press("\x1b[B\r", "2 files put back");
  expect(rein.read("src/a.js")).toBe("one\n");
});

test("after a prompt has deleted the shell's folder, the error says how to get to its undo", async () => {
  const { launch, script, read } = await project({ "sub/a": "one\n" }, { git: true });
  script.set("go", [bash("cd ..; rm -r sub")]);
  const rein = `"${process.execPath}" "${REIN}"`;
  const remedy = `"$(${rein} undo 2>&1 | sed 's/.*again: //')"`;
  await launch("bash", ["-c", `cd sub; ${rein} -p go; eval ${remedy}; ${rein} undo`]).done;
  expect(read("sub/a")).toBe("one\n");
});
