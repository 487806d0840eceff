import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { assistant, calling, result, said, user } from "../../../test/sessions/records.ts";
import { strictModel } from "../../../test/sessions/strict-model.ts";
import { streamModel } from "../../ai/stream.ts";
import { SettingsManager } from "../../config/settings/manager.ts";
import { SessionManager } from "../../log/session-manager.ts";
import { scriptedModel } from "../../testing/scripted-model.ts";
import { Hooks } from "../hooks/hooks.ts";
import { Compactor } from "./compactor.ts";
import { cutPoints } from "./cut.ts";
import { generateBranchSummary, generateSummary } from "./standalone.ts";

async function setUp(script, settings = {}) {
  const { model, requests, close } = await scriptedModel(script);
  onTestFinished(close);
  const [log, hooks, events] = [SessionManager.inMemory(), new Hooks(), []];
  const ids = [
    user("first"),
    calling("c1", "read", { path: "read.ts" }),
    result("c1", "content"),
    calling("c2", "edit", { path: "refused.ts" }),
    result("c2", "no match", { isError: true }),
    assistant("reply"),
    user("second"),
    assistant("last"),
  ].map((message) => log.appendMessage(message));
  const compactor = new Compactor({
    log,
    hooks,
    settings: SettingsManager.inMemory({ retry: { baseDelayMs: 1 }, ...settings }),
    model: () => model,
    thinkingLevel: () => "off",
    stream: streamModel,
    clear: async () => {},
    cachedConversation: async () => undefined,
    cacheOptions: () => ({}),
    findModel: (name) => (name === "scripted/cheap" ? { ...model, id: "cheap" } : undefined),
    mask: (text) => text,
    emit: (event) => events.push(event.type),
    contextChanged: () => events.push("changed"),
  });
  return { log, hooks, events, ids, compactor, model, requests };
}

test("no cut parts a call from its result, whatever stands between them", () => {
  const between = fc.array(fc.constantFrom([], [user("aside")], [{ role: "custom", content: "" }]), { maxLength: 2 });
  const property = fc.property(fc.array(fc.tuple(between, between)), (turns) => {
    const items = turns.flatMap(([inside, after]) => [[calling("same")], ...inside, [result("same", "")], ...after]);
    const count = (kept, role) => kept.flat().filter((message) => message.role === role).length;
    const points = cutPoints(items);
    expect(points.length).toBeGreaterThanOrEqual(turns.length);
    for (const point of points)
      expect(count(items.slice(point), "toolResult")).toBe(count(items.slice(point), "assistant"));
  });
  fc.assert(property);
});

test("manual compaction takes instructions, and carries the summary and the files forward", async () => {
  const { log, compactor, requests, events } = await setUp(["Notes one.", "Notes two."]);
  await compactor.compact("Keep the numbers.");
  expect(requests[0].text).toContain("Keep the numbers.");
  expect(said(log)).toEqual(["Notes one.\n\n<read-files>\nread.ts\n</read-files>", "second", "last"]);
  expect([events, compactor.contextUsage().tokens]).toEqual([["compaction_start", "changed", "compaction_end"], null]);
  await expect(compactor.compact()).rejects.toThrow("Already compacted");
  for (const message of [calling("c3", "write", { path: "new.ts" }), result("c3", "ok"), user("third")])
    log.appendMessage(message);
  expect((await compactor.compact()).details).toEqual({ readFiles: ["read.ts"], modifiedFiles: ["new.ts"] });
  expect(requests[1].text).toContain("Notes one.");
});

test("a cheaper model writes the summary, and a busy one is asked again", async () => {
  const { compactor, requests, events } = await setUp([{ status: 503 }, "Notes."], {
    rein: { compactionModel: "scripted/cheap" },
  });
  expect((await compactor.compact()).details.model).toBe("scripted/cheap");
  expect(requests.map(({ body }) => body.model)).toEqual(["cheap", "cheap"]);
  expect(events).toContain("summarization_retry_finished");
});

test("an extension can cancel or replace a compaction, but not break the conversation", async () => {
  const { log, hooks, compactor, ids } = await setUp([]);
  const replacement = (summary, firstKeptEntryId) => ({ compaction: { summary, firstKeptEntryId, tokensBefore: 1 } });
  const answers = [
    { cancel: true },
    replacement("", ids[6]),
    replacement("Mine.", "nowhere"),
    replacement("Mine.", ids[4]),
  ];
  const heard = [];
  hooks.on("session_before_compact", () => answers.shift());
  for (const type of ["session_compact", "session_compact_failed"])
    hooks.on(type, (event) => void heard.push(event.aborted ?? "done"));
  for (const error of ["cancelled", "empty summary", "not on this branch"])
    await expect(compactor.compact()).rejects.toThrow(error);
  await compactor.compact();
  expect(log.getLeafEntry()).toMatchObject({
    summary: "Mine.",
    fromHook: true,
    firstKeptEntryId: ids[3],
    parentId: ids[7],
  });
  expect(heard).toEqual([true, false, false, "done"]);
});

