import { isAbsolute, relative } from "node:path";
import { BUILTIN_PREFIX, type Place, scopeFolder } from "../../config/resources/discover.ts";
import { isSwitch, matchesExactly, withSlashes } from "../../config/resources/patterns.ts";
import { saveFeature } from "../../config/resources/save-feature.ts";
import type { ResolvedResource, ResourceType } from "../../config/resources/types.ts";
import { identityOfEntry, type PackageScope } from "./resolve.ts";
import { asFilter, parseSource } from "./source.ts";

/** Switches one resource on or off in a scope's settings. A project's may override a resource of the user's. */
export function setResourceEnabled(
  place: Place,
  scope: PackageScope,
  type: ResourceType,
  { path, metadata }: ResolvedResource,
  enabled: boolean,
): void {
  const layer = scope === "user" ? "global" : scope;
  if (path.startsWith(BUILTIN_PREFIX)) {
    saveFeature(place.settings, path.slice(BUILTIN_PREFIX.length), enabled, layer);
    return;
  }
  const base = scopeFolder(place, scope);
  const isInherited = metadata.scope !== scope;
  const from = metadata.baseDir ?? base;
  const shortPath = withSlashes(relative(from, path));
  const switched = (list: string[], entry: string): string[] => [
    ...list.filter((other) => !(isSwitch(other) && matchesExactly(path, other.slice(1), from))),
    (enabled ? "+" : "-") + entry,
  ];
  if (metadata.origin !== "package") {
    const entry = isInherited ? path : shortPath;
    // A list's switches act on its own resources only, so it has to name an inherited one first.
    const named = (list: string[]): string[] =>
      isInherited && isAbsolute(path) ? [...new Set([...list, path])] : list;
    place.settings.update(type, (list = []) => switched(named(list), entry), layer);
    return;
  }
  const parsed = parseSource(metadata.source, scopeFolder(place, metadata.scope === "project" ? "project" : "user"));
  const source = parsed.kind === "local" ? parsed.path : metadata.source;
  const identity = identityOfEntry({ filter: { source }, base });
  place.settings.update(
    "packages",
    (entries = []) => {
      const at = entries.findIndex((entry) => identityOfEntry({ filter: asFilter(entry), base }) === identity);
      const filter = asFilter(entries[at] ?? { source, autoload: false });
      // An empty list means "none", and a list of switches alone means "all but".
      const list = filter[type]?.length === 0 && filter.autoload !== false ? ["!**"] : (filter[type] ?? []);
      const changed = { ...filter, [type]: switched(list, shortPath) };
      return at < 0 ? [...entries, changed] : entries.with(at, changed);
    },
    layer,
  );
}
