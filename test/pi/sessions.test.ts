import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { asksForSummary } from "../sessions/strict-model.ts";
import { call, world } from "../support/world.ts";

const marks = (text) => text.match(/(ask|answer|content|notes)-\d/g);

test.each([
  ["rein", "pi"],
  ["pi", "rein"],
])("%s begins a session, %s continues it, and the first takes it back", async (first, second) => {
  const w = await world([call("read", { path: "a" }), "answer-1", "answer-2", "answer-3"], {
    files: { a: "content-1" },
  });
  for (const [index, program] of [first, second, first].entries()) {
    expect(await w[program](["-c", "-p", `ask-${index + 1}`])).toMatchObject({
      code: 0,
      stdout: `answer-${index + 1}\n`,
    });
  }
  expect(marks(w.requests[3].text)).toEqual(["ask-1", "content-1", "answer-1", "ask-2", "answer-2", "ask-3"]);
  expect(w.sessionFiles().map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);
  // Each program sends its own prompt and tools, whoever wrote last.
  const setUp = ({ body }) => [body.messages[0].content.split("\n").filter(Boolean).sort(), body.tools];
  expect(setUp(w.requests[3])).toEqual(setUp(w.requests[0]));
  expect(setUp(w.requests[2])).not.toEqual(setUp(w.requests[0]));
});

test("pi continues from Rein's compaction", async () => {
  const replies = ["answer-1", { text: "answer-2", usage: { input: 199_000 } }, "answer-3", "answer-4"];
  const settings = { compaction: { keepRecentTokens: 4 } };
  const w = await world((request) => (asksForSummary(request) ? "notes-1" : replies.shift()), { settings });
  for (const [index, program] of ["rein", "rein", "rein", "pi"].entries())
    await w[program](["-c", "-p", `ask-${index + 1}`]);
  const seen = marks(w.requests.at(-1).text);
  expect([seen[0], seen.includes("ask-1"), seen.slice(-3)]).toEqual(["notes-1", false, ["ask-3", "answer-3", "ask-4"]]);
});

test("when pi writes to a session that Rein has open, Rein goes on in a fork", async () => {
  const meanwhile = async () => {
    await w.pi(["-c", "-p", "ask-2"]);
    return "answer-1";
  };
  const w = await world([meanwhile, "answer-2"]);
  const { code, stderr } = await w.rein(["-p", "ask-1"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`goes on in a fork: ${w.sessionFiles()[1]}`)]);
  expect(w.sessionFiles().map((path) => marks(readFileSync(path, "utf8")))).toEqual([
    ["ask-1", "ask-2", "answer-2"],
    ["ask-1", "answer-1"],
  ]);
});
