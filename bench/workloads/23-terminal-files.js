import { spawnSync } from "node:child_process";
import { timeKeys } from "../harness/keys.js";
import { inTerminal } from "../harness/terminal.js";
import { manyFiles } from "../inputs/files.js";

const runs = { pi: 0, rein: 0 };

export default {
  title: "Terminal: @ completion in 100,000 files",
  figures: { first: { unit: "ms" }, next: { unit: "ms" } },
  async run(trial) {
    if (trial.agent.name === "pi" && spawnSync("fd", ["--version"]).error) return {}; // Without fd it finds nothing.
    await trial.model([]);
    const count = 100_000 * trial.scale;
    // A file is found sooner or later by its place in the walk, so each run looks for others.
    const run = ++runs[trial.agent.name];
    const [one, other] = [0.618, 0.414].map((step) => `file${Math.floor((0.1 + 0.9 * ((run * step) % 1)) * count)}`);
    const terminal = inTerminal({ ...trial, cwd: manyFiles(count) }, []);
    await terminal.shown("scripted");
    await timeKeys(terminal, "Look at ", "Look at");
    const first = await timeKeys(terminal, `@${one}`, `${one}.js`);
    return { first, next: await timeKeys(terminal, "\x7f".repeat(one.length) + other, `${other}.js`) };
  },
};
