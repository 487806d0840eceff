import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { DefaultResourceLoader, PromptError, SessionBusyError, SessionManager, Type } from "../../dist/index.js";
import { OVERFLOW } from "../sessions/strict-model.ts";
import { call } from "../support/world.ts";
import { FAST_RETRY, gate, said, sdkSession, sdkWorld, silence, text, tool, toolNames } from "./support.ts";

const counting = ({ index }) => call("step", { index });
const step = tool("step", async () => text("ok"));

test("a prompt resolves with its text and all that it used", async () => {
  const usage = { input: 1000, output: 100 };
  const cost = { input: 1, output: 10, cacheRead: 0, cacheWrite: 0 };
  const script = [
    { ...call("step", {}), usage },
    { text: "Done.", usage },
  ];
  const { session } = await sdkSession(script, { customTools: [step] }, { model: { cost } });
  const result = await session.prompt("go");
  expect(result).toMatchObject({ ok: true, reason: "done", text: "Done.", usage: { input: 2000, output: 200 } });
  expect(result.usage.cost.total).toBeCloseTo(0.004);
  expect(session.getSessionStats()).toMatchObject({ userMessages: 1, toolCalls: 1, tokens: { total: 2200 } });
});

test("a failed run resolves with its error, and the session goes on", async () => {
  const { session } = await sdkSession([{ status: 400, body: { error: { message: "bad request" } } }, "Fine."]);
  expect(await session.prompt("one")).toMatchObject({
    ok: false,
    reason: "error",
    error: expect.stringContaining("bad request"),
  });
  expect(await session.prompt("two")).toMatchObject({ ok: true, text: "Fine." });
});

test("a prompt that cannot start rejects, and leaves nothing in the session", async () => {
  const { open, model } = await sdkWorld();
  await expect((await open({ isolated: true })).prompt("hi")).rejects.toThrow("an isolated session reads no keys");
  const session = await open({ model: { ...model.model, provider: "anthropic" } });
  await expect(session.prompt("hi")).rejects.toThrow("No API key for anthropic");
  await expect(session.prompt("hi", { budget: { maxTurns: 0 } })).rejects.toThrow("budget.maxTurns must be");
  await expect(session.prompt(["hi"])).rejects.toThrow("must be a string");
  expect(session.messages).toEqual([]);
  session.dispose();
  await expect(session.prompt("hi")).rejects.toThrow("disposed");
});

test("of two prompts in one tick, the second joins the run or is refused", async () => {
  const { session, requests } = await sdkSession("ok");
  const [first, second, third] = await Promise.allSettled([
    session.prompt("one"),
    session.prompt("two"),
    session.prompt("three", { streamingBehavior: "followUp" }),
  ]);
  expect([first.value.reason, third.value.reason]).toEqual(["done", "queued"]);
  expect(second.reason.message).toContain("streamingBehavior");
  expect(said(requests.at(-1))).toEqual(["user: one", "assistant: ok", "user: three"]);
});

test("queued messages are reported until they are delivered", async () => {
  const queue = tool("queue", async () => {
    await session.followUp("later");
    await session.steer("now");
    return text(`${session.pendingMessageCount} waiting`);
  });
  const { session, requests, ofType } = await sdkSession([call("queue", {}), "one", "two"], { customTools: [queue] });
  await session.prompt("go");
  expect(said(requests[2]).slice(2)).toEqual(["tool: 2 waiting", "user: now", "assistant: one", "user: later"]);
  expect(ofType("queue_update").map(({ steering, followUp }) => [...steering, ...followUp].join())).toEqual([
    "later",
    "now,later",
    "later",
    "",
  ]);
});

test("a message added during a turn never parts a call from its result", async () => {
  const aside = tool("aside", async () => {
    await session.sendCustomMessage({ customType: "note", content: "noted", display: true }, { triggerTurn: false });
    await session.executeBash("echo mine");
    return text("ok");
  });
  const { session } = await sdkSession([call("aside", {}), "done"], { customTools: [aside] });
  await session.prompt("go");
  expect(session.messages.map(({ role }) => role).join(" ")).toBe(
    "system user assistant toolResult custom bashExecution assistant",
  );
});

