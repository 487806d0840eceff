// pi's names for types that Rein has under other names, or needs no name for.
import type { Api, ThinkingLevel as Level, Model, ModelCost } from "../protocol/model.ts";
import type { Context, StreamOptions } from "../protocol/stream.ts";

export type KnownApi = Api;
export type ModelThinkingLevel = Level;
export type ThinkingLevel = Exclude<Level, "off">;
export type ThinkingLevelMap = NonNullable<Model["thinkingLevelMap"]>;
export type ModelCostTier = NonNullable<ModelCost["tiers"]>[number];
export type TranscriptContext = Pick<Context, "messages">;
export type SimpleStreamOptions = StreamOptions;
export type ProviderStreamOptions = StreamOptions & Record<string, unknown>;
export type CacheRetention = NonNullable<StreamOptions["cacheRetention"]>;
export type ThinkingBudgets = NonNullable<StreamOptions["thinkingBudgets"]>;
export type ToolChoice = NonNullable<StreamOptions["toolChoice"]>;
