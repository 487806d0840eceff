import { type AssistantMessage, hasFailed, type Message } from "../../protocol/messages.ts";
import { type Model, THINKING_LEVELS, type ThinkingLevel } from "../../protocol/model.ts";
import { withDefaults } from "./catalogue.ts";
import type { ModelRuntime } from "./runtime.ts";
import { clampThinkingLevel } from "./thinking.ts";
import type { ModelRoute, ModelRouteReason, VirtualModelDefinition } from "./types.ts";

const VIRTUAL_MODEL_API = "pi-virtual";
/** The `customType` of the session entries that hold a router's state. */
export const VIRTUAL_MODEL_STATE_ENTRY = "pi.virtual-model-state";

export interface VirtualModelStateData<State = unknown> {
  provider: string;
  modelId: string;
  state: State;
}

export interface RouteOptions {
  reason: ModelRouteReason;
  thinkingLevel: ThinkingLevel;
  signal?: AbortSignal;
  /** The reply that a retry replaces. */
  failed?: AssistantMessage;
  state?: unknown;
}

export const isVirtualModel = (model: { api: string }): boolean => model.api === VIRTUAL_MODEL_API;

export function createVirtualModel(definition: Omit<VirtualModelDefinition, "route">): Model {
  const { provider, id, name, thinkingLevels = ["off"], input = ["text", "image"] } = definition;
  const words = THINKING_LEVELS.map((level) => [level, thinkingLevels.includes(level) ? level : null]);
  return withDefaults(provider, {
    id,
    name,
    input,
    api: VIRTUAL_MODEL_API,
    baseUrl: "",
    contextWindow: definition.contextWindow ?? 0,
    maxTokens: definition.maxTokens ?? 0,
    reasoning: thinkingLevels.some((level) => level !== "off"),
    thinkingLevelMap: Object.fromEntries(words),
  });
}

export async function route(
  runtime: ModelRuntime,
  definition: VirtualModelDefinition | undefined,
  model: Model,
  messages: readonly Message[],
  { failed, ...options }: RouteOptions,
): Promise<ModelRoute> {
  const name = `The virtual model ${model.provider}/${model.id}`;
  if (!definition) throw new Error(`${name} is not registered. Load its extension, or choose another model.`);
  function answeredBy(reply?: AssistantMessage): { model: Model; thinkingLevel?: ThinkingLevel } | undefined {
    const physical = reply && runtime.getPhysicalModel(reply.provider, reply.model);
    return physical && { model: physical, thinkingLevel: reply.thinkingLevel };
  }
  const latest = messages.findLast(
    (message): message is AssistantMessage => message.role === "assistant" && !hasFailed(message),
  );
  const failure = answeredBy(failed);
  const chosen = await definition.route({
    ...options,
    model,
    messages,
    previous: answeredBy(latest),
    failed: failed && failure && { ...failure, message: failed },
  });
  const target = chosen?.model && runtime.getPhysicalModel(chosen.model.provider, chosen.model.id);
  if (!target) throw new Error(`${name} must route to a listed model that is not virtual.`);
  if (!runtime.hasConfiguredAuth(target.provider)) {
    throw new Error(`${name} routed to ${target.provider}/${target.id}, whose provider has no credential.`);
  }
  return { ...chosen, model: target, thinkingLevel: clampThinkingLevel(target, chosen.thinkingLevel) };
}
