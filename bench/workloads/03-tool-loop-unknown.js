import { git } from "../inputs/files.js";
import { toolLoop, UNKNOWN } from "../inputs/tool-loop.js";

export default {
  title: "Tool loop, with a command that needs a checkpoint and the network",
  figures: { wall: { unit: "ms" } },
  async run(trial) {
    git(trial.cwd, "init", "-q");
    return { wall: await toolLoop(trial, 120 * trial.scale, UNKNOWN) };
  },
};
