// The contract that every Environment keeps.
import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { createLocalEnvironment } from "./local.ts";
import { createRemoteEnvironment } from "./remote.ts";
import { betweenMarks } from "./shell/resident.ts";
import { quote } from "./shell/words.ts";

const BWRAP = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent", "--"];
const kinds = {
  local: () => createLocalEnvironment(),
  // As with ssh, the words are joined and a shell on the other side splits them again.
  remote: () => createRemoteEnvironment({ wrap: (argv) => ["sh", "-c", `exec ${argv.map(quote).join(" ")}`] }),
  ...(spawnSync(BWRAP[0], [...BWRAP.slice(1), "true"]).status === 0 && {
    "in bubblewrap": () => createLocalEnvironment({ wrap: (argv) => [...BWRAP, ...argv] }),
  }),
};

function using(environment, files) {
  const cwd = scratch(files);
  onTestFinished(environment.dispose);
  async function run(command, options) {
    const chunks = [];
    const code = await environment.exec(command, { cwd, onData: (chunk) => chunks.push(chunk), ...options });
    return { code, output: Buffer.concat(chunks).toString("latin1") };
  }
  return { environment, cwd, run, at: (name) => join(cwd, name) };
}

const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

describe.each(Object.entries(kinds))("%s", (_name, create) => {
  test("writes and reads any bytes under any name, making folders", async () => {
    const { environment, at } = using(create());
    const path = at("new/-it's $a\nname");
    const content = Buffer.concat(Array(6000).fill(ALL_BYTES));
    await environment.writeFile(path, content);
    expect((await environment.readFile(path)).equals(content)).toBe(true);
    const chunks = [];
    for await (const chunk of environment.readChunks(path)) chunks.push(chunk);
    expect(Buffer.concat(chunks).equals(content)).toBe(true);
    expect(await environment.stat(path)).toMatchObject({ kind: "file", size: content.length });
    await expect(environment.readFile(at("absent"))).rejects.toThrow(/no such file/i);
  });

  test("tells files, folders, FIFOs and absent paths apart", async () => {
    const { environment, cwd, at } = using(create(), { "d/a": "", ".b": "" });
    execFileSync("mkfifo", [at("pipe")]);
    const kindOf = async (name) => (await environment.stat(at(name)))?.kind;
    expect(await Promise.all([".b", "d", "pipe", "none"].map(kindOf))).toEqual([
      "file",
      "folder",
      "special",
      undefined,
    ]);
    const listed = (await environment.list(cwd)).map(({ name, isFolder }) => name + (isFolder ? "/" : ""));
    expect(listed.sort()).toEqual([".b", "d/", "pipe"]);
  });

  test("a write keeps links and the mode, and leaves nothing behind", async () => {
    const { environment, cwd, at } = using(create(), { a: "old", b: "old and long" });
    chmodSync(at("a"), 0o751);
    symlinkSync("a", at("soft"));
    symlinkSync("later", at("dangling"));
    linkSync(at("b"), at("hard"));
    for (const [link, target] of [
      ["soft", "a"],
      ["hard", "b"],
      ["dangling", "later"],
    ]) {
      await environment.writeFile(at(link), Buffer.from("new"));
      expect(readFileSync(at(target), "utf8")).toBe("new");
      expect((await environment.stat(at(link))).identity).toBe((await environment.stat(at(target))).identity);
    }
    expect(lstatSync(at("soft")).isSymbolicLink()).toBe(true);
    expect(statSync(at("a")).mode & 0o777).toBe(0o751);
    expect(readdirSync(cwd)).toHaveLength(6);
  });

  test("refuses a read-only file", async () => {
    const { environment, at } = using(create(), { a: "old" });
    chmodSync(at("a"), 0o444);
    await expect(environment.writeFile(at("a"), Buffer.from("new"))).rejects.toThrow("read-only");
    expect(readFileSync(at("a"), "utf8")).toBe("old");
  });

  test("a temporary file is private", async () => {
    const path = await using(create()).environment.writeTemporary("x.log", Buffer.from("text"));
    onTestFinished(() => rmSync(path));
    expect([readFileSync(path, "utf8"), statSync(path).mode & 0o777]).toEqual(["text", 0o600]);
  });

  test("a command gets its folder and variables, no input, and a new shell", async () => {
    const { run, cwd } = using(create(), { bytes: ALL_BYTES });
    const first = await run('pwd; echo "$A" >/dev/stderr; cat; export B=1; cd /; exit 3', { env: { A: "it's\n$x" } });
    expect(first).toEqual({ code: 3, output: `${cwd}\nit's\n$x\n` });
    expect(await run('printf "$A$B"; cat bytes')).toEqual({ code: 0, output: ALL_BYTES.toString("latin1") });
  });

  test("survives broken, huge and self-destroying commands", async () => {
    const { run } = using(create());
    expect((await run("echo 'open")).code).toBe(2);
    expect((await run("kill -9 $$")).code).toBe(137);
    expect((await run("kill 0")).code).toBe(143);
    expect((await run("true", { cwd: "/no/such/folder" })).output).toMatch(/\/no\/such\/folder.*\nNothing ran/);
    expect((await run(`wc -c <<'END'\n${"x".repeat(140_000)}\nEND`)).output.trim()).toBe("140001");
  });

  test("a command's text arrives exactly", async () => {
    const word = `${ALL_BYTES.toString("latin1", 1)}日本`;
    const { output } = await using(create()).run(`printf %s ${quote(word)}`);
    expect(Buffer.from(output, "latin1").toString()).toBe(word);
  });

  test("a command without shell syntax does what it does in bash -c", async () => {
    const { run, cwd } = using(create(), {
      "a b": "text\n",
      "start.sh": "export FROM=start\n",
      "bin/own": "echo own\n",
      "bin/unexecutable": "echo no\n",
    });
    chmodSync(join(cwd, "bin/own"), 0o755);
    const env = { PATH: `${join(cwd, "bin")}:${process.env.PATH}` };
    const commands = [
      "cat 'a b'",
      `basename "a"'/b c'  c`,
      "cat absent",
      "own",
      "unexecutable",
      "absent x",
      "kill -l 9",
      "exit 3",
      "if",
    ];
    commands.push("echo --version", "printenv PWD", "printenv FROM", "sh -c 'kill -INT $$'", "A=1 printenv A");
    for (const more of [{}, { BASH_ENV: "start.sh" }, {}]) {
      for (const command of commands) {
        const variables = { ...env, ...more };
        const bash = spawnSync("bash", ["-c", 'bash -c "$0" 2>&1; exit', command], {
          cwd,
          env: { ...process.env, ...variables },
          stdio: ["ignore", "pipe", "ignore"],
        });
        const { code, output } = await run(command, { env: variables });
        expect([command, code, output.replaceAll("/bin/bash", "bash")]).toEqual([
          command,
          bash.status,
          `${bash.stdout}`,
        ]);
      }
    }
  });

  test("commands run side by side", async () => {
    const { run } = using(create());
    const results = await Promise.all([run("until [ -e b ]; do sleep 0.01; done; echo a"), run("touch b; echo b")]);
    expect(results.map(({ output }) => output)).toEqual(["a\n", "b\n"]);
  });

  test("a background job prints on, unblocked and unheard", async () => {
    const { run } = using(create());
    await run("(until [ -e go ]; do sleep 0.01; done; head -c 5000000 /dev/zero && touch done) &");
    expect(await run("touch go; until [ -e done ]; do sleep 0.01; done; echo mine")).toEqual({
      code: 0,
      output: "mine\n",
    });
  });

  test.skipIf(spawnSync("ps").error)("an abort ends the whole tree, and no earlier job", async () => {
    const { run, at } = using(create());
    await run("sleep 60 & echo $! > earlier");
    const control = new AbortController();
    const running = run(
      "(trap '' TERM; sleep 60) & echo $! > pids; set -m; sleep 60 & echo $! >> pids; echo so far; touch ready; wait",
      { signal: control.signal },
    );
    await vi.waitUntil(() => existsSync(at("ready")), { timeout: 10_000 });
    control.abort();
    expect((await running).output).toContain("so far");
    const living = async (file) => (await run(`ps -o stat= -p "$(echo $(cat ${file}))" | grep -vc Z`)).output;
    await expect.poll(() => living("pids"), { timeout: 10_000 }).toBe("0\n");
    expect(await living("earlier")).toBe("1\n");
    await run("kill $(cat earlier)");
  });

  test("talks to a long-lived process, which ends with the environment", async () => {
    const { environment, cwd } = using(create());
    const echo = await environment.spawn(["sh", "-c", 'read line; echo "$line $A $PWD"'], { cwd, env: { A: "a" } });
    echo.stdin.write("hello\n");
    expect([await text(echo.stdout), await echo.exited]).toEqual([`hello a ${cwd}\n`, 0]);
    const waiting = await environment.spawn(["cat"], { cwd });
    environment.dispose();
    expect(await waiting.exited).toBe(137);
  });
});

