import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkRepoPattern, isRepoAllowed } from "../../src/hosted/checkouts/repos.ts";
import { writeFiles } from "../support/scratch.ts";
import { GIT_PASSWORD, git, gitHost } from "./services.ts";
import { bash, cluster, hasQueue, hasSandbox, heard, hosting, tool } from "./support.ts";

const FILES = { "a.txt": "one\n", ".gitignore": "ignored/\n.env\n", "AGENTS.md": "Mind the gap.\n" };
const OPERATORS_HABITS = "[core]\n\tautocrlf = true\n[safe]\n\tbareRepository = explicit\n";
const postgres = cluster();

async function withRepo(database, flags = [], launch = {}, files = FILES) {
  const site = await hosting(database);
  const host = await gitHost(site.home, files);
  appendFileSync(join(site.home, ".gitconfig"), OPERATORS_HABITS);
  const server = await site.site([], ["--repos", host.pattern, ...flags], launch);
  const alice = await site.user(server, "alice");
  async function checkout(fields = { repo: host.repo }) {
    const made = await alice.send("POST", "/sessions", fields);
    expect(made.status, made.text).toBe(201);
    const at = (method, path, body) => alice.send(method, `/sessions/${made.id}/${path}`, body);
    return {
      ...alice.session(made.id),
      at,
      run: async (command) => (await alice.session(made.id).ask(bash(command))).text.trim(),
    };
  }
  return { site, host, alice, checkout };
}

test.each([
  ["https://git.test/team/app", true],
  ["https://git.test/team/app.git/", true],
  ["git@git.test:deep/a/b.git", true],
  ["https://eu.forge.test/x", true],
  ["https://git.test/team/app/../../other/app", false],
  ["https://git.test/team/..", false],
  ["https://git.test/team/%2e%2e", false],
  ["https://git.test/team/a/b", false],
  ["https://git.test/teams/app", false],
  ["https://git.test/team/app?x", false],
  ["https://git.test/team/app\n", false],
  ["https://git.test@evil.test/team/app", false],
  ["https://evil.test/.forge.test/x", false],
  ["git@git.test:deep/../a", false],
  ["/srv/app", false],
])("the repository %j is allowed: %s", (url, isAllowed) => {
  const patterns = ["https://git.test/team/*", "git@git.test:deep/**", "https://**.forge.test/x.git"];
  expect(isRepoAllowed(url, patterns)).toBe(isAllowed);
});

test("a pattern with a password, or one that is no URL, is refused", () => {
  expect(() => checkRepoPattern("https://me:word@git.test/*")).toThrow(/^Leave the login out of https:..git.test/);
  expect(() => checkRepoPattern("github.com/acme/*")).toThrow("is not a git URL");
});

