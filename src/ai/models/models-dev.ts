// Refreshes the catalogue from models.dev. Only limits, abilities and prices are taken: addresses and key
// variables never come from the network.
import { writeAtomically } from "../../disk/text-file.ts";
import type { ModelCostRates } from "../../protocol/model.ts";
import { requestJson } from "../plain-request.ts";
import { type CatalogueEntry, catalogueText, refreshedPath, shippedEntries } from "./catalogue.ts";
import { relativeOf } from "./names.ts";
import { getProviders, providerRow } from "./providers.ts";

/** Where models.dev has another name for a provider. */
const NAMES_THERE: Record<string, string> = {
  "vercel-ai-gateway": "vercel",
  zai: "zai-coding-plan",
  "zai-coding-cn": "zhipuai-coding-plan",
  fireworks: "fireworks-ai",
  together: "togetherai",
  "kimi-coding": "kimi-for-coding",
  "qwen-token-plan": "alibaba-token-plan",
  "qwen-token-plan-cn": "alibaba-token-plan-cn",
  "qwen-token-plan-individual": "alibaba-token-plan",
  "qwen-token-plan-individual-cn": "alibaba-token-plan-cn",
};

/** Returns the number of models that it saved. */
export async function updateCatalogue(options: { baseUrl?: string; signal?: AbortSignal } = {}): Promise<number> {
  const url = `${(options.baseUrl ?? process.env.REIN_CATALOGUE_URL ?? "https://models.dev").replace(/\/$/, "")}/api.json`;
  const { status, value } = await requestJson(url, { signal: options.signal });
  let count = 0;
  for (const provider of status === 200 ? getProviders() : []) {
    // Its Cloudflare gateway ids are for another endpoint than Rein's.
    if (provider === "cloudflare-ai-gateway") continue;
    const shipped = shippedEntries(provider);
    const listed = Object.values<any>(value?.[NAMES_THERE[provider] ?? provider]?.models ?? {}).filter(isUsable);
    const models = listed
      .filter(({ id }) => providerRow(provider)?.api !== "google-vertex" || id.startsWith("gemini"))
      .map((model) => entryOf(model, relativeOf(model.id, shipped)));
    if (models.length === 0) continue;
    writeAtomically(refreshedPath(provider), catalogueText(models));
    count += models.length;
  }
  if (count === 0) throw new Error(`${url} gave no list of models (status ${status}). The catalogue is unchanged.`);
  return count;
}

function isUsable(model: any): boolean {
  const { id, tool_call: callsTools, status, limit } = model ?? {};
  return typeof id === "string" && callsTools === true && status !== "deprecated" && limit?.context > 0;
}

function ratesOf(cost: any): ModelCostRates {
  const input = Number(cost?.input) || 0;
  const [cacheRead, cacheWrite] = [Number(cost?.cache_read ?? input) || 0, Number(cost?.cache_write ?? input) || 0];
  return { input, output: Number(cost?.output) || 0, cacheRead, cacheWrite };
}

/** How a model takes its thinking level, and its other quirks, come from its nearest shipped relative. */
function entryOf({ id, name, limit, cost, modalities, reasoning }: any, relative?: CatalogueEntry): CatalogueEntry {
  const long = cost?.context_over_200k && [{ ...cost.context_over_200k, tier: { size: 200_000 } }];
  const tiers = [cost?.tiers ?? long ?? []]
    .flat()
    .filter((each) => each?.tier?.size > 0)
    .map((each) => ({ ...ratesOf(each), inputTokensAbove: Number(each.tier.size) }));
  const contextWindow = Number(limit.context);
  return {
    ...relative,
    id,
    name: String(name ?? id),
    contextWindow,
    maxTokens: Math.min(Number(limit.output) || 16_384, Math.floor(contextWindow / 2)),
    reasoning: reasoning === true,
    input: String(modalities?.input).includes("image") ? ["text", "image"] : ["text"],
    cost: tiers.length > 0 ? { ...ratesOf(cost), tiers } : ratesOf(cost),
  };
}
