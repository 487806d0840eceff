import fc from "fast-check";
import { expect, test } from "vitest";
import { hyperlink, stripTerminalSequences as strip } from "./ansi.ts";
import { fuzzyFilter } from "./fuzzy.ts";
import { compositeTuiLine, getOsc8LinkAtColumn, sliceByColumn, truncateToWidth } from "./slice.ts";
import { visibleWidth } from "./width.ts";
import { wrapTextWithAnsi } from "./wrap.ts";

const pieces = [
  "a",
  "word",
  " ",
  "  ",
  "日本",
  "e\u0301",
  "👩‍👩‍👧",
  "🇩🇪",
  "❤️",
  "─",
  "\x1b[31m",
  "\x1b[1;48;5;2m",
  "\x1b[0m",
];
const styled = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(""));
const seeded = { seed: 1, numRuns: 400 };

test.each([
  ["plain", 5],
  ["日本語", 6],
  ["e\u0301", 1],
  ["👩‍👩‍👧", 2],
  ["👍🏽", 2],
  ["🇩🇪", 2],
  ["❤️", 2],
  ["✓", 1],
  ["✅", 2],
  ["1️⃣", 2],
  ["한".normalize("NFD"), 2],
  ["a\u200bb", 2],
  ["\x1b[31mred\x1b[0m", 3],
  [hyperlink("link", "https://example.com"), 4],
])("%s is %i columns wide", (text, width) => expect(visibleWidth(text)).toBe(width));

test("wrapped rows fit, and lose nothing but spaces", () => {
  fc.assert(
    fc.property(styled, fc.integer({ min: 2, max: 30 }), (text, width) => {
      const rows = wrapTextWithAnsi(text, width);
      for (const row of rows) expect(visibleWidth(row)).toBeLessThanOrEqual(width);
      expect(strip(rows.join("")).replaceAll(" ", "")).toBe(strip(text).replaceAll(" ", ""));
    }),
    seeded,
  );
});

test("wrapping breaks at words, keeps indentation, and carries styles and links to the next row", () => {
  expect(wrapTextWithAnsi("  one two three", 9)).toEqual(["  one two", "three"]);
  expect(wrapTextWithAnsi("\x1b[31maa bb\x1b[39m", 2)).toEqual(["\x1b[31maa\x1b[39m", "\x1b[31mbb\x1b[39m"]);
  expect(getOsc8LinkAtColumn(wrapTextWithAnsi(hyperlink("aa bb", "https://a.b/"), 2)[1], 1)).toBe("https://a.b/");
});

test("truncating and overlaying give exact widths", () => {
  fc.assert(
    fc.property(styled, styled, fc.nat(15), fc.integer({ min: 1, max: 15 }), (base, over, column, width) => {
      expect(visibleWidth(truncateToWidth(base, width, "…", true))).toBe(width);
      expect(visibleWidth(compositeTuiLine(truncateToWidth(base, 30, "", true), over, column, width, 30))).toBe(30);
    }),
    seeded,
  );
  expect(truncateToWidth("hello world", 8)).toBe("hello...");
  expect(sliceByColumn("a日本b", 1, 3, true)).toBe("日");
});

test("fuzzy search puts whole and leading matches first", () => {
  expect(fuzzyFilter(["scoped-models", "import", "models", "model", "quit"], "model", String)).toEqual([
    "model",
    "models",
    "scoped-models",
  ]);
  expect(fuzzyFilter(["anthropic/claude-sonnet", "openai/gpt"], "son anth", String)).toEqual([
    "anthropic/claude-sonnet",
  ]);
});
