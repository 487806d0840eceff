import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export default {
  title: "A 120 KB `write` streamed 6 characters at a time, JSON mode",
  figures: { CPU: { unit: "ms", must: 4, goal: 6 } },
  async run({ model, command, cwd, scale }) {
    const line = (number) => `export const line${number} = "some text on line ${number}";\n`;
    const content = Array.from({ length: 2600 * scale }, (_, number) => line(number))
      .join("")
      .slice(0, 120_000 * scale);
    const write = { toolCalls: [{ name: "write", arguments: { path: "big.js", content } }], chunkSize: 6 };
    await model([write, "Done."], { contextWindow: 100_000_000 });

    const { cpu, stdout } = await command(["--mode", "json", "write it"], { usage: true });
    assert.equal(readFileSync(join(cwd, "big.js"), "utf8"), content);
    assert.ok(stdout.split('"toolcall_delta"').length > content.length / 6);
    return { CPU: cpu };
  },
};
