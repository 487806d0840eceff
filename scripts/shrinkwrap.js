// Writes the shrinkwrap for a tarball: the lock file without what only the build needs. `--remove` takes it away again.
// It is not committed, because npm 11 would install from it in place of the lock file, and npm 12 ignores it.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const target = join(root, "npm-shrinkwrap.json");

if (process.argv.includes("--remove")) rmSync(target, { force: true });
else {
  const lock = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  lock.packages = Object.fromEntries(Object.entries(lock.packages).filter(([, entry]) => !entry.dev));
  lock.packages[""].devDependencies = undefined;
  writeFileSync(target, `${JSON.stringify(lock, null, 2)}\n`);
}
