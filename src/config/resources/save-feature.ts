import type { SettingsStore } from "../settings/store.ts";
import { featureName } from "./discover.ts";

/** Switches a built-in extension. It stays out of `extensions`, because pi reads that and lacks Rein's features. */
export function saveFeature(settings: SettingsStore, name: string, on: boolean, scope: "global" | "project"): void {
  const others = (list: string[]): string[] => list.filter((entry) => featureName(entry) !== name);
  settings.update("rein.features", (list = []) => [...others(list), on ? name : `-${name}`], scope);
}
