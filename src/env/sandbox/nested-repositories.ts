// The repositories inside a project. They are checked after each command, and not mounted read-only, since a folder
// with a mount in it cannot be moved or removed.
import { join } from "node:path";
import { inFolder, isBelow } from "../../disk/folders.ts";
import { realOf } from "../links.ts";
import { infoOf, namesIn } from "../look.ts";
import { readReal } from "../pinned.ts";
import { lastSearchOf, type ProjectSearch, searchProject } from "../project-search.ts";
import type { Policy } from "./policy/policy.ts";
import { gitFolderOf, listIndex } from "./policy/repository.ts";

export interface NestedRepositories {
  /** Their working trees, as of the last `update`. */
  readonly roots: string[];
  /** Gives those that are new. `isLast`: no later search will find what the last commands made. */
  update(policy: Policy, isLast?: boolean): string[];
}

/** Of those that no index names. Each costs every command some time. */
const MAX_FOUND = 50;
/** A search of this many takes about 10 ms. */
const FEW_FOLDERS = 1000;

export function nestedRepositories(): NestedRepositories {
  const indexes = new Map<string, { stamp: string; links: string[] }>();
  let search: { of?: Pick<ProjectSearch, "repositories">; roots: string[] } = { roots: [] };
  let roots: string[] = [];

  /** The search for secrets goes through the project now and then, and a search of its own would double that cost. */
  function found({ workspace, rules, machine }: Policy, isLast: boolean): string[] {
    if (machine.temporary.includes(workspace)) return [];
    let last = lastSearchOf(rules.cwd);
    if (isLast && last && last.folders <= FEW_FOLDERS) last = searchProject(rules.cwd);
    if (last && last !== search.of) {
      const inside = last.repositories.map(realOf).filter((root) => isBelow(root, workspace));
      search = { of: last, roots: inside.slice(0, MAX_FOUND) };
    }
    return search.roots;
  }

  /** `git status` enters each repository that the index names, and runs what that one's config says. */
  function linkedFrom(root: string, workspace: string): string[] {
    const dotGit = inFolder(root, ".git");
    const folder = infoOf(dotGit)?.isDirectory() ? dotGit : gitFolderOf(root);
    const index = inFolder(folder, "index");
    const info = infoOf(index);
    if (!info) return [];
    const stamp = `${info.ino} ${info.size} ${info.ctimeMs}`;
    if (indexes.get(root)?.stamp !== stamp) {
      const isSplit = namesIn(folder).some((name) => name.startsWith("sharedindex."));
      const entries = isSplit || mayHaveLinks(realOf(index)) ? listIndex(root, ["--stage"], workspace) : [];
      const links = entries.filter((entry) => entry.startsWith("160000 "));
      indexes.set(root, { stamp, links: links.map((entry) => join(root, entry.slice(entry.indexOf("\t") + 1))) });
    }
    return (indexes.get(root)?.links ?? []).filter((link) => isBelow(link, root) && infoOf(join(link, ".git")));
  }

  return {
    get roots() {
      return roots;
    },
    update(policy, isLast = false) {
      const own = policy.protection().repositories;
      const [before, all] = [new Set(roots), new Set([...own, ...found(policy, isLast)])];
      for (const root of all) for (const link of linkedFrom(root, policy.workspace)) all.add(link);
      roots = [...all].filter((root) => !own.includes(root));
      return roots.filter((root) => !before.has(root));
    },
  };
}

/** Spares most repositories a process. The mode of an entry that is one is 0x0000e000, in gitformat-index(5). */
function mayHaveLinks(index: string): boolean {
  try {
    const bytes = readReal(index);
    // An index is full of zeros, so the search is for the one byte that is none.
    for (let at = bytes.indexOf(0xe0, 2); at >= 0; at = bytes.indexOf(0xe0, at + 1))
      if (!bytes[at - 2] && !bytes[at - 1] && !bytes[at + 1]) return true;
    return false;
  } catch {
    // It is being replaced, or is no file.
    return false;
  }
}
