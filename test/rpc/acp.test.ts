import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { schemaProblems } from "../../src/protocol/validate.ts";
import { call, jsonLines, ROOT, world } from "../support/world.ts";
import { editor } from "./acp-editor.ts";
import { DIALOGS, silence } from "./support.ts";

const { $defs } = JSON.parse(
  readFileSync(join(ROOT, "node_modules/@agentclientprotocol/sdk/schema/v1/schema.json"), "utf8"),
);
const problems = (name, value) => schemaProblems({ $defs, $ref: `#/$defs/${name}` }, value);
const DEFINITIONS = {
  "session/update": "SessionNotification",
  "session/request_permission": "RequestPermissionRequest",
  "elicitation/create": "CreateElicitationRequest",
};

const connect = ({ start, home }, options, args = []) =>
  editor(start(["--mode", "acp", ...args], { input: null, cwd: home }), options);

/** The library forgives some mistakes, so what was sent is also held to the protocol's schema. */
async function leave({ child, done }) {
  child.stdin.end();
  const { code, stdout } = await done;
  const sent = jsonLines(stdout).filter(({ method }) => DEFINITIONS[method]);
  expect(sent.flatMap(({ method, params }) => problems(DEFINITIONS[method], params))).toEqual([]);
  expect(code).toBe(0);
}

