import type { Usage } from "../protocol/messages.ts";
import { promptTokens } from "../protocol/messages.ts";
import type { Model, ModelCostRates } from "../protocol/model.ts";

/** Prices `usage` in place. The highest tier that the whole prompt passes applies to the whole request. */
export function calculateCost(model: Pick<Model, "cost">, usage: Usage): Usage["cost"] {
  const prompt = promptTokens(usage);
  const passed = model.cost.tiers?.filter((tier) => prompt > tier.inputTokensAbove);
  const rates: ModelCostRates = passed?.sort((a, b) => b.inputTokensAbove - a.inputTokensAbove)[0] ?? model.cost;
  // Anthropic bills a write that is kept for an hour at twice the input price.
  const hourly = usage.cacheWrite1h ?? 0;
  const { cost } = usage;
  cost.input = (usage.input * rates.input) / 1e6;
  cost.output = (usage.output * rates.output) / 1e6;
  cost.cacheRead = (usage.cacheRead * rates.cacheRead) / 1e6;
  cost.cacheWrite = ((usage.cacheWrite - hourly) * rates.cacheWrite + hourly * 2 * rates.input) / 1e6;
  if (!cost.totalFromProvider) cost.total = cost.input + cost.output + cost.cacheRead + cost.cacheWrite;
  return cost;
}
