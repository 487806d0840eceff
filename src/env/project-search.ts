// One walk through a project's folders, for masking and for the sandbox.
import { dirname, join } from "node:path";
import { entriesOf, infoOf } from "./look.ts";
import { watchedFolders } from "./watched-folders.ts";

export interface ProjectSearch {
  files: string[];
  /** The folders that have a `.git`, the nearest first. */
  repositories: string[];
  /** How many were looked through. */
  folders: number;
}

const NOT_SEARCHED =
  /^(?:\.git|node_modules|\.?venv|site-packages|__pycache__|target|\.cache|\.next|\.gradle|Library)$/;
/** Only a start in a folder such as `/` comes near it. Nearer folders are searched first. */
const MAX_FOLDERS = 20_000;
/** A server may see any number of projects. */
const MAX_REMEMBERED = 1000;

const latest = new Map<string, Omit<ProjectSearch, "files">>();

/** What the last search from that folder found. */
export const lastSearchOf = (cwd: string): Omit<ProjectSearch, "files"> | undefined => latest.get(cwd);

/** The repository that `cwd` is in, or else `cwd`. */
export function searchRootOf(cwd: string): string {
  let root = cwd;
  while (!infoOf(join(root, ".git")) && root !== dirname(root)) root = dirname(root);
  return root === dirname(root) ? cwd : root;
}

/** Looks at any depth below `searchRootOf(cwd)`. */
export function searchProject(cwd: string, isWanted?: (name: string) => boolean): ProjectSearch {
  const root = searchRootOf(cwd);
  const folders = new Set([cwd, root]);
  const watched = watchedFolders.get(root);
  const [files, repositories]: [string[], string[]] = [[], []];
  for (const folder of folders) {
    for (const entry of watched?.(folder) ?? entriesOf(folder)) {
      if (entry.name === ".git") repositories.push(folder);
      else if (!entry.isDirectory()) {
        if (isWanted?.(entry.name)) files.push(join(folder, entry.name));
      } else if (folders.size < MAX_FOLDERS && !NOT_SEARCHED.test(entry.name)) folders.add(join(folder, entry.name));
    }
  }
  const found = { repositories, folders: folders.size };
  if (latest.size >= MAX_REMEMBERED) latest.clear();
  latest.set(cwd, found);
  return { ...found, files };
}
