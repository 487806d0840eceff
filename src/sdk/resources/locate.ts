import {
  BUILTIN_PREFIX,
  builtinResources,
  discoverResources,
  enabledSources,
  featureName,
  listIn,
  type Place,
  resourcesAt,
  scopesOf,
} from "../../config/resources/discover.ts";
import {
  byType,
  type ResourceDiagnostic,
  type ResourcePaths,
  type ResourceType,
  type SourceInfo,
} from "../../config/resources/types.ts";
import { messageOf } from "../../protocol/text.ts";
import type { DefaultResourceLoaderOptions } from "./types.ts";

export interface Located extends Record<ResourceType, SourceInfo[]> {
  /** The extension to load if another registers an MCP server. */
  mcpConnector?: SourceInfo;
  diagnostics: ResourceDiagnostic[];
  /** Extensions that were asked for by name and cannot be had. */
  errors: { path: string; error: string }[];
}

/** Finds every resource that is switched on, in the order in which a name is claimed. */
export async function locate(place: Place, options: DefaultResourceLoaderOptions): Promise<Located> {
  const diagnostics: ResourceDiagnostic[] = [];
  const errors: Located["errors"] = [];
  const context = { ...place, output: options.packageCommandOutput, onProgress: options.onPackageProgress };
  const packages = (): Promise<typeof import("../../extensions/packages/resolve.ts")> =>
    import("../../extensions/packages/resolve.ts");
  const builtins = (options.extensionFactories ?? []).flatMap((one) => ("builtin" in one && one.builtin ? one : []));
  const names = builtins.map(({ name }) => name);
  const unknown = (name: string): string => `Rein has no feature "${name}". It has: ${names.join(", ") || "none"}.`;
  for (const entry of names.length ? scopesOf(place).flatMap((scope) => listIn(place, scope, "rein.features")) : []) {
    if (!names.includes(featureName(entry))) {
      diagnostics.push({ type: "warning", path: "rein.features", message: unknown(entry) });
    }
  }

  const named: Partial<ResourcePaths>[] = [];
  for (const path of options.additionalExtensionPaths ?? []) {
    try {
      if (!path.startsWith(BUILTIN_PREFIX))
        named.push(await (await packages()).resolveForRun(context, path, diagnostics));
      else if (names.includes(path.slice(BUILTIN_PREFIX.length))) {
        named.push({
          extensions: [
            { path, enabled: true, metadata: { source: "builtin", scope: "temporary", origin: "top-level" } },
          ],
        });
      } else throw new Error(unknown(path.slice(BUILTIN_PREFIX.length)));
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
    if (scopesOf(place).some((scope) => listIn(place, scope, "packages").length > 0)) {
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
  const connectors = builtins.flatMap(({ name, connectsMcpServers }) => (connectsMcpServers ? { name } : []));
  const [mcpConnector] = off.extensions ? [] : enabledSources(builtinResources(place, connectors));
  return { ...sources, mcpConnector, diagnostics, errors };
}
