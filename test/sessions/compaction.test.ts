import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SessionManager } from "../../src/log/session-manager.ts";
import { call, jsonLines, world } from "../support/world.ts";
import { asksForSummary, OVERFLOW, strictModel } from "./strict-model.ts";

const page = (name, lines) => Array.from({ length: lines }, (_, n) => `${name} line ${n} of ordinary text`).join("\n");
const compactionsIn = (w) =>
  jsonLines(readFileSync(w.sessionFiles()[0], "utf8")).filter(({ type }) => type === "compaction");

test("500 turns in a 32,000-token window finish, through kill -9 at random points", { timeout: 240_000 }, async () => {
  const refusals = [];
  const kills = new Set(fc.sample(fc.integer({ min: 2, max: 480 }), 8));
  const state = { turn: 0, summaries: 0, child: undefined };
  const answer = (request) => {
    if (asksForSummary(request)) {
      if (++state.summaries === 3) state.child.kill("SIGKILL");
      return `Summary. ${page("notes", 40)}`;
    }
    if (++state.turn > 500) return "All done.";
    const { child, turn } = state;
    if (kills.has(turn)) setTimeout(() => child.kill("SIGKILL"), turn % 7);
    return turn % 2
      ? call("write", { path: `f${turn}.txt`, content: page(turn, 10 + (turn % 90)) })
      : call("read", { path: `f${turn - 1}.txt` });
  };
  const w = await world(strictModel(32_000, answer, refusals), { model: { contextWindow: 32_000, record: false } });
  const ends = [];
  do {
    const { child, done } = w.start(["-c", "-p", "Do the long task."]);
    state.child = child;
    ends.push(await done);
  } while (ends.at(-1).signal === "SIGKILL");
  expect(ends.at(-1)).toMatchObject({ code: 0, stdout: "All done.\n" });
  expect(ends.length).toBeGreaterThan(4);
  expect([refusals, w.sessionFiles().length]).toEqual([[], 1]);
  const branch = SessionManager.open(w.sessionFiles()[0]).getBranch();
  expect(branch.filter((entry) => entry.message?.role === "toolResult").length).toBeGreaterThanOrEqual(
    500 - ends.length,
  );
  const { summary, details } = compactionsIn(w).at(-1);
  expect(summary).toMatch(/Do the long task\..*f1\.txt/s);
  expect(details.modifiedFiles.length).toBeGreaterThan(200);
});

test("an 8,000-token model reads files that are each larger than its window", async () => {
  const refusals = [];
  const names = ["a", "b", "c", "d"];
  const files = Object.fromEntries(names.map((name) => [name, page(name, 1_400)]));
  const replies = [...names.map((path) => call("read", { path })), "Done."];
  const model = strictModel(8_000, (request) => (asksForSummary(request) ? "Notes." : replies.shift()), refusals);
  const w = await world(model, { files, model: { contextWindow: 8_000 } });
  expect(await w.rein(["-p", "Read them all."])).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(refusals).toEqual([]);
  expect(w.requests.findLast((request) => !asksForSummary(request)).text).toMatch(
    /Read them all\..*d line 0 .*characters left out/s,
  );
  expect(readFileSync(w.sessionFiles()[0], "utf8")).toContain("d line 700 ");
});

test("a reply larger than the window is summarised too", async () => {
  const replies = [call("write", { path: "big.txt", content: page("big", 2_000) }), "Done."];
  const model = strictModel(8_000, (request) => (asksForSummary(request) ? "Notes." : replies.shift()));
  const w = await world(model, { model: { contextWindow: 8_000 } });
  expect(await w.rein(["-p", "Write it."])).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(compactionsIn(w)[0].details.modifiedFiles).toEqual(["big.txt"]);
});

test("a window that is smaller than declared is found out by overflow", async () => {
  const replies = [...Array.from({ length: 12 }, (_, n) => call("read", { path: "a", offset: n + 1 })), "Done."];
  const model = strictModel(6_000, (request) => (asksForSummary(request) ? "Notes." : replies.shift()));
  const w = await world(model, { files: { a: page("a", 120) } });
  const { code, stdout } = await w.rein(["--mode", "json", "Read on."]);
  expect([code, replies]).toEqual([0, []]);
  expect(jsonLines(stdout)).toContainEqual(
    expect.objectContaining({ type: "compaction_end", reason: "overflow", willRetry: true }),
  );
});

test("an overflow that compaction cannot help is an error, and the session can go on", async () => {
  const w = await world(
    strictModel(8_000, (request) => (asksForSummary(request) ? "Notes." : "Fine.")),
    { model: { contextWindow: 8_000 } },
  );
  await w.rein(["-p", "Hello."]);
  const { code, stderr } = await w.rein(["-c", "-p"], { input: page("pasted", 2_000) });
  expect([code, stderr]).toEqual([1, expect.stringContaining("context length")]);
  expect(await w.rein(["-c", "-p", "Never mind."])).toMatchObject({ code: 0, stdout: "Fine.\n" });
});

test("a provider that always overflows is asked again only once", async () => {
  const w = await world((request) => (request.index === 0 || asksForSummary(request) ? "Text." : OVERFLOW));
  await w.rein(["-p", "One."]);
  expect(await w.rein(["-c", "--mode", "json", "Two."])).toMatchObject({ code: 1 });
  expect(w.requests.map(asksForSummary)).toEqual([false, false, true, false]);
});

test.each([
  ["is empty", " \n"],
  ["is cut off", { text: "Half a", cut: true }],
  ["is refused", { status: 400 }],
])("nothing is dropped when the summary %s", async (_, summary) => {
  const settings = { compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 1 } };
  const w = await world(
    (request) => (asksForSummary(request) ? summary : { text: "Noted.", usage: { input: 199_000 } }),
    { settings },
  );
  await w.rein(["-p", "The password is swordfish."]);
  const { stdout } = await w.rein(["-c", "--mode", "json", "Go on."]);
  expect(jsonLines(stdout).find(({ type }) => type === "compaction_end").errorMessage).toContain("Compaction failed");
  expect(compactionsIn(w)).toEqual([]);
  expect(w.requests.findLast((request) => !asksForSummary(request)).text).toContain("swordfish");
});
