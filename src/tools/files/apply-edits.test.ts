import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits } from "./apply-edits.ts";
import { describeChange, generateUnifiedPatch } from "./diff.ts";
import { decode, encode, encodingOf } from "./encoding.ts";

const textOf = (...parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 40, size: "max" }).map((list) => list.join(""));
const anyText = textOf("a", "b", " ", "\t", "\n", "\r\n", "“", '"', "$&", "😀", "\0");
const edited = (...call) => applyEdits(...call).text;
const toLF = (text) => text.replaceAll("\r\n", "\n");
const holds = (...property) => fc.assert(fc.property(...property), { seed: 7, numRuns: 500 });

test("an edit replaces its match, and every character around it stays", () => {
  holds(fc.constantFrom("", "\ufeff"), anyText, anyText, anyText, anyText, (mark, before, old, added, after) => {
    const edits = [{ oldText: `<${toLF(old)}>`, newText: `<!${added}>` }];
    const result = edited(`${mark}${before}<${old}>${after}`, edits, "f");
    expect(result.startsWith(`${mark}${before}<`) && result.endsWith(`>${after}`)).toBe(true);
    expect(toLF(result)).toBe(toLF(`${mark}${before}<!${added}>${after}`));
  });
});

test("a loose match touches nothing outside its span", () => {
  holds(anyText, anyText, anyText, (before, old, after) => {
    const oldText = `<"${toLF(old).replace(/[ \t]+\n/g, "\n")}>`;
    expect(edited(`${before}<“${old}>${after}`, [{ oldText, newText: "new" }], "f")).toBe(`${before}new${after}`);
  });
});

test("a file keeps its one kind of line end, whatever is replaced and in whichever order", () => {
  const lines = textOf("a", "\n");
  holds(lines, lines, lines, lines, fc.constantFrom("\n", "\r\n"), (first, second, one, two, end) => {
    const edits = [
      { oldText: `2${second}`, newText: `${two}y` },
      { oldText: `${first}1`, newText: `x${one}` },
    ];
    const result = edited(`\n${first}12${second}`.replaceAll("\n", end), edits, "f");
    expect(result).toBe(`\nx${one}${two}y`.replaceAll("\n", end));
  });
});

test("the patch turns the old text into the new", () => {
  const lines = textOf("a\n", "b\n", "\n", "c");
  holds(lines, lines, lines, lines, (before, old, now, after) => {
    const [from, to] = [before + old + after, before + now + after];
    expect(applyPatch(from, generateUnifiedPatch("f", from, to))).toBe(to);
  });
  const [from, to] = ["a", "b"].map((word) => Array.from({ length: 2000 }, (_, line) => word + line).join("\n"));
  expect(applyPatch(from, generateUnifiedPatch("f", from, to))).toBe(to);
});

test("any bytes survive being decoded and encoded", () => {
  holds(fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf]), fc.uint8Array(), (mark, rest) => {
    const bytes = Buffer.from([...mark, ...rest]);
    expect(encode(decode(bytes, encodingOf(bytes)), encodingOf(bytes))).toEqual(bytes);
  });
});

test("the patch of several edits, near or far apart, gives the edited text", () => {
  const lines = textOf("a\n", "b\n", "\n", "c");
  holds(fc.array(fc.tuple(lines, lines), { minLength: 1, maxLength: 4 }), (parts) => {
    const before = parts.map(([between], index) => `${between}<${index}>`).join("");
    const { text, kept } = applyEdits(
      before,
      parts.map(([, newText], index) => ({ oldText: `<${index}>`, newText })),
      "f",
    );
    expect(applyPatch(before, describeChange("f", before, text, kept).patch)).toBe(text);
  });
});
