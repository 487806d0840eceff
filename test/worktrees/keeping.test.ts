// What a worktree holds that git's status does not show: commits on no branch, and copies under other names.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { madeUp } from "../secrets/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { call } from "../support/world.ts";
import { promptsOf } from "../terminal/support.ts";
import { obedient, repository } from "./support.ts";

const SECRET = madeUp(24, 2);
const ENV = `PORT=1\nAPI_KEY=${SECRET}\nDB_PASSWORD=postgres\nCACHE_KEY=user_profile_v2\n`;
const withEnv = (script) =>
  repository(script, { files: { "a.txt": "one\n", ".gitignore": ".env\n" }, untracked: { ".env": ENV } });
const commitFile = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;

/** A model that gives each command to a subagent in a worktree, one after another. */
function delegating(...commands) {
  const parent = [...commands.map((one) => call("subagent", { task: `run: ${one}`, worktree: true })), "All back."];
  return (request) => (promptsOf(request).join().includes("run: ") ? obedient(request) : parent.shift());
}

test("a commit that was left on a detached HEAD keeps its worktree, until a branch has it", async () => {
  const place = await repository();
  const { stderr } = await place.work("x", `git switch -qd; ${commitFile("left")}; git switch -q rein/x`);
  const [, commit] = /no merge brings in the commit (\w+)/.exec(stderr);
  expect(place.git("show", `${commit}:left`)).toBe("left");
  expect((await place.worktree("discard", "x")).stderr).toContain("--force");

  rmSync(place.pathOf("x"), { recursive: true });
  expect((await place.worktree("clean")).stdout).toContain("Kept x: unmerged.");
  await place.work("x", "echo two >> a.txt");
  expect((await place.worktree("merge", "x")).stdout).toContain(`no merge brings: the commit ${commit}.`);
  place.git("branch", "saved", commit);
  expect((await place.worktree("clean")).stdout).toContain("Removed x.");
});

test.each(["", "-f"])("so does one that was left by git rebase %s BASE BRANCH", async (flag) => {
  const place = await repository();
  const left = `${commitFile("b")}; git switch -qd; ${commitFile("left")}`;
  const { stderr } = await place.work("x", `${left}; git rebase -q ${flag} main rein/x`);
  expect(place.git("show", `${/no merge brings in the commit (\w+)/.exec(stderr)[1]}:left`)).toBe("left");
});

test("commits that were amended, rebased, reset or picked do not keep a worktree", async () => {
  const place = await repository();
  const picked = `git switch -qd; ${commitFile("p")}; p=$(git rev-parse HEAD); git switch -q rein/x`;
  const replaced = `${commitFile("b")}; git commit -q --amend -m B; ${commitFile("c")}; git reset -q --hard HEAD~`;
  const looked = "git switch -qd HEAD~; git switch -q rein/x";
  await place.work("x", `${picked}; ${replaced}; git cherry-pick $p; ${looked}; git rebase -qf --ignore-date main`);
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect(place.git("ls-files")).toBe("a.txt\nb\np");
});

test("a detached commit that the branch took and then amended does not keep a worktree", async () => {
  const place = await repository();
  const taken = `git switch -qd; ${commitFile("b")}; git switch -q rein/x; git merge -q HEAD@{1}`;
  await place.work("x", `${taken}; echo more >> b; git commit -qa --amend -m B`);
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect(place.read("b")).toBe("b\nmore\n");
});

test("a merge that was under way in a deleted folder does not undo the base's changes", async () => {
  const place = await repository();
  await place.work("x", commitFile("b"));
  place.commit({ "a.txt": "two\n" });
  await place.work("x", "git merge -q --no-commit main");
  rmSync(place.pathOf("x"), { recursive: true });
  await place.work("x", "true");
  await place.worktree("merge", "x");
  expect([place.read("a.txt"), place.read("b")]).toEqual(["two\n", "b\n"]);
});

