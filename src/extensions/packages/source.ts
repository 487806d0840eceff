import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PackageFilter, PackageSource } from "../../config/settings/row.ts";
import { canonical } from "../../disk/folders.ts";
import { resolvePath } from "../../disk/paths.ts";

export type NpmSource = { kind: "npm"; name: string; spec: string; pinned?: string };
/** `place` is the host and path, the same for every spelling of the repository. */
export type GitSource = { kind: "git"; url: string; place: string; ref?: string };
export type Source = NpmSource | GitSource | { kind: "local"; path: string };

function parseNpm(spec: string): NpmSource {
  const [, name, version = ""] = /^((?:@\w[\w.~-]*\/)?\w[\w.~-]*)(?:@(.+))?$/.exec(spec) ?? [];
  if (!name) throw new Error(`"npm:${spec}" names no package. Write npm:NAME or npm:NAME@VERSION.`);
  return { kind: "npm", name, spec, pinned: /^[v=]?(\d+\.\d+\.\d+(?:-[\w.-]+)?)$/.exec(version)?.[1] };
}

function parseGit(address: string): GitSource {
  const [, server = "", host = "", path = "", ref] =
    /^((?:file:\/\/)?\/)()([^@#]+)(?:[@#](.+))?$/.exec(address) ??
    /^([a-z]+:\/\/(?:[^/]+@)?([^/:]+)(?::\d+)?\/)([^@#]+)(?:[@#](.+))?$/i.exec(address) ??
    /^((?:\w[\w.-]*@)?([^/:@]+)[:/])([^@#]+)(?:[@#](.+))?$/.exec(address) ??
    [];
  const repository = path.replace(/(\.git)?\/*$/, "").split("/");
  const parts = [host.toLowerCase() || "localhost", ...repository.filter(Boolean)];
  // The parts become folders, and the ref becomes an argument of git.
  if (parts.length < 2 || parts.some((part) => /^\.\.?$|\\/.test(part)) || /^-/.test(ref ?? "") || /^-/.test(host)) {
    throw new Error(`"${address}" names no git repository. Write git:HOST/OWNER/REPOSITORY, with @REF to pin it.`);
  }
  return {
    kind: "git",
    url: (server === `${host}/` && host ? "https://" : "") + server + path,
    place: join(...parts),
    ref,
  };
}

/** Reads `npm:NAME@VERSION`, `git:ADDRESS@REF`, a repository's URL, or a path from `base`. */
export function parseSource(text: string, base: string): Source {
  const source = text.trim();
  if (source.startsWith("npm:")) return parseNpm(source.slice(4).trim());
  if (/^(git\+)?(https?|ssh|git):\/\/|^git\+file:|^git@/i.test(source)) return parseGit(source.replace(/^git\+/, ""));
  if (source.startsWith("git:")) return parseGit(source.slice(4).trim());
  if (!source) throw new Error("A package's source cannot be empty.");
  return { kind: "local", path: resolvePath(source, base) };
}

/** The same for every version, ref and spelling of one package. */
export function identityOf(source: Source): string {
  if (source.kind === "local") return canonical(source.path);
  return source.kind === "npm" ? `npm:${source.name}` : `git:${source.place}`;
}

/** Where the package stands once it is installed under `base`. The layout is pi's, so both programs share it. */
export function folderOf(source: Source, base: string): string {
  if (source.kind === "local") return source.path;
  return source.kind === "npm" ? join(base, "npm", "node_modules", source.name) : join(base, "git", source.place);
}

export function installedFolder(source: Source, base: string): string | undefined {
  return [folderOf(source, base)].find(existsSync);
}

export function asFilter(entry: PackageSource): PackageFilter {
  return typeof entry === "string" ? { source: entry } : entry;
}
