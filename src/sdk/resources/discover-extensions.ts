import type { EventBus } from "../../extensions/event-bus.ts";
import type { LoadExtensionsResult } from "../../extensions/types/loaded.ts";
import { DefaultResourceLoader } from "./loader.ts";

/** Loads the extensions at `paths`, the user's, and the project's if it is trusted. */
export async function discoverAndLoadExtensions(
  paths: string[],
  cwd: string,
  agentDir?: string,
  eventBus?: EventBus,
): Promise<LoadExtensionsResult> {
  const nothingElse = { noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true };
  const loader = new DefaultResourceLoader({
    cwd,
    agentDir,
    eventBus,
    additionalExtensionPaths: paths,
    ...nothingElse,
  });
  await loader.reload();
  return loader.getExtensions();
}
