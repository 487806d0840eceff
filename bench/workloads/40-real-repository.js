import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { ROOT, WORK } from "../harness/agents.js";
import { runCommands } from "../harness/commands.js";
import { git } from "../inputs/files.js";
import { toolLoop, UNKNOWN } from "../inputs/tool-loop.js";

/** A clone of Rein with its dependencies installed. At a larger scale it is a monorepo of so many copies. */
function repository(copies) {
  const root = join(WORK, `clone-${copies}`);
  if (existsSync(root)) return root;
  git(WORK, "clone", "-q", "--no-local", "--single-branch", ROOT, root);
  execFileSync("cp", ["-a", `${ROOT}/node_modules/`, root]);
  for (let copy = 1; copy < copies; copy++) {
    git(root, "checkout-index", "-a", `--prefix=packages/copy${copy}/`);
    execFileSync("cp", ["-al", "node_modules", `packages/copy${copy}`], { cwd: root });
  }
  git(root, "add", ".");
  git(root, "commit", "-qm", "Add the packages", "--allow-empty");
  execFileSync("sync");
  return root;
}

export default {
  title: "A real repository with its `node_modules`",
  figures: {
    "one answer": { unit: "ms" },
    "first command, new to Rein": { unit: "ms" },
    "first command, next session": { unit: "ms" },
    "60 rounds of read, edit, bash": { unit: "ms" },
  },
  async run(trial) {
    // It takes long to make, so each trial moves it into its home and puts it back as it was.
    const shared = repository(trial.scale);
    renameSync(shared, trial.cwd);
    trial.defer(() => {
      git(trial.cwd, "clean", "-qf");
      renameSync(trial.cwd, shared);
    });
    async function firstCommand() {
      const { wall, results } = await runCommands(trial, ["echo note >> notes.txt && git status --short"]);
      assert.match(results[0], /\?\? notes\.txt/);
      return wall;
    }
    return {
      "one answer": (await runCommands(trial, [])).wall,
      "first command, new to Rein": await firstCommand(),
      "first command, next session": await firstCommand(),
      "60 rounds of read, edit, bash": await toolLoop(trial, 60, UNKNOWN),
    };
  },
};
