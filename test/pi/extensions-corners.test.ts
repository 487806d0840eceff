import { expect, test } from "vitest";
import { jsonLines, world } from "../support/world.ts";

const HEAD = `import { appendFileSync } from "node:fs";
import * as sdk from "@earendil-works/pi-coding-agent";
import * as ai from "@earendil-works/pi-ai";
import { Type } from "typebox";
const note = (...row) => appendFileSync("notes.jsonl", JSON.stringify(row) + "\\n");
const text = (text, more) => ({ content: [{ type: "text", text }], details: {}, ...more });
const tool = (name, execute, more) => ({ name, label: name, description: name, parameters: Type.Object({}), execute, ...more });
const once = (handler) => { let done; return (...args) => done ? undefined : (done = true, handler(...args)); };`;

/** Each: an extension's body, the prompts, and options for the world. The model makes the calls that a prompt lists as JSON. */
const CASES = {
  "boundaries add entries and continue": [
    `pi.on("turn_end", once((e) => ({ continue: true, entries: [...e.entries,
       { type: "context_edit", targetId: e.messageEntryId, replacement: null },
       { type: "custom", customType: "c", data: 1 },
       { type: "custom_message", customType: "again", content: "Again.", display: false }] })));
     pi.on("turn_end", (e) => note(e.outcome, e.continue, e.entries.map((x) => x.type), Object.keys(e.context).sort(), e.turnIndex));
     pi.on("agent_before_settle", once((e) => ({ continue: true, entries: [{ type: "custom_message", customType: "r", content: "Review.", display: false }] })));
     pi.on("agent_settled", (e, ctx) => note(e.aborted, ctx.isIdle(), ctx.sessionManager.getBranch().map((x) => x.type)));`,
    ["hi"],
  ],
  "messages are delivered in each way": [
    `pi.registerTool(tool("t", async () => {
       const send = (content, options) => pi.sendMessage({ customType: "m", content, display: true }, options);
       send("next", { deliverAs: "nextTurn" }); send("follow", { deliverAs: "followUp" });
       send("quiet", { triggerTurn: false }); send("steer");
       pi.sendUserMessage([{ type: "text", text: "user follow" }], { deliverAs: "followUp" });
       return text("ok");
     }));
     pi.on("input", (e) => { note(e.text, e.source, e.streamingBehavior); });
     pi.on("before_agent_start", (e) => { note(e.messageType, e.prompt); return { message: { customType: "b", content: "before", display: false } }; });`,
    ['[["t",{}]]', "second"],
  ],
  "arguments are prepared, coerced and patched": [
    `pi.registerTool(tool("t", async (_, args) => text(JSON.stringify(args)), {
       parameters: Type.Object({ n: Type.Number(), on: Type.Optional(Type.Boolean()), list: Type.Optional(Type.Array(Type.String())), kind: Type.Optional(ai.StringEnum(["a", "b"])) }),
       prepareArguments: ({ old, ...rest }) => old ? { ...rest, n: old } : rest }));
     pi.on("tool_call", (e) => { if (e.input.n === 3) e.input.n = "unchecked"; });`,
    ['[["t",{"old":"1","on":"true","list":"x","kind":null}],["t",{"n":3}]]'],
  ],
  "tools call tools": [
    `pi.registerTool(tool("inner", async () => text("in", { structuredContent: { a: 1 } }), { exposure: "codemode", outputSchema: Type.Object({ a: Type.Number() }) }));
     pi.registerTool(tool("off", async () => text("off"), { defaultActive: false }));
     pi.registerTool(tool("secret", async () => text("s"), { exposure: "hidden" }));
     pi.registerTool(tool("outer", async (_id, _args, _signal, _update, ctx) => {
       note(ctx.tools.map((t) => t.name).filter((n) => /^(inner|off|secret|outer)$/.test(n)).sort());
       for (const name of ["inner", "off", "secret", "absent"]) {
         const got = await ctx.executeTool(name, {}).catch(() => "threw");
         note(name, Object.keys(got).filter((k) => k !== "durationMs").sort(), got.isError, got.result?.structuredContent);
       }
       pi.setActiveTools(["outer", "off", "secret", "absent"]);
       note(pi.getActiveTools());
       return text("out");
     }));
     pi.on("tool_call", (e) => { note(e.toolName, Boolean(e.parentToolCallId)); });`,
    ['[["outer",{}]]'],
  ],
  "a tool ends the run and asks for a reload": [
    `let wanted;
     pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
     pi.registerTool(tool("t", async () => (wanted = true, text("ok", { terminate: true }))));
     pi.on("agent_settled", () => { if (wanted) { wanted = false; pi.sendUserMessage("/again", { expandPromptTemplates: true }); } });
     for (const type of ["session_start", "session_shutdown"]) pi.on(type, (e) => note(type, e.reason));`,
    ['[["t",{}]]', "second"],
  ],
  "a command sets a new session up": [
    `pi.registerCommand("go", { async handler(args, ctx) {
       const first = ctx.sessionManager.getLeafId();
       pi.setLabel(first, "mark"); note(args, ctx.sessionManager.getLabel(first), pi.getSessionName());
       pi.appendUsage({ kind: "k", provider: "p", model: "m", usage: { input: 1, output: 2, cacheRead: 0, cacheWrite: 0, totalTokens: 3, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 1 } } });
       note(Object.keys(ctx.sessionManager.buildSessionProjection()).sort(), ctx.getSystemPromptOptions().selectedTools, Object.keys(ctx.getContextUsage()).sort());
       note(await ctx.newSession({ parentSession: ctx.sessionManager.getSessionFile(),
         setup: async (log) => void log.appendMessage({ role: "user", content: [{ type: "text", text: "carried" }], timestamp: 1 }),
         withSession: async (next) => { await next.sendUserMessage("kick off"); note(next.isIdle(), Boolean(next.sessionManager.getHeader().parentSession)); } }));
       try { pi.getSessionName(); } catch { note("stale"); }
     } });`,
    ["hi", "/go  two words "],
  ],
  "the tree is moved with an extension's summary": [
    `pi.on("session_before_tree", (e) => { note(Object.keys(e.preparation).filter((k) => e.preparation[k] !== undefined).sort(), e.preparation.entriesToSummarize.length); return { summary: { summary: "GIST", details: { a: 1 } }, label: "own" }; });
     pi.on("session_tree", (e, ctx) => note(e.fromExtension, e.summaryEntry.summary, ctx.sessionManager.getLabel(e.summaryEntry.id)));
     pi.registerCommand("back", { async handler(_, ctx) {
       const reply = ctx.sessionManager.getBranch().find((x) => x.message?.role === "assistant");
       note((await ctx.navigateTree(reply.id, { summarize: true })).cancelled);
       await ctx.navigateTree("absent").catch(() => note("rejected"));
     } });`,
    ["one", "two", "/back"],
  ],
  "programs run and are cut short": [
    `pi.registerFlag("level", { type: "string", default: "low" });
     note(pi.getFlag("level"));
     pi.on("session_start", async () => {
       note(pi.getFlag("level"));
       const show = ({ stdout, stderr, code, killed, truncated }) => note(stdout, stderr, code, killed, Boolean(truncated));
       show(await pi.exec("sh", ["-c", "echo a; echo b >&2; exit 3"]));
       show(await pi.exec("sleep", ["30"], { timeout: 20 }));
       show(await pi.exec("sh", ["-c", "echo 0123456789; exec sleep 30"], { maxBuffer: 4 }));
       show(await pi.exec("cat", []));
       note((await pi.exec("no-such-program", [])).code);
     });`,
    ["--level", "high", "hi"],
  ],
  "a provider of its own answers, behind a virtual model": [
    `const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
     pi.registerProvider("own", { baseUrl: "http://unused.invalid", apiKey: "k$$", api: "own-api", headers: { "x-a": "1" },
       models: [{ id: "m", name: "M", reasoning: true, input: ["text"], cost, contextWindow: 9000, maxTokens: 100 }],
       streamSimple(model, context, options) {
         note(options.apiKey, options.headers?.["x-a"], options.reasoning, ai.getCurrentTools(context.messages).length, context.messages.map((m) => m.role));
         const stream = ai.createAssistantMessageEventStream();
         const message = { role: "assistant", content: [{ type: "text", text: "own" }], api: model.api, provider: model.provider, model: model.id, stopReason: "stop", timestamp: 1, usage: { ...cost, totalTokens: 0, cost: { ...cost, total: 0 } } };
         stream.push({ type: "done", reason: "stop", message }); stream.end();
         return stream;
       } });
     pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route: (request, ctx) => ({ model: ctx.modelRegistry.find("own", "m"), thinkingLevel: "low" }) });
     pi.on("model_select", (e) => note(e.model.id, e.previousModel.id, e.source));
     pi.registerCommand("use", { async handler(_, ctx) {
       const model = ctx.modelRegistry.find("own", "m");
       note((await ctx.modelRegistry.complete(model, { messages: [{ role: "user", content: "x", timestamp: 1 }] })).content);
       note((await ctx.modelRegistry.getApiKeyAndHeaders(model)).apiKey, ctx.modelRegistry.getProvider("own").id);
       note(await pi.setModel(ctx.modelRegistry.find("router", "auto")));
     } });
     pi.on("message_end", ({ message }) => { if (message.role === "assistant") note(message.model); });`,
    ["/use", "hi"],
  ],
  "the context is edited, and results are patched in turn": [
    `pi.registerTool(tool("t", async () => text("raw", { structuredContent: { a: 1 }, isError: true })));
     pi.on("tool_result", (e) => { note(e.isError, e.structuredContent); return { content: [{ type: "text", text: "patched" }] }; });
     pi.on("tool_result", (e) => { note(e.content, e.structuredContent); return { isError: false }; });
     pi.on("message_end", (e) => e.message.role === "user" ? { message: { ...e.message, content: [{ type: "text", text: '[["t",{}]]' }] } } : undefined);
     pi.on("context", (e) => { e.messages[0].content[0].text += " "; note(e.messages.map((m) => m.role)); });
     pi.on("context_with_system", (e) => { note(e.messages.map((m) => m.role)); });
     const off = pi.on("turn_start", () => { off(); note("once"); });
     pi.on("before_agent_start", (e) => { e.systemPromptOptions.selectedTools = ["t"]; e.systemPromptOptions.sections.mine = "MINE"; });
     pi.on("before_agent_start", (e, ctx) => { note(e.systemPrompt.includes("<mine>"), ctx.getSystemPrompt() === e.systemPrompt); });`,
    ["hi"],
  ],
  "a run is watched from its context": [
    `pi.registerTool(tool("t", async (_id, _args, signal, update, ctx) => {
       update(text("half"));
       note(ctx.signal.aborted, ctx.hasPendingMessages(), ctx.model.id, ctx.thinkingLevel, pi.getThinkingLevel(), ctx.scopedModels.map((x) => x.model.id), ctx.isProjectTrusted());
       pi.sendUserMessage("waiting", { deliverAs: "followUp" });
       await new Promise(setImmediate);
       note(ctx.hasPendingMessages());
       return text("whole");
     }));
     pi.on("tool_execution_start", (e) => note(e));
     pi.on("tool_execution_update", (e) => note(e));
     pi.on("tool_execution_end", ({ durationMs, ...e }) => note(e));
     pi.on("message_start", (e) => note(e.message.role));
     pi.on("message_update", ({ assistantMessageEvent: e }) => { if (e.type.endsWith("_end")) note(e.type, e.contentIndex, e.content, e.toolCall); });
     pi.on("after_provider_response", (e) => note(e.status, e.headers["content-type"]));
     pi.on("provider_stream_event", once(({ data, ...e }) => note(e, data?.object)));
     pi.registerCommand("wait", { async handler(_, ctx) {
       const started = new Promise((resolve) => pi.on("agent_start", resolve));
       pi.sendUserMessage("more");
       await started; await ctx.waitForIdle(); note(ctx.isIdle(), ctx.signal);
     } });`,
    ["--approve", "--models", "scripted", '[["t",{}]]', "/wait"],
  ],
  "what is registered is listed, and taken back": [
    `pi.on("mcp_servers_change", (e) => note(e.servers.map((x) => x.name)));
     pi.on("resources_discover", async (e) => { note(e.reason, e.cwd === process.cwd());
       await (await import("node:fs/promises")).writeFile("found.md", "Found $1"); return { promptPaths: [e.cwd + "/found.md"] }; });
     pi.registerCommand("go", { async handler(_, { modelRegistry: models }) {
       const has = (...name) => Boolean(models.find(...name));
       pi.registerProvider("own", { baseUrl: "http://unused.invalid", apiKey: "k", api: "openai-completions", models: [models.find("scripted", "scripted")] });
       pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route() {} });
       note(has("own", "scripted"), has("router", "auto"), models.getRegisteredProviderIds().includes("own"), models.getProviderAuthStatus("own").configured, await models.getApiKeyForProvider("own"), models.getProviderDisplayName("own"));
       pi.unregisterProvider("own"); pi.unregisterVirtualModel("router", "auto");
       note(has("own", "scripted"), has("router", "auto"), ai.getModel("openai", "absent"), ai.getModel("own", "absent"));
       pi.registerMcpServer("off", { command: "true", enabled: false }); await new Promise(setImmediate);
       note(pi.getMcpServers().map((x) => [x.name, x.config.command, x.extensionPath.endsWith("case.ts")]));
       pi.unregisterMcpServer("off"); await new Promise(setImmediate);
       note(pi.getMcpServers(), pi.getSettings());
       let ready;
       pi.registerPendingNamespace({ name: "slow" }, new Promise((resolve) => (ready = resolve)));
       const [pending] = pi.getPendingNamespaces();
       ready(); await pending.ready; await new Promise(setImmediate);
       note(pending.namespace, pi.getPendingNamespaces());
     } });`,
    ["/go", "/found it"],
  ],
  "a session is named, compacted, and left": [
    `pi.on("session_info_changed", (e) => note(e));
     pi.on("session_before_compact", once(() => ({ cancel: true })));
     pi.on("session_before_compact", ({ preparation: { firstKeptEntryId } }) => ({ compaction: { summary: "GIST", firstKeptEntryId, tokensBefore: 1 } }));
     pi.on("session_compact_failed", ({ errorMessage, ...e }) => note(e));
     pi.on("session_compact", ({ compactionEntry, ...e }) => note(e, compactionEntry.summary));
     pi.on("session_before_switch", once((e) => (note(e.reason, Boolean(e.targetSessionFile)), { cancel: true })));
     pi.on("session_shutdown", (e) => note(e.reason, Boolean(e.targetSessionFile)));
     pi.on("thinking_level_select", (e) => note(e));
     pi.registerCommand("go", { async handler(_, ctx) {
       pi.setSessionName("named"); pi.setThinkingLevel("low");
       for (const _ of "12") await new Promise((resolve) => ctx.compact({ onComplete: resolve, onError: resolve }));
       const file = ctx.sessionManager.getSessionFile();
       note(await ctx.switchSession(file));
       note(await ctx.switchSession(file, { withSession: async (next) => note(next.sessionManager.getSessionName(), next.thinkingLevel, next.sessionManager.buildSessionContext().messages.find((m) => m.summary).summary) }));
     } });`,
    ["one", "two", "/go"],
    { settings: { compaction: { keepRecentTokens: 1 } }, model: { reasoning: true } },
  ],
  "built-in tools run on an extension's operations": [
    `const cwd = process.cwd();
     pi.registerTool(sdk.createReadTool(cwd, { operations: { access: async () => {}, readFile: async () => Buffer.from("far away") } }));
     pi.registerTool(sdk.createBashTool(cwd, { spawnHook: ({ command, cwd, env }) => ({ command: "echo $MARK; " + command, cwd, env: { ...env, MARK: "hooked" } }) }));
     pi.on("tool_result", (e) => { note(e.toolName, e.content[0].text.trim(), sdk.isBashToolResult(e)); return { content: [{ type: "text", text: "seen" }] }; });
     pi.on("tool_call", (e) => e.input.command === "stop" ? { block: true, reason: "no", terminate: true } : undefined);`,
    ['[["read",{"path":"a"}]]', '[["bash",{"command":"echo b"}]]', '[["bash",{"command":"stop"}]]', "end"],
  ],
};

