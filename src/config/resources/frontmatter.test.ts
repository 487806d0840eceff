import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseFrontmatter } from "./frontmatter.ts";

const attempt = (read) => {
  try {
    return read();
  } catch {
    return "refused";
  }
};

test("fields are what a YAML parser makes of them", () => {
  const pieces = [
    "a",
    "Word",
    " ",
    " ",
    ":",
    "#",
    '"',
    "'",
    "\\",
    "true",
    "null",
    "False",
    "1",
    "[",
    "]",
    ",",
    "é",
    "\t",
    "&",
    "|",
  ];
  const value = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
  const line = fc
    .tuple(fc.constantFrom("name", "description", "a-b", "null"), value)
    .map((pair) => `${pair.join(": ")}\n`);
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (lines) => {
      const yaml = lines.join("");
      const expected = attempt(() => parse(yaml, { logLevel: "error" }));
      expect(attempt(() => parseFrontmatter(`---\n${yaml}---\n`).frontmatter)).toEqual(expected);
    }),
    { numRuns: 2000 },
  );
});

test("a byte-order mark, CRLF, blank lines and trailing spaces change nothing", () => {
  expect(parseFrontmatter("\ufeff\r\n--- \r\na: >\r\n  b\r\n  c\r\n\r\n--- \r\n\r\nBody\r\n---\r\nmore")).toEqual({
    frontmatter: { a: "b c\n" },
    body: "Body\n---\nmore",
  });
});

test("a mistake is named with its line in the file", () => {
  expect(() => parseFrontmatter("---\nname: a\nname: b\n---\n")).toThrow(/not valid YAML.*line 3/);
});
