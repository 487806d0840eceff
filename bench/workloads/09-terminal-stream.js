import { inTerminal } from "../harness/terminal.js";
import { prose } from "../inputs/sessions.js";

/** A heading, a paragraph, a list, code and a table. */
function section(number) {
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

export default {
  title: "Terminal: stream 30 KB of Markdown, 12 characters every 2 ms",
  figures: { CPU: { unit: "ms", must: 2.5, goal: 4 } },
  async run(trial) {
    let text = "";
    for (let number = 1; text.length < 30_000 * trial.scale; number++) text += `${section(number)}\n\n`;
    await trial.model({ text: `${text}That is all.`, chunkSize: 12, delayMs: 2 });
    const terminal = inTerminal(trial, ["Explain."], { usage: true });
    await terminal.shown("That is all.");
    return { CPU: (await terminal.quit()).cpu };
  },
};