for (const [kind, database] of [["on files"], ["on Postgres", postgres]]) {
  describe.skipIf(!hasSandbox || (database && !hasQueue))(`a session with a repository, ${kind}`, () => {
    test("has a checkout of its own, and gives files, a patch and a branch", async () => {
      const { site, host, alice, checkout } = await withRepo(database);
      const refusal = async (fields) => (await alice.send("POST", "/sessions", fields)).status;
      expect(await refusal({ repo: `${host.url}/other/app.git` })).toBe(403);
      expect(await refusal({ repo: host.repo, ref: "absent" })).toBe(400);
      expect(await refusal({ repo: host.repo, ref: "--upload-pack=x" })).toBe(400);
      const [one, other] = [await checkout(), await checkout({ repo: host.repo, ref: "v1" })];
      expect(await one.at("GET", "patch")).toMatchObject({ status: 200, text: "" });
      expect((await one.at("POST", "push")).status).toBe(409);

      await Promise.all([one.at("PUT", "files/docs/ü b.txt", "uploaded\n"), one.at("PUT", "files/.env", "PORT=1\n")]);
      for (const [path, status] of [
        ["a.txt/x", 409],
        ["docs", 409],
        ["git~1/x", 409],
        [".git/config", 400],
        ["..%2Fx", 400],
        ["a%0Ab", 400],
        ["a%0D", 400],
        ["%1B[2J/a", 400],
      ])
        expect((await one.at("PUT", `files/${path}`, "x")).status, path).toBe(status);
      const seen = await one.run(
        "pwd; git describe; cat .env docs/*; echo two >> a.txt; git commit -qam Two; printf '\\0\\1' > blob; mkdir ignored; touch ignored/x",
      );
      expect(seen).toBe("/workspace\nv1\nPORT=1\nuploaded");
      expect(site.requests[0].text).toContain("Mind the gap.");
      expect(await other.run("cat a.txt; cat .git/config ~/.git*; env")).not.toMatch(RegExp(`two|${GIT_PASSWORD}`));

      expect((await one.at("GET", "files/a.txt")).text).toBe("one\ntwo\n");
      expect((await one.at("GET", "files/ignored/x")).status).toBe(404);
      expect((await one.at("DELETE", "files/AGENTS.md")).status).toBe(200);
      const paths = (await one.at("GET", "files")).files.map(({ path }) => path);
      expect(paths).toEqual([".env", ".gitignore", "a.txt", "blob", "docs/ü b.txt"]);
      execFileSync("git", ["apply", "--index"], { cwd: host.work, input: (await one.at("GET", "patch")).text });

      expect((await one.at("POST", "push", { branch: "main" })).status).toBe(409);
      const { branch } = await one.at("POST", "push", { branch: "fix" });
      expect(host.git("rev-parse", `${branch}^{tree}`)).toBe(git(host.work, "write-tree"));
      expect(host.git("ls-tree", "--name-only", branch)).not.toContain(".env");
      expect(await one.run("git status --short; ls ignored; echo three >> a.txt")).toBe("x");
      expect((await one.at("POST", "push", { branch, message: "Three" })).status).toBe(200);
      expect(host.git("log", "--format=%an %cn %s", `main..${branch}`).split("\n")).toEqual([
        "alice alice Three",
        "alice alice Apply the changes of a Rein session",
        "alice alice Two",
      ]);
      expect((await other.at("POST", "push", { branch })).status).toBe(409);
      host.git("branch", "--force", branch, "main");
      expect((await one.at("POST", "push", { branch })).status).toBe(409);
    });

    test("says so where git cannot add a step's files, and gives no patch without them", async () => {
      const session = await (await withRepo(database)).checkout();
      await session.run("echo two > a.txt; git init -q inner; touch inner/b.txt");
      expect(await session.at("GET", "patch")).toMatchObject({ status: 409, text: expect.stringContaining("inner/") });
      await session.run("rm -rf inner/.git");
      expect((await session.at("GET", "patch")).text).toMatch(/\+two.*inner\/b.txt/s);
    });

    test("gives out no file, patch or branch that a command has put a secret into", async () => {
      const secret = "correct horse/battery";
      const flags = ["--secret", "LOGIN", "--secret", "KNOWN"];
      const { site, host, alice, checkout } = await withRepo(database, flags, {
        env: { LOGIN: secret, KNOWN: "Mind the gap" },
      });
      const session = await checkout();
      const push = () => session.at("POST", "push", { branch: "fix" });
      async function expectRefused(answer, place) {
        const { status, text, error } = await answer;
        expect([status, text.includes(secret)]).toEqual([409, false]);
        expect(error).toMatch(RegExp(`^${place} holds the secret LOGIN`));
      }
      await session.run('mkdir conf; printf "\\0token=%s" "$LOGIN" > "conf/my rc"; echo "$LOGIN" > a.txt');
      expect(site.requests[0].text).toMatch(/You cannot push.*values of LOGIN, KNOWN out of/);
      await expectRefused(session.at("GET", "files/conf/my rc"), "conf/my rc");
      await expectRefused(session.at("GET", "patch"), "a.txt");
      await expectRefused(push(), "a.txt");
      expect((await session.command("get_diff")).text).toContain("+[masked-secret-");

      expect(await session.run("git log --format=%s; git add conf; git commit -qm Add; git rm -rq conf")).toBe("Start");
      await session.run("echo two > a.txt; echo More >> AGENTS.md");
      expect((await session.at("GET", "patch")).text).toContain("+two");
      await expectRefused(push(), "conf/my rc");
      await session.run('git reset -q HEAD~; git commit -qam "Use $LOGIN"');
      await expectRefused(push(), "The message of commit \\w+");
      expect(host.git("branch")).toBe("* main");
      // The repository had the other value in AGENTS.md before.
      await session.run('git commit -q --amend -m Two; echo "$LOGIN" > .env');
      expect((await push()).status).toBe(200);

      const plain = await alice.newSession();
      await plain.ask(bash(`node -p 'encodeURIComponent(process.env.LOGIN)' > url.txt`));
      await expectRefused(alice.send("GET", `/sessions/${plain.id}/files/url.txt`), "url.txt");
    });

    test("masks a secret in the name of a file, and stores no branch that is named after one", async () => {
      const secret = "correct-horse-battery";
      const { alice, checkout } = await withRepo(database, ["--secret", "LOGIN"], { env: { LOGIN: secret } });
      const [session, plain] = [await checkout(), await alice.newSession()];
      const expectMasked = ({ text }) => expect(text).toMatch(RegExp(`^(?!.*${secret}).*key-\\[masked-secret-`, "s"));
      for (const one of [session, plain]) {
        await one.ask(bash('touch "key-$LOGIN"'));
        expectMasked(await alice.send("GET", `/sessions/${one.id}/files`));
        expectMasked(await one.command("get_files", { query: "key" }));
      }
      for (const type of ["get_diff", "undo", "redo"]) expectMasked(await session.command(type));
      expect(await session.run('git switch -qc "$LOGIN"')).toContain("name of a branch holds a secret");
      expect((await session.at("GET", "export")).text).not.toContain(secret);
    });

    test("keeps the user's uploads through undo and redo", async () => {
      const session = await (await withRepo(database)).checkout();
      const look = "ls -A | xargs; cat a.txt";
      await session.run("touch first");
      await session.run("touch second; echo agent > a.txt");
      await session.at("PUT", "files/a.txt", "user\n");
      await session.at("PUT", "files/.env", "PORT=1\n");
      await session.at("DELETE", "files/AGENTS.md");
      expect((await session.command("undo", { dryRun: true, overwrite: "edited" })).data).toMatchObject({
        restored: [{ path: "a.txt" }, { path: "second" }],
        edited: [],
      });
      expect((await session.command("undo")).data).toMatchObject({ restored: [{ path: "second" }], edited: ["a.txt"] });
      expect((await session.command("undo")).data.restored).toEqual([{ path: "first", change: "deleted" }]);
      await session.at("PUT", "files/notes", "mine");
      for (const path of ["first", "second"])
        expect((await session.command("redo")).data.restored).toEqual([{ path, change: "created" }]);
      expect((await session.command("redo")).error).toBe("There is nothing to redo.");
      expect(await session.run(look)).toBe(".env .git .gitignore a.txt first notes second\nuser");
      expect((await session.at("GET", "patch")).text).not.toContain(".env");
    });

    test("as a job, works until its check passes in the checkout, and fails if it never does", async () => {
      const { host, alice } = await withRepo(database);
      async function job(until) {
        const { id } = await alice.send("POST", "/jobs", {
          prompt: "start",
          repo: host.repo,
          until,
          budget: { maxTurns: 4 },
        });
        return alice.send("GET", `/runs/${id}?wait=60`);
      }
      // The model obeys what the failed check prints.
      const done = await job(`grep two a.txt || { echo; echo '${bash("echo two >> a.txt")}'; exit 1; }`);
      expect(done).toMatchObject({ state: "done", result: { check: { passed: true, rounds: 2 } } });
      expect((await alice.send("GET", `/sessions/${done.sessionId}/patch`)).text).toContain("+two");
      expect(await job("false")).toMatchObject({ state: "failed", result: { check: { passed: false } } });
    });

    test("can be compared, undone and forked, also after its repository was destroyed", async () => {
      const { site, checkout } = await withRepo(database);
      const session = await checkout();
      await session.ask(tool("write", { path: "b.txt", content: "new\n" }));
      await session.run("git rm -q a.txt; git switch -qc side; git commit -qm Gone");
      const diff = async (scope) => (await session.command("get_diff", { scope })).data.files;
      expect(await diff()).toMatchObject([
        { path: "a.txt", change: "deleted", patch: expect.stringContaining("-one") },
        { path: "b.txt", change: "created", patch: expect.stringContaining("+new") },
      ]);
      expect(await diff("prompt")).toMatchObject([{ path: "a.txt" }]);

      expect((await session.command("get_files", { query: "b.t" })).text).toContain("b.txt");

      const { messages } = (await session.command("get_fork_messages")).data;
      const look = "ls | xargs; git log -1 --format=%s";
      const before = await checkout({ fork: session.id, entryId: messages[1].entryId });
      expect(await before.run(look)).toBe("AGENTS.md a.txt b.txt\nStart");
      expect(site.requests.at(-1).text).toMatch(/^(?!.*git rm).*b\.txt/s);
      expect(await (await checkout({ fork: session.id })).run(look)).toBe("AGENTS.md b.txt\nGone");

      expect((await session.command("undo")).data).toMatchObject({ restored: [{ path: "a.txt" }], git: ["HEAD"] });
      expect((await session.at("GET", "files/a.txt")).text).toBe("one\n");
      expect((await session.command("redo")).success).toBe(true);
      expect(await session.run("rm -rf .git b.txt")).toContain("could not be saved");
      expect((await session.at("GET", "patch")).status).toBe(409);
      await session.command("undo");
      expect(await session.run(`${look}; git branch --show-current`)).toBe("AGENTS.md b.txt\nGone\nside");
    });
  });
}

