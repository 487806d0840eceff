import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { manyFiles } from "../inputs/files.js";

export default {
  title: "`grep` in 100,000 files",
  figures: { wall: { unit: "ms" } },
  async run({ model, command, agentDir, scale }) {
    const cwd = manyFiles(100_000 * scale);
    // pi would download ripgrep to here.
    mkdirSync(join(agentDir, "bin"));
    symlinkSync(rgPath, join(agentDir, "bin/rg"));
    const { requests } = await model([{ toolCalls: [{ name: "grep", arguments: { pattern: "\\b777\\b" } }] }, "Done."]);
    const { wall } = await command(["-p", "search", "--tools", "grep"], { cwd });
    assert.match(requests[1].body.messages.at(-1).content, /file777\.js:1/);
    return { wall };
  },
};
