import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WORK } from "../harness/agents.js";
import { timeKeys } from "../harness/keys.js";
import { inTerminal } from "../harness/terminal.js";

/** Made once, since it takes longer than all the runs. */
function project(count) {
  const root = join(WORK, `files-${count}`);
  const last = join(root, "package-7/module-3/zebra-needle.ts");
  if (existsSync(last)) return root;
  for (let index = 0; index < count; index++) {
    const folder = join(root, `package-${Math.floor(index / 2_000)}`, `module-${Math.floor(index / 100) % 20}`);
    if (index % 100 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.ts`), "");
  }
  writeFileSync(join(root, "package-3/module-1/walrus-pin.ts"), "");
  writeFileSync(last, "");
  return root;
}

export default {
  title: "Terminal: @ completion in 100,000 files",
  figures: { first: { unit: "ms" }, next: { unit: "ms" } },
  async run(trial) {
    if (trial.agent.name === "pi" && spawnSync("fd", ["--version"]).error) return {}; // Without fd it finds nothing.
    await trial.model([]);
    const terminal = inTerminal({ ...trial, cwd: project(100_000 * trial.scale) }, []);
    await terminal.shown("scripted");
    await timeKeys(terminal, "Look at ", "Look at");
    const first = await timeKeys(terminal, "@zebra", "zebra-needle.ts");
    return { first, next: await timeKeys(terminal, `${"\x7f".repeat(5)}walrus`, "walrus-pin.ts") };
  },
};
