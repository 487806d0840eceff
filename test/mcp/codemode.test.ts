import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { mcpWorld, script, toolsOf } from "./support.ts";

const ON = ["--tools", "+codemode"];

async function results(codes, options) {
  const place = await mcpWorld(undefined, codes.map(script), options);
  const run = await place.run(ON);
  return { ...place, ...run, texts: run.texts.map((text) => text.replace(/ in [\d.]+ s/, "")) };
}

test("a script calls tools, and only what it prints reaches the model", async () => {
  const { texts, requests, events, read } = await results(
    [
      `const [file, run, bad] = await Promise.allSettled([tools.read({ path: "a.txt" }), tools.Bash({ command: "echo hi; exit 4" }), tools.read({ path: "none" })]);
       await tools.write({ path: "b.txt", content: file.value.toUpperCase() });
       console.log("exit", run.value.exit_code, { n: 1n });
       text(bad.status);
       return [run.value.output, typeof process, typeof fetch, typeof setTimeout];`,
    ],
    { files: { "a.txt": "unprinted" } },
  );
  expect(texts).toEqual([
    'Script completed\n==> text 1/2 <==\nrejected\n==> text 2/2 <==\n["hi\\n","undefined","undefined","undefined"]\n<console_output>\nexit 4 {"n":"1"}\n</console_output>',
  ]);
  expect(read("b.txt")).toBe("UNPRINTED");
  expect(requests[1].text).not.toContain("unprinted");
  expect(events.filter(({ type, parentToolCallId }) => type === "tool_execution_end" && parentToolCallId)).toHaveLength(
    4,
  );
});

test("each way to fail says what happened", async () => {
  const cases = {
    'text("so far");\nnull.x': /^Script failed\nso far\nScript error: TypeError.*\(line 2\)$/,
    "let a = ;": /SyntaxError.*line 1/,
    '\n1;\nawait tools.reed({ path: "a" })': /no tool reed.*line 2/,
    'await tools.codemode({ code: "1" })': /no tool codemode/,
    "await tools.read({})": /path/,
    "await new Promise(() => {})": /nothing will settle/,
    '// @options: {"timeout_ms": 300}\nfor (;;) try { while (true); } catch {}': /limit of 300 ms/,
    '1;\n// @options: {"timeout_ms": 1}': /first line/,
    '// @options: {"timeout": 1}': /positive numbers/,
    "const all = []; for (;;) all.push(new ArrayBuffer(5e7))": /out of memory/,
    "const f = () => f() + 1; f()": /stack/i,
    'for (;;) try { text("x".repeat(1e6)) } catch {}': /printed more than/,
    'image("https://a.test/a.png")': /image block/,
    "await models.classify({}, {})": /classif|decision/,
  };
  const run = await results(Object.keys(cases));
  expect(run.texts).toEqual(Object.values(cases).map((pattern) => expect.stringMatching(pattern)));
  expect(run.results.every(({ isError }) => isError)).toBe(true);
});

test("long output keeps its ends, and exit() ends a script well", async () => {
  const run = await results([
    '// @options: {"max_output_tokens": 5}\ntext("a" + "😀".repeat(50) + "z"); try { exit() } catch {} text("late")',
  ]);
  expect(run.texts[0]).toMatch(/^Script completed\na😀{4}\n…84 chars truncated…\n😀{4}z\n/u);
  expect(readFileSync(run.results[0].details.fullOutputPath, "utf8")).toHaveLength(102);
});

test("stored values outlive the run, unless their script failed", async () => {
  const codes = [
    'store("a", { n: 1 }); store("b", 2)',
    'store("b", undefined)',
    'store("a", 0); throw 1',
    'store("c", "x".repeat(3e5))',
  ].map(script);
  const { run } = await mcpWorld(undefined, codes);
  expect((await run(ON)).texts[3]).toContain("at most 262144");
  codes.splice(0, 4, script('return [load("a"), load("b") ?? "gone"]'));
  expect((await run([...ON, "-c"])).texts[0]).toContain('[{"n":1},"gone"]');
});

