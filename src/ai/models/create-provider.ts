import type { Api, Model } from "../../protocol/model.ts";
import type { ApiKeyAuth, ProviderAuth } from "../auth/types.ts";
import { streamModel } from "../stream.ts";
import type { ApiProvider } from "./api-providers.ts";
import type { Provider, RefreshModelsContext } from "./types.ts";

type ProviderStreams = Omit<ApiProvider, "api">;

export interface CreateProviderOptions<Wire extends Api = Api>
  extends Pick<Provider<Wire>, "id" | "baseUrl" | "headers" | "getDefaultModelId" | "filterModels"> {
  name?: string;
  auth: ProviderAuth;
  models: readonly Model<Wire>[];
  /** Finds more models. They are stored, and offered until the next refresh that may use the network. */
  fetchModels?(context: RefreshModelsContext): Promise<readonly Model<Wire>[]>;
  /** One wire for all models, or one for each `api`. By default, Rein's own. */
  api?: ProviderStreams | Partial<Record<Wire, ProviderStreams>>;
}

/** Puts a whole provider together, for `registerProvider`. */
export function createProvider<Wire extends Api = Api>(options: CreateProviderOptions<Wire>): Provider<Wire> {
  const { models, fetchModels, api = {}, name = options.id, ...rest } = options;
  let found: readonly Model<Wire>[] = [];
  const wireOf = (model: Model): ProviderStreams | undefined =>
    "streamSimple" in api ? (api as ProviderStreams) : (api as Record<string, ProviderStreams>)[model.api];

  async function refreshModels(context: RefreshModelsContext): Promise<void> {
    const fetched = context.allowNetwork ? await fetchModels?.(context) : undefined;
    await context.publish({
      persist: fetched && { models: fetched, checkedAt: Date.now() },
      update() {
        found = fetched ?? (context.stored?.models as Model<Wire>[] | undefined) ?? found;
      },
    });
  }
  return {
    ...rest,
    name,
    getModels: () => [...new Map([...models, ...found].map((model) => [model.id, model])).values()],
    refreshModels: fetchModels && refreshModels,
    stream: (model, ...request) => (wireOf(model)?.stream ?? streamModel)(model, ...request),
    streamSimple: (model, ...request) => (wireOf(model)?.streamSimple ?? streamModel)(model, ...request),
  };
}

/** The usual way to a key: the stored one, or else the first of some variables. */
export function envApiKeyAuth(name: string, variables: readonly string[]): ApiKeyAuth {
  return {
    name,
    login: async ({ prompt }) => ({ type: "api_key", key: await prompt({ type: "secret", message: name }) }),
    async resolve({ ctx, credential }) {
      if (credential?.key)
        return { auth: { apiKey: credential.key }, env: credential.env, source: "stored credential" };
      for (const source of variables) {
        const apiKey = await ctx.env(source);
        if (apiKey) return { auth: { apiKey }, source };
      }
      return undefined;
    },
  };
}
