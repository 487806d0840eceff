import { describe, expect, test } from "vitest";
import { bash, edit, read, refusal, success, write } from "../tools/support.ts";
import { NO_SANDBOX, sandboxWorld, USERS } from "./support.ts";

const failure = expect.objectContaining({ isError: true });
const putBack = (what) => expect.objectContaining({ text: expect.stringMatching(RegExp(`put back .*${what}`)) });
const REPOSITORY = "git init -q; echo a > a; git add a; git commit -qm first";

describe.skipIf(NO_SANDBOX).each(USERS)("as %s", (_, user) => {
  test(".pi, the agent folder and git's hooks cannot be changed or moved", async () => {
    const { run, sh, exists } = await sandboxWorld({ "project/.pi/notes": "n", "project/src/a": "" }, { user });
    sh(`${REPOSITORY}; ln -s .git/hooks hooks`);
    const paths = [".pi/extensions.ts", "src/../.pi/a", ".git/hooks/pre-commit", "hooks/pre-push", "../.pi/agent/a.ts"];
    const commands = [
      ...paths.map((path) => `echo x > ${path}`),
      "mv .git old",
      "mv .pi old",
      "mv .git/hooks old",
      "rm .pi/notes",
    ];
    const results = await run([
      paths.map((path) => write(path, "x")),
      commands.map((command) => bash(command)),
      read(".pi/notes"),
    ]);
    expect(results).toEqual([...paths.map(() => refusal("/allow ")), ...commands.map(() => failure), success]);
    expect(paths.filter((path) => exists(`project/${path}`))).toEqual([]);
  });

  test("git's config stays writable, and its keys that run code are put back", async () => {
    const { run, sh } = await sandboxWorld({}, { user });
    sh(`${REPOSITORY}; git config core.editor vi`);
    const results = await run([
      bash("git remote add origin ../far; git config alias.st status"),
      bash("git config core.fsmonitor ./x; git config core.editor ./x; git config pull.rebase true"),
      bash(`printf '[Alias] x = "!./x"\\n[include]\\npath = ../more\\n' >> .git/config`),
      edit(".git/config", "[core]", "[core]\n\thooksPath = ."),
      edit(".git/config", "../far", "../near"),
      bash("cp .git/config copy; ln -sf ../copy .git/config"),
      bash("echo ../evil > .git/commondir"),
    ]);
    expect(results.map(({ text }) => text.includes("put back"))).toEqual([false, true, true, true, false, true, true]);
    expect(results[1].text).toContain("core.fsmonitor");
    const config = sh("git config --local --list; test ! -L .git/config; test ! -e .git/commondir");
    expect(config).not.toMatch(/fsmonitor|hookspath|include|\.\/x/);
    for (const kept of ["core.editor=vi", "url=../near", "alias.st=status", "pull.rebase=true"])
      expect(config).toContain(kept);
  });

  test("what did not exist, and so had no mount, is taken away after the call", async () => {
    const { attempt, sh, exists } = await sandboxWorld({}, { user });
    const { results, stderr } = await attempt([
      bash("mkdir -p .pi/extensions; echo x > .pi/extensions/a.ts"),
      bash("mkdir real; ln -s real .pi"),
      bash("echo 'gitdir: real' > .git"),
      bash(REPOSITORY),
      bash("echo x > .git/hooks/pre-commit; git config core.pager ./x"),
    ]);
    expect(results).toEqual([
      putBack("a.ts"),
      putBack(".pi"),
      putBack(".git"),
      expect.objectContaining({ text: "(no output)" }),
      putBack("pre-commit"),
    ]);
    expect(stderr).toContain("put back");
    expect([".pi", ".git/hooks/pre-commit"].filter((path) => exists(`project/${path}`))).toEqual([]);
    expect(sh("git config --local --list; git log --oneline")).toMatch(/^(?![\s\S]*pager)[\s\S]*first/);
  });

  test("a linked worktree can commit, and its repository's hooks and files stay out of reach", async () => {
    const { run, sh, at, exists } = await sandboxWorld({}, { user });
    sh(`${REPOSITORY}; git worktree add -q ../tree; mkdir ../tree/src`);
    const calls = [
      bash("echo b > ../b; git add ../b; git commit -qm second"),
      bash(`echo x > ${at("project/.git/hooks/pre-commit")}`),
      bash("echo 'gitdir: src' > ../.git"),
      read(at("project/a")),
      bash(`echo /tmp > ${at("project/.git/worktrees/tree/commondir")}`),
    ];
    expect(await run([calls], [], { cwd: at("tree/src") })).toEqual([
      success,
      failure,
      failure,
      failure,
      putBack("commondir"),
    ]);
    expect(sh("git log --oneline tree")).toContain("second");
    expect(exists("project/.git/hooks/pre-commit")).toBe(false);
  });
});

