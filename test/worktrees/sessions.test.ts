import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { rpc } from "../rpc/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, REIN, ROOT } from "../support/world.ts";
import { open, promptsOf } from "../terminal/support.ts";
import { bash, obedient, repository } from "./support.ts";

test.runIf(spawnSync("tmux", ["-V"]).status === 0)(
  "in tmux, four sessions work until their checks pass, and all are merged, one through a conflict",
  async () => {
    const names = ["north", "east", "south", "west"];
    const wrong = (name) => [bash(`echo wrong > ${name}`), "Done."];
    const right = (name, more = "") => [bash(`echo right > ${name}; ${more}`), "Mended."];
    const scripts = {
      north: [...wrong("north"), ...right("north", "echo north > list")],
      east: [call("ask", { question: "Which way?", choices: ["Left", "Right"] }), ...wrong("east"), ...right("east")],
      south: [
        ...wrong("south"),
        ...right("south", "git add -A; git commit -qm South"),
        bash("rm south; git commit -qam Oops"),
        "Spoilt.",
      ],
      west: [
        ...wrong("west"),
        ...right("west", "echo west > list"),
        bash("printf 'north\\nwest\\n' > list"),
        "Resolved.",
      ],
    };
    const place = await repository((request) => scripts[/Build (\w+)/.exec(promptsOf(request).join())[1]].shift(), {
      files: { list: "none\n" },
    });
    const tmux = (...args) =>
      execFileSync("tmux", ["-S", join(place.home, "tmux"), "-f", "/dev/null", "-u", ...args], {
        cwd: place.cwd,
        env: place.env,
        encoding: "utf8",
      });
    const screen = (name) => tmux("capture-pane", "-p", "-J", "-S", "-100", "-t", name);
    const sees = (name, text) =>
      vi.waitFor(() => expect(screen(name)).toMatch(text), { timeout: 60_000, interval: 200 });
    const rests = (name) => sees(name, /^[^⠀-⣿]*$/);
    async function press(name, keys, text) {
      tmux("send-keys", "-t", name, ...keys);
      await sees(name, text);
    }
    for (const name of names) {
      const words = [
        process.execPath,
        REIN,
        "--with",
        "ask",
        "-w",
        name,
        "--until",
        `grep -qx right ${name}`,
        `Build ${name}`,
      ];
      tmux("new-session", "-d", "-x", "150", "-y", "70", "-s", name, "sh", "-c", '"$@"; cat', "sh", ...words);
    }
    onTestFinished(() => void tmux("kill-server"));

    await sees("east", "Which way?");
    tmux("send-keys", "-t", "east", "Down", "Enter");
    for (const name of names) await sees(name, /Round 1: .* failed.*Round 2: .* passed/s);
    for (const name of names) await rests(name);
    expect(place.requests.some(({ text }) => text.includes("The user answered: Right"))).toBe(true);
    expect(place.git("status", "--porcelain")).toBe("");

    const states = () =>
      names.map((name) => [
        place.git("rev-parse", `rein/${name}`),
        place.git("-C", place.pathOf(name), "status", "--porcelain"),
        place.readIn(name, name),
      ]);
    const before = states();
    await press("south", ["Spoil it", "Enter"], "Spoilt.");
    await rests("south");
    await press("south", ["/undo", "Enter"], "Put them back");
    await press("south", ["Enter"], "Took back the last prompt");
    expect(states()).toEqual(before);
    tmux("send-keys", "-t", "south", "C-c");

    for (const name of names) {
      await press(name, ["/quit", "Enter"], new RegExp(`${name} created.*right.*Merge it into main`, "s"));
      if (name === "south") tmux("send-keys", "-t", name, "Down", "Enter");
      else {
        await press(name, ["Down", "Enter"], "The commit's message");
        tmux("send-keys", "-t", name, "Enter");
      }
      await sees(name, name === "west" ? "west conflicts with main in list" : `Merged ${name} into main`);
    }
    expect([place.read("list"), place.git("status", "--porcelain")]).toEqual(["north\n", ""]);
    await press("west", ["Enter"], /Resolved\..*Round 1: .* passed/s);
    await rests("west");
    await press("west", ["/worktree merge", "Enter"], "Merged west into main");

    expect([...names, "list"].map((name) => place.read(name)).join("")).toBe(`${"right\n".repeat(4)}north\nwest\n`);
    expect(place.git("log", "--format=%s")).toMatch(/Build east/);
    expect([place.git("status", "--porcelain"), place.git("branch"), readdirSync(place.pathOf(""))]).toEqual([
      "",
      "* main",
      [],
    ]);
  },
  180_000,
);