test("a turn streams thinking, text and tool calls with diffs, and a later process replays it", async () => {
  const script = [
    {
      thinking: "Plan.",
      toolCalls: [
        { name: "write", arguments: { path: "a.txt", content: "one\n" } },
        { name: "edit", arguments: { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] } },
      ],
    },
    call("write", { path: "a.txt", content: "three\n" }),
    call("bash", { command: "echo '```'; exit 2" }),
    { text: "All done.", chunkSize: 3 },
    "Still here.",
  ];
  const place = await world(script);
  const path = join(place.cwd, "a.txt");
  const first = await connect(place);
  const session = await first.open(place.cwd);
  expect([...problems("InitializeResponse", first.initialized), ...problems("NewSessionResponse", session)]).toEqual(
    [],
  );
  expect(await first.prompt(session, "change it")).toEqual({ stopReason: "end_turn" });
  expect([first.text("agent_thought_chunk"), first.text(), place.read("a.txt")]).toEqual([
    "Plan.",
    "All done.",
    "three\n",
  ]);
  expect(first.all("tool_call")).toMatchObject([
    { kind: "edit" },
    { kind: "edit", locations: [{ path }] },
    { title: "write a.txt" },
    { kind: "execute" },
  ]);
  expect(first.all("tool_call_update").filter(({ status }) => status)).toMatchObject([
    { status: "completed", content: [{ type: "diff", path, oldText: null, newText: "one\n" }] },
    { status: "completed", content: [{ type: "diff", path, oldText: "one", newText: "two" }] },
    { status: "completed", content: [{ type: "diff", path, oldText: "two\n", newText: "three\n" }] },
    { status: "failed", content: [{ content: { text: expect.stringMatching(/^````\n```\n/) } }] },
  ]);
  await leave(first);

  const second = await connect(place);
  const { sessionId } = session;
  const { sessions } = await second.agent.request("session/list", { cwd: place.cwd });
  expect(sessions).toMatchObject([{ sessionId, title: "change it" }]);
  await second.agent.request("session/load", { sessionId, cwd: place.cwd, mcpServers: [] });
  expect([second.text("user_message_chunk"), second.text(), second.all("tool_call").length]).toEqual([
    "change it",
    "All done.",
    4,
  ]);
  await second.prompt(session, "and now?");
  expect(place.requests[4].text).toContain("change it");
  await leave(second);
});

test("cancel ends one session's turn, while another goes on in its own folder", async () => {
  const place = await world([silence, call("read", { path: "b.txt" }), "Read.", "Again."]);
  const elsewhere = join(place.home, "other");
  mkdirSync(elsewhere);
  writeFileSync(join(elsewhere, "b.txt"), "from the other folder");
  const zed = await connect(place);
  const [one, two] = await Promise.all([zed.open(place.cwd), zed.open(elsewhere)]);
  const waiting = zed.prompt(one, "wait");
  await vi.waitUntil(() => place.requests.length, 30_000);
  await expect(zed.prompt(one, "more")).rejects.toThrow("busy");
  await zed.prompt(two, "read");
  expect(place.requests[2].text).toContain("from the other folder");
  await zed.agent.notify("session/cancel", one);
  expect(await waiting).toEqual({ stopReason: "cancelled" });
  expect(await zed.prompt(one, "again")).toEqual({ stopReason: "end_turn" });
  await zed.agent.request("session/close", one);
  await expect(zed.prompt(one, "closed")).rejects.toThrow(one.sessionId);
});

test("the editor chooses the model and the thinking level", async () => {
  const place = await world("ok");
  const { scripted } = place.model.modelsJson.providers;
  const models = [...scripted.models, { id: "deep/large", reasoning: true }];
  writeFileSync(
    join(place.agentDir, "models.json"),
    JSON.stringify({ providers: { scripted: { ...scripted, models } } }),
  );
  const zed = await connect(place);
  const { sessionId, configOptions } = await zed.open(place.cwd);
  const choose = (configId, value) => zed.agent.request("session/set_config_option", { sessionId, configId, value });
  expect(configOptions).toMatchObject([{ category: "model", currentValue: "scripted/scripted" }]);
  await choose("model", "scripted/deep/large");
  expect((await choose("thinking", "high")).configOptions[1]).toMatchObject({ currentValue: "high" });
  await expect(choose("model", "no/such")).rejects.toThrow("no/such");
  await zed.prompt({ sessionId }, "hi");
  expect(place.requests[0].body).toMatchObject({ model: "deep/large", reasoning_effort: "high" });
});

test("slash commands are listed and run, and attached files reach the model", async () => {
  const place = await world("ok", { agentFiles: { "prompts/greet.md": "Greet $1 warmly" } });
  const zed = await connect(place);
  const session = await zed.open(place.cwd);
  await zed.prompt(session, "/greet them");
  const path = join(place.cwd, "my file.txt");
  await zed.prompt(session, "See", { type: "resource", resource: { uri: pathToFileURL(path).href, text: "unsaved" } });
  await zed.prompt(session, "/compact keep names");
  const [{ availableCommands }] = zed.all("available_commands_update");
  expect(availableCommands.map(({ name }) => name)).toEqual(expect.arrayContaining(["compact", "greet"]));
  expect(place.requests[0].text).toContain("Greet them warmly");
  expect(place.requests[1].text).toContain(JSON.stringify(`See ${path}\n<file name="${path}">\nunsaved\n</file>`));
  expect(place.requests[2].text).toContain("keep names");
  await leave(zed);
});

test.each([
  ["requests for permission", {}, ["a", true, null, null]],
  ["forms", { elicitation: { form: {} } }, ["b", true, "b", "b"]],
])("an extension's dialogs become %s", async (_, capabilities, expected) => {
  const place = await world([], { agentFiles: { "extensions/ask.ts": DIALOGS } });
  const answers = {
    "session/request_permission": ({ options, toolCall }) =>
      toolCall.title === "Quick"
        ? new Promise(() => {})
        : { outcome: { outcome: "selected", optionId: options[0].optionId } },
    "elicitation/create": () => ({ action: "accept", content: { value: "b" } }),
  };
  const zed = await connect(place, { answers, capabilities });
  await zed.prompt(await zed.open(place.cwd), "/ask");
  expect(JSON.parse(zed.text())).toEqual(["rpc", true, ...expected, false, null]);
  await leave(zed);
});

test("the editor's MCP servers are used, with their variables as given", async () => {
  const place = await world([call("tool_search", { query: "get-env" }), call("mcp__my_server__get_env", {}), "ok"]);
  const args = [join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js")];
  const env = [{ name: "GIVEN", value: "!echo $HOME" }];
  const zed = await connect(place);
  await zed.prompt(await zed.open(place.cwd, [{ name: "my server", command: process.execPath, args, env }]), "go");
  expect(place.requests[2].body.messages.at(-1).content).toContain("!echo $HOME");
});

test("failures and limits are told apart, and none ends the process", async () => {
  const place = await world([{ status: 401 }, call("read", { path: "absent" })]);
  const zed = await connect(place, {}, ["--max-turns", "1"]);
  await expect(zed.open("project")).rejects.toThrow("absolute path");
  await expect(
    zed.agent.request("session/load", { sessionId: "gone", cwd: place.cwd, mcpServers: [] }),
  ).rejects.toThrow("gone");
  zed.child.stdin.write("{oops\nnull\n");
  const session = await zed.open(place.cwd);
  await expect(zed.prompt(session, "hi")).rejects.toThrow(/scripted.*401/);
  expect(await zed.prompt(session, "hi")).toEqual({ stopReason: "max_turn_requests" });
  expect(zed.output.stdout).toContain("-32700");
});

test("without a model, the editor is told how to get one", async () => {
  const place = await world([], { agentFiles: { "models.json": { providers: {} }, "settings.json": {} } });
  await expect((await connect(place)).open(place.cwd)).rejects.toMatchObject({
    code: -32000,
    message: expect.stringContaining("model"),
  });
});

test("an unusable MCP server, an unescaped path and a repeated load do the session no harm", async () => {
  const agentFiles = { "extensions/count.js": 'export default () => console.error("loaded")' };
  const { start, cwd, requests } = await world(() => "Seen.", { agentFiles });
  const zed = await editor(start(["--mode", "acp"], { input: null }));
  const session = await zed.open(cwd, [{ type: "http", name: "docs", url: "example.test", headers: [] }]);
  await zed.prompt(session, "see", { type: "resource_link", name: "a", uri: "file:///notes/100%.txt" });
  expect(zed.text()).toMatch(/docs needs .* left out.*Seen/s);
  expect(requests[0].body.messages.at(-1).content).toBe("see /notes/100%.txt");

  const { sessionId } = session;
  await zed.agent.request("session/close", { sessionId });
  await Promise.all([1, 2].map(() => zed.agent.request("session/load", { sessionId, cwd, mcpServers: [] })));
  zed.child.stdin.end();
  expect((await zed.done).stderr).toBe("loaded\nloaded\n");
});

test("/undo asks and puts the files back, and none of Rein's commands reaches the model", async () => {
  const place = await world([call("bash", { command: "printf new > a" }), "Done."], { files: { a: "old" } });
  const chosen = ["no", "0", "0"];
  const answer = () => ({ outcome: { outcome: "selected", optionId: chosen.shift() } });
  const zed = await connect(place, { answers: { "session/request_permission": answer } });
  const session = await zed.open(place.cwd);
  const seen = [];
  for (const text of ["Change it.", "/undo", "/undo", "/redo", "/tree"]) {
    await zed.prompt(session, text);
    seen.push(place.read("a"));
  }
  expect(seen).toEqual(["new", "new", "old", "new", "new"]);
  expect(zed.text()).toContain("/tree works only in Rein's terminal");
  await leave(zed);
  expect(await place.rein(["-p", "/undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("`rein undo`") });
  expect(place.requests).toHaveLength(2);
});
