// The object that an extension's default export receives. It fills the extension's record, and passes actions on to
// the session once there is one.

import type { Provider, ProviderConfigInput } from "../ai/models/types.ts";
import { resolvePath } from "../disk/paths.ts";
import { extensionError } from "../session/hooks/hooks.ts";
import type { EventBus } from "./event-bus.ts";
import { execCommand } from "./exec.ts";
import { modelQueue } from "./model-queue.ts";
import { assertActive, type ExtensionHost, type ExtensionRuntime, type ModelRegistrar } from "./runtime.ts";
import type { ExtensionActions, ExtensionAPI } from "./types/api.ts";
import type { Extension } from "./types/loaded.ts";
import type { MarkdownMessageType } from "./types/render.ts";
import type { AnyToolDefinition } from "./types/tool.ts";
import { checkFlag, checkFunction, checkMcpServer, checkName, checkTool } from "./validate.ts";

const ACTIONS = [
  "sendMessage",
  "sendUserMessage",
  "appendEntry",
  "appendUsage",
  "getSessionName",
  "setSessionName",
  "setLabel",
  "getAllTools",
  "getActiveTools",
  "getToolAllowance",
  "setActiveTools",
  "getCommands",
  "getSettings",
  "setModel",
  "getThinkingLevel",
  "setThinkingLevel",
] satisfies (keyof ExtensionActions)[];

const TRANSCRIPT: readonly MarkdownMessageType[] = ["user", "assistant", "assistant-thinking"];

export function createApi(
  extension: Extension,
  runtime: ExtensionRuntime,
  bus: EventBus,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
): ExtensionAPI {
  const actions = Object.fromEntries(
    ACTIONS.map((name) => [
      name,
      (...args: unknown[]) => Reflect.apply(hostOf(runtime, name).actions[name], null, args),
    ]),
  ) as unknown as ExtensionActions;
  const methods: Omit<ExtensionAPI, "events"> = {
    ...actions,
    ...registrations(extension, runtime),
    ...modelChanges(extension.path, runtime),
    ...toolSources(extension.path, runtime),
    exec: (program, args, options) => execCommand(program, args, resolvePath(options?.cwd ?? ".", cwd), options, env),
  };
  return { ...whileActive(methods, runtime), events: whileActive(busFor(extension.path, runtime, bus), runtime) };
}

function hostOf(runtime: ExtensionRuntime, action: string): ExtensionHost {
  if (runtime.host) return runtime.host;
  throw new Error(`${action}() needs a session, and the extension is still loading. Call it on session_start or later`);
}

function whileActive<Methods extends object>(methods: Methods, runtime: ExtensionRuntime): Methods {
  const guard =
    (method: (...args: unknown[]) => unknown) =>
    (...args: unknown[]) => {
      assertActive(runtime);
      return method(...args);
    };
  return Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, guard(method)])) as Methods;
}

type Models = Pick<ExtensionAPI, `${"" | "un"}register${"Provider" | "VirtualModel"}`>;
type ToolSources = Pick<ExtensionAPI, Extract<keyof ExtensionAPI, `${string}${"Mcp" | "PendingNamespace"}${string}`>>;
type Registrations = Omit<ExtensionAPI, keyof (ExtensionActions & Models & ToolSources) | "exec" | "events">;