test.each([
  ["abort()", (session) => session.abort()],
  ["a signal", (_session, controller) => controller.abort()],
])("%s ends a run that waits for the model, and keeps the queue", async (_name, stop) => {
  const { session, requests, ofType } = await sdkSession([silence]);
  const controller = new AbortController();
  const running = session.prompt("go", { signal: controller.signal });
  await vi.waitUntil(() => requests.length, 30_000);
  await session.followUp("later");
  await stop(session, controller);
  expect(await running).toMatchObject({ ok: false, reason: "aborted" });
  expect(ofType("agent_settled")).toEqual([{ type: "agent_settled", aborted: true }]);
  expect(session.clearQueue()).toEqual({ steering: [], followUp: ["later"] });
});

test("an abort in the same tick as the prompt stops it before any request", async () => {
  const { session, requests } = await sdkSession("never");
  const running = session.prompt("go");
  await session.abort();
  expect([(await running).reason, requests.length]).toEqual(["aborted", 0]);
  expect((await session.prompt("go", { signal: AbortSignal.abort() })).reason).toBe("aborted");
  expect(requests).toEqual([]);
});

test("waitForIdle covers a prompt sent in the same tick", async () => {
  const { session } = await sdkSession("Done.");
  void session.prompt("go");
  await session.waitForIdle();
  expect(session.getLastAssistantText()).toBe("Done.");
});

test("an abort ends the wait for a retry", async () => {
  const { session, ofType } = await sdkSession({ status: 503 }, {}, { settings: { retry: { baseDelayMs: 50_000 } } });
  const running = session.prompt("go");
  await vi.waitUntil(() => session.isRetrying, 30_000);
  await session.abort();
  expect((await running).reason).toBe("aborted");
  expect(ofType("auto_retry_end")).toMatchObject([{ success: false, attempt: 1 }]);
});

test("a listener that throws fails the run in good order", async () => {
  const { session } = await sdkSession([call("step", {}), "Fine."], { customTools: [step] });
  const stop = session.subscribe(({ type }) => type === "tool_execution_start" && JSON.parse("{"));
  expect(await session.prompt("go")).toMatchObject({
    ok: false,
    error: expect.stringContaining("A listener failed on tool_execution_start"),
  });
  stop();
  expect((await session.prompt("again")).text).toBe("Fine.");
});

test("maxTurns stops between requests, and the session can be continued", async () => {
  const { session, requests } = await sdkSession([counting, counting, "Done."], { customTools: [step] });
  expect(await session.prompt("go", { budget: { maxTurns: 2 } })).toMatchObject({ ok: false, reason: "budget" });
  expect([requests.length, session.messages.at(-1).role]).toEqual([2, "toolResult"]);
  expect(await session.prompt("go on", { budget: { maxTurns: 1 } })).toMatchObject({ ok: true, text: "Done." });
});

test("a misspelt cwd comes back as a warning", async () => {
  const { open, path } = await sdkWorld("Done.");
  const session = await open({ cwd: path("misspelt") });
  expect((await session.prompt("go")).warning).toContain("misspelt, which did not exist");
});

test("maxCost on a model without prices comes back with a warning", async () => {
  const { session } = await sdkSession("ok");
  expect((await session.prompt("go", { budget: { maxCost: 1 } })).warning).toContain("has no prices");
  expect(await session.prompt("go")).not.toHaveProperty("warning");
});

test("maxCost stops once the money is spent", async () => {
  const cost = { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 };
  const dear = (request) => ({ ...counting(request), usage: { input: 1000 } });
  const { session, requests } = await sdkSession(dear, { customTools: [step] }, { model: { cost } });
  expect((await session.prompt("go", { budget: { maxCost: 2.5 } })).error).toContain("$2.5, with $3 spent");
  expect(requests).toHaveLength(3);
});

