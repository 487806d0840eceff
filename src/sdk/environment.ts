import type { ModelRuntime } from "../ai/models/runtime.ts";
import type { SettingsManager } from "../config/settings/manager.ts";
import type { Environment } from "../env/environment.ts";
import { createLocalEnvironment } from "../env/local.ts";

export interface EnvironmentPlace {
  cwd: string;
  agentDir: string;
  settingsManager: SettingsManager;
  modelRuntime: ModelRuntime;
}

/** Where the tools of a session act when its creator names no `environment`. Commands get no provider's key. */
export function defaultEnvironment({ modelRuntime }: EnvironmentPlace): Environment {
  let keys: Set<string> | undefined;
  return createLocalEnvironment({
    variables() {
      keys ??= new Set(modelRuntime.getSecrets().variables);
      return Object.fromEntries(Object.entries(process.env).filter(([name]) => !keys?.has(name)));
    },
  });
}
