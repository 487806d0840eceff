// Git's state goes back with the files.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, project } from "./support.ts";

// With a large file, tracked files are kept as git's objects.
const FILES = { a: "one\n", "src/b": "one\n", large: "x".repeat(300_000) };
const HISTORY = `git branch other; echo two >> a; git commit -qam two; git tag v1; git pack-refs --all
  echo stashed >> a; git stash -q; echo staged >> src/b; git add src/b; echo dirty >> a; echo new > untracked`;
const STATE =
  "git status -sb; git diff --cached; git log --all --format='%H %D'; git stash list; git fsck --no-dangling";

test.each([
  ["git commit -qam x", ["index", "branch main"]],
  ["git stash -qu; git checkout -q other", ["HEAD", "index", "stash"]],
  ["git checkout -qb topic/one; git add -A; git commit -qm x; git branch -D other; git tag -d v1", undefined],
  [
    "git stash drop; git reset -q --hard HEAD~; git tag -d v1; git reflog expire --expire=now --all; git gc -q --prune=now",
    undefined,
  ],
  ["git commit -qam x; git checkout -q other; echo clash > a; git commit -qam y; git rebase main", undefined],
  ["rm -rf .git", ["all of .git"]],
  ["rm -rf .git ./*; git init -q", undefined],
])("after `%s`, git reads as before", async (command, git) => {
  const { ask, undo, sh, tree } = await project(FILES, { git: HISTORY, sandbox: "off" });
  const before = [sh(STATE), tree()];
  await ask(bash(command));
  const after = [sh(`(${STATE}) 2>&1; true`), tree()];
  expect(await undo()).toMatchObject({ edited: [], leftOut: [], ...(git && { git }) });
  expect([sh(STATE), tree()]).toEqual(before);
  await undo("--redo");
  expect([sh(`(${STATE}) 2>&1; true`), tree()]).toEqual(after);
});

test("a commit and a switch of branch in the sandbox are undone", async () => {
  const { ask, undo, sh } = await project(FILES, { git: HISTORY });
  const before = sh(STATE);
  await ask(bash("git commit -qam x && git checkout -q other"));
  expect(sh("git branch --show-current")).toBe("other\n");
  await undo();
  expect(sh(STATE)).toBe(before);
});

test("a pushed commit stays, and undo says so, but a pull is undone", async () => {
  const remote = "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main";
  const { ask, rein, undo, sh, read } = await project(FILES, { git: remote, sandbox: "off" });
  await ask(bash("echo two > a; git commit -qam pushed; git push -q; git commit -q --allow-empty -m local"));
  expect((await rein(["undo", "--force"])).stdout).toContain("branch main (pushed, so its commits stay");
  expect([sh("git log -2 --format=%s"), read("a")]).toEqual(["local\npushed\n", "one\n"]);

  sh("git reset -q --hard HEAD~2");
  await ask.fresh(bash("git pull -q"));
  expect((await undo()).git).toContain("branch main");
  expect([sh("git status -sb"), read("a")]).toEqual(["## main...origin/main [behind 1]\n", "one\n"]);
});

test("the user's commit on top keeps git's state, and their other git work does not", async () => {
  const { ask, undo, sh } = await project(FILES, { git: true });
  await ask(bash("echo two > a; git commit -qam agent"));
  sh("touch src/b; git status; git branch mine; git gc -q");
  expect(await undo()).toMatchObject({ edited: [], git: ["index", "branch main"] });
  expect(sh("git status -s; git log --format=%s main; git log -1 --format=%s mine")).toBe("start\nagent\n");
  await undo("--redo");
  sh("git commit -q --allow-empty -m user");
  expect(await undo()).toMatchObject({ edited: [".git"], git: [] });
  expect(sh("git log --format=%s")).toBe("user\nagent\nstart\n");
});

test("a repository that the agent made goes, and can be brought back", async () => {
  const { ask, undo, sh, cwd } = await project({}, { sandbox: "off" });
  await ask(
    bash("git init -q lib; cd lib; echo one > a; git add a; git commit -qm one; git gc -q; git clone -q . ../copy"),
  );
  const { setAside } = await undo();
  expect(readdirSync(cwd)).toEqual([]);
  await undo("--restore", setAside);
  expect(sh("cd copy; git fsck; git status -s; git log --format=%s")).toBe("one\n");
});

test("a deleted submodule comes back at its commit", async () => {
  const add = `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib`;
  const { ask, undo, sh } = await project(FILES, { git: add, sandbox: "off" });
  const state = () => sh(`${STATE}; cd lib; ${STATE}`);
  const before = state();
  await ask(bash("cd lib; echo two > a; git commit -qam two; cd ..; git rm -qf lib; rm -rf .git/modules"));
  await undo();
  expect(state()).toBe(before);
});

