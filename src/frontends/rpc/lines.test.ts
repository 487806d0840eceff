import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRecords } from "./lines.ts";

function read(text, size, limit) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  return Readable.from(readRecords(Readable.from(chunks), limit)).toArray();
}

test("records come out whole, wherever the bytes are cut and however the lines end", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\u2028", "\u2029", "\r", "\n") });
  const ending = fc.constantFrom("\n", "\r\n", "\n\n");
  const property = fc.asyncProperty(
    fc.array(text),
    ending,
    fc.integer({ min: 1, max: 20 }),
    async (texts, end, size) => {
      const lines = texts.map((text) => JSON.stringify({ text })).join(end);
      expect(await read(`\ufeff${lines}`, size)).toEqual(texts.map((text) => ({ record: { text } })));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test.each([1, 7, 100])("a line past the limit is refused once, and the next is read (chunks of %i)", async (size) => {
  expect(await read(`"12345678"\n"${"x".repeat(30)}"\n2\n`, size, 10)).toEqual([
    { record: "12345678" },
    { problem: "the line is longer than the limit of 10 bytes" },
    { record: 2 },
  ]);
});
