// What is hidden answers "Permission denied", so that no program concludes that it is gone.
import { describe, expect, test } from "vitest";
import { withDriveLetter } from "../../src/disk/paths.ts";
import { bash, read, refusal, success, tool } from "../tools/support.ts";
import { failure, NO_SANDBOX, ORDINARY_USERS, quiet, REPOSITORY, sandboxWorld, saying } from "./support.ts";

describe.skipIf(NO_SANDBOX).each(ORDINARY_USERS)("as %s", (_, user) => {
  test("hidden folders keep their names, also one that appears later, and every look at them is told", async () => {
    const histories = [".histfile", ".zsh_sessions/a.history", ".psql_history", ".python_history"];
    const files = Object.fromEntries(["code/x/a", "notes.txt", ...histories].map((path) => [path, "top-secret"]));
    const { run, sh, sent } = await sandboxWorld(files, { user });
    const later = () => {
      sh("mkdir ~/later; echo top-secret > ~/later/a");
      return bash("cat ~/later/a");
    };
    const results = await run([
      bash("ls .."),
      bash("grep -r top ~/code"),
      bash("grep -rs top ~/code ~/notes.txt; true"),
      bash("cat ../code/x/a"),
      later,
      bash("cat ~/absent"),
      bash("mkdir b && cd b && ls .. && cd .."),
      histories.map((path) => bash(`cat ~/${path}`)),
    ]);
    expect(results).toEqual([
      saying(/^code\nnotes.txt\nproject\n[\s\S]*The sandbox denies reading/),
      refusal("Permission denied"),
      saying("/allow-read"),
      refusal("Permission denied"),
      refusal("Permission denied"),
      expect.objectContaining({ text: expect.not.stringContaining("sandbox") }),
      quiet,
      ...histories.map(() => refusal("hidden")),
    ]);
    expect(sent()).not.toContain("top-secret");
  });

  test("a write to what is hidden names the grant to write, also through a link", async () => {
    const { run, sh } = await sandboxWorld({ "notes/a": "old" }, { user });
    sh("ln -s ../notes link; echo new > mine");
    const commands = ["echo >link/a", "echo >link/b", "cp mine link/", "tee link/a <mine", "sed -i s/o/0/ link/a"];
    const edit = tool("edit", { path: "link/a", edits: [{ oldText: "old", newText: "new" }] });
    const writes = [...commands.map((one) => bash(one)), tool("write", { path: "link/a", content: "" }), edit];
    const results = await run([writes, bash("cp link/a mine")]);
    expect(results).toEqual([...writes.map(() => refusal("(or --allow /")), refusal("--allow-read")]);
  });

  test("prune and gc leave the other worktrees alone, even one that is hidden or new", async () => {
    const { run, sh } = await sandboxWorld({}, { user, settings: { rein: { hide: ["~/far"] } } });
    sh(
      `${REPOSITORY}; git worktree add -q ../side; git worktree add -q ../far/away; echo b > ../side/b; git -C ../side add b`,
    );
    const prune = bash("git worktree prune -v && git -c gc.worktreePruneExpire=now gc -q --prune=now && cat ../side/b");
    const later = () => {
      sh("git worktree add -q ../trees/new");
      return prune;
    };
    expect(await run([prune, later, bash("touch ../side/c")])).toEqual([saying(/^b\n$/), saying(/^b\n$/), failure]);
    expect(sh("git worktree list | wc -l; git -C ../side diff --cached --stat")).toMatch(/^4\n b \|/);
  });

  test("commands follow the project's path when its folder is replaced", async () => {
    const { run, sh, text } = await sandboxWorld({ "project/a": "old" }, { user });
    const replaced = () => {
      sh("cd ..; mv project old; mkdir project; printf new > project/a");
      return bash("cat a; echo b > b");
    };
    expect(await run([bash("cat a"), replaced])).toEqual([saying(/^old$/), saying(/^new$/)]);
    expect(text("project/b")).toBe("b\n");
  });

  test("what rein.hide matches is hidden from the workspace's root on, and stays in a commit", async () => {
    const hidden = [".env", ".env.local", "api/deep/.env", "private/key"];
    const files = Object.fromEntries(hidden.map((path) => [`project/${path}`, "plain words"]));
    const settings = { rein: { hide: [".env*", "!.env.example", "private/"] } };
    const { run, sh, at, sent } = await sandboxWorld({ ...files, "project/.env.example": "shown" }, { user, settings });
    sh(`printf '.env\\n.env.local\\n' > .gitignore; ${REPOSITORY}`);
    const calls = [
      ...hidden.flatMap((path) => [read(`../${path}`), bash(`cat ../${path}`)]),
      bash("cat ../.env.example"),
      bash("echo b > ../a; git commit -qam second"),
    ];
    expect(await run([calls], [], { cwd: at("project/api") })).toEqual([
      ...hidden.flatMap(() => [refusal("hidden"), refusal("hidden")]),
      quiet,
      success,
    ]);
    expect(sent()).not.toContain("plain words");
    expect(sh("git show --stat --format=%s")).toMatch(/^second\n\n a \| 2 \+-\n 1 file/);
  });
});

