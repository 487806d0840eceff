// Where Rein keeps the worktrees that it makes: `worktrees/PROJECT/NAME`, with a record in `NAME.json` beside each.
// They lie in the data folder, so other projects' sandboxes do not see them, and no command can change a record.
import { existsSync } from "node:fs";
import { basename, join, relative, sep } from "node:path";
import { canonical, isBelow } from "./folders.ts";
import { readJsonObject } from "./json-file.ts";
import { dataDir } from "./paths.ts";

export interface Worktree {
  version: 1;
  name: string;
  path: string;
  /** The top of the main checkout. */
  project: string;
  branch: string;
  /** The branch that it started from, and is merged into. Absent where the project was on none. */
  base?: string;
  /** The commit that it started from. */
  start: string;
  /** The untracked paths that were copied from the project. They are never merged. */
  copied: string[];
  /** What git would call their contents, which are not merged under another name either. */
  copiedBlobs?: string[];
  /** When its files were complete. */
  readyAt?: number;
  isSetUp?: boolean;
  /** What the work is about, for the message of its commit. */
  title?: string;
  /** The files that were given conflict markers. */
  conflicts?: string[];
  /** Present while a merge writes to the main checkout. */
  merging?: { from: string; to: string };
}

const WORKTREES = "worktrees";

export const worktreesRoot = (): string => join(canonical(dataDir()), WORKTREES);

/** Takes the real path of a main checkout. */
export function worktreesOf(project: string): string {
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(project).digest("hex");
  return join(
    worktreesRoot(),
    `${basename(project)
      .replace(/[^\w.-]/g, "_")
      .slice(0, 40)}-${hash.slice(0, 8)}`,
  );
}

export function readWorktree(path: string): Worktree | undefined {
  // A Rein in the sandbox cannot see it.
  const record = existsSync(`${path}.json`) ? readJsonObject(`${path}.json`) : {};
  return record.version === 1 ? ({ ...record, path } as Worktree) : undefined;
}

/** The worktree of Rein's that a folder lies in. */
export function worktreeAt(folder: string): Worktree | undefined {
  return worktreeAround(canonical(folder));
}

function worktreeAround(real: string): Worktree | undefined {
  if (!real.includes(`${sep}${WORKTREES}${sep}`)) return undefined;
  const root = worktreesRoot();
  const [project, name] = isBelow(real, root) ? relative(root, real).split(sep) : [];
  return project && name ? readWorktree(join(root, project, name)) : undefined;
}

/** The real path, and for one in a worktree the same place in its main checkout. Trust and grants go by it. */
export function inMainCheckout(folder: string): string {
  const real = canonical(folder);
  const worktree = worktreeAround(real);
  return worktree ? join(worktree.project, relative(worktree.path, real)) : real;
}
