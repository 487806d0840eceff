import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { messagesIn, openSession, sdk, toolResults } from "../extensions/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, NODE_24, PI, REIN, ROOT, world } from "../support/world.ts";

const peer = (name) => join(ROOT, "peer/node_modules", name);

// pi-lens kills processes that it takes for orphans and downloads tools, so it gets neither our processes nor a network.
const ISOLATION = ["--dev-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "--die-with-parent"];
const canIsolate = spawnSync("bwrap", [...ISOLATION, "true"]).status === 0;

/** Several of the packages need the Node that pi needs. */
function run(w, args, { program = REIN, isolated = false } = {}) {
  const env = {
    PATH: dirname(NODE_24) + delimiter + w.env.PATH,
    TMPDIR: w.home,
    PI_LENS_DISABLE_LSP_INSTALL: "1",
    npm_config_offline: "true",
    PIP_NO_INDEX: "1",
  };
  const argv = [...(isolated ? ["bwrap", ...ISOLATION] : []), NODE_24, program, ...args];
  return w.launch(argv[0], argv.slice(1), { env }).done;
}

async function messagesOf(w, args, options) {
  const { code, stdout, stderr } = await run(w, ["--mode", "json", "-p", ...args], options);
  expect(code, stderr).toBe(0);
  expect(stderr).not.toMatch(/error|failed/i);
  return messagesIn(stdout);
}

const withPackage = (name, script, options = {}) =>
  world(script, { ...options, settings: { packages: [peer(name)], ...options.settings } });

const PROBE = `import { writeFileSync } from "node:fs";
export default (api) => api.registerCommand("probe", {
  async handler(file) {
    const packaged = ({ sourceInfo }) => sourceInfo.origin === "package";
    const tools = api.getAllTools().filter(packaged).map(({ name, parameters }) => [name, api.getActiveTools().includes(name), parameters]);
    const commands = api.getCommands().filter(packaged).map(({ name, source }) => source + " " + name);
    writeFileSync(file, JSON.stringify({ tools: tools.sort(), commands: commands.sort() }));
  },
});`;

test
  .skipIf(!canIsolate)
  .each([
    "@juicesharp/rpiv-ask-user-question",
    "@juicesharp/rpiv-todo",
    "@tintinweb/pi-subagents",
    "pi-mcp-adapter",
    "pi-subagents",
    "pi-web-access",
    "pi-mermaid",
    "pi-prompt-template-model",
    "pi-lens",
  ])(
  "%s registers the same tools and commands as under pi",
  async (name) => {
    const registered = async (program) => {
      const w = await withPackage(name, [], { agentFiles: { "extensions/probe.ts": PROBE } });
      const { code, stderr } = await run(w, ["-p", "/probe out.json"], { program, isolated: true });
      expect(code, stderr).toBe(0);
      return JSON.parse(w.read("out.json").replaceAll(w.home, "~"));
    };
    const expected = await registered(PI);
    expect(expected.tools.length + expected.commands.length).toBeGreaterThan(0);
    expect(await registered(REIN)).toEqual(expected);
  },
  120_000,
);

test("rpiv-todo's list survives a reload and a compaction, and shows as a widget", async () => {
  const list = call("todo", { action: "list" });
  const script = [call("todo", { action: "create", subject: "Water the plants" }), "Noted.", "Fine."];
  const w = await withPackage("@juicesharp/rpiv-todo", () => script.shift() ?? "A summary.", {
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  let widget = null;
  const setWidget = (_key, factory) => {
    widget = factory?.({ requestRender() {}, terminal: { rows: 40, columns: 80 } }, sdk.theme);
  };
  const { session, errors } = await openSession(w, [], { ui: { setWidget } });
  await session.prompt("note this");
  await session.prompt("something else");
  await session.compact();
  widget = null;
  await session.reload();
  script.push(list, "Listed.");
  await session.prompt("what is left?");
  expect(errors).toEqual([]);
  expect(toolResults(session.messages)).toEqual([expect.stringContaining("Water the plants")]);
  expect(stripVTControlCharacters(widget.render(80).join("\n"))).toContain("Water the plants");
});

test("rpiv-ask-user-question gets an answer through a client's dialogs", async () => {
  const options = ["Red", "Blue"].map((label) => ({ label, description: `${label} paint` }));
  const ask = call("ask_user_question", { questions: [{ question: "Which colour?", header: "Colour", options }] });
  const w = await withPackage("@juicesharp/rpiv-ask-user-question", [ask, "Done."]);
  const { session } = await openSession(w, [], { ui: { select: async (_title, choices) => choices[1] } });
  await session.prompt("paint it");
  expect(toolResults(session.messages)[0]).toContain("Blue");
});

test.each([
  [
    "@tintinweb/pi-subagents",
    call("Agent", {
      subagent_type: "general-purpose",
      description: "Look",
      prompt: "Look around",
      run_in_background: false,
    }),
  ],
  ["pi-subagents", call("subagent", { agent: "delegate", task: "Look around", async: false })],
])(
  "a subagent of %s uses a tool and returns a result",
  async (name, delegate) => {
    const script = [delegate, call("read", { path: "a.txt" }), "The child's finding.", "Done."];
    const w = await withPackage(name, script, { files: { "a.txt": "only the child reads this" } });
    expect(toolResults(await messagesOf(w, ["go"])).at(-1)).toContain("The child's finding.");
    expect(w.requests[2].text).toContain("only the child reads this");
  },
  60_000,
);

test("pi-subagents runs a child in the background, on the packages that it finds on disk", async () => {
  const delegate = call("subagent", { agent: "delegate", task: "Look around", async: true });
  const w = await withPackage("pi-subagents", ({ index, text }) =>
    index === 0 ? delegate : text.includes("PARENT") ? "Waiting." : "The child's finding.",
  );
  await messagesOf(w, ["PARENT"]);
  expect(w.requests.at(-1).text).toContain("The child's finding.");
}, 60_000);

const MCP_SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "mock", version: "1" } },
    "tools/list": { tools: [{ name: "shout", description: "Shouts", inputSchema: { type: "object", properties: { text: { type: "string" } } } }] },
    "tools/call": { content: [{ type: "text", text: params?.arguments?.text?.toUpperCase() }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: method } }) }));
});`;

test("pi-mcp-adapter adds a server's tool and calls it", async () => {
  const mock = { command: process.execPath, args: ["-e", MCP_SERVER], directTools: true };
  const script = [call("mcp", { connect: "mock" }), call("mock_shout", { text: "quiet" }), "Done."];
  const w = await withPackage("pi-mcp-adapter", script, { agentFiles: { "mcp.json": { mcpServers: { mock } } } });
  expect(toolResults(await messagesOf(w, ["go"])).at(-1)).toContain("QUIET");
}, 60_000);

test("pi-web-access fetches a page and has the model answer from it", async () => {
  const page = `<html><head><title>Tides</title></head><body><article>${"<p>High tide is at noon, and the harbour opens then.</p>".repeat(30)}</article></body></html>`;
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const fetchPage = call("fetch_content", {
    url: `http://127.0.0.1:${server.address().port}/`,
    mode: "answer",
    prompt: "When?",
  });
  const w = await withPackage("pi-web-access", [fetchPage, "At noon, says the page.", "Done."], {
    agentFiles: { "web-search.json": { ssrf: { allowRanges: ["127.0.0.1/32"] } } },
  });
  expect(toolResults(await messagesOf(w, ["go"]))[0]).toContain("At noon, says the page.");
  expect(w.requests[1].text).toContain("High tide is at noon");
}, 60_000);

