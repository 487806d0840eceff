import { prose } from "./sessions.js";

/** A heading, a paragraph, a list, code and a table. */
export function section(number) {
  const words = (length, seed) =>
    prose(length, 10 * number + seed)
      .replaceAll("\n", " ")
      .trim();
  const code = Array.from({ length: 8 }, (_, line) => `  const value${line} = await parse("input", ${line}); // check`);
  return [
    `## Part ${number}`,
    `${words(200, 1)} **${words(20, 2)}** and \`value${number}\` ${words(200, 3)}`,
    [4, 5, 6].map((seed) => `- ${words(60, seed)}`).join("\n"),
    ["```ts", `async function part${number}(): Promise<void> {`, ...code, "}", "```"].join("\n"),
    ["| Step | Result |", "|---|---|", ...[7, 8, 9].map((seed) => `| ${seed} | ${words(30, seed)} |`)].join("\n"),
  ].join("\n\n");
}