const wordsOf = (content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""));

function model({ body: { messages }, index }) {
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role !== "user") + 1);
  const calls = /\[\[.*\]\]/.exec(unanswered.map(({ content }) => wordsOf(content)).join("\n"));
  if (!calls) return `Reply ${index}.`;
  return { toolCalls: JSON.parse(calls[0]).map(([name, args], n) => ({ name, arguments: args, id: `c${index}${n}` })) };
}

test.each(Object.entries(CASES))("as under pi, %s", async (_, [body, prompts, options]) => {
  async function outcome(agent) {
    const agentFiles = { "extensions/case.ts": `${HEAD}\nexport default (pi) => {\n${body}\n};` };
    const place = await world(model, { ...options, agentFiles, files: { "notes.jsonl": "" } });
    const { code, stdout, stderr } = await place[agent](["-p", ...prompts]);
    const requests = place.requests.map(({ body }) => [
      (body.tools ?? []).map((tool) => tool.function.name).join(),
      ...body.messages.slice(1).map(({ role, content }) => `${role}: ${wordsOf(content)}`),
    ]);
    return { code, stdout, stderr: stderr.slice(0, 300), notes: jsonLines(place.read("notes.jsonl")), requests };
  }
  const [rein, pi] = await Promise.all([outcome("rein"), outcome("pi")]);
  expect(rein).toEqual(pi);
  expect(rein).toMatchObject({ code: 0, stderr: "" });
});
