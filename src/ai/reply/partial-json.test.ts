import fc from "fast-check";
import { expect, test } from "vitest";
import { parseToolCallArguments, ToolCallArgumentsStream } from "./arguments.ts";
import { PartialJson, parseStreamingJson } from "./partial-json.ts";

function inPieces(text, size) {
  const parser = new PartialJson();
  for (let at = 0; at < text.length; at += size) parser.append(text.slice(at, at + size));
  return parser.value;
}

test("whole JSON, however split, parses as JSON.parse has it", () => {
  const json = fc.json({ stringUnit: "binary" }).filter((text) => !text.includes("__proto__"));
  const escaped = (text) => text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  fc.assert(
    fc.property(json, fc.integer({ min: 1, max: 9 }), (text, size) => {
      for (const form of [text, escaped(text)]) expect(inPieces(form, size)).toEqual(JSON.parse(text));
    }),
  );
});

test("no text makes it throw or touch a prototype", () => {
  const junk = fc
    .array(fc.constantFrom(...'{}[]",:\\u1e- \n', "true", '"__proto__"', '"x"'))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(junk, (text) => {
      expect(Object.getPrototypeOf(inPieces(`{${text}`, 2))).toBe(Object.prototype);
      expect(parseToolCallArguments(text).arguments).toBeTypeOf("object");
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['{"path": "a.t', { path: "a.t" }],
  ['{"a": 1, "b', { a: 1 }],
  ['{"a": [1, {"b": 2', { a: [1, { b: 2 }] }],
  ['{"a": tru', {}],
  ['{"a": "x\\u00', { a: "x" }],
])("shows %s so far", (text, value) => {
  expect(parseStreamingJson(text)).toEqual(value);
});

test("finished arguments are mended where that is safe, and never taken in part", () => {
  expect(parseToolCallArguments('{"a": "line\nbreak \\d"}')).toEqual({ arguments: { a: "line\nbreak \\d" } });
  expect(parseToolCallArguments(JSON.stringify('{"a":1}'))).toEqual({ arguments: { a: 1 } });
  for (const text of ['{"command": "rm -rf /tmp/bui', "[1]", '{"a":1}{"a":2}']) {
    expect(parseToolCallArguments(text)).toEqual({ arguments: {}, argumentsError: expect.stringContaining(text) });
  }
});

test("an arguments stream takes pieces, or the whole text", () => {
  const stream = new ToolCallArgumentsStream();
  expect(stream.append('{"a":"x')).toEqual({ a: "x" });
  expect(stream.replace('{"a":"xy"')).toEqual({ delta: 'y"', arguments: { a: "xy" } });
  expect(stream.replace('{"b":1}')).toEqual({ delta: undefined, arguments: { b: 1 } });
  expect(stream.finish()).toEqual({ arguments: { b: 1 } });
});