test.skipIf(NO_SANDBOX)("a project can read what it links, and no link opens personal folders or secrets", async () => {
  const lib = (name, sign = "package.json") => ({ [`${name}/${sign}`]: "{}", [`${name}/src/a`]: name });
  const { run, sh, at, sent } = await sandboxWorld({
    ...Object.assign({}, ...["linked", "filed", "deeper", "unrelated"].map((name) => lib(name))),
    ...lib("python", "pyproject.toml"),
    ...lib("go", "go.mod"),
    ...lib("crate", "Cargo.toml"),
    "filed/package.json": { dependencies: { deeper: "link:../deeper" } },
    "linked/.env": "top-secret",
    "Documents/src/a": "top-secret",
    "plain/src/a": "top-secret",
    "project/package.json": {
      dependencies: { a: "file:../filed", b: "file:../Documents", c: "file:../plain", d: "file:~/.ssh" },
    },
    "project/go.work": "go 1.22\r\n\r\nuse (\r\n\t.\r\n\t../go // ours\r\n)\r\n",
    "project/crates/one/Cargo.toml": '[dependencies]\ncrate = { path = "../../../crate" }\n',
    ".ssh/src/a": "top-secret",
    ".ssh/package.json": "{}",
  });
  const site = ".venv/lib/python3.12/site-packages";
  sh(`git init -q ../Documents; mkdir -p node_modules/@us ${site}; ln -s ../../../linked node_modules/@us/linked
    echo ${at("python/src")} > ${site}/_python.pth
    (mkdir ../origin; cd ../origin; ${REPOSITORY}); git clone -qsn ../origin clone; mv clone/.git .`);
  const [open, shut] = [
    ["linked", "filed", "deeper", "python", "go", "crate"],
    ["unrelated", "Documents", "plain", ".ssh"],
  ];
  const results = await run([
    [...open, ...shut].map((name) => bash(`cat ../${name}/src/a`)),
    bash("git show HEAD:a"),
    bash("cat ../linked/.env"),
    bash("touch ../linked/b"),
    bash("ln -s ../../unrelated node_modules/unrelated"),
    bash("cat node_modules/unrelated/src/a"),
  ]);
  expect(results).toEqual([
    ...open.map(() => quiet),
    ...shut.map(() => failure),
    quiet,
    failure,
    failure,
    success,
    failure,
  ]);
  expect(sent()).not.toContain("top-secret");
});

test("the shells of Windows spell a drive as a folder", () => {
  const paths = ["/c/Users/x", "/cygdrive/d/a", "/mnt/c", "/code/x", "c/x"];
  expect(paths.map(withDriveLetter)).toEqual(["C:/Users/x", "D:/a", "C:/", "/code/x", "c/x"]);
});