test("/worktree takes the conversation along, its undo stays in there, and discarding asks first", async () => {
  const rein = open(await repository(), [], { rows: 60, columns: 120 });
  await rein.waitFor(/ of 200k/);
  rein.send("run: echo main > a.txt; echo first-done");
  await rein.settled("Result: first-done");
  await rein.run("/worktree side", /Working in the worktree side.*not in here: a.txt/s);
  rein.send("run: echo side > b.txt; echo second-done");
  await rein.settled("Result: second-done");
  expect(rein.requests.at(-1).text).toContain("first-done");
  await rein.run("/diff", /1 file changed\.\s+b\.txt/);
  await rein.run("/worktree keep", "Kept the worktree side");
  await rein.run("/diff", /1 file changed\.\s+a\.txt.*\s+What the session changed before it moved/);
  await rein.run("/undo list", "To bring one back");
  expect(rein.screen()).not.toContain("pruned");
  await rein.run("/undo", "does not reach across a move");
  expect(rein.screen()).toMatch(/That prompt ran in\s+\S+side\..*--session\s+[\w-]+/s);
  expect([rein.read("a.txt"), rein.readIn("side", "b.txt")]).toEqual(["main\n", "side\n"]);
  await rein.run("/worktree discard side", "Delete side for good?");
  await rein.press("\x1b[B\r", "Discarded the worktree side");
  expect(rein.has("side")).toBe(false);
});

test("a worktree's question about trust names the main checkout", async () => {
  const rein = open(await repository([], { files: { ".pi/settings.json": {} } }), ["-w", "x"]);
  expect(await rein.waitFor("Trust this time only")).toContain("~/project has configuration");
});

test("over RPC, conflict markers that are left stop the merge", async () => {
  const place = await repository();
  const { send } = rpc(place.start);
  const run = (command) => send("prompt", { message: `run: ${command}`, wait: true });
  await send("new_worktree", { name: "x" });
  await run("echo theirs > a.txt");
  place.commit({ "a.txt": "ours\n" });
  expect((await send("merge_worktree")).data).toMatchObject({ merged: false, conflicts: ["a.txt"] });
  expect((await send("resolve_worktree")).data).toMatchObject({
    conflicts: ["a.txt"],
    prompt: expect.stringContaining("paths start at its top"),
  });
  await run("git add -A");
  expect((await send("merge_worktree")).error).toContain("Conflict markers are left in a.txt");
  await run("echo both > a.txt");
  expect((await send("get_worktree_diff")).data.files).toMatchObject([
    { patch: expect.stringContaining("-ours\n+both") },
  ]);
  expect((await send("merge_worktree")).data.merged).toBe(true);
  expect([(await send("get_worktree")).data, place.read("a.txt"), place.has("x")]).toEqual([null, "both\n", false]);
});

test("over RPC, a prompt that is sent right after a move into or out of a worktree runs where it leads", async () => {
  const place = await repository();
  const { send } = rpc(place.start);
  const run = (command) => send("prompt", { message: `run: ${command}`, wait: true });
  await Promise.all([send("new_worktree", { name: "x" }), run("touch inside; chmod +x a.txt; printf '\\0' > bytes")]);
  expect((await send("get_worktree_diff")).data.files.map(({ patch }) => patch)).toEqual([
    "a.txt changed only in its mode.\n",
    "bytes is binary or too large to compare.\n",
    "inside is empty.\n",
  ]);
  await Promise.all([send("leave_worktree"), run("touch outside")]);
  expect(place.git("status", "--short")).toBe("?? outside");
  expect(place.requests.at(-1).text).toContain("has left the worktree x");
});

test("over RPC, an abort stops a worktree's set-up command", async () => {
  const place = await repository(obedient, { settings: { rein: { worktreeSetup: "touch begun; sleep 600" } } });
  const { send } = rpc(place.start);
  const entered = send("new_worktree", { name: "x" });
  await vi.waitFor(() => expect(place.has("x", "begun")).toBe(true), 60_000);
  await send("abort");
  expect((await entered).data.notes.join()).toContain("was stopped");
});