test("commands follow the variables of the moment", async () => {
  let variables = { PATH: "/nothing/here", A: "1" };
  const { run } = using(createLocalEnvironment({ variables: () => variables }));
  expect((await run("echo $A-$B")).output).toBe("1-\n");
  variables = { PATH: process.env.PATH, B: "2" };
  expect((await run("echo $A-$B")).output).toBe("-2\n");
});

test("a job that has left its process group lives on after the environment, still printing", async () => {
  const { environment, run, at } = using(createLocalEnvironment());
  await run("set -m; (until [ -e go ]; do echo tick; sleep 0.01; done; seq 300000 && touch done) &");
  environment.dispose();
  expect((await run("touch go; echo new shell")).output).toBe("new shell\n");
  await expect.poll(() => existsSync(at("done")), { timeout: 10_000 }).toBe(true);
});

test("a command that ends every cat still returns", async () => {
  const { run } = using(createLocalEnvironment());
  const signal = (name) => `kill -${name} $(pgrep -P $PPID -x cat) && sleep 0.1 && echo sent; exit 3`;
  expect(await run(signal("TERM"))).toMatchObject({ code: 3, output: "sent\n" });
  expect((await run(signal("KILL"))).code).toBe(3);
  expect((await run("echo next")).output).toBe("next\n");
});

