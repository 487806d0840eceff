import fc from "fast-check";
import { expect, test } from "vitest";
import { Reply } from "../../reply/reply.ts";
import { decoder } from "./decode.ts";

function decodeAll(deltas, finish_reason = "stop") {
  const model = { provider: "p", id: "m", cost: {} };
  const reply = new Reply(model, () => {});
  const decode = decoder(reply, { model });
  for (const delta of deltas) decode({ choices: [{ delta }] });
  decode({ choices: [{ finish_reason }] });
  reply.finish(reply.outcome);
  return reply.message.content;
}

const piece = (index, id, name, json) => ({ tool_calls: [{ index, id, function: { name, arguments: json } }] });
const summary = (calls) => calls.map((call) => [call.name, call.arguments]);

test("calls stay apart whatever a server does with index, id and name", () => {
  const call = fc.tuple(fc.constantFrom("read", "ls"), fc.constantFrom({}, { a: 1 }, { a: { b: '}{"c":1}' } }));
  const habits = fc.record({
    index: fc.constantFrom("own", "same", "none"),
    id: fc.constantFrom("own", "same", "none"),
    repeats: fc.subarray(["id", "name"]),
    emptyHeader: fc.boolean(),
    size: fc.constantFrom(1, 3, 100),
  });
  const property = fc.property(fc.array(call, { minLength: 1, maxLength: 3 }), habits, (calls, habit) => {
    const deltas = calls.flatMap(([name, args], position) => {
      const index = { own: position, same: 0 }[habit.index];
      const id = { own: `id${position}`, same: "id" }[habit.id];
      const parts = JSON.stringify(args).match(new RegExp(`.{1,${habit.size}}`, "g"));
      return (habit.emptyHeader ? ["", ...parts] : parts).map((json, at) =>
        piece(
          index,
          !at || habit.repeats.includes("id") ? id : undefined,
          !at || habit.repeats.includes("name") ? name : undefined,
          json,
        ),
      );
    });
    const content = decodeAll(deltas);
    expect(summary(content)).toEqual(calls);
    expect(new Set(content.map((block) => block.id)).size).toBe(calls.length);
  });
  fc.assert(property, { numRuns: 1500 });
});

test.each([
  [
    "by index",
    [piece(0, "a", "x", '{"n"'), piece(1, "b", "y", '{"n"'), piece(0, null, null, ":1}"), piece(1, null, null, ":2}")],
  ],
  [
    "by id",
    [piece(0, "a", "x", '{"n"'), piece(0, "b", "y", '{"n"'), piece(0, "a", "", ":1}"), piece(0, "b", "", ":2}")],
  ],
])("interleaved calls are sorted %s", (_, deltas) => {
  expect(summary(decodeAll(deltas))).toEqual([
    ["x", { n: 1 }],
    ["y", { n: 2 }],
  ]);
});

test("a header that is only echoed makes no second call", () => {
  expect(summary(decodeAll([piece(0, "a", "x", '{"n":1}'), piece(0, "a", "x", "")]))).toEqual([["x", { n: 1 }]]);
});

test.each(["", '{"command":"rm -r bu'])("a call cut by the output limit at %j carries an error", (json) => {
  expect(decodeAll([piece(0, "a", "bash", json)], "length")[0].argumentsError).toContain("output limit");
});

test.each([
  ["\n<think>a < b</think>\n\nanswer <think>", [{ thinking: "a < b" }, { text: "answer <think>" }]],
  ["<think>\n\n</think>\n\nanswer", [{ text: "answer" }]],
  ["<think>never closed </thi", [{ thinking: "never closed </thi" }]],
  ["<thin ice>", [{ text: "<thin ice>" }]],
  ["  <", [{ text: "  <" }]],
  ["Use <think>x</think>", [{ text: "Use <think>x</think>" }]],
])("%j is read the same however it is split", (text, expected) => {
  for (let size = 1; size <= text.length; size++) {
    const deltas = text.match(new RegExp(`.{1,${size}}`, "gs")).map((content) => ({ content }));
    expect(decodeAll(deltas)).toMatchObject(expected);
  }
});
