import {
  BUILTIN_PREFIX,
  builtinResources,
  discoverResources,
  firstMentions,
  type Place,
} from "../../config/resources/discover.ts";
import { filesAt } from "../../config/resources/scan.ts";
import {
  byType,
  type PathMetadata,
  type ResolvedResource,
  type ResourceDiagnostic,
  type ResourcePaths,
  type ResourceType,
  type SourceInfo,
} from "../../config/resources/types.ts";
import { messageOf } from "../../protocol/text.ts";
import type { DefaultResourceLoaderOptions } from "./types.ts";

export interface Located extends Record<ResourceType, SourceInfo[]> {
  diagnostics: ResourceDiagnostic[];
  /** Extensions that were asked for by name and cannot be had. */
  errors: { path: string; error: string }[];
}

const GIVEN: PathMetadata = { source: "cli", scope: "temporary", origin: "top-level" };

/** The resources at a path that a flag, an option or an extension names. */
export function resourcesAt(
  entry: string,
  cwd: string,
  type: ResourceType,
  diagnostics: ResourceDiagnostic[],
  metadata = GIVEN,
): ResolvedResource[] {
  return filesAt(entry, cwd, { type, diagnostics, shallow: true }).map((path) => ({ path, enabled: true, metadata }));
}

export function enabledSources(resources: ResolvedResource[]): SourceInfo[] {
  return firstMentions(resources).flatMap(({ path, enabled, metadata }) => (enabled ? { path, ...metadata } : []));
}

/** Finds every resource that is switched on, in the order in which a name is claimed. */
export async function locate(place: Place, options: DefaultResourceLoaderOptions): Promise<Located> {
  const diagnostics: ResourceDiagnostic[] = [];
  const errors: Located["errors"] = [];
  const context = { ...place, output: options.packageCommandOutput, onProgress: options.onPackageProgress };
  const packages = (): Promise<typeof import("../../extensions/packages/resolve.ts")> =>
    import("../../extensions/packages/resolve.ts");
  const builtins = (options.extensionFactories ?? []).flatMap((one) =>
    "builtin" in one && one.builtin ? one.name : [],
  );

  const named: Partial<ResourcePaths>[] = [];
  for (const path of options.additionalExtensionPaths ?? []) {
    try {
      if (!path.startsWith(BUILTIN_PREFIX))
        named.push(await (await packages()).resolveForRun(context, path, diagnostics));
      else if (builtins.includes(path.slice(BUILTIN_PREFIX.length))) {
        named.push({ extensions: [{ path, enabled: true, metadata: { ...GIVEN, source: "builtin" } }] });
      } else throw new Error(`Rein has no such built-in extension. It has: ${builtins.join(", ") || "none"}.`);
    } catch (error) {
      errors.push({ path, error: messageOf(error) });
    }
  }

  const off = {
    extensions: options.noExtensions,
    skills: options.noSkills,
    prompts: options.noPromptTemplates,
    themes: options.noThemes,
  };
  const found: Partial<ResourcePaths>[] = [];
  if (!Object.values(off).every(Boolean)) {
    found.push(discoverResources(place, diagnostics));
    if ((["global", "project"] as const).some((scope) => place.settings.getIn(scope, "packages")?.length)) {
      found.push(await (await packages()).resolvePackages(context, diagnostics));
    }
    found.push({ extensions: builtinResources(place, builtins) });
  }

  const extra = {
    extensions: [],
    skills: options.additionalSkillPaths,
    prompts: options.additionalPromptTemplatePaths,
    themes: options.additionalThemePaths,
  };
  const sources = byType((type) =>
    enabledSources([
      ...named.flatMap((part) => part[type] ?? []),
      ...(extra[type] ?? []).flatMap((entry) => resourcesAt(entry, place.cwd, type, diagnostics)),
      ...(off[type] ? [] : found.flatMap((part) => part[type] ?? [])),
    ]),
  );
  return { ...sources, diagnostics, errors };
}
