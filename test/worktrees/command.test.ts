import { chmodSync, cpSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openWorktree } from "../../src/git/worktrees/create.ts";
import { workIn } from "../../src/git/worktrees/inspect.ts";
import { mergeWorktree } from "../../src/git/worktrees/merge.ts";
import { writeFiles } from "../support/scratch.ts";
import { world } from "../support/world.ts";
import { repository } from "./support.ts";

test("work stays in its worktree, with the project's local files, until it is merged", async () => {
  const place = await repository(undefined, {
    files: { "a.txt": "one\n", ".gitignore": ".env\n*.o\nkeys/\n", ".worktreeinclude": "keys/dev.pem\r\n" },
    untracked: { ".env": "PORT=1\n", "old.o": "", "keys/dev.pem": "k", "keys/live.pem": "k", "notes.txt": "mine" },
  });
  writeFiles(place.home, { "AGENTS.md": "Above the project." });
  const script = `echo two >> a.txt; git commit -qam First; echo new > b.txt; : > .gitignore; echo x > ${place.cwd}/a.txt; echo x > ../fix.json`;
  const { code, stderr } = await place.work("fix", script);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/not in here: notes.txt\..*fix: 3 files changed, 1 commit/s),
  ]);
  expect(place.requests[0].text).toContain("Above the project.");
  expect([".env", "keys/dev.pem", "keys/live.pem", "old.o"].filter((file) => place.has("fix", file))).toEqual([
    ".env",
    "keys/dev.pem",
  ]);
  expect(place.read("a.txt")).toBe("one\n");
  expect((await place.worktree("diff", "fix")).stdout).toMatch(/a.txt changed\n.*\+two\n.*b.txt created/s);

  place.commit({ "c.txt": "meanwhile\n" });
  expect((await place.worktree("merge", "fix", "-m", "Second")).stdout).toBe("Merged fix into main.\n");
  expect(place.git("log", "--format=%s", "HEAD^2")).toBe("Second\nFirst\nBy the user");
  expect(place.git("ls-files").split("\n")).not.toContain(".env");
  expect([place.read("a.txt"), place.has("fix"), place.git("branch")]).toEqual(["one\ntwo\n", false, "* main"]);
  expect(place.git("worktree", "list").split("\n")).toHaveLength(1);
  expect((await place.rein(["undo"])).stderr).toMatch(/ran last, in a worktree\. That worktree is gone.*with git/);
});

test("a conflict, or an uncommitted change in the way, leaves the main checkout as it is", async () => {
  const place = await repository();
  await place.work("x", "echo theirs > a.txt; echo b > b.txt");
  writeFiles(place.cwd, { "a.txt": "ours\n" });
  expect((await place.worktree("merge", "x")).stderr).toMatch(/Nothing was merged.*a\.txt/s);
  place.commit({});
  const { code, stderr } = await place.worktree("merge", "x");
  expect([code, stderr]).toEqual([1, expect.stringContaining("x conflicts with main in a.txt")]);
  expect([place.read("a.txt"), place.git("status", "--porcelain"), place.readIn("x", "a.txt")]).toEqual([
    "ours\n",
    "",
    "theirs\n",
  ]);

  // The merge goes to the base, wherever the user is.
  place.git("switch", "-qc", "other");
  place.git("branch", "-f", "main", "HEAD~1");
  expect((await place.worktree("merge", "x")).code).toBe(0);
  expect([place.git("show", "main:a.txt"), place.read("a.txt")]).toEqual(["theirs", "ours\n"]);
});

test("clean and discard keep unmerged work, also where the folder was deleted by hand", async () => {
  const place = await repository(undefined, { files: { ".gitignore": ".env\nout\n" }, untracked: { ".env": "A=1" } });
  const [idle] = await Promise.all([
    place.work("idle", "true"),
    place.work("built", "mkdir -p out/x; touch out/x/y; chmod 500 out/x"),
    place.work("env", "echo B=2 >> .env"),
    place.work("gone", "touch c; git add c; git commit -qm C"),
    place.work("nested", "git init -q lib; git -C lib commit -qm L --allow-empty"),
  ]);
  expect(idle.stderr).toContain("Removed the worktree idle");
  rmSync(place.pathOf("gone"), { recursive: true });
  expect((await place.worktree("list")).stdout).toMatch(/gone +unmerged +main +1 file, 1 commit .*was deleted/);
  expect((await place.worktree("merge", "nested")).stdout).toContain("no merge brings: lib");
  expect((await place.worktree("clean")).stdout).toMatch(
    /^Removed built.\nKept env: unmerged.\nKept gone: unmerged.\nKept nested/,
  );
  expect((await place.worktree("discard", "env")).stderr).toMatch(/unmerged work.*\.env.*--force/);
  expect((await place.worktree("discard", "env", "--force")).code).toBe(0);
  const back = await place.work("gone", "ls");
  expect([back.stdout, back.stderr]).toEqual([
    expect.stringContaining("Result: c"),
    expect.stringContaining("had been deleted"),
  ]);
});