test("moving to a prompt gives it back, with a labelled summary of the branch that was left", async () => {
  const { log, hooks, compactor, ids, requests } = await setUp(["Tried that."]);
  const moves = [];
  hooks.on("session_tree", (event) => void moves.push(event.oldLeafId));
  const { editorText, summaryEntry } = await compactor.navigate(ids[6], { summarize: true, label: "retry" });
  expect([editorText, summaryEntry.parentId, log.getLabel(summaryEntry.id), moves]).toEqual([
    "second",
    ids[5],
    "retry",
    [ids[7]],
  ]);
  expect(requests[0].text).toContain("[User]: second");
  expect(requests[0].text).not.toContain("[User]: first");
  expect(said(log).slice(-2)).toEqual(["reply", "Tried that."]);
  await compactor.navigate(ids[7]);
  expect(said(log).slice(-2)).toEqual(["second", "last"]);
});

test("a failed, aborted or cancelled move leaves the leaf where it was", async () => {
  const abort = () => new Promise(() => compactor.abort());
  const { log, hooks, compactor, ids } = await setUp([{ status: 400 }, abort]);
  await expect(compactor.navigate(ids[0], { summarize: true })).rejects.toThrow("400");
  expect(await compactor.navigate(ids[0], { summarize: true })).toEqual({ cancelled: true, aborted: true });
  hooks.on("session_before_tree", () => ({ cancel: true }));
  expect(await compactor.navigate(ids[0])).toEqual({ cancelled: true });
  expect(log.getLeafId()).toBe(ids[7]);
});

test("a long transcript is summarised in pieces that fit, and none of it is skipped", async () => {
  const read = [];
  const answer = ({ text }) => `Seen ${read.push(...text.match(/item-\d+/g))}.`;
  const { model } = await setUp(strictModel(3_000, answer));
  const items = Array.from({ length: 300 }, (_, n) => `item-${n}`);
  expect(
    await generateSummary(
      items.map((item) => user(`${item} ${"filler ".repeat(30)}`)),
      model,
      0,
      "key",
    ),
  ).toBe("Seen 300.");
  expect(read).toEqual(items);
});

test("generateBranchSummary reports the files and a failure as values", async () => {
  const { log, model } = await setUp(["Notes.", { status: 400 }]);
  const summarise = () => generateBranchSummary(log.getBranch(), { model, signal: new AbortController().signal });
  expect(await summarise()).toMatchObject({ summary: expect.stringContaining("Notes."), readFiles: ["read.ts"] });
  expect(await summarise()).toEqual({ error: expect.stringContaining("400") });
});

test("taking a failed reply out of a compacted context keeps the count before it, and a trim does not", async () => {
  const { log, compactor } = await setUp(["Notes."]);
  await compactor.compact();
  const asked = log.appendMessage(user("third"));
  log.appendMessage(assistant("counted", { usage: { ...assistant("").usage, totalTokens: 5000 } }));
  log.appendMessage(user("four"));
  log.appendContextEdit(log.appendMessage(assistant("", { stopReason: "error" })), null);
  expect(compactor.contextUsage().tokens).toBe(5001);
  log.appendContextEdit(asked, { content: "3" });
  expect(compactor.contextUsage().tokens).toBe(null);
});

test("the prompt and what steered it are quoted through every compaction, until another prompt comes", async () => {
  const { log, compactor } = await setUp("Notes.", { compaction: { keepRecentTokens: 1 } });
  const quoted = async () =>
    /<current-request>\n(.*)\n<\/current-request>/s.exec((await compactor.compact()).summary)?.[1];
  function work(steering) {
    for (const message of [calling("c"), result("c", "ok")]) log.appendMessage(message);
    log.appendMessage(user(steering), { isSteering: true });
  }
  log.appendMessage(user("Port it."));
  work("Use tabs.");
  expect(await quoted()).toBe("Port it.");
  work("No, spaces.");
  log.appendMessage(assistant("Ported."));
  expect(await quoted()).toBe("Port it.\n\nUse tabs.\n\nNo, spaces.");
  log.appendMessage(user("Another task."));
  expect(await quoted()).toBeUndefined();
});