test("maxTimeMs interrupts a request", async () => {
  const { session } = await sdkSession(silence);
  expect(await session.prompt("go", { budget: { maxTimeMs: 20 } })).toMatchObject({ reason: "budget" });
});

const total = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };

test.each([
  ["JSON Schema", total],
  ["TypeBox", Type.Object({ total: Type.Number() })],
  ["Zod", z.object({ total: z.number() })],
])("a typed result by %s: errors go back to the model until the value is valid", async (_name, output) => {
  const script = [call("submit_result", { total: "many" }), call("submit_result", { total: 7 }), "plain"];
  const { session, requests } = await sdkSession(script, { noTools: "all" });
  expect(await session.prompt("add", { output })).toEqual({ total: 7 });
  expect(requests[0].body.tools[0].function.parameters).toMatchObject(total);
  expect(said(requests[1]).at(-1)).toMatch(/total: .*number/);
  await session.prompt("and now?");
  expect(toolNames(requests[2])).toEqual([]);
});

test("a typed result passes Zod's refinements and transforms, and need not be an object", async () => {
  const even = z.number().refine((n) => n % 2 === 0, "must be even");
  const script = [call("submit_result", { value: [1] }), call("submit_result", { value: [2, 4] })];
  const { session, requests } = await sdkSession(script);
  expect(await session.prompt("go", { output: z.array(even).transform((list) => list.join("+")) })).toBe("2+4");
  expect(said(requests[1]).at(-1)).toContain("0: must be even");
});

test("a typed result may be written out as JSON, and prose is asked again", async () => {
  const { session, requests } = await sdkSession(["It is seven.", '```json\n{"total": 7}\n```']);
  expect(await session.prompt("add", { output: total })).toEqual({ total: 7 });
  expect(said(requests[1]).at(-1)).toContain("Call submit_result");
});

test("a typed result rejects after a bounded number of attempts, and when the run fails", async () => {
  const { session, requests } = await sdkSession(({ index }) =>
    index < 4 ? call("submit_result", {}) : { status: 401 },
  );
  const error = await session.prompt("add", { output: total }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(PromptError);
  expect([requests.length, error.result.reason]).toEqual([4, "error"]);
  expect(error.message).toMatch(/no valid result in 4 attempts.*total/s);
  await expect(session.prompt("add", { output: total })).rejects.toThrow("401");
});

test("for await reads one prompt's events, and leaving early aborts it", async () => {
  const { session } = await sdkSession([{ text: "abcdef", chunkSize: 2 }, silence]);
  const stream = session.stream("go");
  const deltas = [];
  for await (const event of stream)
    if (event.assistantMessageEvent?.delta) deltas.push(event.assistantMessageEvent.delta);
  expect([deltas.join(""), (await stream.result).ok]).toEqual(["abcdef", true]);

  const second = session.stream("again");
  for await (const _ of second) break;
  expect([session.isIdle, (await second.result).reason]).toEqual([true, "aborted"]);
});

test("for await over the session ends when it is disposed", async () => {
  const { session } = await sdkSession("ok");
  const read = (async () => {
    let settled = 0;
    for await (const { type } of session) if (type === "agent_settled") settled++;
    return settled;
  })();
  await session.prompt("one");
  await session.prompt("two");
  session.dispose();
  expect(await read).toBe(2);
});

test("closing during a tool call saves a session that resumes", async () => {
  const started = gate();
  const wait = tool("wait", (_id, _args, signal) => {
    started.open();
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(new Error("stopped"))));
  });
  const { session, open, requests } = await sdkSession(
    [call("wait", {}), "Resumed."],
    { customTools: [wait] },
    FAST_RETRY,
  );
  const running = session.prompt("go");
  await started.promise;
  await session[Symbol.asyncDispose]();
  expect((await running).reason).toBe("aborted");
  const resumed = await open({ sessionManager: SessionManager.open(session.sessionFile) });
  expect((await resumed.prompt("go on")).text).toBe("Resumed.");
  expect(said(requests[1])).toEqual(["user: go", "assistant: ", "tool: stopped", "user: go on"]);
});

