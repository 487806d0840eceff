import { expect, test } from "vitest";
import { refusal, tool, toolWorld } from "./support.ts";

const FILES = {
  ".gitignore": "built/\nsecret.ts\n",
  ".hidden.ts": "needle\n",
  "built/a.ts": "needle\n",
  "secret.ts": "needle\n",
  "src/a.ts": "one\r\nNeedle -x (\r\nthree\r\n",
  "src/deep/b.json": `needle${"x".repeat(5000)}\n`,
};
const search = async (name, inputs) =>
  (await toolWorld(FILES)).run([inputs.map((input) => tool(name, input))], ["--tools", name]);

test("grep", async () => {
  const [all, context, globbed, limited, none, wrong] = await search("grep", [
    { pattern: "needle" },
    { pattern: "-x (", literal: true, context: 1, path: "src/a.ts" },
    { pattern: "needle", ignoreCase: true, glob: "*.ts" },
    { pattern: "e", path: "src/a.ts", limit: 1 },
    { pattern: "absent" },
    { pattern: "(" },
  ]);
  expect(all.text).toMatch(/^\.hidden.ts:1: needle\nsrc\/deep\/b.json:1: needlex{494}\.\.\. \[truncated\]\n\n\[/);
  expect(all.details).toEqual({ linesTruncated: true });
  expect(context.text).toBe("a.ts-1- one\na.ts:2: Needle -x (\na.ts-3- three");
  expect(globbed.text).toBe(".hidden.ts:1: needle\nsrc/a.ts:2: Needle -x (");
  expect(limited.details).toEqual({ matchLimitReached: 1 });
  expect([none.text, wrong]).toEqual(["No matches found", refusal("unclosed group")]);
});

test("find", async () => {
  const results = await search("find", [
    { pattern: "*.ts" },
    { pattern: "src/**/*.{json,md}" },
    { pattern: "deep" },
    { pattern: "*", limit: 2 },
  ]);
  expect(results.slice(0, 3).map(({ text }) => text)).toEqual([".hidden.ts\nsrc/a.ts", "src/deep/b.json", "src/deep/"]);
  expect(results[3].details).toEqual({ resultLimitReached: 2 });
});

test("ls", async () => {
  const [all, limited, file] = await search("ls", [{}, { limit: 1 }, { path: "secret.ts" }]);
  expect(all.text).toBe(".gitignore\n.hidden.ts\nbuilt/\nsecret.ts\nsrc/");
  expect([limited.details, file]).toEqual([{ entryLimitReached: 1 }, refusal("not a directory")]);
});