test("each worktree has its own undo, which touches no other's branch or files", async () => {
  const trees = "echo .trees > .git/info/exclude; git worktree add -q ../side; git worktree add -q .trees/inner";
  const { ask, undo, sh, home } = await project(FILES, { git: trees, sandbox: "off" });
  const commitIn = (folder) => `(cd ${folder}; echo more >> a; git commit -qam more)`;
  const logs = () => ["main", "side", "inner"].map((branch) => Number(sh(`git rev-list --count ${branch}`)));
  const status = () => sh("git status -s; git -C ../side status -s; git -C .trees/inner status -s");
  // As if the others worked while this command ran.
  await ask(bash([".", "../side", ".trees/inner"].map(commitIn).join("; ")));
  await undo();
  expect([logs(), status()]).toEqual([[1, 2, 2], ""]);

  const side = { cwd: join(home, "side") };
  await ask.fresh(bash(`${commitIn(".")}; git checkout -qb topic; ${commitIn("../project")}`), side);
  expect((await undo(side)).git).toEqual(["branch side", "branch topic", "HEAD", "index"]);
  expect([logs(), status(), sh("git -C ../side branch --show-current")]).toEqual([[2, 2, 2], "", "side\n"]);
});

test("a worktree's reports call its git folder .git", async () => {
  const { ask, undo, sh, home } = await project(FILES, { git: "git worktree add -q ../side" });
  const side = { cwd: join(home, "side") };
  await ask(bash("echo agent >> a; git stash -q"), side);
  sh("echo user >> a; git stash -q");
  expect((await undo(side)).edited).toEqual([".git"]);
});

test("a clean file comes back with its own bytes, not its object's, and no code of the repository runs", async () => {
  const files = {
    ...FILES,
    ".gitattributes": "*.txt text=auto\n*.up filter=loud\n*.c ident\n",
    "mixed.txt": "one\r\ntwo\nthree\r\n",
    "same-size.up": "quiet\n",
    "id.c": "$Id: old $\n",
  };
  const plant = `git config filter.loud.clean 'tr a-z A-Z'; git add --renormalize .; git commit -qm loud; sleep 0.05; git status
    git update-index --really-refresh --force-write-index
    for key in core.fsmonitor filter.loud.clean filter.loud.smudge core.sshCommand core.alternateRefsCommand; do git config $key 'touch ~/RAN'; done
    git config extensions.partialClone origin; git config remote.origin.url ssh://nowhere.invalid/x`;
  const { ask, undo, tree, home } = await project(files, { git: plant });
  const before = tree();
  await ask(bash("rm -r ./*"));
  await undo("--diff");
  await undo();
  expect([tree(), existsSync(join(home, "RAN"))]).toEqual([before, false]);
});

test("a clean file comes back with its own bytes under attributes that the user's configuration names", async () => {
  const plant = `echo '*.up filter=loud' > ~/real; ln -s real ~/attributes
    git config --global core.attributesFile '~/attributes'
    git config filter.loud.clean 'tr a-z A-Z'; git add --renormalize .; git commit -qm loud; sleep 0.05
    git update-index --really-refresh --force-write-index`;
  const { ask, undo, read } = await project({ ...FILES, "same-size.up": "quiet\n" }, { git: plant });
  await ask(bash("rm same-size.up"));
  await undo();
  expect(read("same-size.up")).toBe("quiet\n");
});

test.each([
  ["alternates", "mkdir -p .git/objects/info; echo ~/objects > .git/objects/info/alternates"],
  ["relative alternates", "mkdir -p .git/objects/info; echo ../../../objects > .git/objects/info/alternates"],
  ["a link", "ln -s ~/objects .git/objects"],
])("a deleted repository comes back that has its objects elsewhere, through %s", async (_, lead) => {
  const { ask, undo, sh, tree } = await project(FILES, { git: `${HISTORY}; mv .git/objects ~; ${lead}` });
  const before = [sh(STATE), tree()];
  await ask(bash("rm -rf .git large src"));
  await undo();
  expect([sh(STATE), tree()]).toEqual(before);
  await undo("--redo");
  expect(Object.keys(tree())).toEqual(["a", "untracked"]);
  await undo();
  expect([sh(STATE), tree()]).toEqual(before);
});

test.each([
  ["is tracked", "git add -f build/mine"],
  ["is no longer ignored", ": > .git/info/exclude"],
])("a file that was left out as build output is covered once it %s", async (_, change) => {
  const ignore = "echo build > .git/info/exclude; echo mine > build/mine";
  const { ask, undo, sh, read } = await project({ "build/tracked": "one\n" }, { git: ignore });
  await ask(bash("touch other"));
  sh(change);
  await ask(bash("rm build/mine"));
  await undo();
  expect(read("build/mine")).toBe("mine\n");
});