test("subagents in worktrees start from the parent's files, pass its hooks, and hand back what merges", async () => {
  const guard = `export default (rein) => rein.on("tool_call", ({ input }) => (input.command?.includes("forbidden") ? { block: true, reason: "Guarded" } : undefined));`;
  const tasks = [
    "sed -i 1s/1/first/ a.txt; cat new",
    "sed -i 3s/3/third/ a.txt",
    "echo one > new",
    "echo two > new",
    "touch forbidden",
  ];
  const toolCalls = tasks.map((task) => ({ name: "subagent", arguments: { task: `run: ${task}`, worktree: true } }));
  const parent = [{ toolCalls }, "All back."];
  const place = await repository(
    (request) => (promptsOf(request).join().includes("run: ") ? obedient(request) : parent.shift()),
    {
      files: { "a.txt": "1\n2\n3\n" },
      untracked: { new: "uncommitted\n" },
      agentFiles: { "extensions/guard.js": guard },
    },
  );
  expect((await place.rein(["--with", "subagents", "-p", "Share it out"])).stdout).toBe("All back.\n");
  const reports = place.requests
    .at(-1)
    .body.messages.slice(-5)
    .map(({ content }) => content);
  expect(reports[0]).toMatch(/Result: uncommitted.*now in your files: a.txt/s);
  expect(reports.filter((report) => report.includes("conflict with yours in new"))).toHaveLength(1);
  expect(reports[4]).toMatch(/Guarded.*changed no file/s);
  expect([place.read("a.txt"), JSON.parse((await place.worktree("list", "--json")).stdout).length]).toEqual([
    "first\n2\nthird\n",
    1,
  ]);
  await place.rein(["undo"]);
  expect([place.read("a.txt"), place.read("new")]).toEqual(["1\n2\n3\n", "uncommitted\n"]);
});

test("a task's worktree names its files from the folder where the session works", async () => {
  const place = await repository(undefined, { files: { "api/a.txt": "one\n" } });
  const program = `const { createAgentSession, createTaskWorktree } = await import(${JSON.stringify(join(ROOT, "dist/index.js"))});
    const { writeFileSync } = await import("node:fs");
    const { session } = await createAgentSession();
    const task = await createTaskWorktree(session.cwd, session.sandbox.environment);
    for (const path of ["a.txt", "../top.txt"]) writeFileSync(task.cwd + "/" + path, "new");
    console.log(await task.finish((command) => session.executeBash(command)));
    await session.close();`;
  const cwd = join(place.cwd, "api");
  const { stdout, stderr } = await place.launch(process.execPath, ["--input-type=module", "-e", program], { cwd }).done;
  expect(stdout, stderr).toBe("Its changes are now in your files: a.txt, ../top.txt.\n");
});

test("a subagent that ends on an old commit does not take the parent's files back to it", async () => {
  const subagent = (command) => ({ name: "subagent", arguments: { task: `run: ${command}`, worktree: true } });
  const toolCalls = ["git checkout -q --detach HEAD~2", "git checkout -qb topic; echo b > b.txt"].map(subagent);
  const parent = [{ toolCalls }, "All back."];
  const place = await repository((request) =>
    promptsOf(request).join().includes("run: ") ? obedient(request) : parent.shift(),
  );
  place.commit({ "a.txt": "two\n" });
  writeFiles(place.cwd, { "a.txt": "uncommitted\n" });
  await place.rein(["--with", "subagents", "-p", "Find the commit that broke it"]);
  expect(place.requests.at(-1).text).toContain("Nothing was applied, because it left its branch");
  expect([place.read("a.txt"), place.read("b.txt")]).toEqual(["uncommitted\n", "b\n"]);
});

test("a subagent's change is not applied over what a git filter strips from the parent's file", async () => {
  const subagent = (command) => call("subagent", { task: `run: ${command}`, worktree: true });
  const parent = [subagent("echo more >> a.nb"), subagent("echo more >> b.nb"), "All back."];
  const files = { ".gitattributes": "*.nb filter=strip\n", "a.nb": "code\n", "b.nb": "code\n" };
  const place = await repository(
    (request) => (promptsOf(request).join().includes("run: ") ? obedient(request) : parent.shift()),
    { files, untracked: { "a.nb": "code\noutput\n" } },
  );
  place.git("config", "filter.strip.clean", "sed /^output/d");
  await place.rein(["--with", "subagents", "-p", "Extend the notebooks"]);
  expect([place.read("a.nb"), place.read("b.nb")]).toEqual(["code\noutput\n", "code\nmore\n"]);
  expect(place.requests.at(-1).text).toContain("not applied. That would drop what a git filter strips from a.nb");
});