describe.skipIf(!hasSandbox)("a checkout", () => {
  test("keeps its merge, index and stashes through an upload, and its stashes through a push", async () => {
    const session = await (await withRepo()).checkout();
    const stashes = "for n in 1 2; do echo $n > a.txt; git stash -q; done";
    const sides = "git switch -qc '機能\u3000追加'; echo o > a.txt; git commit -qam O; git switch -q -; echo m > a.txt";
    await session.run(`${stashes}; ${sides}; git commit -qam M; git merge -; touch b c; git add b`);
    await session.at("DELETE", "files/c");
    await session.at("PUT", "files/c/d", "");
    expect(await session.run("git status --short; git merge --abort; touch e")).toBe("UU a.txt\nA  b\n?? c/");
    expect((await session.at("POST", "push")).status).toBe(200);
    expect(await session.run("git status --short; git stash list | wc -l")).toBe("2");
  });

  test("keeps its ignored files when a prompt that changed the rules is undone", async () => {
    const session = await (await withRepo()).checkout();
    await session.run("mkdir ignored; touch ignored/x .env");
    await session.run("echo > .gitignore; touch new; git add --all; git commit -qm All");
    await session.command("undo");
    expect(await session.run("git status --short --ignored")).toBe("!! .env\n!! ignored/");
  });

  test("keeps an upload that git comes to ignore, and pushes no commit that holds one", async () => {
    const { host, checkout } = await withRepo();
    const session = await checkout();
    await session.run("touch earlier; git status");
    await session.at("PUT", "files/data.csv", "1,2\n");
    await session.run("rm earlier");
    await session.at("PUT", "files/.env", "PORT=1\n");
    await session.run("echo data.csv > .gitignore; git add --all; git commit -qm Scaffold");
    expect(await (await checkout({ fork: session.id })).run("cat data.csv")).toBe("1,2");
    const refusal = { status: 409, error: expect.stringContaining("A commit holds .env") };
    expect(await session.at("POST", "push", { branch: "fix" })).toMatchObject(refusal);
    await session.at("DELETE", "files/.env");
    expect(await session.at("POST", "push", { branch: "fix" })).toMatchObject(refusal);
    await session.run("git reset -q HEAD~");
    await session.at("POST", "push", { branch: "fix" });
    expect(host.git("log", "--format=", "--name-only", "main..fix")).toBe(".gitignore");
  });

  test("pushes with a new message after a refusal, and again to a branch that was deleted", async () => {
    const { host, checkout } = await withRepo();
    const session = await checkout();
    await session.run("touch b");
    expect((await session.at("POST", "push", { branch: "main", message: "Wrong" })).status).toBe(409);
    await session.at("POST", "push", { branch: "fix", message: "Right" });
    host.git("branch", "-D", "fix");
    await session.run("touch c");
    await session.at("POST", "push", { branch: "fix", message: "More" });
    expect(host.git("log", "--format=%s", "main..fix")).toBe("More\nRight");
  });

  test("converts the line endings of uploads and downloads as its .gitattributes say", async () => {
    const files = { ...FILES, ".gitattributes": "a.txt text\n*.bat eol=crlf\n", "run.bat": "rem\n" };
    const session = await (await withRepo(undefined, [], {}, files)).checkout();
    expect((await session.at("GET", "files/run.bat")).text).toBe("rem\r\n");
    await session.at("PUT", "files/a.txt", "one\r\ntwo\r\n");
    await session.at("PUT", "files/raw", "kept\r\n");
    expect((await session.at("GET", "patch")).text).toMatch(/\n one\n\+two\n.*\+kept\r\n$/s);
  });

  test("tells the model which repositories inside it do not reach the user", async () => {
    const files = { ...FILES, ".gitmodules": '[submodule "my lib"]\n\tpath = my lib\n\turl = ../lib.git\n' };
    const { site, checkout } = await withRepo(undefined, [], {}, files);
    const session = await checkout();
    const nest = (name) => `git init -q '${name}'; cd '${name}'; touch x; git add x; git commit -qm X`;
    expect(await session.run(nest("my lib"))).toBe("(no output)");
    expect(site.requests[0].text).toContain("changes inside them never reach the user");
    expect(await session.run(nest("web"))).toContain("web is a git repository of its own");
    expect((await session.at("POST", "push")).status).toBe(409);
    await session.run("rm -rf web/.git");
    expect((await session.at("GET", "patch")).text).toContain("b/web/x");
  });
});

