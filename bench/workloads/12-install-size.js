import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export default {
  title: "Installed, with dependencies",
  once: true,
  figures: { size: { unit: "MB", must: 4, goal: 5 } },
  run({ agent }) {
    const entries = readdirSync(join(agent.prefix, "node_modules"), { recursive: true, withFileTypes: true });
    const sizes = entries.map((entry) => (entry.isFile() ? statSync(join(entry.parentPath, entry.name)).size : 0));
    return { size: sizes.reduce((sum, size) => sum + size) / 1e6 };
  },
};
