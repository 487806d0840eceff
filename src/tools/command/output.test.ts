import fc from "fast-check";
import { expect, test } from "vitest";
import { Capture } from "./capture.ts";
import { cleanOutput } from "./clean.ts";
import { foldOutput } from "./fold.ts";

test.each([
  ["colours and links", "\x1b[1;31ma\x1b(B\x1b[m \x1b]8;;file:///a\x1b\\b\x1b]8;;\x1b\\", "a b"],
  ["a bar redrawn in its line", "1%\r2%\r\x1b[Kdone\r\nnext", "done\r\nnext"],
  ["a bar redrawn from the first column", "⠋\x1b[1G\x1b[0K⠙\x1b[1G\x1b[0Kadded 3\n", "added 3\n"],
  ["git's bar", "Counting:  9% (1/11)\rCounting: 54% (6/11)\rCounting: done.\n", "Counting: done.\n"],
  ["curl's meter", "Total\n\r  0   0\r 40 512\r100 1280\n", "Total\n100 1280\n"],
  ["lines that end in CR alone", "name,age\rann,3\r\rbob,4\r", "name,age\nann,3\n\nbob,4\n"],
  ["such lines among others", "a.csv:\n1,2\r3,4\r\ndone\n", "a.csv:\n1,2\n3,4\r\ndone\n"],
  ["such lines with percentages", "ann,3%\rbob,4%\rcy,5%", "ann,3%\nbob,4%\ncy,5%"],
  ["such lines with dates", "1/2/2020,a\r1/3/2020,b\r", "1/2/2020,a\n1/3/2020,b\n"],
  ["a block redrawn", "kept\na 1%\nb 1%\n\x1b[2A\x1b[Ja 9%\nb 9%\n", "kept\na 9%\nb 9%\n"],
  ["lines erased one by one", "kept\na\nb\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gc\n", "kept\nc\n"],
  ["a spinner of backspaces", "wait |\b/\b-\bok", "wait ok"],
  ["an escape that never ends", "a\x1b]0;b\nc", "a␛]0;b\nc"],
])("cleaning: %s", (_name, raw, clean) => {
  expect(cleanOutput(raw)).toBe(clean);
});

test("cleaning leaves plain text exact, and no control character in anything", () => {
  const textOf = (...parts) => fc.array(fc.constantFrom(...parts), { size: "medium" }).map((list) => list.join(""));
  fc.assert(
    fc.property(
      textOf("a", " ", "\t", "\n", "\r\n", "[0m"),
      textOf("a", "\x1b", "[", "]", "A", "\r", "\n", "\b", "\0", "\x9b"),
      (plain, noise) => {
        expect(cleanOutput(plain)).toBe(plain);
        expect(cleanOutput(noise)).not.toMatch(/[\0-\b\x1b\x9b]|\r(?!\n)/);
      },
    ),
    { seed: 3 },
  );
});

test("folding keeps to its budget, keeps both ends and a lone failure, and accounts for every line", () => {
  const line = fc.constantFrom(
    "Compiling a v1",
    "ok 1",
    "",
    "warning: unused",
    "{ x: [1] }",
    "Error: again",
    "y".repeat(900),
  );
  const runs = fc.array(fc.tuple(line, fc.integer({ min: 1, max: 40 })), { size: "medium" });
  const expand = (list) => list.flatMap(([text, count]) => Array(count).fill(text));
  fc.assert(
    fc.property(runs, runs, (before, after) => {
      const lines = ["first", ...expand(before), "a.c:7:1: error: the one", ...expand(after), "last"];
      const folded = foldOutput(lines.join("\n"), 8000);
      expect(folded.length).toBeLessThanOrEqual(8400);
      expect(folded).toMatch(/^first\n.*a\.c:7:1: error: the one\n.*last$/s);
      const counts = folded.split("\n").map((row) => Number(/^\[… (\d+) (similar )?line/.exec(row)?.[1] ?? 1));
      expect(counts.reduce((a, b) => a + b)).toBe(lines.length);
    }),
    { seed: 3, numRuns: 50 },
  );
});

test("sixty failures among thousands of tests are all seen, each with its location", () => {
  const failing = (index) => index % 50 === 25;
  const report = (index) =>
    failing(index)
      ? `=== RUN Test${index}\n${"    log\n".repeat(5)}    case_test.go:${index}: want 1\n--- FAIL: Test${index}`
      : `=== RUN Test${index}\n--- PASS: Test${index}`;
  const indexes = [...Array(3000).keys()];
  const folded = foldOutput(indexes.map(report).join("\n"), 9000);
  for (const index of indexes.filter(failing)) expect(folded).toContain(`go:${index}: want 1\n--- FAIL: Test${index}`);
});

test("a failure in the middle of more output than is kept survives", () => {
  const capture = new Capture();
  const filler = Buffer.from("fine\n".repeat(13_000));
  for (let index = 0; index < 600; index++) capture.add(index === 400 ? Buffer.from("FAIL a.go:3\n") : filler);
  expect(capture.text().length).toBeLessThan(18e6);
  expect(capture.text()).toMatch(/not kept …\]\nFAIL a.go:3\n\n\[… .* not kept/);
});
