// Whole programs on the built package: their types, and another runtime.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { ModelRuntime } from "../../src/ai/models/runtime.ts";
import { DefaultResourceLoader } from "../../src/sdk/resources/loader.ts";
import { dependOnRein, TSC } from "../support/installed.ts";
import { call, world } from "../support/world.ts";
import { sdkWorld } from "./support.ts";

const SHORT = `
import { AuthStorage, codingTools, createAgentSession, DefaultResourceLoader, getModel, ModelRegistry, readTool,
  SessionManager, SettingsManager, StringEnum, Type } from "rein-agent";

const authStorage = AuthStorage.create();
const resourceLoader = new DefaultResourceLoader({ cwd: process.cwd() });
const sessionManager = SessionManager.create(process.cwd(), { sessionDir: "./sessions" });
const weather = {
  name: "weather",
  description: "Tells the weather",
  parameters: Type.Object({ city: Type.String(), unit: StringEnum(["c", "f"]) }),
  execute: async ({ city }: { city: string }) => ({ city, degrees: 20 }),
};
const { session } = await createAgentSession({
  authStorage,
  modelRegistry: new ModelRegistry(authStorage),
  settingsManager: SettingsManager.create(),
  resourceLoader,
  sessionManager,
  model: getModel("anthropic", "claude-sonnet-4"),
  tools: [...codingTools, readTool],
  customTools: [
    weather,
    {
      name: "count",
      description: "Counts",
      parameters: Type.Object({ to: Type.Number() }),
      async execute(args, update) {
        update({ at: 0 });
        return args.to;
      },
    },
    {
      name: "long",
      label: "Long",
      description: "In the long form",
      parameters: Type.Object({}),
      execute: async (id, _args, _signal, _update, ctx) => ({ content: [{ type: "text", text: id + ctx.cwd }], details: {} }),
    },
    {
      name: "unlabelled",
      description: "In the long form too",
      parameters: Type.Object({}),
      execute: async (id: string, _args: unknown, _signal?: AbortSignal) => ({ content: [{ type: "text", text: id }] }),
    },
  ],
});
session.on((event) => {
  if (event.type === "text_delta" || event.type === "thinking_delta") console.log(event.delta.length);
  if (event.type === "tool_call_start" || event.type === "tool_call_end") console.log(event.toolName);
  if (event.type === "turn_end") console.log(event.stopReason);
  if (event.type === "error") console.log(event.error.message);
});
await session.sendMessage([{ type: "text", text: "hi" }, { type: "image", data: "", mimeType: "image/png" }]);
await session.changeModel(getModel("openai", "gpt-4o"));
await session.changeThinkingLevel("high");
await session.compact({ customInstructions: "Keep the names." });
console.log((await session.executeBash("ls")).output, session.state.messages.length, session.sessionId, session.cwd);
console.log(sessionManager.getSessionPath(), resourceLoader.getSkills().length, resourceLoader.getPromptTemplates().length);
`;

const TYPED = `
import { createAgentSession, Type } from "rein-agent";
import { z } from "zod";

await using made = await createAgentSession();
const { session } = made;
const fromTypeBox: { n: number } = await session.prompt("", { output: Type.Object({ n: Type.Number() }) });
const fromZod: string[] = await session.prompt("", { output: z.array(z.string()) });
const fromJson: { n: number } = await session.prompt("", {
  output: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
});
// @ts-expect-error the value is not a string
const wrong: string = await session.prompt("", { output: Type.Number() });
const { ok, text }: { ok: boolean; text: string } = await session.prompt("", { budget: { maxTurns: 1 } });
`;

test("programs in the short form, and with typed results, type-check", async () => {
  const { cwd, launch } = await world([], { files: { "short.ts": SHORT, "typed.ts": TYPED } });
  dependOnRein(cwd);
  expect(await launch(process.execPath, [TSC]).done).toMatchObject({ code: 0, stdout: "" });
});

const BOT = `
import { createAgentSession, Type } from "rein-agent";

await using session = (await createAgentSession()).session;
await session.bindExtensions({});
const { lines }: { lines: number } = await session.prompt("Count.", { output: Type.Object({ lines: Type.Number() }) });
console.log(lines, session.messages.flatMap((message) => (message.role === "toolResult" ? message.content[0].text : [])).join("|"));
`;

