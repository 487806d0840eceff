// One walk through a project's folders, for masking and for the sandbox.
import { dirname, join, resolve } from "node:path";
import { inFolder } from "../disk/folders.ts";
import { entriesOf, infoOf } from "./look.ts";
import { type FolderNames, watchedFolders } from "./watched-folders.ts";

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

function readNames(folder: string): FolderNames {
  const names: FolderNames = { folders: [], others: [] };
  for (const entry of entriesOf(folder)) (entry.isDirectory() ? names.folders : names.others).push(entry.name);
  return names;
}

/** Looks at any depth below `searchRootOf(cwd)`. */
export function searchProject(cwd: string, isWanted?: (name: string) => boolean): ProjectSearch {
  const root = searchRootOf(cwd);
  const folders = new Set([resolve(cwd), resolve(root)]);
  const watched = watchedFolders.get(root);
  const [files, repositories]: [string[], string[]] = [[], []];
  for (const folder of folders) {
    const names = watched?.(folder) ?? readNames(folder);
    if (names.folders.includes(".git") || names.others.includes(".git")) repositories.push(folder);
    if (isWanted) for (const name of names.others.filter(isWanted)) files.push(inFolder(folder, name));
    for (const name of names.folders)
      if (folders.size < MAX_FOLDERS && !NOT_SEARCHED.test(name)) folders.add(inFolder(folder, name));
  }
  const found = { repositories, folders: folders.size };
  if (latest.size >= MAX_REMEMBERED) latest.clear();
  latest.set(cwd, found);
  return { ...found, files };
}