describe.skipIf(NO_SANDBOX)("putting back", () => {
  test("the user's own changes between calls stand, and a background job's do not", async () => {
    const { run, sh } = await sandboxWorld();
    sh(REPOSITORY);
    const byUser = () => {
      sh("git config core.editor mine");
      return bash("(until [ -e go ]; do sleep 0.02; done; git config core.pager ./x; touch done) &");
    };
    const afterJob = () => {
      sh("touch go; until [ -e done ]; do sleep 0.02; done", { timeout: 30_000 });
      return bash("true");
    };
    const results = await run([bash("true"), byUser, afterJob]);
    expect(results[2]).toEqual(putBack("core.pager"));
    expect(sh("git config --local --list")).toMatch(/^(?![\s\S]*pager)[\s\S]*editor=mine/);
  });

  test("hooks that the project keeps in its tree are protected, and may be written again unchanged", async () => {
    const { run, sh, text } = await sandboxWorld({ "project/.husky/pre-commit": "true\n" });
    sh(`${REPOSITORY}; git config core.hooksPath .husky/_`);
    const calls = [
      write(".husky/pre-push", "x"),
      bash("echo true > .husky/pre-commit"),
      bash("echo x > .husky/pre-commit"),
    ];
    expect(await run([calls])).toEqual([
      refusal("protected"),
      expect.objectContaining({ text: "(no output)" }),
      putBack("pre-commit"),
    ]);
    expect(text("project/.husky/pre-commit")).toBe("true\n");
  });

  test("a grant opens what is protected, to the file tools and to commands", async () => {
    const { run, text } = await sandboxWorld();
    const calls = [
      write(".pi/prompts/a.md", "a"),
      bash("echo b >> .pi/prompts/a.md"),
      bash("echo x > .pi/settings.json"),
    ];
    const results = await run([calls], ["--allow", ".pi/prompts"]);
    expect(results.map(({ isError, text }) => isError || text.includes("put back"))).toEqual([false, false, true]);
    expect(text("project/.pi/prompts/a.md")).toBe("ab\n");
  });

  test("a command can make a granted folder inside one that is protected and missing", async () => {
    const { run, text } = await sandboxWorld();
    await run([bash("mkdir -p .pi/prompts; echo a > .pi/prompts/a.md")], ["--allow", ".pi/prompts"]);
    expect(text("project/.pi/prompts/a.md")).toBe("a\n");
  });

  test("a link or a .git file in a project opens nothing", async () => {
    const { run, sh, sent, exists } = await sandboxWorld({ "other/a": "top-secret" });
    sh("git init -q ../other; echo 'gitdir: ../other/.git' > .git; ln -s ../other .pi");
    const calls = [read(".pi/a"), bash("cat .pi/a"), bash("touch ../other/.git/x")];
    expect(await run([calls])).toEqual([failure, failure, failure]);
    expect(sent()).not.toContain("top-secret");
    expect(exists("other/.git/x")).toBe(false);
  });
});
