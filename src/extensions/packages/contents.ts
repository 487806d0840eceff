import { existsSync } from "node:fs";
import { join } from "node:path";
import { isSwitch, verdict } from "../../config/resources/patterns.ts";
import { declaredFiles, filesIn, isFolder, readPiManifest } from "../../config/resources/scan.ts";
import {
  byType,
  type PathMetadata,
  RESOURCE_TYPES,
  type ResourceDiagnostic,
  type ResourcePaths,
  type ResourceType,
} from "../../config/resources/types.ts";
import type { PackageFilter } from "../../config/settings/row.ts";

/** What a package offers: what its manifest declares, else its conventional folders, else it is one extension. */
function offered(
  root: string,
  namedAsExtension: boolean,
  diagnostics: ResourceDiagnostic[],
): Record<ResourceType, string[]> {
  if (!isFolder(root)) return byType((type) => (type === "extensions" ? [root] : []));
  const manifest = readPiManifest(root);
  if (manifest && RESOURCE_TYPES.some((type) => manifest[type])) {
    return byType((type) => declaredFiles(manifest[type] ?? [], root, { type, diagnostics }));
  }
  const present = RESOURCE_TYPES.filter((type) => isFolder(join(root, type)));
  const found = byType((type) => (present.includes(type) ? filesIn(join(root, type), { type, diagnostics }) : []));
  const index = ["index.ts", "index.js"].map((name) => join(root, name)).find(existsSync);
  // Beside the skills or prompts of an installed package, an index file may be a library, which pi does not run.
  if (index && !present.includes("extensions") && (present.length === 0 || namedAsExtension))
    found.extensions = [index];
  if (index || present.length > 0) return found;
  const skill = join(root, "SKILL.md");
  return existsSync(skill) ? { ...found, skills: [skill] } : { ...found, extensions: [root] };
}

/** `undefined` leaves the resource out, for the user's own entry of the package to decide. */
function isEnabled(path: string, type: ResourceType, filter: PackageFilter, root: string): boolean | undefined {
  const list = filter[type];
  const said = verdict(path, list ?? [], root);
  if (filter.autoload === false) return said;
  return said ?? (!list || (list.length > 0 && list.every(isSwitch)));
}

/** The resources of the package at `root`, each switched on or off by the entry in settings. */
export function packageContents(
  root: string,
  filter: PackageFilter,
  origin: PathMetadata,
  diagnostics: ResourceDiagnostic[],
): ResourcePaths {
  const files = offered(root, origin.source === "cli", diagnostics);
  const baseDir = isFolder(root) ? root : join(root, "..");
  const metadata = origin.origin === "package" ? { ...origin, baseDir } : origin;
  return byType((type) =>
    files[type].flatMap((path) => {
      const enabled = isEnabled(path, type, filter, baseDir);
      return enabled === undefined ? [] : { path, enabled, metadata };
    }),
  );
}
