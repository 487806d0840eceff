// Type-checks and compiles the extension, puts Rein beside it, and writes the .vsix file.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";

const here = import.meta.dirname;
const checkout = join(here, "../..");
const modules = join(here, "out/node_modules");
const copy = (from, to) =>
  cpSync(join(checkout, from), join(modules, to), {
    recursive: true,
    dereference: true,
    filter: (path) => !/\.(d\.m?ts|map|cache)$/.test(path),
  });

rmSync(join(here, "out"), { recursive: true, force: true });
execFileSync(process.execPath, [join(checkout, "node_modules/typescript/bin/tsc"), "-p", here], { stdio: "inherit" });
for (const part of ["package.json", "LICENSE", "dist", "assets"]) copy(part, `rein-agent/${part}`);

const manifestOf = (folder) => JSON.parse(readFileSync(join(checkout, folder, "package.json"), "utf8"));
const installed = (name) => existsSync(join(checkout, "node_modules", name));
for (const name of Object.keys(manifestOf(".").dependencies)) {
  // The optional ones are the binaries of each platform.
  const binaries = Object.keys(manifestOf(`node_modules/${name}`).optionalDependencies ?? {}).filter(installed);
  for (const one of [name, ...binaries]) copy(`node_modules/${one}`, one);
}

await createVSIX({
  cwd: here,
  packagePath: resolve(process.argv[2] ?? "rein-example.vsix"),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
