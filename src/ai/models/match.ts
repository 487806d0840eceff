import type { Api, Model, ThinkingLevel } from "../../protocol/model.ts";
import { newestFirst, shortId } from "./names.ts";
import { isThinkingLevel } from "./thinking.ts";

export const referenceOf = (model: Model): string => `${model.provider}/${model.id}`;

export function modelsAreEqual(a: Model | null | undefined, b: Model | null | undefined): boolean {
  return Boolean(a && b && a.provider === b.provider && a.id === b.id);
}

export function hasApi<Wire extends Api>(model: Model, api: Wire): model is Model<Wire> {
  return model.api === api;
}

export function splitThinking(text: string): { name: string; thinkingLevel?: ThinkingLevel } {
  const colon = text.lastIndexOf(":");
  const suffix = text.slice(colon + 1).toLowerCase();
  return colon >= 0 && isThinkingLevel(suffix) ? { name: text.slice(0, colon), thinkingLevel: suffix } : { name: text };
}

/** By `id` or `provider/id`; letter case counts only where it tells two models apart. */
export function exactMatches(text: string, models: readonly Model[]): Model[] {
  const typed = models.filter((model) => model.id === text || referenceOf(model) === text);
  const lower = text.toLowerCase();
  if (typed.length > 0) return typed;
  return models.filter((model) => model.id.toLowerCase() === lower || referenceOf(model).toLowerCase() === lower);
}

/** The models that `id` is a shorter or a dated name for. A date names one snapshot, so it is kept. */
export function otherSpellings(id: string, models: readonly Model[]): Model[] {
  const short = shortId(id);
  const same = models.filter((model) => shortId(model.id) === short);
  if (/\d{4}-?\d\d-?\d\d$/.test(id)) {
    return [...new Map(same.map((model) => [model.provider, { ...model, id }])).values()];
  }
  return same.length > 0 ? same : models.filter((model) => shortId(model.id).endsWith(`/${short}`));
}

/** Other spellings of the same model where there are any, else every model with the text in its id or name. */
export function partialMatches(text: string, models: readonly Model[]): Model[] {
  const lower = text.toLowerCase();
  const same = otherSpellings(text, models);
  if (same.length > 0) return same;
  return models.filter(({ id, name }) => id.toLowerCase().includes(lower) || name.toLowerCase().includes(lower));
}

/** The models with every word in their id, as `gemini-3.8-flash` has for `gemini-flash`. A version must match whole. */
export function wordMatches(text: string, models: readonly Model[]): Model[] {
  if (!/^[a-z]+([ -][a-z]+)+$/i.test(text)) return [];
  const wordsOf = (name: string): string[] => name.toLowerCase().split(/[^a-z]+/);
  return models.filter(({ id }) => wordsOf(text).every((word) => wordsOf(id).includes(word)));
}

/** The best match (lowest rank, then the provider's default, then the newest), once for each provider that has it. */
export function bestMatches(matches: Model[], defaultOf: (provider: string) => string | undefined): Model[] {
  const isDefault = (model: Model): number => Number(defaultOf(model.provider) === model.id);
  const [best] = matches.toSorted(
    (a, b) => (a.rank ?? 0) - (b.rank ?? 0) || isDefault(b) - isDefault(a) || newestFirst(a, b),
  );
  return matches.filter(({ id, rank }) => id === best?.id && rank === best.rank);
}
