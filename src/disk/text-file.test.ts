import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { readText, writeAtomically } from "./text-file.ts";

test.skipIf(process.platform === "win32")("what is not a regular file is never replaced by one", () => {
  const folder = scratch();
  const path = join(folder, "pipe");
  execFileSync("mkfifo", [path]);
  expect(() => writeAtomically(path, "text")).toThrow(`${path} is not a regular file`);
  expect(statSync(path).isFIFO()).toBe(true);
  expect(readdirSync(folder)).toEqual(["pipe"]);
});

test.skipIf(process.platform === "win32")("a file that others may write stays so, whatever the umask", () => {
  const path = join(scratch({ "shared.json": "old" }), "shared.json");
  chmodSync(path, 0o666);
  writeAtomically(path, "new");
  expect([readText(path), statSync(path).mode & 0o777]).toEqual(["new", 0o666]);
});

test("a folder in a file's place is named", () => {
  const path = join(scratch({ "settings.json/a": "" }), "settings.json");
  expect(() => readText(path)).toThrow(`${path} is a folder`);
});
