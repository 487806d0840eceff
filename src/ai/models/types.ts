import type { AssistantMessage, Message } from "../../protocol/messages.ts";
import type { Api, Model, ModelCost, ThinkingLevel } from "../../protocol/model.ts";
import type { Context, ReplyStream, StreamOptions } from "../../protocol/stream.ts";
import type {
  Credential,
  OAuthCredentials,
  OAuthLoginCallbacks,
  ProviderAuth,
  ProviderHeaders,
} from "../auth/types.ts";

export type ModelOverride = Partial<Omit<Model, "provider" | "id" | "cost">> & { cost?: Partial<ModelCost> };

/** A model as `models.json` and extensions declare it. Only the id is required. */
export type ProviderModelConfig = ModelOverride & { id: string; type?: "chat" | "image" | "classifier" };

/** An entry under `providers` in `models.json`. */
export interface ProviderSettings {
  name?: string;
  baseUrl?: string;
  api?: Api;
  apiKey?: string;
  /** Also send the key as `Authorization: Bearer`. */
  authHeader?: boolean;
  headers?: Record<string, string>;
  compat?: Record<string, any>;
  models?: ProviderModelConfig[];
  modelOverrides?: Record<string, ModelOverride>;
}

export interface ExtensionOAuthConfig {
  name: string;
  isSubscription?: boolean;
  usesCallbackServer?: boolean;
  login(callbacks: OAuthLoginCallbacks): Promise<OAuthCredentials>;
  refreshToken(credentials: OAuthCredentials, signal: AbortSignal): Promise<OAuthCredentials>;
  getApiKey(credentials: OAuthCredentials): string;
  modifyModels?(models: Model[], credentials: OAuthCredentials): Model[];
}

/** What `registerProvider(name, config)` takes. Its `models` replace the provider's. */
export interface ProviderConfigInput extends ProviderSettings {
  oauth?: ExtensionOAuthConfig;
  streamSimple?(model: Model, context: Context, options?: StreamOptions): ReplyStream;
  refreshModels?(context: RefreshModelsContext): Promise<ProviderModelConfig[]>;
  getDefaultModelId?(): string | undefined;
}

/** A provider whole: its models, its credentials and its requests. */
export interface Provider<Wire extends Api = Api> {
  readonly id: string;
  readonly name: string;
  readonly baseUrl?: string;
  readonly headers?: ProviderHeaders;
  readonly auth: ProviderAuth;
  getModels(): readonly Model<Wire>[];
  getDefaultModelId?(): string | undefined;
  refreshModels?(context: RefreshModelsContext): Promise<void>;
  filterModels?(models: readonly Model<Wire>[], credential: Credential | undefined): readonly Model<Wire>[];
  stream(model: Model<Wire>, context: Context, options?: StreamOptions): ReplyStream;
  streamSimple(model: Model<Wire>, context: Context, options?: StreamOptions): ReplyStream;
}

export interface ModelsStoreEntry {
  models: readonly Model[];
  lastModified?: number;
  checkedAt?: number;
  etag?: string;
  source?: string;
}

/** Where providers that discover their models keep the list between runs. */
export interface ModelsStore {
  read(providerId: string): Promise<ModelsStoreEntry | undefined>;
  write(providerId: string, entry: ModelsStoreEntry): Promise<void>;
  delete(providerId: string): Promise<void>;
}

export interface RefreshModelsContext {
  credential?: Credential;
  stored?: Readonly<ModelsStoreEntry>;
  allowNetwork: boolean;
  force?: boolean;
  baseUrl?: string;
  signal: AbortSignal;
  /** Stores `persist` and then calls `update`. It does neither, and gives `false`, once the refresh is out of date. */
  publish(publication: { persist?: ModelsStoreEntry | null; update?: () => void }): Promise<boolean>;
}

export interface ModelsRefreshOptions {
  allowNetwork?: boolean;
  providers?: readonly string[];
  force?: boolean;
  signal?: AbortSignal;
}

export interface ModelsRefreshResult {
  aborted: boolean;
  errors: ReadonlyMap<string, Error>;
}

export interface ModelRequestOptions extends StreamOptions {
  /** Sees the headers last, after the provider's and the credential's are in. */
  transformHeaders?: (headers: ProviderHeaders) => ProviderHeaders | Promise<ProviderHeaders>;
}

export type ModelRouteReason = "user" | "continuation" | "retry" | "direct";

export interface ModelRouteRequest<State = unknown> {
  model: Model;
  thinkingLevel: ThinkingLevel;
  reason: ModelRouteReason;
  previous?: { model: Model; thinkingLevel?: ThinkingLevel };
  failed?: { model: Model; thinkingLevel?: ThinkingLevel; message: AssistantMessage };
  state?: State;
  messages: readonly Message[];
  signal?: AbortSignal;
}

export interface ModelRoute<State = unknown> {
  model: Model;
  thinkingLevel: ThinkingLevel;
  state?: State;
}

/** A model that picks a real one for each request. */
export interface VirtualModelDefinition<State = unknown> {
  provider: string;
  id: string;
  name: string;
  thinkingLevels?: readonly ThinkingLevel[];
  contextWindow?: number;
  maxTokens?: number;
  input?: Model["input"];
  route(request: ModelRouteRequest<State>): ModelRoute<State> | Promise<ModelRoute<State>>;
}