test("pi-mermaid draws a diagram of the reply", async () => {
  const w = await withPackage("pi-mermaid", ["```mermaid\ngraph LR\n  Seed --> Tree\n```", "Drawn."]);
  const { session, errors } = await openSession(w, []);
  await session.prompt("draw");
  const message = session.messages.find(({ role }) => role === "custom");
  const hints = { keyText: () => "", keyHint: () => "", expanded: true, outputPad: 0 };
  const drawn = session.extensionRunner.getMessageRenderer(message.customType)(message, hints, sdk.theme).render(80);
  expect(errors).toEqual([]);
  expect(stripVTControlCharacters(drawn.join("\n"))).toMatch(/│ +Seed +├─+►│ +Tree/);
}, 60_000);

test("pi-prompt-template-model switches the model for one command", async () => {
  const other = await world("From the other model.", { model: { provider: "other", id: "deep" } });
  const w = await withPackage("pi-prompt-template-model", "From the usual model.", {
    agentFiles: { "prompts/ponder.md": "---\ndescription: Ponder\nmodel: other/deep\n---\nPonder $@" },
  });
  writeFiles(w.agentDir, {
    "models.json": { providers: { ...w.model.modelsJson.providers, ...other.model.modelsJson.providers } },
  });
  await messagesOf(w, ["/ponder tides", "and now?"]);
  expect(other.requests.map(({ text }) => text.includes("Ponder tides"))).toEqual([true]);
  expect(w.requests).toHaveLength(1);
}, 60_000);

const LANGUAGE_SERVER = `let input = "";
const send = (message) => {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  process.stdout.write("Content-Length: " + body.length + "\\r\\n\\r\\n" + body);
};
process.stdin.on("data", (chunk) => {
  input += chunk;
  for (let head; (head = /^Content-Length: (\\d+)\\r\\n\\r\\n/.exec(input)) && input.length >= head[0].length + +head[1]; ) {
    const { id, method, params } = JSON.parse(input.substr(head[0].length, +head[1]));
    input = input.slice(head[0].length + +head[1]);
    if (id !== undefined) send({ id, result: method === "initialize" ? { capabilities: { textDocumentSync: 1 } } : null });
    const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };
    if (/didOpen|didChange$/.test(method)) send({ method: "textDocument/publishDiagnostics", params: { uri: params.textDocument.uri, diagnostics: [{ range, severity: 1, message: "the mock server objects" }] } });
  }
});`;

test.skipIf(!canIsolate)(
  "pi-lens tells the model what a language server finds in a written file",
  async () => {
    const script = [call("write", { path: "a.lua", content: "print(1)\n" }), "Done."];
    // The model has to live inside the isolation too.
    const model = `import { scriptedModel } from "rein-agent/testing";
    export default async (api) => {
      const { model } = await scriptedModel((request) => ${JSON.stringify(script)}[request.index] ?? "Done.");
      api.registerProvider("inside", { baseUrl: model.baseUrl, api: model.api, apiKey: "key", models: [model] });
    }`;
    const servers = {
      mock: { name: "Mock", extensions: [".lua"], command: NODE_24, args: ["server.cjs"], rootMarkers: ["server.cjs"] },
    };
    const w = await withPackage("pi-lens", [], {
      agentFiles: { "extensions/model.ts": model },
      files: { "server.cjs": LANGUAGE_SERVER, ".pi-lens/lsp.json": { servers, disabledServers: ["lua"] } },
    });
    const messages = await messagesOf(w, ["--model", "inside/scripted", "go"], { isolated: true });
    expect(toolResults(messages)[0]).toContain("the mock server objects");
  },
  120_000,
);
