import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, canonical } from "../disk/folders.ts";
import { homeDir } from "../disk/paths.ts";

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