/** A project with the submodule `lib`, whose remote lies where the model's commands can read it. */
async function withSubmodule(script) {
  const place = await repository(script, { files: { "a.txt": "one\n", ".gitignore": "remote\n" } });
  const remote = join(place.cwd, "remote");
  place.git("init", "-qb", "main", remote);
  place.git("-C", remote, "commit", "-qm", "First", "--allow-empty");
  place.git("config", "--global", "protocol.file.allow", "always");
  place.git("submodule", "add", "-q", remote, "lib");
  place.commit({});
  return { ...place, remote };
}
const IN_LIB = "git submodule -q update --init; cd lib";

test("a merge brings the commits that it pins in a submodule", async () => {
  const place = await withSubmodule();
  await place.work("x", `${IN_LIB}; ${commitFile("one")}; ${commitFile("two")}; cd ..; git commit -qam Bump`);
  const { stdout } = await place.worktree("merge", "x");
  expect([stdout, place.has("x")]).toEqual([
    expect.stringContaining("commits of lib that are on no remote branch"),
    false,
  ]);
  place.git("-C", "lib", "gc", "-q", "--prune=now");
  place.git("submodule", "update");
  expect([place.read("lib/two"), place.git("status", "--porcelain")]).toEqual(["two\n", ""]);

  place.git("-C", place.remote, "commit", "-qm", "Second", "--allow-empty");
  place.git("reset", "-q", "--hard", "HEAD~");
  await place.work("y", `${IN_LIB}; git switch -qd origin/main`);
  expect((await place.worktree("merge", "y")).stdout).toBe("Merged y into main.\n");
});

test("a submodule that is added, or moved to a fetched tag, merges like any change", async () => {
  const place = await withSubmodule();
  for (const name of ["v2", "v3", "v4"]) {
    place.git("-C", place.remote, "commit", "-qm", name, "--allow-empty");
    place.git("-C", place.remote, "tag", name);
  }
  place.git("-C", place.remote, "reset", "-q", "--hard", "v2");
  const bump = `${IN_LIB}; git fetch -q --depth 1 origin tag v4; git switch -qd v4; cd ..`;
  const other = join(place.remote, "other");
  place.git("init", "-q", other);
  place.git("-C", other, "commit", "-qm", "Other", "--allow-empty");
  const { stderr } = await place.work("x", `${bump}; git submodule -q add ${other} second`);
  expect(stderr).toContain("x: 3 files changed. Kept");
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect(place.git("rev-parse", "HEAD:lib")).toBe(place.git("-C", place.remote, "rev-parse", "v4"));
});

test("a commit in a submodule that was added keeps the worktree", async () => {
  const place = await withSubmodule();
  await place.work("x", `git submodule -q add ${place.remote} second; cd second; ${commitFile("one")}`);
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: second.");
});

test("a pinned commit keeps the worktree while the main checkout has no clone to take it", async () => {
  const place = await withSubmodule();
  place.git("submodule", "deinit", "-f", "lib");
  rmSync(join(place.cwd, ".git/modules"), { recursive: true });
  const bump = `${IN_LIB}; ${commitFile("one")}; cd ..; git commit -qam Bump; rm -rf lib; mkdir lib`;
  place.git("submodule", "init");
  await place.work("x", bump);
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: lib.");
  expect(() => place.git("submodule", "update")).toThrow();
  expect((await place.worktree("merge", "x")).stdout).toContain("commits of lib that are on no remote branch");
  place.git("submodule", "update", "--force");
  expect(place.read("lib/one")).toBe("one\n");
});

test("a subagent's commit in a submodule stays in its worktree", async () => {
  const place = await withSubmodule(delegating(`echo b > b.txt; ${IN_LIB}; ${commitFile("one")}`));
  await place.rein(["--with", "subagents", "-p", "Mend the library"]);
  const report = place.requests.at(-1).body.messages.at(-1).content;
  expect(report).toContain("now in your files: b.txt. Its changes in lib stay in");
  const [, path] = /stay in (\S+)\./.exec(report);
  expect(readFileSync(join(path, "lib/one"), "utf8")).toBe("one\n");
});

