import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export default {
  title: "Installed, with dependencies",
  once: true,
  figures: { size: { unit: "MB", must: 4, goal: 5 } },
  run({ agent }) {
    const entries = readdirSync(join(agent.prefix, "node_modules"), { recursive: true, withFileTypes: true });
    // The other workloads have filled the bytecode cache, which is not part of an install.
    const files = entries.filter((entry) => entry.isFile() && !entry.parentPath.includes("/dist/.cache"));
    const sizes = files.map(({ parentPath, name }) => statSync(join(parentPath, name)).size);
    return { size: sizes.reduce((sum, size) => sum + size) / 1e6 };
  },
};
