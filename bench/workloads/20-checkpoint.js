import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const SOURCE = "export const value = 'a line of ordinary source code';\n".repeat(40);

export default {
  title: "Checkpoint in a repository of 50,000 files",
  figures: {
    "first reply": { unit: "ms" },
    "first prompt with a command": { unit: "ms" },
    "later prompt with a command": { unit: "ms" },
    "prompt with a write": { unit: "ms" },
    "undo of 1,000 deletions": { unit: "ms" },
  },
  async run({ agent, model, command, write, cwd, scale }) {
    // pi keeps no checkpoints.
    if (agent.name !== "rein") return {};
    for (let file = 0; file < 50_000 * scale; file++) {
      write(join(cwd, `src/p${file % 50}/m${file % 5000}/f${file}.js`), `// ${file}\n${SOURCE}`);
    }
    write(join(cwd, ".gitignore"), "dist/\n*.log\ncoverage/\n.env*\n");
    execFileSync("git", ["init", "-q"], { cwd });
    const calls = [
      { name: "bash", arguments: { command: "echo one > note.txt" } },
      { name: "write", arguments: { path: "other.txt", content: "two\n" } },
      { name: "bash", arguments: { command: "rm -rf src/p7" } },
    ];
    let askedAt;
    await model(({ index }) => {
      askedAt ??= performance.now();
      return index % 2 ? "Done." : { toolCalls: [calls[index / 2]] };
    });

    const started = performance.now();
    const first = await command(["-p", "one"]);
    const written = await command(["-c", "-p", "two"]);
    const later = await command(["-c", "-p", "three"]);
    assert.ok(!existsSync(join(cwd, "src/p7")));
    const undone = await command(["undo"]);
    assert.ok(existsSync(join(cwd, "src/p7/m7/f7.js")));
    return {
      "first reply": askedAt - started,
      "first prompt with a command": first.wall,
      "later prompt with a command": later.wall,
      "prompt with a write": written.wall,
      "undo of 1,000 deletions": undone.wall,
    };
  },
};