test("an abort ends a busy script and its command", async () => {
  const code = 'tools.bash({ command: "touch started; sleep 600" }); while (true);';
  const { start, cwd } = await mcpWorld(undefined, [script(code)]);
  const { child, output } = start(["--mode", "rpc", ...ON], { input: null });
  child.stdin.write('{"type":"prompt","message":"go"}\n');
  await vi.waitFor(() => expect(existsSync(`${cwd}/started`)).toBe(true), 30_000);
  child.stdin.write('{"type":"abort"}\n');
  await vi.waitFor(() => expect(output.stdout).toMatch(/"status":"cancelled"[\s\S]*"agent_end"/), 30_000);
});

const LAB = `export default (rein) => {
  const namespace = { name: "lab", description: "Lab bench.", instructions: "Wear gloves." };
  const tool = { name: "lab__weigh", label: "", description: "Weigh a sample. Slowly.", exposure: "codemode", namespace,
    parameters: { type: "object", properties: { unit: { enum: ["g", "kg"], description: "Unit" }, next: { $ref: "#/$defs/n" } }, required: ["unit"], $defs: { n: { type: "array", items: { type: "integer" } } } },
    execute: async () => ({ content: [{ type: "text", text: "7 g" }] }) };
  let open;
  rein.registerPendingNamespace(namespace, new Promise((resolve) => { open = resolve }).then(() => rein.registerTool(tool)));
  rein.on("tool_call", ({ toolName }) => void (toolName === "bash" && open()));
}`;

test("scripts wait for a pending namespace, and look tools up", async () => {
  const { texts, requests } = await results(
    [
      'return (await Promise.all([tools.Lab.Weigh({ unit: "g" }), tools.bash({ command: "true" })]))[0]',
      'return await api("LAB", "weigh", { query: "zebra" })',
      'return [(await searchTools("samples")).map(({ name }) => name), await describeNamespace("lab"), await describeTool("no")]',
    ],
    { agentFiles: { "extensions/lab.js": LAB } },
  );
  const signature = 'tools.lab__weigh(args: { unit: "g" | "kg" /* Unit */; next?: Array<number> }): Promise<string>';
  expect(requests[0].text).toContain("tools.lab__*: connecting");
  expect(texts.map((text) => text.replace("Script completed\n", ""))).toEqual([
    "7 g",
    `Wear gloves.\n\n// Weigh a sample. …\n${signature}\n\n// Weigh a sample. Slowly.\n${signature}\n\nNo tool matches "zebra".`,
    '[["lab__weigh"],{"name":"lab","description":"Lab bench.","instructions":"Wear gloves.","tools":["lab__weigh"]},null]',
  ]);
});

test("with codemode.mode only, the other tools are described for scripts instead of declared", async () => {
  const settings = { defaultTools: ["+codemode"], codemode: { mode: "only" } };
  const { run, requests } = await mcpWorld(
    undefined,
    [script('return (await tools.bash({ command: "echo hi" })).output')],
    { settings },
  );
  expect(await run()).toMatchObject({ stderr: "", texts: [expect.stringContaining("hi")] });
  expect(toolsOf(requests[0])).toEqual(["codemode"]);
  expect(requests[0].text).toContain("tools.edit(args: { path: string");
});

test("a script's calls are held by the sandbox, and its output is masked", async () => {
  const key = "sk-a-key-that-must-not-be-seen";
  const code =
    'text(await tools.read({ path: "key.txt" })); await tools.write({ path: "../outside.txt", content: "x" })';
  const { run, home } = await mcpWorld(undefined, [script(code)], { files: { "key.txt": key, ".git/HEAD": "" } });
  const { results } = await run([...ON, "--sandbox", "strict"], { env: { OPENAI_API_KEY: key } });
  expect(results[0]).toMatchObject({ isError: true, text: expect.stringMatching(/sandbox/i) });
  expect(results[0].text).not.toContain(key);
  expect(existsSync(`${home}/outside.txt`)).toBe(false);
});
