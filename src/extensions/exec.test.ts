import { expect, test } from "vitest";
import { execCommand } from "./exec.ts";

const node = (script, options) => execCommand(process.execPath, ["-e", script], process.cwd(), options);

test("gives both outputs and the exit code", async () => {
  const result = await node("console.log('é'); console.error('bad'); process.exitCode = 3");
  expect(result).toEqual({ stdout: "é\n", stderr: "bad\n", code: 3, killed: false, truncated: false });
});

test("a program that does not exist is a result", async () => {
  expect(await execCommand("no-such-program", [], ".")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("ENOENT"),
  });
});

test("a time limit, an abort and too much output each end the program", async () => {
  const forever = "setInterval(() => process.stdout.write('x'.repeat(99)), 1)";
  expect(await node(forever, { timeout: 1 })).toMatchObject({ code: 143, killed: true });
  expect(await node(forever, { signal: AbortSignal.abort() })).toMatchObject({ code: 143, killed: true });
  expect(await node(forever, { maxBuffer: 10 })).toMatchObject({
    stdout: "x".repeat(10),
    killed: true,
    truncated: true,
  });
});

test("returns although a process that the program left behind holds its output", async () => {
  const { stdout } = await execCommand("sh", ["-c", "sleep 600 & echo $!"], ".");
  expect(process.kill(Number(stdout))).toBe(true);
});

test.each([Infinity, 2 ** 31])("a time limit of %d ms does not end a program at once", async (timeout) => {
  expect(await node("console.log('done')", { timeout })).toMatchObject({ stdout: "done\n", code: 0, killed: false });
});