test("a typed result takes what its Zod schema takes", async () => {
  // biome-ignore lint/complexity/noUselessEscapeInRegex: valid for Zod, but not as a Unicode pattern
  const code = z.string().regex(/^\w\-\d$/);
  const output = z.object({
    mail: z.email(),
    at: z.iso.datetime({ local: true }),
    code,
    word: z.string().regex(/^yes$/i),
  });
  const value = { mail: "a@example.com", at: "2020-01-01T06:15:00", code: "a-1", word: "YES" };
  const { session } = await sdkSession(call("submit_result", value));
  expect(await session.prompt("go", { output })).toEqual(value);
});

test("a loader's options hold without a reload, and a factory that fails stops the session", async () => {
  const { open, cwd, agentDir } = await sdkWorld();
  const loader = (options) => ({ resourceLoader: new DefaultResourceLoader({ cwd, agentDir, ...options }) });
  expect((await open(loader({ systemPrompt: "Be a pirate." }))).systemPrompt).toContain("Be a pirate.");
  await expect(open(loader({ extensionFactories: [(rein) => rein.on("tool_call")] }))).rejects.toThrow("its handler");
});

test("a sessionId continues the file that has it", async () => {
  const { open, sessionFiles } = await sdkWorld("ok");
  const first = await open({ sessionId: "ticket-7" });
  await first.prompt("one");
  await first.close();
  expect((await open({ sessionId: "ticket-7" })).messages).toEqual(first.messages);
  expect(sessionFiles()).toHaveLength(1);
});

test("a sessionId that is open is refused, and one whose opening failed is free", async () => {
  const { open, requests } = await sdkWorld("ok");
  await expect(open({ sessionId: "chat", sandbox: "loose" })).rejects.toThrow("sandbox must be");
  const first = await open({ sessionId: "chat" });
  await expect(open({ sessionId: "chat" })).rejects.toThrow(SessionBusyError);
  await first.prompt("one");
  await expect(open({ sessionId: "chat" })).rejects.toThrow("in use in this process");
  await first.close();
  await (await open({ sessionId: "chat" })).prompt("two");
  expect(said(requests.at(-1))).toEqual(["user: one", "assistant: ok", "user: two"]);
});

test("a limit in the wrong form is refused before any request", async () => {
  const { session, requests } = await sdkSession("ok");
  const go = () => session.prompt("go");
  for (const budget of [2, 0, []]) await expect(session.prompt("go", { budget })).rejects.toThrow("must be an object");
  await expect(session.tasks.together({ maxTurns: 1 }, go)).rejects.toThrow('no option "maxTurns"');
  await expect(session.tasks.together({ budget: 2 }, go)).rejects.toThrow("must be an object");
  session.tasks.budget = 2;
  await expect(go()).rejects.toThrow("must be an object");
  expect(requests).toEqual([]);
});

test("a shared budget holds during and after another within it", async () => {
  const { session, requests } = await sdkSession(counting, { customTools: [step] });
  const { tasks } = session;
  const result = await tasks.together({ budget: { maxTurns: 3 } }, async () => {
    await tasks.together({ budget: { maxTurns: 2 } }, () => session.prompt("one"));
    return session.prompt("two", { budget: { maxTurns: 5 } });
  });
  expect([result.reason, requests.length]).toEqual(["budget", 3]);
});

test("a prompt that joins a run is told that its budget does not hold, and an aborted one is not sent", async () => {
  const { session, requests } = await sdkSession("ok");
  const streamingBehavior = "followUp";
  const [, limited, aborted, misspelt] = await Promise.allSettled([
    session.prompt("one"),
    session.prompt("two", { streamingBehavior, budget: { maxTurns: 1 } }),
    session.prompt("three", { streamingBehavior, signal: AbortSignal.abort() }),
    session.prompt("four", { streamingBehavior: "follow_up" }),
  ]);
  expect(limited.value).toMatchObject({ reason: "queued", warning: expect.stringContaining("that run's budget") });
  expect(aborted.value.reason).toBe("aborted");
  expect(misspelt.reason.message).toContain('"steer" or "followUp"');
  expect(said(requests.at(-1))).toEqual(["user: one", "assistant: ok", "user: two"]);
});

