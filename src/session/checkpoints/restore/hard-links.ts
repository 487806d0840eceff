// A restore replaces a file. Where it had been changed in place, its other names keep that change.
import { join } from "node:path";
import { searchProject } from "../../../env/project-search.ts";
import { groupBy } from "../../../util/groups.ts";
import { statOf } from "../files.ts";
import { isContent } from "../state.ts";
import type { LeftOut } from "../types.ts";
import { pathInside } from "../workspace.ts";
import type { Action } from "./steps.ts";

/** The names that `actions` leave as they are. */
export function otherNames(root: string, actions: Action[]): LeftOut[] {
  const linked = actions.flatMap(({ path, before, after, repository }) => {
    const stats = !repository && isContent(before) ? statOf(join(root, path)) : undefined;
    if (!stats || stats.nlink < 2) return [];
    return { path, stats, isInPlace: isContent(after) && after.stamp.endsWith(`/${stats.ino}`) };
  });
  const idOf = (stats?: { dev: number; ino: number }): string => `${stats?.dev} ${stats?.ino}`;
  let files: Map<string, string[]> | undefined;
  return [...groupBy(linked, ({ stats }) => idOf(stats))].flatMap(([id, names]) => {
    const changed = names.find(({ isInPlace }) => isInPlace);
    if (!changed || names.length >= changed.stats.nlink) return [];
    files ??= groupBy(searchProject(root, () => true).files, (place) => idOf(statOf(place)));
    const found = (files.get(id) ?? []).flatMap((place) => pathInside(root, place) ?? []);
    const others = found.filter((path) => !names.some((name) => name.path === path));
    const named = others.map((path) => ({ path, reason: `a hard link to ${changed.path}` }));
    if (names.length + others.length >= changed.stats.nlink) return named;
    return [
      ...named,
      { path: `other names of ${changed.path}`, reason: `hard links, with inode ${changed.stats.ino}` },
    ];
  });
}