test("no hook runs, and a filter that the model changed runs only in a sandbox", async () => {
  const place = await repository(undefined, { files: { "a.txt": "", "filter.sh": "cat\n", "hooks/keep": "" } });
  const escaped = join(place.home, ".local/share/rein/escaped");
  for (const side of ["clean", "smudge"]) place.git("config", `filter.mine.${side}`, "sh filter.sh");
  place.git("config", "core.hooksPath", "hooks");
  for (const name of ["post-merge", "post-checkout", "reference-transaction", "post-index-change"]) {
    writeFiles(place.cwd, { [`hooks/${name}`]: `#!/bin/sh\ntouch ${place.cwd}/.git/hook-ran\n` });
    chmodSync(join(place.cwd, "hooks", name), 0o755);
  }
  await place.work(
    "x",
    `echo 'touch ${escaped}; tr a-z A-Z' > filter.sh; echo 'z.* filter=mine' > .gitattributes; echo low > z.txt`,
  );
  expect((await place.worktree("merge", "x")).code).toBe(0);
  await place.work("y", "true");
  expect([place.read("z.txt"), existsSync(escaped), existsSync(join(place.cwd, ".git/hook-ran"))]).toEqual([
    "LOW\n",
    false,
    false,
  ]);
});

test("a merge that is killed halfway is finished by the next one", async () => {
  const place = await repository(undefined, { files: { "a.txt": "one\n", ".gitattributes": "m.txt filter=slow\n" } });
  await place.work("x", "echo two > a.txt; echo b > b.txt; echo m > m.txt; echo z > z.txt");
  place.git(
    "config",
    "filter.slow.smudge",
    "touch .git/halfway; until [ -e .git/go ]; do sleep 0.05; done; kill -9 $PPID",
  );
  const { child, done } = place.start(["worktree", "merge", "x"]);
  await vi.waitUntil(() => existsSync(join(place.cwd, ".git/halfway")), 20_000);
  child.kill("SIGKILL");
  writeFileSync(join(place.cwd, ".git/go"), "");
  await done;
  place.git("config", "--unset", "filter.slow.smudge");
  expect([place.read("a.txt"), existsSync(join(place.cwd, "z.txt"))]).toEqual(["two\n", false]);
  expect((await place.worktree("clean")).stdout).toContain("Kept x: interrupted");
  const lock = join(place.cwd, ".git/index.lock");
  if (existsSync(lock)) expect((await place.worktree("merge", "x")).stderr).toMatch(/was interrupted.*index\.lock/s);
  rmSync(lock, { force: true });
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect([place.read("z.txt"), place.git("status", "--porcelain")]).toEqual(["z\n", ""]);
});

test("a worktree has its project's trust, set-up and grants, and the model's extension needs a yes on both sides", async () => {
  const extension = (word) => `export default () => console.error("${word} loaded");`;
  const place = await repository(undefined, {
    files: { ".pi/extensions/mine.js": extension("mine"), ".gitignore": "deps\n" },
    untracked: { ".pi/settings.json": { rein: { worktreeSetup: "echo ready >> deps" } } },
  });
  expect((await place.work("x", "cat deps")).stdout).toContain("No such file");
  writeFiles(place.agentDir, { "trust.json": { [place.cwd]: true } });
  writeFiles(place.home, {
    "notes/n": "granted",
    ".local/share/rein/grants.v1.json": { [place.cwd]: [join(place.home, "notes")] },
  });
  const first = await place.work("x", `cat deps ~/notes/n; echo '${extension("theirs")}' > .pi/extensions/theirs.js`);
  expect([first.stdout, first.stderr]).toEqual([
    expect.stringContaining("ready\ngranted"),
    expect.stringContaining("mine loaded"),
  ]);
  expect(first.stderr).not.toContain("Skipped");
  await place.worktree("merge", "x");
  for (const { stderr } of [await place.work("y", "true"), await place.rein(["-p", "run: true"])]) {
    expect(stderr).toMatch(/Skipped .*theirs\.js/);
    expect(stderr).not.toContain("theirs loaded");
  }

  writeFiles(place.cwd, { ".pi/settings.json": { rein: { worktreeSetup: "echo no lock file; exit 7" } } });
  const failed = await place.work("z", "true");
  expect([failed.code, failed.stderr]).toEqual([1, expect.stringMatching(/exit code 7.*no lock file/s)]);
});

