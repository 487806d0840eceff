import assert from "node:assert/strict";
import { join } from "node:path";
import { prose } from "../inputs/sessions.js";

export default {
  title: "5,000 turns in one run, compacting as it goes",
  once: true,
  figures: { "peak memory": { unit: "MB" }, CPU: { unit: "ms" } },
  async run({ model, command, write, cwd, scale }) {
    const turns = 5_000 * scale;
    for (let file = 0; file < 50; file++) write(join(cwd, `${file}.txt`), prose(2_000, file));
    let turn = 0;
    await model(
      ({ text }) => {
        // A request for a summary declares no tools.
        if (!text.includes('"parameters"')) return "The files are being read in turn.";
        return turn < turns ? { toolCalls: [{ name: "read", arguments: { path: `${turn++ % 50}.txt` } }] } : "Done.";
      },
      { record: false, contextWindow: 64_000 },
    );
    const { cpu, memory, stdout } = await command(["-p", "read them all"], { usage: true });
    assert.deepEqual([stdout, turn], ["Done.\n", turns]);
    return { "peak memory": memory, CPU: cpu };
  },
};
