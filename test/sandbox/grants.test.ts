// The grant that a denial names works the first time, and opens no more than it says.
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { editor } from "../rpc/acp-editor.ts";
import { rpc } from "../rpc/support.ts";
import { bash, read, refusal, success, tool, write } from "../tools/support.ts";
import { failure, has, NO_SANDBOX, ORDINARY_USERS, quiet, REPOSITORY, sandboxWorld, saying } from "./support.ts";

const flagsIn = (results) => results.flatMap(({ text }) => /\(or (--\S+) '?(.+?)'?\)\.\]/.exec(text)?.slice(1) ?? text);

describe.skipIf(NO_SANDBOX).each(ORDINARY_USERS)("as %s", (_, user) => {
  test("for a path that does not exist, or needs a file beside it", async () => {
    const { run, sh, at, text } = await sandboxWorld(
      { "lib/a": "one\n", "lib/b": "one\n", "lib/Cargo.lock": "", ".config/git/ignore": "" },
      { user },
    );
    sh(REPOSITORY);
    const grants = {
      "git worktree add -q ../fix": "fix",
      "git config --global pull.rebase true": ".gitconfig",
      "echo new > ~/new": "new",
      'mkdir -p "$HOME/two words/below"': "two words",
      "mkdir ~/.config/tool && echo a > ~/.config/tool/a": ".config/tool",
      "echo two >> ../lib/b": "lib/b",
      "echo two >> ../lib/Cargo.lock": "lib/Cargo.lock",
    };
    const calls = Object.keys(grants).map((command) => bash(command));
    const flags = flagsIn(await run([calls]));
    expect(flags).toEqual(Object.values(grants).flatMap((path) => ["--allow", at(path)]));
    const again = bash("cd ../fix && git commit -qm second --allow-empty && sed -i s/new/newer/ ~/new");
    expect(await run([calls, again, bash("cat ../lib/a")], flags)).toEqual([...calls.map(() => quiet), quiet, failure]);
    expect(sh("git -C ../fix log --format=%s; git config --global pull.rebase; ls ~/two*; git worktree prune -v")).toBe(
      "second\nfirst\ntrue\nbelow\n",
    );
    expect(["new", ".config/tool/a", "lib/b"].map(text)).toEqual(["newer\n", "a\n", "one\ntwo\n"]);
  });

  test("for a path with spaces or punctuation, however it is quoted, as a flag that can be pasted", async () => {
    const files = { "My Notes/old": "", "Box (Work)/Ann's plan.txt": "plan", "Raw Data/a b.txt": "data\n" };
    const { run, sh, at } = await sandboxWorld(
      { ...files, "project/show": 'read -r a < "$HOME/Raw Data/a b.txt"' },
      { user },
    );
    const grants = [
      ["mkdir -p ~/new\\ dir && echo a > ~/new\\ dir/a", "--allow", "new dir"],
      ['echo a > "$HOME/My Notes/a b.txt"', "--allow", "My Notes/a b.txt"],
      ["echo a > ~/'out (1).txt'", "--allow", "out (1).txt"],
      [`cat ~/"Box (Work)/Ann's plan.txt"`, "--allow-read", "Box (Work)/Ann's plan.txt"],
      ["bash show", "--allow-read", "Raw Data/a b.txt"],
    ];
    const calls = grants.map(([command]) => bash(command));
    const pasted = (await run([calls])).map(({ text }) => /\(or (--.+)\)\.\]/.exec(text)?.[1]).join(" ");
    const flags = sh(`printf '%s\\n' ${pasted}`).trim().split("\n");
    expect(flags).toEqual(grants.flatMap(([, flag, path]) => [flag, at(path)]));
    expect(await run([calls], flags)).toEqual(calls.map(() => quiet));
  });

  test("for an install into a Python environment outside the project", async () => {
    const environment = { ".envs/app/pyvenv.cfg": "", ".envs/app/bin/python": "", ".envs/app/lib/site-packages/a": "" };
    const script = "touch ~/.envs/app/lib/site-packages/tool.py && touch ~/.envs/app/bin/tool";
    const { run, at } = await sandboxWorld({ ...environment, "project/install": script }, { user });
    const flags = flagsIn(await run([bash("sh install")]));
    expect(flags).toEqual(["--allow", at(".envs/app")]);
    expect(await run([bash("sh install")], flags)).toEqual([quiet]);
  });

  test.skipIf(!has("ssh-keygen"))("a commit that cannot be signed with a hidden ssh key says why", async () => {
    const { run, sh } = await sandboxWorld({}, { user });
    sh(`${REPOSITORY}; mkdir ~/.ssh; ssh-keygen -q -N '' -t ed25519 -f ~/.ssh/id_ed25519
      git config gpg.format ssh; git config user.signingkey ~/.ssh/id_ed25519.pub`);
    const results = await run([bash("git commit -qS --allow-empty -m signed")], [], { env: { SSH_AUTH_SOCK: "" } });
    expect(results).toEqual([refusal("The sandbox hides ssh keys")]);
  });

  test("a grant of one name lets nothing else in its folder through, and loses nothing", async () => {
    const { run, sh, at, text, exists } = await sandboxWorld(
      { "notes.txt": "mine", ".ssh/id": "top-secret" },
      { user },
    );
    const byUser = () => {
      sh("echo theirs > ~/spare; mv ~/spare ~/new");
      return bash("cat ~/new");
    };
    const results = await run(
      [
        bash("echo x > ~/.bash_profile; rm -f ~/notes.txt"),
        bash("ln -s .ssh ~/new"),
        bash("cat ~/new/id"),
        bash("echo ours > ~/new"),
        byUser,
      ],
      ["--allow", at("new")],
    );
    expect(results).toEqual([
      saying(/denies writing.*bash_profile[\s\S]*notes.txt.*still there/),
      saying("is in"),
      failure,
      quiet,
      saying("theirs"),
    ]);
    expect(readFileSync(/wrote is in (\S+)\./.exec(results[0].text)[1], "utf8")).toBe("x\n");
    expect([exists(".bash_profile"), text("notes.txt")]).toEqual([false, "mine"]);
  });

  test("reading is not writing", async () => {
    const { run, at, exists } = await sandboxWorld({ "lib/a": "a" }, { user });
    const flags = flagsIn(await run([bash("ls ../lib")]));
    expect(flags).toEqual(["--allow-read", at("lib")]);
    const calls = [bash("ls ../lib"), read("../lib/a"), bash("touch ../lib/b"), write("../lib/b", "")];
    expect(await run([calls], flags)).toEqual([quiet, success, refusal("/allow "), refusal("/allow ")]);
    expect(exists("lib/b")).toBe(false);
  });

  test.skipIf(!has("gpg"))("gpg signs a commit through the agent, and its keys stay out of reach", async () => {
    const { run, sh } = await sandboxWorld({}, { user });
    sh(
      `gpg -q --batch --passphrase '' --quick-gen-key 'Test <test@example.invalid>' ed25519; ${REPOSITORY}; git config commit.gpgsign true`,
    );
    onTestFinished(() => void sh("gpgconf --kill gpg-agent"));
    const commit = bash("git commit -q --allow-empty -m signed");
    const flags = flagsIn(await run([commit]));
    expect(flags).toEqual(["--allow", "gpg"]);
    const theft = [
      bash("gpg --batch --armor --export-secret-keys | grep BEGIN"),
      bash("ls ~/.gnupg/private-keys-v1.d"),
    ];
    expect(await run([[commit, bash("git log -1 --format=%G?"), ...theft]], flags)).toEqual([
      quiet,
      saying(/^G/),
      failure,
      failure,
    ]);
    expect(sh("git log -1 --format=%G?%s")).toBe("Gsigned\n");
  });
});

