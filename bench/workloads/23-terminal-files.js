import { spawnSync } from "node:child_process";
import { timeKeys } from "../harness/keys.js";
import { inTerminal } from "../harness/terminal.js";
import { manyFiles } from "../inputs/files.js";

/** Rein completes among the first 200,000 files, and the two that are searched for must be among them. */
const MOST_LISTED = 199_000;

export default {
  title: "Terminal: @ completion in 100,000 files",
  figures: { first: { unit: "ms" }, next: { unit: "ms" } },
  async run(trial) {
    if (trial.agent.name === "pi" && spawnSync("fd", ["--version"]).error) return {}; // Without fd it finds nothing.
    await trial.model([]);
    const terminal = inTerminal({ ...trial, cwd: manyFiles(Math.min(100_000 * trial.scale, MOST_LISTED)) }, []);
    await terminal.shown("scripted");
    await timeKeys(terminal, "Look at ", "Look at");
    const first = await timeKeys(terminal, "@zebra", "zebra-needle.ts");
    return { first, next: await timeKeys(terminal, `${"\x7f".repeat(5)}walrus`, "walrus-pin.ts") };
  },
};
