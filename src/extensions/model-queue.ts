import type { ExtensionRuntime, ModelRegistrar } from "./runtime.ts";

/** `model` is the id of a virtual model. */
type QueuedModels = { extensionPath: string; provider: string; model?: string };

/** Holds an extension's providers and virtual models until there is a model runtime to take them. */
export function modelQueue(extensionPath: string, runtime: ExtensionRuntime): ModelRegistrar {
  return {
    registerProvider: (name, config) => void runtime.pendingProviderRegistrations.push({ name, config, extensionPath }),
    registerNativeProvider: (provider) =>
      void runtime.pendingNativeProviderRegistrations.push({ provider, extensionPath }),
    registerVirtualModel: (definition) =>
      void runtime.pendingVirtualModelRegistrations.push({ definition, extensionPath }),
    unregisterProvider: (name) => dropQueued(runtime, ({ provider, model }) => provider === name && !model),
    unregisterVirtualModel: (name, id) =>
      dropQueued(runtime, ({ provider, model }) => provider === name && model === id),
  };
}

export function dropQueued(runtime: ExtensionRuntime, unwanted: (queued: QueuedModels) => boolean): void {
  runtime.pendingProviderRegistrations = runtime.pendingProviderRegistrations.filter(
    ({ extensionPath, name }) => !unwanted({ extensionPath, provider: name }),
  );
  runtime.pendingNativeProviderRegistrations = runtime.pendingNativeProviderRegistrations.filter(
    ({ extensionPath, provider }) => !unwanted({ extensionPath, provider: provider.id }),
  );
  runtime.pendingVirtualModelRegistrations = runtime.pendingVirtualModelRegistrations.filter(
    ({ extensionPath, definition }) =>
      !unwanted({ extensionPath, provider: definition.provider, model: definition.id }),
  );
}
