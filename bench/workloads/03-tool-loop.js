import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const FILLER = Array.from({ length: 40 }, (_, line) => `export const value${line} = ${line};\n`).join("");

export default {
  title: "Tool loop: 120 rounds of read, edit, bash",
  figures: { wall: { unit: "ms", must: 2.5, goal: 4 } },
  async run({ model, command, write, cwd, scale }) {
    const rounds = 120 * scale;
    const path = "counter.js";
    write(join(cwd, path), `${FILLER}export const count = 0;\n`);
    execFileSync("git", ["init", "-q"], { cwd });

    const calls = (round) => [
      { name: "read", arguments: { path } },
      {
        name: "edit",
        arguments: { path, edits: [{ oldText: `count = ${round};`, newText: `count = ${round + 1};` }] },
      },
      { name: "bash", arguments: { command: `sed -n '$p' ${path}` } },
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
    return { wall };
  },
};
