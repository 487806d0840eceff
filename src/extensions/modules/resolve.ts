// Node's resolution, widened to what TypeScript authors write: no extension, a folder, or `x.js` for `x.ts`.
import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { exports as exportTargets, imports as importTargets, type Package } from "resolve.exports";
import { ancestors } from "../../disk/folders.ts";
import { readText } from "../../disk/text-file.ts";

export type ImportKind = "import" | "require";
export type Manifest = Package & { type?: string; main?: string };

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"];

/** The real path of what `specifier` means in the folder `from`. */
export function resolveModule(specifier: string, from: string, kind: ImportKind): string | undefined {
  if (specifier.startsWith("file:")) return resolveFile(process.getBuiltinModule("node:url").fileURLToPath(specifier));
  if (/^\.\.?($|[\\/])/.test(specifier) || isAbsolute(specifier)) {
    return resolveFile(resolve(from, specifier.replace(/(\.[cm]?[jt]s)\?.*$/, "$1")));
  }
  if (specifier.startsWith("#")) {
    const folder = enclosingPackage(from);
    const target = folder && importTargets(readManifest(folder), specifier, { require: kind === "require" })?.[0];
    return folder && target ? resolveModule(target, folder, kind) : undefined;
  }

  const [, name = "", subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const folder = findPackage(name, from) ?? selfReference(name, from);
  if (!folder) return undefined;
  const manifest = readManifest(folder);
  if (!manifest.exports) return resolveFile(join(folder, subpath));
  return resolveFile(join(folder, exported(manifest, `.${subpath}`, kind)));
}

export function resolveFile(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return realpathSync.native(path);
  const typed = /\.[cm]?jsx?$/.test(path) ? [path.replace(/js(x?)$/, "ts$1"), path.replace(/js$/, "tsx")] : [];
  const file = [...typed, ...EXTENSIONS.map((extension) => path + extension)].find(existsSync);
  if (file) return realpathSync.native(file);
  if (!found?.isDirectory()) return undefined;
  const main = resolve(path, readManifest(path).main ?? ".");
  return (main === resolve(path) ? undefined : resolveFile(main)) ?? resolveFile(join(path, "index"));
}

export function findPackage(name: string, from: string): string | undefined {
  const holder = findUp(from, join("node_modules", name));
  return holder && join(holder, "node_modules", name);
}

export function enclosingPackage(from: string): string | undefined {
  return findUp(from, "package.json");
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(readText(join(folder, "package.json")) ?? "{}");
}

function exported(manifest: Manifest, subpath: string, kind: ImportKind): string {
  const target = (require: boolean): string => exportTargets(manifest, subpath, { require })?.[0] ?? subpath;
  try {
    return target(kind === "require");
  } catch {
    // Either kind of import can load either kind of module, so a package that offers only the other one serves.
    return target(kind !== "require");
  }
}

function selfReference(name: string, from: string): string | undefined {
  const folder = enclosingPackage(from);
  return folder && readManifest(folder).name === name ? folder : undefined;
}

function findUp(folder: string, name: string): string | undefined {
  return ancestors(folder).find((above) => existsSync(join(above, name)));
}
