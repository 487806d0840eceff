import type { ModelRegistrar } from "../../extensions/runtime.ts";
import type { LoadExtensionsResult } from "../../extensions/types/loaded.ts";
import { messageOf } from "../../protocol/text.ts";

/** Registers the providers and virtual models that extensions declared while loading. A failure joins `errors`. */
export function applyProviders(loaded: LoadExtensionsResult, models: ModelRegistrar): void {
  for (const { extensionPath, apply } of loaded.runtime.pendingModelChanges.splice(0)) {
    try {
      apply(models);
    } catch (error) {
      loaded.errors.push({ path: extensionPath, error: messageOf(error) });
    }
  }
}