test("a copied file reaches no commit under another name, edited or not", async () => {
  const place = await withEnv();
  const committed = "cp .env gone; git add -A; git commit -qm Copy; git rm -q gone; mv .env settings; git add -A";
  await place.work(
    "x",
    `${committed}; echo two >> a.txt; git commit -qam Move; sed s/PORT=1/PORT=2/ settings > edited`,
  );
  expect((await place.worktree("diff", "x")).stdout).not.toContain(SECRET);
  expect((await place.worktree("merge", "x")).stdout).toMatch(
    /committed: gone, settings\. It stays in .*no merge brings: edited, settings\. .* is repeated in edited, settings\./,
  );
  expect(place.git("log", "--all", "-p")).not.toContain(SECRET);
  expect([place.read("a.txt"), place.readIn("x", "settings")]).toEqual(["one\ntwo\n", ENV]);
});

test("a renamed copy is known after the project's own file has changed", async () => {
  const place = await withEnv();
  await place.work("x", "mv .env settings");
  writeFiles(place.cwd, { ".env": "PORT=2\n" });
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: settings.");
});

test("a template, and source code with a copy's ordinary values, merge", async () => {
  const place = await withEnv();
  await place.work("x", "grep -v _KEY .env > .env.example; echo 'get(user_profile_v2, postgres)' > a.js");
  expect((await place.worktree("merge", "x")).stdout).toBe("Merged x into main.\n");
  expect(place.git("ls-files")).toBe(".env.example\n.gitignore\na.js\na.txt");
});

test("a file merges that equals a copy which gives nothing away, and so does a template that equals `.env`", async () => {
  const place = await repository(obedient, {
    files: { ".gitignore": ".env\n", ".env.example": "PORT=1\n" },
    untracked: { ".env": "PORT=1\n", "a.local.json": "{}\n", "b.local": "\n", "AGENTS.md": "Be brief.\n" },
  });
  const equal = "echo {} > a.json; echo > b.py; cp AGENTS.md CLAUDE.md";
  await place.work("x", `${equal}; echo NEW=1 >> .env.example; cp .env.example .env`);
  expect((await place.worktree("merge", "x")).stdout).toMatch(/no merge brings: \.env\.\n$/);
  expect(place.git("ls-files")).toBe(".env.example\n.gitignore\nCLAUDE.md\na.json\nb.py");
  expect(place.read(".env.example")).toBe("PORT=1\nNEW=1\n");
});

test("a password that is committed merges in any spelling, and a template with a secret does not", async () => {
  const [password, known] = ["Dev@pass2024", "MINIO_SECRET_KEY=minioadmin"];
  const place = await repository(obedient, {
    files: { ".gitignore": ".env\n", "compose.yml": `PASSWORD: ${password}\nMINIO_SECRET_KEY: "minioadmin"\n` },
    untracked: { ".env": `${ENV}PG_PASSWORD=${password}\n${known}\n` },
  });
  await place.work("x", `echo ${known} pg://a:${encodeURIComponent(password)}@db > README.md; cp .env .env.example`);
  expect((await place.worktree("merge", "x")).stdout).toContain("no merge brings: .env.example.");
  expect(place.git("ls-files")).toBe(".gitignore\nREADME.md\ncompose.yml");
});

test("work in a file with a copy's secret is not dropped where the folder was deleted", async () => {
  const place = await withEnv();
  await place.work("x", "(echo work; grep API .env) > a.js; git add -A; git commit -qm Work");
  rmSync(place.pathOf("x"), { recursive: true });
  expect((await place.worktree("merge", "x")).stderr).toMatch(/Nothing was merged.*a\.js.*Open the worktree first/);
  expect(place.git("show", "rein/x:a.js")).toContain("work");
});

test("a subagent's renamed copy is not applied to the parent's files", async () => {
  const place = await withEnv(delegating("mv .env settings; echo b > b.txt"));
  await place.rein(["--with", "subagents", "-p", "Tidy up"]);
  expect(place.requests.at(-1).text).toContain("now in your files: b.txt. Its changes in settings stay in");
  expect(existsSync(join(place.cwd, "settings"))).toBe(false);
});