function registrations(extension: Extension, runtime: ExtensionRuntime): Registrations {
  const { path: extensionPath, sourceInfo, handlers } = extension;
  function registerTools(definitions: readonly AnyToolDefinition[]): void {
    for (const definition of definitions) checkTool(definition);
    for (const definition of definitions) extension.tools.set(definition.name, { definition, sourceInfo });
    runtime.host?.toolsChanged();
  }
  return {
    on(type: string, handler: (event: any, ctx: any) => unknown) {
      checkFunction(handler, `on("${type}")`, "handler");
      // A function of its own, so that removing one registration of a handler leaves another.
      const registered: typeof handler = (event, ctx) => handler(event, ctx);
      const set = (list: (typeof handler)[]): void => {
        if (list.length) handlers.set(type, list);
        else handlers.delete(type);
        runtime.host?.handlersChanged(type);
      };
      set([...(handlers.get(type) ?? []), registered]);
      return () => set(handlers.get(type)?.filter((other) => other !== registered) ?? []);
    },
    registerTool: (definition: AnyToolDefinition) => registerTools([definition]),
    registerTools,
    registerCommand(name, options) {
      checkName(name, "command");
      checkFunction(options?.handler, `The command /${name}`, "handler");
      extension.commands.set(name, { ...options, name, sourceInfo });
    },
    registerShortcut(shortcut, options) {
      checkFunction(options?.handler, `The shortcut ${shortcut}`, "handler");
      extension.shortcuts.set(shortcut, { ...options, shortcut, extensionPath });
    },
    registerFlag(name, options) {
      checkFlag(name, options);
      extension.flags.set(name, { ...options, name, extensionPath });
    },
    getFlag(name) {
      const flag = extension.flags.get(name);
      return flag && (runtime.flagValues.get(name) ?? flag.default);
    },
    registerMessageRenderer: (customType, renderer) => void extension.messageRenderers.set(customType, renderer),
    registerEntryRenderer: (customType, renderer) => void extension.entryRenderers?.set(customType, renderer),
    registerToolRenderer: (resolver) => void extension.toolRenderers?.push(resolver),
    registerMarkdownTransformer(transform, { messageTypes = TRANSCRIPT } = {}) {
      extension.markdownTransformer = (markdown, context) =>
        messageTypes.includes(context.messageType) ? transform(markdown, context) : markdown;
    },
  };
}

function modelChanges(extensionPath: string, runtime: ExtensionRuntime): Models {
  const models = (): ModelRegistrar => runtime.host?.models ?? modelQueue(extensionPath, runtime);
  return {
    registerProvider(provider: string | Provider, config?: ProviderConfigInput) {
      if (typeof provider !== "string") models().registerNativeProvider(provider);
      else if (config) models().registerProvider(provider, config);
      else throw new Error(`The provider ${provider} needs a configuration`);
    },
    unregisterProvider: (name) => models().unregisterProvider(name),
    registerVirtualModel(model) {
      const route = (request: any): any => model.route(request, hostOf(runtime, "route").createContext());
      models().registerVirtualModel({ ...model, route });
    },
    unregisterVirtualModel: (provider, id) => models().unregisterVirtualModel(provider, id),
  };
}

function toolSources(extensionPath: string, runtime: ExtensionRuntime): ToolSources {
  const { mcpServers, pendingNamespaces } = runtime;
  return {
    registerMcpServer(name, config) {
      checkMcpServer(name, config);
      const owner = mcpServers.get(name)?.extensionPath ?? extensionPath;
      if (owner !== extensionPath) throw new Error(`The MCP server ${name} is already registered by ${owner}`);
      mcpServers.set(name, { name, config: structuredClone(config), extensionPath });
      runtime.host?.mcpServersChanged();
    },
    unregisterMcpServer(name) {
      if (mcpServers.get(name)?.extensionPath !== extensionPath) return;
      mcpServers.delete(name);
      runtime.host?.mcpServersChanged();
    },
    getMcpServers: () => structuredClone([...mcpServers.values()]),
    registerPendingNamespace(namespace, ready) {
      const settled = (): void => {
        if (pendingNamespaces.get(namespace.name) === pending) pendingNamespaces.delete(namespace.name);
      };
      const pending = { namespace, ready: ready.finally(settled).then(() => {}) };
      // The failure is for whoever waits for the namespace, and nobody may.
      pending.ready.catch(() => {});
      pendingNamespaces.set(namespace.name, pending);
    },
    getPendingNamespaces: () => [...pendingNamespaces.values()],
  };
}

/** The shared bus, with one extension's failures reported as its own and its subscriptions ended when it goes. */
function busFor(extensionPath: string, runtime: ExtensionRuntime, bus: EventBus): EventBus {
  return {
    emit: (channel, data) => bus.emit(channel, data),
    on(channel, handler) {
      const unsubscribe = bus.on(channel, async (data) => {
        try {
          await handler(data);
        } catch (error) {
          runtime.host?.report(extensionError(extensionPath, `events:${channel}`, error));
        }
      });
      const subscription = {
        extensionPath,
        end(): void {
          runtime.subscriptions.delete(subscription);
          unsubscribe();
        },
      };
      runtime.subscriptions.add(subscription);
      return subscription.end;
    },
  };
}