test("bad input is named", async () => {
  const plain = await world();
  expect((await plain.rein(["-w", "-p", "go"])).stderr).toContain("not in a project's git repository");
  await plain.launch("git", ["init"]).done;
  expect((await plain.rein(["-p", "-w", "two words"])).stderr).toContain("no commit yet");

  const place = await repository();
  place.git("branch", "rein/taken");
  expect((await place.work("taken", "true")).stderr).toContain("the branch rein/taken exists");
  expect((await place.work("../up", "true")).stderr).toContain("cannot name a worktree");
  const { child, done } = place.start(["-w", "busy", "-p", "run: touch begun; sleep 99"]);
  await vi.waitUntil(() => place.requests.length && place.has("busy", "begun"), 20_000);
  for (const refused of [
    place.work("busy", "true"),
    place.worktree("discard", "busy", "-f"),
    place.worktree("merge", "busy"),
  ])
    expect((await refused).stderr).toContain(`in use by a session in process ${child.pid}`);
  child.kill("SIGTERM");
  expect((await done).stderr).toContain("Kept the worktree busy");
  expect((await place.worktree("merge", "bussy")).stderr).toContain('no worktree "bussy". It has busy.');
  rmSync(join(place.cwd, ".git/worktrees"), { recursive: true });
  expect((await place.worktree("clean")).stdout).toContain("Kept busy: broken");
  expect(readFileSync(place.pathOf("busy", "begun"), "utf8")).toBe("");
});

test.each([
  ["merge", "touch b.txt;", ["x"]],
  ["clean", "", []],
])("%s sets ignored files aside, except for dependencies, and says where", async (verb, more, words) => {
  const place = await repository(undefined, { files: { ".gitignore": "*.db\nreports/\nnode_modules/\n" } });
  await place.work("x", `${more} mkdir data reports node_modules; echo only | tee {data,node_modules}/a.db reports/q1`);
  const { stdout } = await place.worktree(verb, ...words);
  const [, paths, folder] = /ignored files \((.*)\) are kept for 30 days in ~(.*)\.$/m.exec(stdout);
  expect([paths, place.has("x")]).toEqual(["data/a.db, reports/", false]);
  for (const path of ["data/a.db", "reports/q1"])
    expect(readFileSync(join(place.home, folder, path), "utf8")).toBe("only\n");
});

test("work in a copied folder or a binary copy keeps the worktree, and a change to copied dependencies does not", async () => {
  const copies = "data/\nnode_modules/\ndev.db\n";
  const place = await repository(undefined, {
    files: { ".gitignore": copies, ".worktreeinclude": copies },
    untracked: { "data/a/old": "old", "data/same": "same", "node_modules/x/index.js": "" },
  });
  writeFileSync(join(place.cwd, "dev.db"), Buffer.from([0xfe]));
  const cached = await place.work("cached", "echo 1 > node_modules/.cache; touch data/same");
  expect(cached.stderr).toContain("Removed the worktree cached");
  const { stderr } = await place.work("x", "echo new | tee data/a/old data/report; printf '\\377' > dev.db");
  expect(stderr).toContain("no merge brings in data/a/old, data/report, dev.db.");
  expect((await place.worktree("merge", "x")).stdout).toContain("It stays in");
  expect(place.readIn("x", "data/report")).toBe("new\n");
});

test("a copied link leads to the worktree's own file, or else to what it does in the project", async () => {
  const place = await repository(undefined, {
    files: { ".gitignore": ".env*\nconfig/\n" },
    untracked: { ".env.dev": "PORT=1\n", "config/dev": "PORT=2\n" },
  });
  symlinkSync(".env.dev", join(place.cwd, ".env"));
  symlinkSync("config/dev", join(place.cwd, ".env.local"));
  const { stdout } = await place.work("x", "echo PORT=3 >> .env; cat .env.dev .env.local");
  expect([stdout, place.read(".env")]).toEqual([expect.stringContaining("PORT=1\nPORT=3\nPORT=2\n"), "PORT=1\n"]);
});