test.skipIf(spawnSync("bun", ["--version"]).error)(
  "a program runs under Bun, with tools and an extension",
  async () => {
    const script = [
      call("write", { path: "a.txt", content: "one\n" }),
      call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] }),
      call("bash", { command: "cat a.txt" }),
      call("read", { path: "secret" }),
      call("submit_result", { lines: 1 }),
    ];
    const guard = `export default (pi: any) => pi.on("tool_call", ({ toolName }: any) => ({ block: toolName === "read", reason: "guarded" }));`;
    const { cwd, launch } = await world(script, {
      files: { "bot.ts": BOT },
      agentFiles: { "extensions/guard.ts": guard },
    });
    dependOnRein(cwd);
    expect(await launch("bun", ["--no-install", "bot.ts"], { env: { DO_NOT_TRACK: "1" } }).done).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^1 .*\|two\s*\|guarded\|Accepted/s),
      stderr: "",
    });
  },
);

test("an extension's `pi` is Rein, and the program's variables stay as they were", async () => {
  const extension = `import { exec, execFileSync, spawnSync } from "node:child_process";
    import { promisify } from "node:util";
    export default async (api) => {
      const answers = [
        (await api.exec("pi", ["--version"])).stdout,
        (await promisify(exec)("pi --version")).stdout,
        execFileSync("pi", ["--version"]),
        execFileSync(process.execPath, [process.argv[1], "--version"]),
        spawnSync("pi", ["--version"], { env: { ...process.env } }).stdout,
      ];
      process.env.SET_BY_EXTENSION = "1";
      process.stdout.write(answers.join(""));
    }`;
  const program = `import { createAgentSession } from "rein-agent";
    if (process.argv[2]) throw new Error("This program was started again.");
    const before = { ...process.env };
    await (await createAgentSession()).session.close();
    console.log(Object.keys(process.env).filter((name) => process.env[name] !== before[name]).join());`;
  const w = await world([], { files: { "bot.mjs": program }, agentFiles: { "extensions/mine.ts": extension } });
  dependOnRein(w.cwd);
  const version = (await w.rein(["--version"])).stdout;
  expect(await w.launch(process.execPath, ["bot.mjs"]).done).toMatchObject({
    stdout: `${version.repeat(5)}SET_BY_EXTENSION\n`,
    stderr: "",
  });
});

test("an option that does not exist is refused, except from an extension that was written for pi", async () => {
  const extension = `import * as sdk from "@earendil-works/pi-coding-agent";
    import { createAgentSession, DefaultResourceLoader, ModelRuntime } from "@earendil-works/pi-coding-agent";
    class Loader extends DefaultResourceLoader { own = true; }
    export default (pi) => pi.registerCommand("child", { async handler() {
      const resourceLoader = new Loader({ noExtensions: true, noHooks: true });
      const modelRuntime = await ModelRuntime.create({ offline: true });
      const services = await sdk.createAgentSessionServices({ cwd: ".", resourceLoaderOptions: { noHooks: true } });
      if (!(resourceLoader.own && services.resourceLoader instanceof DefaultResourceLoader && modelRuntime instanceof ModelRuntime)) return;
      const { session } = await createAgentSession({ skills: [], tools: ["ls"], resourceLoader, modelRuntime });
      console.log(session.getActiveToolNames().join());
      session.dispose();
    } });`;
  const { open, rein } = await sdkWorld([], { files: { "child.ts": extension } });
  await expect(open({ sandbx: "strict" })).rejects.toThrow('no option "sandbx". The nearest are sandbox,');
  await expect(open({ systemPrompt: "Be brief." })).rejects.toThrow("DefaultResourceLoader");
  await expect(open({ sandbox: { hidden: ["secrets"] } })).rejects.toThrow('sandbox has no option "hidden"');
  expect(() => new DefaultResourceLoader({ noExtension: true })).toThrow("The nearest are noExtensions,");
  await expect(ModelRuntime.create({ isolate: true })).rejects.toThrow("The nearest are isolated,");
  await expect(open({ sandbox: false })).rejects.toThrow("sandbox must be one of");
  await expect((await open({ unset: undefined, diagnostics: [] })).prompt("hi", { maxTurns: 1 })).rejects.toThrow(
    "{ budget:",
  );
  expect(await rein(["-e", "child.ts", "-p", "/child"])).toMatchObject({ code: 0, stderr: "ls\n" });
});