test("thousands of clean files come back, whatever git lacks of them, also in the sessions that follow", async () => {
  const many = Array.from({ length: 2500 }, (_, n) => [`src/d${n % 300}/f${n}`, `${n}\n`]);
  const odd = { "src/d1/lines.txt": "a\r\nb\r\n", "src/d1/lost": "lost\n", "src/d1/é": "é\n", "dist/kept": "kept\n" };
  const files = { ...Object.fromEntries(many), ...odd, ".gitattributes": "*.txt text=auto\n", ".gitignore": "dist\n" };
  const prepare = `git add -f dist; git commit -qm dist; chmod 600 src/d2/f2; sleep 0.05
    git update-index --really-refresh --force-write-index; rm .git/objects/$(git rev-parse :src/d1/lost | sed 's,..,&/,')`;
  const { ask, undo, sh, tree } = await project(files, { git: prepare });
  async function removeAndUndo() {
    const before = tree();
    await ask.fresh(bash("rm -r dist src/d? src/d29?; echo more >> src/d20/f20"));
    await undo();
    expect(tree()).toEqual(before);
  }
  await removeAndUndo();
  sh("echo mine >> src/d290/f290; rm src/d20/f320; echo new > src/d20/a; chmod 755 src/d20/f20");
  await removeAndUndo();
});

test("clean files that an earlier session has seen come back as the user has left them since", async () => {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`d/f${n}`, `${n}\n`]));
  const { ask, undo, sh, tree } = await project(files, { git: "sleep 0.05; git update-index --force-write-index" });
  await ask.fresh(bash("echo agent >> d/f1; rm d/f2"));
  sh("echo 9 > d/f3; rm d/f4; chmod 600 d/f5; rm d/f6; mkdir d/f6; echo inner > d/f6/a");
  await ask.fresh(bash("touch other"));
  const before = tree();
  await ask.fresh(bash("rm -r d"));
  await undo();
  expect(tree()).toEqual(before);
});

test("a first checkpoint of a clean repository copies almost nothing, and a database costs what changed", async () => {
  const fill = "for n in $(seq 100); do head -c 30000 /dev/urandom > f$n; done; git add .; git commit -qm many";
  const { ask, undo, sh, home, tree } = await project({}, { git: fill });
  const data = join(home, ".local/share/rein/checkpoints");
  const size = () =>
    readdirSync(data, { recursive: true })
      .map((name) => lstatSync(join(data, name)))
      .reduce((sum, stats) => sum + (stats.isFile() && stats.nlink === 1 ? stats.size : 0), 0);
  const before = tree();
  await ask(bash("rm f*"));
  expect(size()).toBeLessThan(100_000);
  await undo();
  expect(tree()).toEqual(before);

  sh("head -c 4000000 /dev/urandom > dev.db");
  await ask(...[1, 2, 3].map((row) => bash(`echo ${row} | dd of=dev.db conv=notrunc`)));
  expect(size()).toBeLessThan(5_200_000);
});

test.each([
  [".bare", "echo 'gitdir: ./.bare' > .git", "."],
  ["app.git", ":", "."],
  ["app.git", ":", "app.git"],
])("undo keeps the commits and worktrees of a bare repository (%s, %s, from %s)", async (bare, link, from) => {
  const layout = `git clone -q --bare . ${bare}; rm -rf .git; ${link}; git -C ${bare} worktree add -q "$PWD/${from}/main" main`;
  const { ask, undo, sh, cwd } = await project({ a: "one\n" }, { git: layout });
  const where = { cwd: join(cwd, from) };
  const work = `cd main; echo two >> a; git commit -qam two; git worktree add -q ../topic`;
  await ask(bash(`echo new > note; ${work}`), { ...where });
  sh(`cd ${from}/main; echo three >> a; git commit -qam three`);
  expect((await undo({ ...where })).restored).toEqual([{ path: "note", change: "deleted" }]);
  expect(sh(`cd ${from}/main; git fsck --no-dangling; git log --format=%s; git -C ../topic status -sb`)).toBe(
    "three\ntwo\nstart\n## topic\n",
  );
});

test("a bare repository goes and comes back whole, and one that git tracks is files like any other", async () => {
  const setUp = "git clone -q --bare . fixture.git; git add -A; git commit -qm fixture; git clone -q --bare . old.git";
  const { ask, undo, sh, cwd } = await project({ a: "one\n" }, { git: setUp, sandbox: "off" });
  const work = "rm -rf old.git; git clone -q --bare . new.git; echo new > fixture.git/objects/new";
  await ask(bash("mkdir new.git"), bash(work));
  const { restored, git } = await undo();
  expect(restored.map(({ path }) => path)).toEqual(["fixture.git/objects/new"]);
  expect(git).toEqual(["all of new.git", "all of old.git"]);
  expect(existsSync(join(cwd, "new.git"))).toBe(false);
  expect(sh("git -C old.git fsck --no-dangling; git -C old.git log --format=%s")).toBe("fixture\nstart\n");
});