test("a merge does not keep a virtual environment that ignores itself", async () => {
  const place = await repository();
  const ignoring = "for d in .venv notes; do mkdir -p $d/lib; echo '*' | tee $d/.gitignore $d/lib/a; done";
  await place.work("x", `echo two > a.txt; ${ignoring}`);
  expect((await place.worktree("merge", "x")).stdout).toContain(
    "ignored files (notes/.gitignore, notes/lib/) are kept",
  );
});

test("the folder of a bare repository gets no worktree, and no branch is left", async () => {
  const place = await repository();
  renameSync(join(place.cwd, ".git"), join(place.cwd, ".bare"));
  writeFiles(place.cwd, { ".git": "gitdir: ./.bare\n" });
  place.git("config", "core.bare", "true");
  const { code, stderr } = await place.work("x", "true");
  expect([code, stderr]).toEqual([1, expect.stringContaining("Start in one of its checkouts")]);
  expect(place.git("branch")).toBe("* main");
});

test("worktrees follow a project that is renamed, and not one that is copied", async () => {
  const place = await repository();
  await place.work("x", "echo two >> a.txt");
  const folder = place.pathOf("x");
  const [copy, moved] = [join(place.home, "copy"), join(place.home, "moved")];
  cpSync(place.cwd, copy, { recursive: true });
  expect((await place.rein(["worktree", "list"], { cwd: copy })).stdout).toContain("no worktrees");

  renameSync(place.cwd, moved);
  expect((await place.rein(["worktree", "list"], { cwd: folder })).stderr).toContain("If its project has moved");
  const there = (...args) => place.rein(args, { cwd: moved });
  expect((await there("worktree", "list")).stdout).toMatch(/x +unmerged +main +1 file/);
  await there("--worktree", "x", "-c", "-p", "run: git commit -qam Two; echo three >> a.txt");
  expect(place.requests.at(-1).text).toContain("echo two");
  expect((await there("worktree", "merge", "x")).stdout).toBe("Merged x into main.\n");
  expect([readFileSync(join(moved, "a.txt"), "utf8"), existsSync(folder)]).toEqual(["one\ntwo\nthree\n", false]);
});

test.each([
  ["bisect", ["bisect", "start", "HEAD", "HEAD~2"], ["bisect", "reset"]],
  ["rebase", ["-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD~1"], ["rebase", "--abort"]],
])("work is not merged into a %s, which would leave it behind", async (what, start, end) => {
  const place = await repository();
  for (const text of ["two", "three"]) place.commit({ "a.txt": text });
  place.git(...start);
  await place.work("x", "echo new > b.txt");
  expect((await place.worktree("merge", "x")).stderr).toContain(`A ${what} is in progress in the main checkout`);
  place.git(...end);
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect(place.git("show", "main:b.txt")).toBe("new");
});

test("a worktree stays for edits that git skips and for new repositories, and the rest is merged", async () => {
  const place = await repository(undefined, { files: { "a.txt": "one\n", skipped: "1", assumed: "1", same: "1" } });
  const marks = "git update-index --skip-worktree skipped same; git update-index --assume-unchanged assumed";
  await place.work("x", `${marks}; echo 2 | tee skipped assumed; touch same`);
  expect((await place.worktree("clean")).stdout).toContain("Kept x: unmerged.");
  const nested = "git init -q apps/empty; git init -q full; git -C full commit -q --allow-empty -m One";
  await place.work("x", `${nested}; echo two >> a.txt`);
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: assumed, skipped, apps/empty, full.");
  expect([place.git("diff", "--name-only", "HEAD~"), place.readIn("x", "skipped")]).toEqual(["a.txt", "2\n"]);
});

test("a worktree stays for what a filter strips from a commit, and not for a filter that loses nothing", async () => {
  const files = { ".gitattributes": "*.nb filter=strip\n*.rot filter=rot\n", "a.nb": "code\n", "b.nb": "code\n" };
  const place = await repository(undefined, { files });
  place.git("config", "filter.strip.clean", "sed /^output/d");
  for (const way of ["clean", "smudge"]) place.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
  await place.work("x", "echo output >> a.nb");
  await place.work("x", "echo more >> b.nb; echo output > new.nb; echo plain > c.rot");
  writeFiles(place.cwd, { "b.nb": "code\noutput of the user\n" });
  place.git("add", "b.nb");
  expect((await place.worktree("merge", "x")).stderr).toMatch(/Nothing was merged.*b\.nb.*filter/);
  expect(place.read("b.nb")).toBe("code\noutput of the user\n");
  writeFiles(place.cwd, { "b.nb": "code\n" });
  place.git("add", "b.nb");
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: a.nb, new.nb.");
  expect([place.readIn("x", "a.nb"), place.read("c.rot")]).toEqual(["code\noutput\n", "plain\n"]);
});