describe.skipIf(!hasSandbox || !hasQueue)("an operator's job on a git URL", () => {
  test("has the repository's line endings, and is told of files that its patch would lack", async () => {
    const { site, host } = await withRepo(postgres);
    const nest = "git init -q web; git -C web -c user.name=A -c user.email=a@b.test commit -q --allow-empty -m X";
    const prompt = [bash("cat -A a.txt"), bash(nest), bash("rm -rf web")].join("\n");
    const id = (await site.jobs("submit", prompt, "--workspace", host.repo)).stdout.trim();
    expect((await site.jobs("wait", id)).code).toBe(0);
    const [content, nested] = heard(site.requests.at(-1)).results;
    expect(content.trim()).toBe("one$");
    expect(nested).toContain("web is a git repository of its own");
  });
});

describe.skipIf(!hasSandbox)("a user's own workspace", () => {
  test("is at /workspace, where paths that an earlier release wrote into files still lead", async () => {
    const site = await hosting();
    const alice = await site.user(await site.site(), "alice");
    writeFiles(alice.workspace, {
      "AGENTS.md": "Mind the gap.",
      run: `echo ran > new && ln new ${alice.workspace}/out`,
    });
    const session = await alice.newSession();
    const at = (method, path) => alice.send(method, `/sessions/${session.id}/${path}`);
    const { text } = await session.ask([bash("sh run; pwd"), tool("read", { path: "out" })].join("\n"));
    expect(text).toMatch(/^\/workspace\s+ran\s*$/);
    expect(site.requests[0].text).toContain("Mind the gap.");
    expect((await at("GET", "export")).text + site.requests.at(-1).text).not.toContain(site.home);

    writeFiles(alice.workspace, { "odd\nname": "made by a command" });
    expect((await at("GET", "files/odd%0Aname")).text).toBe("made by a command");
    expect((await at("DELETE", "files/odd%0Aname")).status).toBe(200);
  });
});

