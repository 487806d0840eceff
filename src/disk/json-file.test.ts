import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { readJsonObject } from "./json-file.ts";
import { updateJsonFile } from "./json-update.ts";

const fileWith = (text) => join(scratch({ "a.json": text }), "a.json");

test("reads comments, a trailing comma, CRLF and a byte-order mark", () => {
  expect(readJsonObject(fileWith('\ufeff{\r\n // why\r\n "a": 1,\r\n}'))).toEqual({ a: 1 });
});

test("names the line and column of a mistake", () => {
  const path = fileWith('{\n  "a": 1\n  "b": 2\n}');
  expect(() => readJsonObject(path)).toThrow(`${path}:3:3: not valid JSON (comma expected)`);
});

test("an update keeps comments and other keys", async () => {
  const path = fileWith('{\n  // why\n  "a": 1\n}\n');
  await updateJsonFile(path, () => [[["b", "c"], 2]]);
  expect(readFileSync(path, "utf8")).toBe('{\n  // why\n  "a": 1,\n  "b": {\n    "c": 2\n  }\n}\n');
});

test.each([
  ['{ "a": 1, "a": 2 }', ["a"], 3, { a: 3 }],
  ['{ "a": 1, "b": 0, "a": 2 }', ["a"], undefined, { b: 0 }],
  ['{ "a": { "x": 1 }, "a": { "y": 2 } }', ["a", "z"], 3, { a: { y: 2, z: 3 } }],
  ['{ "a": { "x": 1 }, "a": { "x": 2, "x": 3 } }', ["a", "x"], undefined, { a: {} }],
])("an update takes effect where a name is repeated, as in %s", async (text, keys, value, expected) => {
  const path = fileWith(text);
  await updateJsonFile(path, () => [[keys, value]]);
  expect(readJsonObject(path)).toEqual(expected);
});

test.each([
  ['{\n  "a": 1 // why\n}', ["b"], 2, '{\n  "a": 1, // why\n  "b": 2\n}'],
  ['{\r\n\t"a": 1, /* why */\r\n}', ["b", "c"], 2, '{\r\n\t"a": 1, /* why */\r\n\t"b": {\r\n\t\t"c": 2\r\n\t},\r\n}'],
  ['{ "a": [\n  1 // why\n] }', ["a", -1], 2, '{ "a": [\n  1, // why\n  2\n] }'],
  ["// why", ["a"], 1, '// why\n{\n  "a": 1\n}\n'],
])("the comment in %j stays with what it explains", async (text, keys, value, expected) => {
  const path = fileWith(text);
  await updateJsonFile(path, () => [[keys, value]]);
  expect(readFileSync(path, "utf8")).toBe(expected);
});

test("a file in an older encoding is left as it is", async () => {
  const path = fileWith("");
  writeFileSync(path, "{\n // café\n}", "latin1");
  await expect(updateJsonFile(path, () => [[["a"], 1]])).rejects.toThrow(`${path}:2: not UTF-8`);
  expect(readFileSync(path, "latin1")).toContain("café");
});

test("updates made at once all land, in a private file", async () => {
  const path = join(scratch(), "new/a.json");
  await Promise.all([1, 2, 3, 4].map(() => updateJsonFile(path, ({ n = 0 }) => [[["n"], n + 1]])));
  expect(readJsonObject(path)).toEqual({ n: 4 });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
