import { existsSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { homeDir } from "../disk/paths.ts";

/** A folder, then each folder above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The path with its links followed, where it exists. */
export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The project's `.agents/skills` folders, from `cwd` up to the root of its repository. The home's is the user's. */
export function projectSkillFolders(cwd: string): string[] {
  const chain = ancestors(cwd);
  const skillsIn = (folder: string): string => join(folder, ".agents", "skills");
  const found = chain.filter(
    (folder) => existsSync(`${folder}/.agents/skills`) && canonical(folder) !== canonical(homeDir()),
  );
  const root = found.length > 0 ? chain.find((folder) => existsSync(join(folder, ".git"))) : undefined;
  return found.filter((folder) => folder.length >= (root?.length ?? 0)).map(skillsIn);
}
