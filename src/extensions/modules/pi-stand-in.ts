// Extensions start `pi` as a program and look for its packages on disk. A folder in the cache answers both with Rein.
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { cacheDir, packageDir } from "../../disk/paths.ts";
import { VERSION } from "../../disk/version.ts";
import { quote } from "../../env/shell/words.ts";
import { shortHash } from "../../util/short-hash.ts";
import { PI_PACKAGES } from "./pi-names.ts";
import { findPackage } from "./resolve.ts";

/** The release of pi whose API Rein offers, for extensions that compare versions. */
export const PI_VERSION = "1.11.0";

function standInDir(): string {
  return join(cacheDir(), "pi", `${VERSION}-${shortHash(packageDir() + process.execPath)}`);
}

export function piPackageDir(name: string, root: string = standInDir()): string {
  return join(root, "node_modules", "@earendil-works", name);
}

/** What `getPackageDir()` gives under pi's name. Extensions read `bin.pi` from its manifest, and the docs beside it. */
export function piCodingAgentDir(): string {
  const folder = piPackageDir("pi-coding-agent");
  return existsSync(folder) ? folder : packageDir();
}

/** Makes the stand-in, and gives the variables that lead to it. They follow changes to the PATH. */
export function piVariables(): () => Record<string, string> {
  const root = standInDir();
  try {
    if (!existsSync(root)) create(root);
  } catch {
    // Few extensions need the stand-in, so a cache that cannot be written must not keep the others from loading.
    return () => ({});
  }
  const bin = join(root, "bin");
  return () => ({
    PATH: [...new Set([bin, ...(process.env.PATH?.split(delimiter) ?? [])])].join(delimiter),
    PI_SUBAGENTS_PI_CODING_AGENT_PACKAGE_ROOT: piPackageDir("pi-coding-agent", root),
  });
}

function create(root: string): void {
  const draft = `${root}.${process.pid}.tmp`;
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, `${text}\n`, { mode: 0o700 });
  };
  const built = (file: string): string => join(packageDir(), "dist", file);
  const url = (file: string): string => JSON.stringify(process.getBuiltinModule("node:url").pathToFileURL(built(file)));

  write(join(draft, "bin/pi"), `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(built("rein.cjs"))} "$@"`);
  write(join(draft, "bin/pi.cmd"), `@"${process.execPath}" "${built("rein.cjs")}" %*`);
  for (const [name, entry] of Object.entries(PI_PACKAGES)) {
    const folder = piPackageDir(name, draft);
    const manifest = {
      name: `@earendil-works/${name}`,
      version: PI_VERSION,
      type: "module",
      main: "./dist/index.js",
      exports: { ".": "./dist/index.js", "./package.json": "./package.json", "./*": "./dist/index.js" },
      bin: entry === "index" ? { pi: "dist/cli.js" } : undefined,
    };
    write(join(folder, "package.json"), JSON.stringify(manifest));
    write(join(folder, "dist/index.js"), `export * from ${url(`${entry}.js`)};`);
    if (manifest.bin) write(join(folder, manifest.bin.pi), `import ${url("rein.cjs")};`);
  }
  for (const name of ["docs", "examples"])
    symlinkSync(join(packageDir(), name), join(piPackageDir("pi-coding-agent", draft), name), "junction");
  const typebox = findPackage("typebox", packageDir());
  if (typebox) symlinkSync(typebox, join(draft, "node_modules/typebox"), "junction");

  try {
    renameSync(draft, root);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have been first.
    if (!existsSync(root)) throw error;
  }
}