test("copies that the model committed reach no commit of main, and its commits stay otherwise as they were", async () => {
  const place = await repository(undefined, { untracked: { ".env": "A=1\n", "AGENTS.md": "Be brief.\n" } });
  const author = "--author='Model <model@example.com>' --date='1700000000 +0900'";
  const commits = `git add .env; git commit -qm Only; echo b > b.txt; git add -A; git commit -qm Both -m Why ${author}`;
  await place.work("x", `${commits}; echo c > c.txt`);
  const { stdout } = await place.worktree("merge", "x", "-m", "Rest");
  expect(stdout).toBe("Merged x into main, without the copies that it had committed: .env, AGENTS.md.\n");
  expect(place.git("log", "--all", "--format=%s", "--name-only")).toBe(
    "Rest\n\nc.txt\nBoth\n\nb.txt\nBy the user\n\na.txt",
  );
  expect(place.git("log", "-1", "--format=%an %ad %b", "--date=raw", "HEAD^")).toBe("Model 1700000000 +0900 Why");
  expect([place.read(".env"), place.has("x")]).toEqual(["A=1\n", false]);
});

/** A worktree that is made and merged in this process, which is quicker. */
async function openedHere(untracked) {
  const place = await repository(undefined, { untracked });
  vi.stubEnv("HOME", place.home);
  onTestFinished(() => vi.unstubAllEnvs());
  const { worktree, release } = await openWorktree(place.cwd, "x");
  release();
  return { ...place, worktree, inside: (...args) => place.git("-C", worktree.path, ...args) };
}

test("a merge does not delete a copied file that main has begun to track", async () => {
  const { worktree, inside, commit, git } = await openedHere({ "AGENTS.md": "Be brief.\n" });
  commit({});
  inside("reset", "-q", "--hard", "main");
  writeFiles(worktree.path, { "b.txt": "b\n" });
  await mergeWorktree(worktree, "Work");
  expect(git("ls-files")).toBe("AGENTS.md\na.txt\nb.txt");
});

test("content that is only staged counts as work, and outlasts a merge", async () => {
  const { worktree, inside, read } = await openedHere({ ".env": "A=1\n" });
  writeFiles(worktree.path, { "a.txt": "staged\n", "new.txt": "staged\n" });
  inside("add", "-A");
  rmSync(join(worktree.path, "new.txt"));
  writeFiles(worktree.path, { "a.txt": "one\n", "b.txt": "b\n" });
  await mergeWorktree(worktree, "Work");
  expect(await workIn(worktree)).toMatchObject({ files: [], commits: 0, unmergeable: ["a.txt", "new.txt"] });
  expect([inside("show", ":a.txt", ":new.txt"), read("b.txt")]).toEqual(["staged\nstaged", "b\n"]);
  expect(inside("status", "--porcelain")).toBe("MM a.txt\nAD new.txt\n?? .env");
});

test("a merge brings changes outside a sparse checkout, and keeps work in submodules that git does not show", async () => {
  const { git, work, worktree, readIn } = await repository(undefined, {
    files: { "in/a": "1\n", "out/changed": "1\n", "out/same": "1\n" },
  });
  const pinned = git("rev-parse", "HEAD");
  for (const name of ["clean", "lib", "stashed"])
    git("update-index", "--add", "--cacheinfo", `160000,${pinned},${name}`);
  git("commit", "-qm", "Add submodules");
  git("sparse-checkout", "set", "in");
  const clone = `for one in clean stashed; do git clone -q "$(git rev-parse --git-common-dir)" $one; git -C $one checkout -q ${pinned}; done`;
  await work(
    "w",
    `mkdir -p out; ${clone}; echo 2 | tee out/{changed,new} lib/patch stashed/in/a; git -C stashed stash`,
  );
  expect((await worktree("merge", "w")).stdout).toContain("what no merge brings: lib, stashed.");
  expect(["changed", "new", "same"].map((name) => git("show", `HEAD:out/${name}`))).toEqual(["2", "2", "1"]);
  expect(readIn("w", "lib/patch")).toBe("2\n");
});