test("an undo with a misspelt option changes nothing", async () => {
  const { session, read } = await sdkSession([call("write", { path: "a", content: "new" }), "ok"]);
  await session.prompt("go");
  await expect(session.checkpoints.undo({ dryrun: true })).rejects.toThrow("dryRun");
  await expect(session.checkpoints.undo({ overwrite: "none" })).rejects.toThrow('"edited" or "all"');
  expect(read("a")).toBe("new");
});

test.each(["followUp", "steer"])("a typed result takes in a message that %s queued before it", async (queue) => {
  const script = [
    async () => {
      await session[queue]("Add ten.");
      const second = session.prompt("Another.", { output: Type.Number(), streamingBehavior: queue });
      await expect(second).rejects.toThrow("with `output` cannot be queued");
      return call("submit_result", { value: 1 });
    },
    call("submit_result", { value: 11 }),
  ];
  const { session, requests } = await sdkSession(script);
  expect(await session.prompt("Count.", { output: Type.Number() })).toBe(11);
  expect([said(requests[1]).at(-1), session.pendingMessageCount]).toEqual(["user: Add ten.", 0]);
});

test("a misspelt event is refused, and one that may be another pi's is a warning", async () => {
  const { open } = await sdkWorld("Hello.");
  const listening = (name) => open({ extension: (rein) => rein.on(name, () => ({ block: true })) });
  for (const name of ["toolCall", "tool_cal", "tool_clal"])
    await expect(listening(name)).rejects.toThrow(`no event "${name}". The nearest are tool_call`);
  const session = await listening("session_switch");
  expect(await session.prompt("Hi.")).toMatchObject({ ok: true, warning: expect.stringContaining("session_switch") });
  expect(() => session.hooks.on("tool_calls", () => {})).toThrow("no event");
  expect(() => session.on("text_delta", () => {})).toThrow("one function");
});

test("a prompt and close() wait for a running undo, and a closed session changes no more", async () => {
  const write = call("write", { path: "a", content: "new" });
  const { session, requests, path } = await sdkSession([write, "Written.", write, "Again."]);
  await session.prompt("First.");
  const [undone, second] = await Promise.all([session.checkpoints.undo(), session.prompt("Second.")]);
  expect([undone.restored.length, second.text, said(requests[2])]).toEqual([1, "Again.", ["user: Second."]]);
  const undoing = session.checkpoints.undo();
  await session.close();
  expect([existsSync(path("a")), (await undoing).editorText]).toEqual([false, "Second."]);
  await expect(session.checkpoints.redo()).rejects.toThrow("disposed");
  await expect(session.compact()).rejects.toThrow("disposed");
});

test("a prompt that is sent while a run is being stopped gets a run of its own", async () => {
  const [started, stopped] = [gate(), gate()];
  const slow = tool("slow", () => {
    started.open();
    return stopped.promise;
  });
  const { session } = await sdkSession([call("slow", {}), "Corrected."], { customTools: [slow] });
  void session.prompt("Go.");
  await started.promise;
  void session.abort();
  const correction = session.prompt("No, this.", { streamingBehavior: "steer" });
  stopped.open(text("late"));
  expect(await correction).toMatchObject({ reason: "done", text: "Corrected." });
});

test("a move in the tree, and the model in use, are there when the session is opened again", async () => {
  const { open, session } = await sdkSession("Hello.");
  for (const prompt of ["One.", "Two."]) await session.prompt(prompt);
  const second = session.sessionManager.getEntry(session.getUserMessagesForForking()[1].entryId);
  await session.navigateTree(second.id);
  // Programs and pi's extensions read the leaf after a move, so no record of it may stand there yet.
  expect(session.sessionManager.getLeafId()).toBe(second.parentId);
  await session.close();
  const again = await open({ sessionId: session.sessionId });
  expect(again.messages).toEqual(session.messages);
  await again.setModel({ ...again.model, id: "other" });
  await again.checkpoints.undo();
  await again.close();
  expect(SessionManager.open(again.sessionFile).buildSessionContext().model.modelId).toBe("other");
});

