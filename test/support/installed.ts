import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./scratch.ts";
import { ROOT } from "./world.ts";

/** Makes a folder a strict TypeScript project that depends on this checkout as `rein-agent`. */
export function dependOnRein(folder) {
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "esnext", types: ["node"] };
  writeFiles(folder, { "package.json": { type: "module" }, "tsconfig.json": { compilerOptions } });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/rein-agent"));
  for (const name of ["@types", "zod"])
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
}

export const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
