// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the placeholders of prompt templates
import fc from "fast-check";
import { expect, test } from "vitest";
import { expandPromptTemplate, parseCommandArgs } from "./templates.ts";

test.each([
  ["$2 $1 [$3]", "a b", "b a []"],
  ["$@ / $ARGUMENTS", 'a\n"b  c"', "a b  c / a b  c"],
  ["${1:-x} ${2:-y z} ${@:-w}", "a", "a y z a"],
  ["${@:2} / ${@:1:2}", "a b c", "b c / a b"],
  ["$1 $2", "$2 $&", "$2 $&"],
  ["$1|$2|$3", `doesn't "open end`, `doesn't|"open|end`],
  ["$1|$2", String.raw`"the \"fast\" path" 'C:\dir'`, String.raw`the "fast" path|C:\dir`],
])("%s with %s", (content, typed, expected) => {
  expect(expandPromptTemplate(`/t ${typed}`, [{ name: "t", content }])).toBe(expected);
});

test("other text stays as it is", () => {
  for (const text of ["/tt a", "say /t", "/"])
    expect(expandPromptTemplate(text, [{ name: "t", content: "x" }])).toBe(text);
});

test("quoted arguments come back as they were", () => {
  const argument = fc.string({ unit: fc.constantFrom("a", " ", "'", '"', "\n", "$") });
  fc.assert(
    fc.property(fc.array(argument), (args) => {
      expect(parseCommandArgs(args.map((one) => `"${one.replaceAll('"', '\\"')}"`).join(" "))).toEqual(args);
    }),
  );
});
