// What to add after a login or a logout, where the stored credential is not the only one.
import type { ModelRuntime } from "../models/runtime.ts";

/** The key that wins over a stored credential, if there is one. */
export function overridingKey({ keyring }: ModelRuntime, provider: string): string | undefined {
  if (keyring.runtimeKeys.has(provider)) return "The key that this run was given is still the one in use.";
  if (!keyring.projectKeys[provider]?.key) return undefined;
  return `This project has its own key, which is still the one in use here. To remove it: rein auth logout ${provider}`;
}

/** The key that takes the place of a stored credential that was removed, if there is one. */
export function remainingKey(runtime: ModelRuntime, provider: string): string | undefined {
  const { source, label } = runtime.getProviderAuthStatus(provider);
  const origin = source === "environment" ? label : source?.startsWith("models_json") && "models.json";
  return (
    overridingKey(runtime, provider) ??
    (origin ? `The credential from ${origin} is still there, and is used.` : undefined)
  );
}
