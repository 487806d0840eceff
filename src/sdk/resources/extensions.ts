import { BUILTIN_PREFIX } from "../../config/resources/discover.ts";
import type { SourceInfo } from "../../config/resources/types.ts";
import type { TrustAnswer } from "../../config/trust/settle.ts";
import { inlineSource } from "../../extensions/inline.ts";
import { createExtensionRuntime } from "../../extensions/runtime.ts";
import type { ProjectTrustContext } from "../../extensions/types/context.ts";
import type { ExtensionSource, LoadExtensionsResult } from "../../extensions/types/loaded.ts";
import type { DefaultResourceLoaderOptions } from "./types.ts";

export function noExtensions(): LoadExtensionsResult {
  return { extensions: [], errors: [], runtime: createExtensionRuntime() };
}

/** Loads the extensions that were found, then those that the program passed as functions. */
export async function loadFound(
  found: SourceInfo[],
  options: DefaultResourceLoaderOptions,
  _loadOptions: object,
): Promise<LoadExtensionsResult> {
  const supplied = (options.extensionFactories ?? []).map(inlineSource);
  const disabled = (options.disabledBuiltinExtensions ?? []).map((name) => BUILTIN_PREFIX + name);
  const sources: ExtensionSource[] = [
    ...found
      .filter(({ path }) => !disabled.includes(path))
      .map((sourceInfo) => ({
        ...supplied.find(({ path }) => path === sourceInfo.path),
        path: sourceInfo.path,
        sourceInfo,
      })),
    ...supplied.filter(({ path }) => !path.startsWith(BUILTIN_PREFIX)),
  ];
  if (sources.length === 0) return noExtensions();
  return { ...noExtensions(), errors: sources.map(({ path }) => ({ path, error: "This build has no extension loader." })) };
}

/** What the `project_trust` handlers say, if any of them decides. */
export async function askExtensions(
  result: LoadExtensionsResult,
  cwd: string,
  context: ProjectTrustContext | undefined,
): Promise<TrustAnswer | undefined> {
  return undefined;
}
