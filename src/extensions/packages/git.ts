import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readJsonObject } from "../../disk/json-file.ts";
import { npm } from "./npm.ts";
import type { PackageContext } from "./resolve.ts";
import { run } from "./run.ts";
import type { GitSource } from "./source.ts";

function git(folder: string, ...args: string[]): Promise<string> {
  // Naming the repository keeps git from finding the user's own in a folder above.
  return run(["git", ...args], { cwd: folder, env: { GIT_DIR: join(folder, ".git"), GIT_WORK_TREE: folder } });
}

export async function commitOf(folder: string): Promise<string | undefined> {
  return existsSync(join(folder, ".git")) ? git(folder, "rev-parse", "HEAD") : undefined;
}

async function refuseLosingChanges(folder: string): Promise<void> {
  // An install of dependencies may rewrite the lock file, which is nobody's work.
  const edited = await git(folder, "status", "--porcelain", "--untracked-files=no", "--", ":!package-lock.json");
  const unpushed = await git(folder, "rev-list", "--max-count=1", "--branches", "--not", "--remotes", "--tags");
  if (edited || unpushed) throw new Error(`${folder} has changes of your own. Move or undo them first.`);
}

/** Prepares a fresh clone beside the old one, and swaps them only when it is complete. */
export async function installGit(context: PackageContext, source: GitSource, root: string): Promise<void> {
  const folder = join(root, source.place);
  const current = await commitOf(folder);
  if (!current && existsSync(folder) && readdirSync(folder).length > 0) {
    throw new Error(`${folder} is in the way, and is no clone of this repository. Move it first.`);
  }
  if (source.ref && /^[0-9a-f]{7,}$/.test(source.ref) && current?.startsWith(source.ref)) return;
  const staging = mkdtempSync(join(root, ".staging-"));
  const clone = join(staging, "new");
  try {
    const reuse = current ? ["--reference-if-able", folder, "--dissociate"] : [];
    await run(["git", "clone", "--quiet", ...reuse, "--", source.url, clone], { cwd: root, output: context.output });
    if (source.ref) await git(clone, "checkout", "--quiet", source.ref, "--");
    const commit = await git(clone, "rev-parse", "HEAD");
    if (commit === current && !context.allowScripts) return;
    if (current) await refuseLosingChanges(folder);
    const { dependencies, optionalDependencies, scripts } = readJsonObject(join(clone, "package.json"));
    if (dependencies || optionalDependencies || scripts) await npm(context, clone, ["install", "--production"]);
    mkdirSync(dirname(folder), { recursive: true });
    if (existsSync(folder)) renameSync(folder, join(staging, "old"));
    renameSync(clone, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
