// Which parts of the workspace a checkpoint covers.
import { join } from "node:path";
import { isGenerated } from "../../../env/generated.ts";
import { entriesOf, fileText } from "../../../env/look.ts";
import { statOf } from "../files.ts";
import { gitFoldersOf, isGitFolder } from "../git/folders.ts";
import type { GitIndex, IndexReader } from "../git/index-file.ts";
import { below, childPath, parentPath } from "../paths.ts";
import { REASONS } from "../state.ts";
import type { Workspace } from "../workspace.ts";
import type { Checkout, Directory, Standing } from "./directory.ts";
import { baseRules, ignores, rulesIn } from "./ignore-rules.ts";

const MAX_IGNORED_PATHS = 20_000;
/** What a linked worktree shares with the others. The rest of the common git folder is the main worktree's. */
const SHARED = /^(config|packed-refs|objects|worktrees|logs|(refs|logs\/refs)(\/.*)?)$/;

export class Coverage {
  readonly #workspace: Workspace;
  readonly #indexOf: IndexReader;
  readonly #indexes = new Map<Checkout, GitIndex | undefined>();
  /** The folders that have one of Rein's own files. */
  readonly #holdingOwn: Set<string>;
  /** By path, each checkout's `info/exclude` as it was read. */
  readonly #excludes = new Map<string, string>();

  constructor(workspace: Workspace, indexOf: IndexReader) {
    this.#workspace = workspace;
    this.#indexOf = indexOf;
    this.#holdingOwn = new Set(Array.from(workspace.own, parentPath));
  }

  /** Notes the ignore rules and the repository that hold in a folder with these names. */
  enter(directory: Directory, names: string[]): void {
    const { parent, path, place, name } = directory;
    const inRepository = parent?.repository;
    const isSubmodule =
      inRepository && path.includes("/modules/") && names.includes("HEAD") && names.includes("config");
    const isNamed = name === ".git" || path === this.#workspace.outerGit?.common;
    const isRepository = inRepository ? isSubmodule : isNamed || this.#isBare(directory, names);
    directory.repository = isRepository ? path : inRepository;
    if (directory.repository) return;
    const git = names.includes(".git") ? gitFoldersOf(place) : undefined;
    const outer = parent?.rules ?? baseRules();
    directory.hasAttributes = names.includes(".gitattributes");
    directory.checkout = git ? { ...git, path } : parent?.checkout;
    const excludes = git && this.#readExcludes(join(git.common, "info/exclude"));
    directory.rules = git || names.includes(".gitignore") ? rulesIn(place, path, outer, excludes) : outer;
    if (git) directory.standing = "plain";
  }

  #readExcludes(path: string): string {
    const text = fileText(path);
    this.#excludes.set(path, text);
    return text;
  }

  /** Whether rules have changed of which no event in a checkout's own folder tells. All must then be entered again. */
  takeNewExcludes(): boolean {
    const hasChanged = [...this.#excludes].some(([path, text]) => fileText(path) !== text);
    if (hasChanged) this.#excludes.clear();
    return hasChanged;
  }

  /** Tells which of a folder's names are none of undo's business, if any can be. */
  skipsIn({ repository, path: folder }: Directory): ((name: string) => boolean) | undefined {
    const { own, outerGit } = this.#workspace;
    if (!repository) return this.#holdingOwn.has(folder) ? (name) => own.has(childPath(folder, name)) : undefined;
    return (name) => {
      const path = childPath(folder, name);
      if (name.endsWith(".lock") || name === "gc.pid") return true;
      if (repository !== outerGit?.common || `${path}/`.startsWith(`${outerGit.own}/`)) return false;
      return !SHARED.test(below(repository, path));
    };
  }

  /** Call it before each look at the workspace. */
  forgetIndexes(): void {
    this.#indexes.clear();
  }

  isIgnored(directory: Directory, name: string): boolean {
    return this.#matches(directory, name, false) && !this.#isTracked(directory, name, false);
  }

  /** Matching the rules takes longer than reading a folder, and for a tracked one the answer is seldom needed. */
  standingOf(directory: Directory): Standing {
    const { parent, name, place } = directory;
    if (!parent || directory.repository || name === ".git") return "plain";
    if (!directory.standing) {
      const isIgnored = this.#matches(parent, name, true);
      const isMade = isIgnored && (this.standingOf(parent) === "generated" || isGenerated(place, name));
      directory.standing = isMade ? "generated" : isIgnored ? "ignored" : "plain";
    }
    return directory.standing;
  }

  /** Why a folder is not looked into, if it is not. */
  reasonToLeave(parent: Directory, folder: Directory, isNew: boolean, isParentNew: boolean): string | undefined {
    const { name, place } = folder;
    if (parent.repository)
      return name === "lfs" && parent.path === parent.repository ? "Git LFS's own store" : undefined;
    const standing = this.#isTracked(parent, name, true) ? "plain" : this.standingOf(folder);
    if (standing === "generated") return REASONS.generated;
    // Only the outermost of the new ignored folders is counted.
    const mustCount = standing === "ignored" && isNew && !(isParentNew && this.standingOf(parent) !== "plain");
    return mustCount && roomLeft(place, MAX_IGNORED_PATHS) < 0 ? REASONS.tooMany : undefined;
  }

  /** Each worktree has its own sessions and its own undo. */
  isOtherWorktree({ place }: Directory): boolean {
    const git = statOf(join(place, ".git"))?.isFile() ? gitFoldersOf(place) : undefined;
    return !!git && git.own !== git.common;
  }

  /** A repository such as `.bare` or `app.git`, also while it is being deleted. A tracked one is a test's fixture. */
  #isBare({ parent, name, entries }: Directory, names: string[]): boolean {
    if (entries.states.get("objects")?.kind === "objects") return true;
    return !!parent && isGitFolder((one) => names.includes(one)) && !this.#isTracked(parent, name, true);
  }

  #matches(directory: Directory, name: string, isFolder: boolean): boolean {
    const { rules, path, repository } = directory;
    if (repository) return false;
    if (this.standingOf(directory) !== "plain") return true;
    return !!rules && ignores(rules, childPath(path, name) + (isFolder ? "/" : ""));
  }

  /** What git tracks is not ignored, whatever the rules say. */
  #isTracked({ checkout, path }: Directory, name: string, isFolder: boolean): boolean {
    if (!checkout) return false;
    if (!this.#indexes.has(checkout)) this.#indexes.set(checkout, this.#indexOf(checkout));
    return !!this.#indexes.get(checkout)?.tracks(below(checkout.path, childPath(path, name)) + (isFolder ? "/" : ""));
  }
}

/** Counts the paths in a folder, and stops below zero. */
function roomLeft(folder: string, room: number): number {
  const entries = entriesOf(folder);
  let left = room - entries.length;
  for (const entry of entries) {
    if (left < 0) break;
    const place = join(folder, entry.name);
    if (entry.isDirectory() && entry.name !== ".git" && !isGenerated(place, entry.name)) left = roomLeft(place, left);
  }
  return left;
}
