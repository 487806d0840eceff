import type { Provider, ProviderConfigInput, VirtualModelDefinition } from "../ai/models/types.ts";
import type { ExtensionError } from "../session/hooks/events.ts";
import type { RegisteredMcpServer } from "../session/hooks/mcp.ts";
import type { EventBus } from "./event-bus.ts";
import type { ExtensionActions } from "./types/api.ts";
import type { ExtensionContext } from "./types/context.ts";
import type { Extension, LoadExtensionsResult } from "./types/loaded.ts";
import type { PendingNamespace } from "./types/tool.ts";

/** The part of the model runtime that extensions change. */
export interface ModelRegistrar {
  registerProvider(name: string, config: ProviderConfigInput): void;
  registerNativeProvider(provider: Provider): void;
  unregisterProvider(name: string): void;
  registerVirtualModel(definition: VirtualModelDefinition): void;
  unregisterVirtualModel(provider: string, id: string): void;
}

/** The session, as the extensions that are bound to it reach it. */
export interface ExtensionHost {
  actions: ExtensionActions;
  createContext(): ExtensionContext;
  models: ModelRegistrar;
  handlersChanged(type: string): void;
  toolsChanged(): void;
  mcpServersChanged(): void;
  report(error: ExtensionError): void;
}

/** What the extensions of one load share. */
export interface ExtensionRuntime {
  flagValues: Map<string, boolean | string>;
  mcpServers: Map<string, RegisteredMcpServer>;
  pendingNamespaces: Map<string, PendingNamespace>;
  // These three wait for a model runtime. Programs that build sessions of their own read them.
  pendingProviderRegistrations: { name: string; config: ProviderConfigInput; extensionPath: string }[];
  pendingNativeProviderRegistrations: { provider: Provider; extensionPath: string }[];
  pendingVirtualModelRegistrations: { definition: VirtualModelDefinition; extensionPath: string }[];
  /** On the event bus, which may outlive these extensions. */
  subscriptions: Set<{ extensionPath: string; end(): void }>;
  /** Absent until a session takes these extensions. */
  host?: ExtensionHost;
  /** Why the API may no longer be used. */
  stale?: string;
  claimed?: boolean;
  eventBus?: EventBus;
  /** Adds the extension that connects MCP servers to these, unless they have one. It is tried once. */
  loadMcpConnector?(extensions: Extension[]): Promise<Extension | undefined>;
  /** Runs the factories of these extensions again, on a runtime of their own. */
  duplicate?(loaded: LoadExtensionsResult): Promise<LoadExtensionsResult>;
}

export function createExtensionRuntime(): ExtensionRuntime {
  return {
    flagValues: new Map(),
    mcpServers: new Map(),
    pendingNamespaces: new Map(),
    pendingProviderRegistrations: [],
    pendingNativeProviderRegistrations: [],
    pendingVirtualModelRegistrations: [],
    subscriptions: new Set(),
  };
}

/** An instance acts on one session, so each further session of one resource loader gets instances of its own. */
export async function claimExtensions(loaded: LoadExtensionsResult): Promise<LoadExtensionsResult> {
  const { runtime } = loaded;
  let own = loaded;
  if (runtime.claimed) own = (await runtime.duplicate?.(loaded)) ?? { ...loaded, runtime: createExtensionRuntime() };
  own.runtime.claimed = true;
  return own;
}

export function assertActive(runtime: ExtensionRuntime): void {
  if (runtime.stale) throw new Error(runtime.stale);
}