test("a launcher that fails says why", async () => {
  const { run } = using(createLocalEnvironment({ wrap: () => ["sh", "-c", "echo no such container >&2; exit 125"] }));
  await expect(run("true")).rejects.toThrow("code 125. no such container");
});

test("a policy judges where a path really leads", async () => {
  const policy = (path) => {
    if (path.includes("/closed/")) throw new Error("denied");
  };
  const { environment, at } = using(createLocalEnvironment({ policy }), { "closed/in/a": "a" });
  symlinkSync("closed/in", at("door"));
  symlinkSync("door/../new", at("dangling"));
  await expect(environment.readFile(at("door/a"))).rejects.toThrow("denied");
  await expect(environment.writeFile(at("dangling"), Buffer.from("x"))).rejects.toThrow("denied");
  expect(environment.hides(at("door/a"))).toBe(true);
});

test("output is found between its marks however it is cut", () => {
  const output = fc.array(fc.constantFrom("\x1e", "m", "ma", "mark", ">", "x")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(
      output.filter((sent) => !sent.includes("mark>")),
      fc.integer({ min: 1, max: 9 }),
      (sent, size) => {
        const seen = { output: "" };
        const receive = betweenMarks("mark", {
          onBegin() {},
          onData: (chunk) => Object.assign(seen, { output: seen.output + chunk }),
          onEnd: (code) => Object.assign(seen, { code }),
        });
        const bytes = Buffer.from(`stale mark<${sent}\x1emark>042000000012300000000011late`);
        for (let at = 0; seen.code === undefined && at < bytes.length; at += size)
          receive(bytes.subarray(at, at + size));
        expect(seen).toEqual({ output: sent, code: 42 });
      },
    ),
    { seed: 1 },
  );
});
