import { createReadStream, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "./environment.ts";
import type { LocalEnvironmentOptions } from "./local.ts";
import { localFileInfo, realPathOf } from "./local-paths.ts";
import { replaceFile } from "./replace-file.ts";
import { createProcesses } from "./shell/processes.ts";

export function localMachine({ policy, ...launcher }: LocalEnvironmentOptions): Environment {
  /** The path that the policy judged is the one that is then used, so a link cannot lead elsewhere. */
  function allowed(path: string, access: "read" | "write"): string {
    const real = realPathOf(path);
    policy?.(real, access);
    return real;
  }

  return {
    ...createProcesses(launcher, "local"),
    stat: async (path) => localFileInfo(allowed(path, "read")),
    readFile: async (path) => readFileSync(allowed(path, "read")),
    readChunks: (path) => createReadStream(allowed(path, "read"), { highWaterMark: 1 << 20 }),
    writeFile: async (path, content) => replaceFile(allowed(path, "write"), content),

    async writeTemporary(name, content) {
      const folder = process.getBuiltinModule("node:os").tmpdir();
      const path = join(folder, `rein-${crypto.randomUUID().slice(0, 13)}-${name}`);
      writeFileSync(path, content, { flag: "wx", mode: 0o600 });
      return path;
    },

    async list(path) {
      const folder = allowed(path, "read");
      return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
        name: entry.name,
        isFolder: entry.isSymbolicLink() ? leadsToFolder(join(folder, entry.name)) : entry.isDirectory(),
      }));
    },

    ripgrep: () =>
      import("@vscode/ripgrep").then(
        ({ rgPath }) => rgPath,
        // The binary is an optional dependency, absent on rare platforms.
        () => "rg",
      ),

    hides(path) {
      try {
        policy?.(realPathOf(path), "read");
        return false;
      } catch {
        return true;
      }
    },
  };
}

function leadsToFolder(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    return false;
  }
}
