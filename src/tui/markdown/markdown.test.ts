import fc from "fast-check";
import { expect, test } from "vitest";
import { visibleWidth } from "../text/width.ts";
import { Markdown } from "./markdown.ts";

const theme = (extra = {}) =>
  new Proxy(extra, {
    get: (own, key) => own[key] ?? (/^(highlightCode|codeBlockIndent|resolveLink)$/.test(key) ? undefined : String),
  });
const draw = (text, width = 40) =>
  new Markdown(text, 0, 0, theme())
    .render(width)
    .map((line) => line.trimEnd())
    .join("\n");
const code = Array.from({ length: 14 }, (_, line) => `let value${line} = ${line};`).join("\n");

test("blocks, lists and inline marks", () => {
  expect(
    draw("# T\ntext **b** `a<b` &amp; ~5 to ~6\n\n1. x\n   - y\n1. z\n\n- [x] done\n\n> q\n\n[l](https://a.b)"),
  ).toBe("T\n\ntext b a<b & ~5 to ~6\n\n1. x\n   • y\n2. z\n\n• [x] done\n\n│ q\n\nl (https://a.b)");
  expect(draw("a\r\n\r\n```js\r\n\tx &amp; y\r\n```\r\nVec<String>")).toBe(
    "a\n\n╭─ js\n     x &amp; y\n╰─\n\nVec<String>",
  );
});

test("a table aligns, wraps when it is narrow, and becomes records when it cannot fit", () => {
  const table = "| name | n |\n|---|--:|\n| a rather long name | 100 |\n| 日本 | 2 |";
  expect(draw(table)).toContain("│ 日本               │   2 │");
  expect(draw(table, 20)).toContain("│ a rather   │ 100 │\n│ long name  │     │");
  expect(draw(table, 12)).toContain("name: 日本\nn: 2");
});

test("streamed text ends up as if it had come at once, and always fits", () => {
  const blocks = [
    "plain words here",
    "some **bold** text",
    "# Head",
    "Title\n===",
    "- a\n- b\n  - c\n- d\n- e",
    "1. one\n1. two\n1. three\n1. four",
    "10. ten",
    "- loose\n\n  more\n\n- next",
    "> quote\n> more",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    `\`\`\`js\n${code}\n\`\`\``,
    "````\n```\ninner\n```\n````",
    "~~~\nx\n\n# y\n~~~",
    "    indented",
    "---",
    "[ref]",
    "[ref]: https://a.b",
    "<div>\nhtml\n</div>",
    "  - pushed\n  - in",
  ];
  const source = fc.array(fc.tuple(fc.constantFrom(...blocks), fc.constantFrom("\n", "\n\n", "\n\n\n")), {
    maxLength: 7,
  });
  fc.assert(
    fc.property(source, fc.integer({ min: 1, max: 25 }), (parts, step) => {
      const text = parts.flat().join("");
      const streamed = new Markdown("", 0, 0, theme());
      for (let end = 0; end < text.length + step; end += step) {
        streamed.setText(text.slice(0, end));
        expect(Math.max(0, ...streamed.render(30).map(visibleWidth))).toBeLessThanOrEqual(30);
      }
      expect(streamed.render(30)).toEqual(new Markdown(text, 0, 0, theme()).render(30));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("an open fence is not highlighted again from its start", () => {
  let work = 0;
  const highlightCode = (text) => {
    work += text.length;
    return text.split("\n");
  };
  const text = `Here:\n\n\`\`\`js\n${`${code}\n`.repeat(100)}`;
  const markdown = new Markdown("", 0, 0, theme({ highlightCode }));
  for (let end = 0; end < text.length; end += 200) {
    markdown.setText(text.slice(0, end));
    markdown.render(80);
  }
  expect(work).toBeLessThan(2 * text.length);
});

test("nesting too deep to parse is shown as plain text", () => {
  expect(draw(`${">".repeat(20_000)} deep`)).toMatch(/>\ndeep$/);
});

const SENTENCE = "Some **bold words**, `code`, a_name, 日本語のテキスト and [a link](https://a.b/c). ";
const LONG = {
  paragraph: SENTENCE.repeat(200),
  "paragraph of many lines": `${SENTENCE.trim()}\n`.repeat(200),
  "paragraph without spaces": "日本語のテキスト。".repeat(1500),
  "list item": `- ${SENTENCE.repeat(200)}`,
  "list item of many items": `1. [x] Steps\n${`   - ${SENTENCE.trim()}\n`.repeat(200)}`,
  "list item of many blocks": `- Steps\n${`\n  ${SENTENCE.trim()}\n  \`\`\`\n  a\n  \`\`\`\n\n  ## Next\n\n  - b\n\n  - c\n`.repeat(150)}`,
  quote: `> ${SENTENCE.trim()}\n`.repeat(200),
  "quote of many blocks": `> ${SENTENCE.trim()}\n> - a\n>\n> - b\n>\n`.repeat(200),
  "list item in a quote": `> - ${SENTENCE.repeat(200)}`,
  table: `| n | text |\n|--:|---|\n${Array.from({ length: 400 }, (_, row) => `| ${row} | **bold** ${"word ".repeat(row % 9)}|\n`).join("")}`,
};

test.each(Object.keys(LONG))("a long %s is not laid out again from its start", (kind) => {
  let work = 0;
  const color = (text) => {
    work += text.length;
    return text;
  };
  const text = `Before.\n\n${LONG[kind]}`;
  const markdown = new Markdown("", 0, 0, theme({ quote: color }), { color });
  for (let end = 0; end < text.length + 173; end += 173) {
    markdown.setText(text.slice(0, end));
    markdown.render(60);
  }
  expect(work).toBeLessThan(10 * text.length);
  expect(markdown.render(60)).toEqual(new Markdown(text, 0, 0, theme()).render(60));
  markdown.setText(`${text}\n\n# After`);
  expect(markdown.render(60)).toEqual(new Markdown(`${text}\n\n# After`, 0, 0, theme()).render(60));
});

test("a long quote or list item that is streamed ends up as if it had come at once", () => {
  const inner = [
    "words",
    "# Head",
    "- a\n  - b\n- c",
    "1. x\n\n1. y",
    "> q",
    "```\na\n\nb\n```",
    "| a |\n|---|\n| 1 |",
  ];
  const holders = [
    ["> ", "> "],
    ["- ", "  "],
    ["9. [ ] ", "   "],
  ];
  const parts = fc.array(fc.tuple(fc.constantFrom("\n", "\n\n"), fc.constantFrom(...inner)), { maxLength: 6 });
  const after = fc.constantFrom("", "\nlazy", "\n- next", "\n\nText", "\n\n> other");
  fc.assert(
    fc.property(fc.constantFrom(...holders), parts, after, ([lead, prefix], blocks, end) => {
      const start = lead + "word ".repeat(250).trim();
      const text = start + blocks.flat().join("").replaceAll("\n", `\n${prefix}`) + end;
      const streamed = new Markdown("", 0, 0, theme());
      for (let length = start.length; length < text.length + 3; length += 3) {
        streamed.setText(text.slice(0, length));
        streamed.render(200);
      }
      expect(streamed.render(200)).toEqual(new Markdown(text, 0, 0, theme()).render(200));
    }),
    { seed: 1, numRuns: 150 },
  );
});
