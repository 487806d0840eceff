// The untracked files that a project needs in order to run, such as `.env`, come along into a worktree.
import { constants, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CONFIG_DIR_NAME } from "../../disk/paths.ts";
import type { Worktree } from "../../disk/worktrees.ts";
import { isGenerated } from "../../env/generated.ts";
import { realOf } from "../../env/links.ts";
import { entriesOf, infoOf } from "../../env/look.ts";
import type { Git } from "../git.ts";

const LOCAL_SETTINGS =
  /^(\.env(rc|\..+)?|.+\.env|\.dev\.vars|\.npmrc|\.tool-versions|.+\.local(\.\w+)?|local\.properties|(AGENTS(\.override)?|CLAUDE)\.md)$/;
/** Those of them that hold no credential. */
export const HARMLESS_COPY = /(^|\/)(\.tool-versions|(AGENTS(\.override)?|CLAUDE)\.md)$/;
/** Names more of them, in the form of `.gitignore`. */
const INCLUDE_FILE = ".worktreeinclude";

/** `git` runs in the project. Folders with nothing tracked in them, such as `node_modules`, are not searched. */
export async function filesToCopy(git: Git, project: string): Promise<string[]> {
  const untracked = (...args: string[]): Promise<string[]> => git.list(["ls-files", "-z", "--others", ...args]);
  const isLocal = (path: string): boolean => !path.endsWith("/") && LOCAL_SETTINGS.test(basename(path));
  const paths = (await untracked("--directory")).filter(isLocal);
  if (infoOf(join(project, CONFIG_DIR_NAME))) {
    const installed = ["npm", "git", "sessions"].map((name) => `:!${CONFIG_DIR_NAME}/${name}`);
    paths.push(...(await untracked("--exclude=node_modules", "--", CONFIG_DIR_NAME, ...installed)));
  }
  if (infoOf(join(project, INCLUDE_FILE))?.isFile())
    paths.push(...(await untracked("--ignored", "--directory", `--exclude-from=${INCLUDE_FILE}`)));
  return [...new Set(paths.map((path) => path.replace(/\/$/, "")))];
}

/** Gives the paths that were copied. What the commit has stays, and no link in it leads a copy elsewhere. */
export function copyFiles({ project, path: root }: Worktree, paths: string[]): string[] {
  const copied = paths.filter((path) => {
    const [source, target] = [join(project, path), join(root, path)];
    if (infoOf(target) || !infoOf(source) || realOf(dirname(target)) !== dirname(target)) return false;
    cpSync(source, target, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
    return true;
  });
  // A relative link, as in `.env -> ../shared.env`, may lead to something that has not come along.
  for (const path of copied.filter((one) => !existsSync(join(root, one)) && existsSync(join(project, one)))) {
    rmSync(join(root, path));
    symlinkSync(realOf(join(project, path)), join(root, path));
  }
  return copied;
}

export const isCopied = ({ copied }: Worktree, path: string): boolean =>
  copied.some((copy) => `${path}/`.startsWith(`${copy}/`));

/** The paths with each folder as its files in that checkout, except for dependencies and build output. */
export function copiedFilesIn(root: string, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const place = join(root, path);
    if (!infoOf(place)?.isDirectory()) return path;
    const inner = isGenerated(place, basename(path)) ? [] : entriesOf(place).map(({ name }) => `${path}/${name}`);
    return copiedFilesIn(root, inner);
  });
}

/** The copied files that have been edited in the worktree, and those that were added to a copied folder. */
export function editedCopies({ project, path: root, copied, readyAt = 0 }: Worktree): string[] {
  return copiedFilesIn(root, copied).filter((path) => {
    const info = infoOf(join(root, path));
    return info?.isFile() && info.ctimeMs > readyAt && !isCopyOf(join(project, path), join(root, path), info.size);
  });
}

/** One that cannot be read counts as different, so that it is kept. */
function isCopyOf(original: string, copy: string, size: number): boolean {
  const info = infoOf(original);
  try {
    return !!info?.isFile() && info.size === size && readFileSync(original).equals(readFileSync(copy));
  } catch {
    return false;
  }
}