describe.skipIf(!hasSandbox)("a profile", () => {
  test("sets a checkout up once, with secrets that the model and the log never hold", async () => {
    const secret = "correct horse battery";
    const setup = 'test -e ready || { echo "no $LOGIN"; exit 3; }; echo "$LOGIN" >> ~/runs';
    const { site, checkout } = await withRepo(undefined, ["--setup", setup, "--secret", "LOGIN"], {
      env: { LOGIN: secret },
    });
    const session = await checkout();
    expect((await session.ask("go")).error).toMatch(/ended with code 3:\nno \[masked-secret/);
    expect(site.requests).toEqual([]);
    await session.at("PUT", "files/ready", "");
    await session.run("env");
    expect(await session.run('wc -l < ~/runs; cat ~/runs; printf %s "$LOGIN" | wc -c')).toMatch(
      /^1\n\[masked-secret-\w+\]\n21$/,
    );
    const shown = [(await session.at("GET", "export")).text, ...site.requests.map(({ text }) => text)];
    expect(shown.join()).not.toContain(secret);
    expect((await site.rein(["serve", "--secret", "ABSENT"])).stderr).toContain("secret ABSENT is not set");
  });

  test("limits the memory and the processes of a session's commands together", async () => {
    const { checkout } = await withRepo(undefined, ["--max-memory", "100", "--max-processes", "60"]);
    const session = await checkout();
    const hold = (megabytes) => `node -e 'const held = Buffer.alloc(${megabytes}e6, 1); setTimeout(() => held, 20000)'`;
    expect(await session.run(`${hold(60)} & ${hold(60)}; echo survived`)).toMatch(
      /^\[All .* limit of 100 MB of memory/,
    );
    expect(await session.run("for n in $(seq 100); do sleep 20 & done; wait")).toContain("limit of 60 processes");
    expect(await session.run("ls -d /proc/[0-9]* | wc -l; touch /dev/x; echo fine")).toMatch(
      /^\d\n.*Read-only.*\nfine$/,
    );
  });
});

describe.skipIf(!hasSandbox || !hasQueue)("a worker with another data folder", () => {
  test("takes a checkout over, and says that it cannot have a user's workspace", async () => {
    const site = await hosting(postgres);
    const host = await gitHost(site.home, FILES);
    const flags = ["--repos", host.pattern, "--setup", "mkdir ignored"];
    const [server, first] = await Promise.all([site.serve(flags), site.worker(flags)]);
    const alice = await site.user(server, "alice");
    const plain = await alice.newSession();
    const { id } = await alice.send("POST", "/sessions", { repo: host.repo });
    await alice.send("PUT", `/sessions/${plain.id}/files/in/b.txt`, "sent");
    await plain.ask(tool("write", { path: "notes.txt", content: "kept" }));
    expect(readFileSync(join(alice.workspace, "in/b.txt"), "utf8")).toBe("sent");
    expect((await alice.send("GET", `/sessions/${plain.id}/files`)).files).toHaveLength(2);
    writeFiles(site.cwd, { "host.txt": "private" });
    await plain.ask(bash(`ln -s ${site.cwd}/host.txt link; ln -s $PWD/notes.txt latest`));
    expect((await alice.send("GET", `/sessions/${plain.id}/files/latest`)).text).toBe("kept");
    expect((await alice.send("GET", `/sessions/${plain.id}/files/link`)).status).toBe(404);
    const work =
      "echo 2 > a.txt; git stash -q; git switch -qc b; touch b; git add b; git commit -qm B; git switch -q -; ln -s b c";
    await alice.session(id).ask(bash(work));

    first.child.kill("SIGKILL");
    rmSync(join(site.dataDir, "checkouts"), { recursive: true });
    // The branch has moved on since the session began.
    git(host.work, "commit", "--allow-empty", "--message=Later");
    host.git("fetch", host.work, "main:main");
    const second = await site.worker([...flags, "--data-dir", join(site.home, "elsewhere")]);
    const look = "git log --format=%s b; git stash pop -q; git status --short; ls -d ignored";
    expect((await alice.session(id).ask(bash(look))).text.trim()).toBe("B\nStart\n M a.txt\n?? c\nignored");
    for (const session of [plain, await alice.newSession()])
      expect(await session.ask(bash("ls"))).toMatchObject({
        ok: false,
        error: expect.stringContaining("another data folder"),
      });
    expect(second.output.stderr).toContain("--data-dir");
  });
});
