import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Type } from "typebox";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { createLocalEnvironment } from "../../env/local.ts";
import { executeBash } from "../builtin.ts";
import { withFileMutationQueue } from "../files/queue.ts";
import { withToolHost } from "../host.ts";
import { createBashTool, createLocalBashOperations } from "./command-tools.ts";
import {
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadTool,
  createWriteTool,
} from "./file-tools.ts";

const textFrom = async (tool, input) => (await tool.execute("id", input)).content[0].text;

function hostIn(cwd, options) {
  const environment = createLocalEnvironment(options);
  onTestFinished(environment.dispose);
  return { cwd, environment, variables: () => ({ PI_MODEL: "m" }) };
}

test("a made tool is bound by the environment of the session that calls it", async () => {
  const cwd = scratch({ closed: "word", open: "word" });
  const host = hostIn(cwd, {
    wrap: (argv) => ["env", "INSIDE=yes", ...argv],
    policy(path) {
      if (path.endsWith("closed")) throw new Error("denied");
    },
  });
  const inSession = (tool, input) => withToolHost(host, () => textFrom(tool, input));
  const read = createReadTool(cwd);
  await expect(inSession(read, { path: "closed" })).rejects.toThrow("denied");
  expect(await textFrom(read, { path: "closed" })).toBe("word");
  expect(await inSession(createGrepTool(), { pattern: "word" })).toBe("open:1: word");
  for (const options of [{}, { operations: createLocalBashOperations() }]) {
    expect(await inSession(createBashTool(cwd, options), { command: "echo $INSIDE $PI_MODEL" })).toBe("yes m\n");
  }
});

test("a spawn hook changes a command, but brings back no variable that the environment withholds", async () => {
  const host = hostIn(scratch(), { variables: () => ({ ...process.env, HOME: undefined }) });
  const spawnHook = ({ command, env }) => ({ command: `${command}; pwd`, cwd: "/", env: { ...env, A: env.PI_MODEL } });
  const text = await withToolHost(host, () =>
    textFrom(createBashTool(host.cwd, { spawnHook }), { command: 'echo "$A:$HOME"' }),
  );
  expect(text).toBe("m:\n/\n");
});

test("operations stand in for the file system", async () => {
  const files = new Map();
  const operations = {
    access: async (path) => {
      if (!files.has(path)) throw Object.assign(new Error("absent"), { code: "ENOENT" });
    },
    readFile: async (path) => Buffer.from(files.get(path)),
    writeFile: async (path, content) => void files.set(path, content),
    mkdir: async () => {},
    exists: () => true,
    stat: (path) => ({ isDirectory: () => !files.has(path) }),
    readdir: () => ["a", "sub"],
    glob: () => [...files.keys()],
  };
  const use = (create, input) => textFrom(create("/virtual", { operations }), input);
  await use(createWriteTool, { path: "a", content: "one" });
  await use(createEditTool, { path: "a", edits: [{ oldText: "one", newText: "two" }] });
  expect(await use(createReadTool, { path: "a" })).toBe("two");
  expect([await use(createLsTool, {}), await use(createFindTool, { pattern: "*" })]).toEqual(["a\nsub/", "a"]);
  await expect(use(createReadTool, { path: "b" })).rejects.toThrow("does not exist");
});

test("a command has two minutes unless the model asks for more", async () => {
  const started = vi.fn();
  const exec = (_command, _cwd, { onData, signal }) =>
    new Promise((_resolve, reject) => {
      onData(Buffer.from("so far"));
      signal.addEventListener("abort", () => reject(new Error("aborted")));
      started();
    });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const tool = createBashTool("/", { operations: { exec } });
  const results = Promise.all([textFrom(tool, { command: "a" }), textFrom(tool, { command: "b", timeout: 900 })]);
  await vi.waitUntil(() => started.mock.calls.length === 2, { timeout: 20_000 });
  await vi.runAllTimersAsync();
  expect(await results).toEqual(
    [120, 900].map((limit) => expect.stringContaining(`so far\n\nCommand timed out after ${limit} `)),
  );
});

test("typebox sees which parameters are optional", () => {
  expect(Type.Object({ ...createReadTool().parameters.properties }).required).toEqual(["path"]);
});

test("changes to one file through two links wait for each other", async () => {
  const cwd = scratch({ a: "" });
  linkSync(join(cwd, "a"), join(cwd, "b"));
  const append = (name) =>
    withFileMutationQueue(join(cwd, name), async () => {
      const before = readFileSync(join(cwd, name), "utf8");
      await new Promise(setImmediate);
      writeFileSync(join(cwd, name), before + name);
    });
  await Promise.all([append("a"), append("b")]);
  expect(readFileSync(join(cwd, "a"), "utf8")).toBe("ab");
});

test("the user's own command is cleaned and cut to its end, never folded", async () => {
  let streamed = "";
  const onChunk = (chunk) => {
    streamed += chunk;
  };
  const result = await executeBash("printf '\\033[31mred\\033[0m\\n'; seq 3000; exit 2", hostIn(scratch()), {
    onChunk,
  });
  onTestFinished(() => rmSync(result.fullOutputPath));
  expect(result).toMatchObject({ exitCode: 2, cancelled: false, truncated: true });
  expect(result.output.split("\n")).toHaveLength(2000);
  expect(streamed).toMatch(/^red\n1\n/);
  expect(readFileSync(result.fullOutputPath, "utf8")).toBe(streamed);
});
