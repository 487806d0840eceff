import { readFileSync, statSync } from "node:fs";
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

test("updates made at once all land, in a private file", async () => {
  const path = join(scratch(), "new/a.json");
  await Promise.all([1, 2, 3, 4].map(() => updateJsonFile(path, ({ n = 0 }) => [[["n"], n + 1]])));
  expect(readJsonObject(path)).toEqual({ n: 4 });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});