test.each([
  ["before_agent_start", { message: { customType: "a", content: { not: "a list" } } }],
  ["tool_result", { content: [{ type: "text", text: 5 }] }],
  ["turn_end", { entries: [{ type: "custom_message", customType: "a", content: [null] }] }],
  ["message_end", { message: { role: "assistant" } }],
])("malformed content from %s is reported, and the session goes on", async (name, result) => {
  const extension = (rein) => rein.on(name, () => result);
  const { session } = await sdkSession([call("step", {}), "Done."], { extension, customTools: [step] });
  const errors = [];
  await session.bindExtensions({ onError: (error) => errors.push(error) });
  await expect(session.sendCustomMessage({ customType: "a", content: {} })).rejects.toThrow("`content` must be");
  expect(await session.prompt("Go.")).toMatchObject({ ok: true, text: "Done." });
  expect(errors).toContainEqual(expect.objectContaining({ event: name, error: expect.stringContaining("`content`") }));
});

test("a summary's handler that ignores its signal does not hold up a stop", async () => {
  const hang = () => {
    void session.abort();
    return new Promise(() => {});
  };
  const extension = (rein) => ["session_before_compact", "session_before_tree"].map((name) => rein.on(name, hang));
  const { session } = await sdkSession("Hello.", { extension });
  for (const prompt of ["One.", "Two."]) await session.prompt(prompt);
  await expect(session.compact()).rejects.toThrow("cancelled");
  expect(await session.navigateTree(session.getUserMessagesForForking()[1].entryId)).toMatchObject({ aborted: true });
});

test("the model can read the middle of a result that was too large, and a failed summary is named", async () => {
  const lines = Array.from({ length: 4_000 }, (_, at) => `reading ${at};`).join("\n");
  const recall = (request) => call("read", { path: /cleared:\w+/.exec(request.text)[0], offset: 2_001, limit: 1 });
  const script = [call("measure", {}), recall, "Seen.", OVERFLOW, { status: 400, body: "No summaries today" }];
  const customTools = [tool("measure", async () => text(lines))];
  const { session, requests } = await sdkSession(script, { customTools }, { model: { contextWindow: 16_000 } });
  await session.prompt("Measure.");
  expect(requests.slice(1).map((request) => request.text.includes("reading 2000;"))).toEqual([false, true]);
  expect(await session.prompt("More.")).toMatchObject({ ok: false, warning: expect.stringContaining("No summaries") });
});

test("a branch's summary says so where its files have gone back", async () => {
  const { session, requests } = await sdkSession([
    call("write", { path: "a", content: "" }),
    "Done.",
    "Wrote a.",
    "Ok.",
  ]);
  await session.prompt("Write.");
  await session.checkpoints.restore(session.getUserMessagesForForking()[0].entryId, { summarize: true });
  await session.prompt("Otherwise.");
  expect(requests[3].text).toMatch(/Wrote a\..*changes to files taken back/);
});

test("a command that ends during a branch's summary goes to the new branch", async () => {
  const summary = async () => (await session.executeBash("echo measured")) && "A summary.";
  const { session, requests } = await sdkSession(["One.", summary, "Two."]);
  await session.prompt("First.");
  await session.navigateTree(session.getUserMessagesForForking()[0].entryId, { summarize: true });
  await session.prompt("Second.");
  expect(requests[2].text).toMatch(/A summary\..*measured.*Second/);
});

test.each([() => ({ messages: [null] }), (event) => void event.messages.push(null)])(
  "a context handler's malformed messages are reported and left out",
  async (handler) => {
    const { session } = await sdkSession("Done.", { extension: (rein) => rein.on("context", handler) });
    const errors = [];
    await session.bindExtensions({ onError: ({ error }) => errors.push(error) });
    expect(await session.prompt("Go.")).toMatchObject({ ok: true });
    expect(errors).toEqual([expect.stringContaining("array of messages")]);
  },
);
