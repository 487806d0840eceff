import { git } from "../inputs/files.js";
import { READING, toolLoop } from "../inputs/tool-loop.js";

export default {
  title: "Tool loop: 120 rounds of read, edit, bash",
  figures: { wall: { unit: "ms", must: 3, goal: 5 } },
  async run(trial) {
    git(trial.cwd, "init", "-q");
    return { wall: await toolLoop(trial, 120 * trial.scale, READING) };
  },
};
