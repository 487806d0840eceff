import { join } from "node:path";
import { cacheDir, packageDir } from "../../disk/paths.ts";
import { readText } from "../../disk/text-file.ts";
import type { Model } from "../../protocol/model.ts";
import { type ProviderRow, providerRow } from "./providers.ts";
import type { ModelOverride } from "./types.ts";

export type CatalogueEntry = ModelOverride & { id: string };

export interface CatalogueFile {
  version: 1;
  models: CatalogueEntry[];
}

export const FREE: Model["cost"] = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Where `rein update --models` keeps what it learned about a provider. */
export const refreshedPath = (provider: string): string => join(cacheDir(), "catalogue", `${provider}.json`);

/** One file per provider, so that a start reads only the one it uses. */
export function shippedEntries(provider: string): CatalogueEntry[] {
  const name = providerRow(provider)?.catalogue ?? provider;
  return readEntries(join(packageDir(), "assets/catalogue", `${name}.generated.json`));
}

function readEntries(path: string): CatalogueEntry[] {
  try {
    const file: CatalogueFile | undefined = JSON.parse(readText(path) ?? "null");
    return file?.version === 1 && Array.isArray(file.models) ? file.models : [];
  } catch {
    // A damaged cache leaves the shipped catalogue in force, and the next refresh replaces it.
    return [];
  }
}

export function catalogueModels(provider: string, withRefreshed = true): Model[] {
  const row = providerRow(provider);
  if (!row) return [];
  const entries = [...shippedEntries(provider), ...(withRefreshed ? readEntries(refreshedPath(provider)) : [])];
  const latest = new Map(entries.map((entry) => [entry.id, entry]));
  return Array.from(latest.values(), (entry) => builtInModel(provider, row, entry));
}

export function builtInModel(provider: string, row: ProviderRow, entry: CatalogueEntry): Model {
  const model = withDefaults(provider, { ...endpointOf(row, entry.id), ...entry });
  if (row.compat) model.compat = { ...row.compat, ...entry.compat };
  if (row.plan) model.cost = { ...FREE };
  return model;
}

export function endpointOf(row: ProviderRow, id: string): Pick<Model, "api" | "baseUrl"> {
  const route = row.routes?.find(({ models }) => models.test(id));
  const baseUrl = route?.path === undefined ? row.baseUrl : row.baseUrl.replace(/\/[^/]*$/, route.path);
  return { api: route?.api ?? row.api ?? "openai-completions", baseUrl };
}

export function withDefaults(provider: string, entry: CatalogueEntry & Pick<Model, "api" | "baseUrl">): Model {
  const contextWindow = entry.contextWindow ?? 128_000;
  return {
    name: entry.id,
    reasoning: false,
    input: ["text"],
    maxTokens: Math.min(16_384, contextWindow),
    ...entry,
    provider,
    contextWindow,
    cost: { ...FREE, ...entry.cost },
  };
}
