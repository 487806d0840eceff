import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, ROOT, world } from "../support/world.ts";
import { installed, overRpc, resultsIn } from "./support.ts";

const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const patient = (languageServers) => ({
  rein: { features: ["diagnostics"], diagnosticsTimeoutMs: 60_000, languageServers },
});
const problems = (request) => resultsIn(request).map((result) => result.split("\n").slice(1));

const project = {
  "tsconfig.json": { compilerOptions: { strict: true, lib: ["es5"], types: [] } },
  "price.ts": "export const price = 1;\n",
  "cart.ts": 'import { price } from "./price";\nexport const old: string = 0;\nexport const total: number = price;\n',
};

describe.each([
  ["TypeScript's own server", true, { PATH: join(ROOT, "node_modules/.bin") + delimiter + process.env.PATH }, {}],
  [
    "typescript-language-server",
    installed("typescript-language-server"),
    {},
    { typescript: { files: [".ts"], command: "typescript-language-server --stdio" } },
  ],
])("%s", (_name, present, env, servers) => {
  test.skipIf(!present)(
    "reports what an edit broke, and nothing that was broken before",
    { timeout: 120_000 },
    async () => {
      const script = [
        edit("cart.ts", "import", "// Moves the old error down.\nimport"),
        edit("cart.ts", "= price;", "= cost;"),
        edit("cart.ts", "= cost;", "= price;"),
        call("write", { path: "new file.ts", content: 'import { price } from "./price";\nprice.trim();\n' }),
        edit("price.ts", "\n", "\nexport const tax = 2;\n"),
        edit("cart.ts", "{ price }", "{ price, tax }"),
        call("bash", { command: "echo 'export const fee = 3;' | tee -a price.ts > fee.ts" }),
        edit("cart.ts", "{ price, tax }", '{ fee as other } from "./fee";\nimport { price, tax, fee }'),
        "done",
      ];
      const { rein, requests } = await world(script, { files: project, settings: patient(servers) });
      expect(await rein(["-p", "go"], { env })).toMatchObject({ code: 0, stderr: "" });
      expect(problems(requests.at(-1))).toEqual([
        [],
        ["New problems, from typescript:", "cart.ts:4: Cannot find name 'cost'. (2304)"],
        [],
        ["New problems, from typescript:", expect.stringMatching(/^new file.ts:2: Property 'trim' does not exist/)],
        [],
        [],
        [],
        [],
      ]);
    },
  );
});

test.skipIf(!installed("ruff"))("ruff's findings join each edit of one reply", async () => {
  const edits = [edit("app.py", "print(1)", "print(nothing)"), edit("app.py", "print(2)", "print(3)")];
  const script = [{ toolCalls: edits.flatMap(({ toolCalls }) => toolCalls) }, "done"];
  const files = { "app.py": "\ufeffimport os\r\n\r\nprint(1)\r\nprint(2)\r\n" };
  const { rein, requests } = await world(script, { files, settings: patient({ pyright: false }) });
  await rein(["-p", "go"]);
  expect(problems(requests[1])).toEqual([
    ["New problems, from ruff:", expect.stringMatching(/^app.py:3: Undefined name `nothing`.*\(F821\)$/)],
    [],
  ]);
});

test("a server that only publishes is heard", async () => {
  const server = `const { createMessageConnection } = require("./rpc/node.js");
    const connection = createMessageConnection(process.stdin, process.stdout);
    connection.onRequest("initialize", () => ({ capabilities: {} }));
    connection.onNotification((_method, { textDocument: { uri, version, text } = {}, contentChanges }) => {
      if (!version) return;
      const bad = (text ?? contentChanges[0].text).includes("bad");
      const diagnostics = bad ? [{ range: { start: { line: 0 } }, message: "Bad word" }] : [];
      connection.sendNotification("textDocument/publishDiagnostics", { uri, version, diagnostics });
    });
    connection.listen();`;
  const settings = patient({ words: { files: [".txt"], command: "node server.cjs" } });
  const { rein, requests, cwd } = await world([edit("a.txt", "good", "bad"), "done"], {
    files: { "server.cjs": server, "a.txt": "good" },
    settings,
  });
  cpSync(join(ROOT, "node_modules/vscode-jsonrpc"), join(cwd, "rpc"), { recursive: true });
  await rein(["-p", "go"]);
  expect(problems(requests[1])).toEqual([["New problems, from words:", "a.txt:1: Bad word"]]);
});

test.each([
  ["hangs", "sleep 600", 200, ["checker gave no answer within 0.2 s, so this edit is unchecked."], []],
  ["dies", "echo out of memory >&2; exit 1", 60_000, [], ["The language server checker failed. out of memory"]],
  ["is not installed", "no-such-server", 60_000, [], []],
])("the edit stands when the server %s", async (_name, command, diagnosticsTimeoutMs, added, notices) => {
  const settings = { rein: { diagnosticsTimeoutMs, languageServers: { checker: { files: [".txt"], command } } } };
  const setting = await world([call("write", { path: "a.txt", content: "text" }), "done"], { settings });
  const rpc = overRpc(setting, ["--with", "diagnostics"]);
  await rpc.prompt("go");
  expect((await rpc.quit()).code).toBe(0);
  expect(setting.read("a.txt")).toBe("text");
  expect(problems(setting.requests[1])).toEqual([added]);
  expect(rpc.shown("notify").map(({ message }) => message)).toEqual(notices);
});
