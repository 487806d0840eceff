// Requests with no session and no configuration: the key comes from the options or from the environment.
import type { AssistantMessage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import type { Context } from "../../protocol/stream.ts";
import type { ProviderEnv } from "../auth/types.ts";
import type { AssistantMessageEventStream } from "../event-stream.ts";
import { providerRow } from "./providers.ts";
import { type CreateModelRuntimeOptions, ModelRuntime } from "./runtime.ts";
import type { ModelRequestOptions, Provider } from "./types.ts";

export function builtinModels(options?: Pick<CreateModelRuntimeOptions, "credentials" | "modelsStore">): ModelRuntime {
  return new ModelRuntime({ ...options, agentDir: null });
}

export function builtinProviders(): Provider[] {
  return [...builtinModels().getProviders()];
}

export function stream(model: Model, context: Context, options?: ModelRequestOptions): AssistantMessageEventStream {
  return builtinModels().stream(model, context, options);
}

export function complete(model: Model, context: Context, options?: ModelRequestOptions): Promise<AssistantMessage> {
  return stream(model, context, options).result();
}

/** The provider's key variables that are set. */
export function findEnvKeys(provider: string, env?: ProviderEnv): string[] | undefined {
  const names = providerRow(provider)?.keys.filter((name) => env?.[name] || process.env[name]);
  return names?.length ? names : undefined;
}

export function getEnvApiKey(provider: string, env?: ProviderEnv): string | undefined {
  const name = findEnvKeys(provider, env)?.[0];
  return name && (env?.[name] || process.env[name]);
}