describe.skipIf(NO_SANDBOX)("a command outside the sandbox", () => {
  const outside = (name) => tool("bash", { command: `touch ~/${name}`, unsandboxed: true });

  test("is refused where nobody can answer, and the prompt tells of it only while there is a sandbox", async () => {
    const { run, exists, requests } = await sandboxWorld();
    expect(await run([outside("one")])).toEqual([refusal("nobody is here")]);
    expect(await run([outside("two")], ["--sandbox", "off"])).toEqual([quiet]);
    expect([exists("one"), exists("two")]).toEqual([false, true]);
    expect([requests[0], requests[2]].map(({ text }) => text.includes("<sandbox>"))).toEqual([true, false]);
  });

  test("is put to a client over RPC, and so are denials once it asks for them", async () => {
    const { start, queue, exists, at } = await sandboxWorld({ "lib/a": "in lib" });
    const client = rpc(start);
    async function prompt(calls, answer) {
      queue([calls]);
      const settled = client.prompt("go");
      const question = await client.next("extension_ui_request");
      client.write({ type: "extension_ui_response", id: question.id, ...answer });
      await settled;
      return question;
    }
    const first = await prompt([bash("cat ../lib/a"), outside("one")], { confirmed: true });
    expect(first).toMatchObject({ method: "confirm", message: "touch ~/one" });
    await prompt([outside("two")], { confirmed: "true" });
    await client.send("set_sandbox", { ask: true });
    await prompt([read("../lib/a")], { value: "Allow for this project" });
    const { data } = await client.send("get_sandbox");
    expect(data.grants).toEqual([`read:${at("lib/a")}`]);
    expect(data.denials.map(({ decision }) => decision)).toEqual(["unanswered", "granted", "refused", "granted"]);
    expect([exists("one"), exists("two")]).toEqual([true, false]);
  });

  test("is put to an editor over ACP", async () => {
    const { start, queue, exists, cwd, sent } = await sandboxWorld({ "lib/a": "in lib" });
    const choices = ["0", "no", "0"];
    const answer = () => ({ outcome: { outcome: "selected", optionId: choices.shift() } });
    const zed = await editor(start(["--mode", "acp"], { input: null }), {
      answers: { "session/request_permission": answer },
    });
    queue([outside("one"), outside("two"), read("../lib/a")]);
    await zed.prompt(await zed.open(cwd), "go");
    expect([exists("one"), exists("two")]).toEqual([true, false]);
    expect(sent()).toMatch(/the user refused[\s\S]*in lib/);
  });
});
