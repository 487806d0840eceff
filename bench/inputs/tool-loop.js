import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const FILLER = Array.from({ length: 40 }, (_, line) => `export const value${line} = ${line};\n`).join("");

/** Both print a file's last line. Rein knows that the first only reads, and takes the second for one that may do anything. */
export const [READING, UNKNOWN] = ["sed -n '$p'", "sed '$!d'"];

/** Has the agent count up in a file, with a read, an edit and a command for each step. Gives the wall time. */
export async function toolLoop({ model, command, write, cwd }, rounds, program) {
  const path = "counter.js";
  write(join(cwd, path), `${FILLER}export const count = 0;\n`);

  const calls = (round) => [
    { name: "read", arguments: { path } },
    {
      name: "edit",
      arguments: { path, edits: [{ oldText: `count = ${round};`, newText: `count = ${round + 1};` }] },
    },
    { name: "bash", arguments: { command: `${program} ${path}` } },
  ];
  let last;
  await model(
    (request) => {
      const { index } = request;
      last = request;
      return index < rounds * 3 ? { toolCalls: [calls(Math.floor(index / 3))[index % 3]] } : "Done.";
    },
    { record: false, contextWindow: 100_000_000 },
  );

  const { wall, stdout } = await command(["-p", "count up"]);
  assert.equal(stdout, "Done.\n");
  assert.match(readFileSync(join(cwd, path), "utf8"), new RegExp(`count = ${rounds};`));
  assert.match(JSON.stringify(last.body.messages.at(-1)), new RegExp(`count = ${rounds};`));
  return wall;
}
