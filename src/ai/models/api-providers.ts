// Wires added by name. pi's API makes this list one for the whole process; `registerProvider` is per runtime.
import type { Api, Model } from "../../protocol/model.ts";
import type { Context, ReplyStream, StreamOptions } from "../../protocol/stream.ts";
import { BUILT_IN_APIS, streamModel } from "../stream.ts";

export interface ApiProvider<Wire extends Api = Api> {
  api: Wire;
  stream(model: Model<Wire>, context: Context, options?: StreamOptions): ReplyStream;
  streamSimple(model: Model<Wire>, context: Context, options?: StreamOptions): ReplyStream;
}

const added = new Map<string, { provider: ApiProvider; sourceId?: string }>();

export const registeredApi = (api: string): ApiProvider | undefined => added.get(api)?.provider;

export function registerApiProvider<Wire extends Api>(provider: ApiProvider<Wire>, sourceId?: string): void {
  added.set(provider.api, { provider, sourceId });
}

export function unregisterApiProviders(sourceId: string): void {
  for (const [api, entry] of added) if (entry.sourceId === sourceId) added.delete(api);
}

export function resetApiProviders(): void {
  added.clear();
}

export function getApiProvider(api: Api): ApiProvider | undefined {
  const builtIn = BUILT_IN_APIS.includes(api) ? { api, stream: streamModel, streamSimple: streamModel } : undefined;
  return registeredApi(api) ?? builtIn;
}

export function getApiProviders(): ApiProvider[] {
  return [...new Set([...BUILT_IN_APIS, ...added.keys()])].flatMap((api) => getApiProvider(api) ?? []);
}
