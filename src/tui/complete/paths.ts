import { promises, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

const WALK_LIMIT = 200_000;

/** What a path typed so far can go on to be, folders first and with a closing slash. */
export function completePath(typed: string, base: string): string[] {
  const folder = typed === "~" ? "~/" : typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(folder.length).toLowerCase();
  const home = folder.startsWith("~/") ? process.getBuiltinModule("node:os").homedir() : undefined;
  const directory = home ? join(home, folder.slice(2)) : resolve(base, folder);
  try {
    const entries = readdirSync(directory, { withFileTypes: true }).filter(({ name }) =>
      name.toLowerCase().startsWith(start),
    );
    const paths = entries.map((entry) => {
      const target = entry.isSymbolicLink() ? statSync(join(directory, entry.name), { throwIfNoEntry: false }) : entry;
      return folder + entry.name + (target?.isDirectory() ? "/" : "");
    });
    return paths.sort().sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/")));
  } catch {
    // Not a folder, or not ours to read.
    return [];
  }
}

/** The files under `base`, nearest first, for a caller that has no better list. */
export async function walkFiles(base: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length + folders.length > WALK_LIMIT) break;
    for (const entry of await promises.readdir(join(base, folder), { withFileTypes: true }).catch(() => [])) {
      if (!entry.isDirectory()) files.push(folder + entry.name);
      else if (entry.name !== ".git" && entry.name !== "node_modules") folders.push(`${folder}${entry.name}/`);
    }
  }
  return files;
}
