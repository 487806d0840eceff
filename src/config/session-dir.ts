import { resolvePath } from "../disk/paths.ts";
import type { SettingsManager } from "./settings/manager.ts";

/** The folder that the user has chosen for the sessions of a project, in place of the usual one. */
export function chosenSessionDir(settings: SettingsManager, cwd: string): string | undefined {
  const chosen = process.env.PI_CODING_AGENT_SESSION_DIR || settings.getSessionDir();
  return chosen ? resolvePath(chosen, cwd) : undefined;
}
