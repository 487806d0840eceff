// `--models` and `enabledModels`: the models that a user starts with and cycles through.
import type { Model } from "../../protocol/model.ts";
import { bestMatches, exactMatches, modelsAreEqual, partialMatches, referenceOf, splitThinking } from "./match.ts";
import { providerRow } from "./providers.ts";
import type { ScopedModel } from "./resolve.ts";
import type { ModelRuntime } from "./runtime.ts";

export interface ModelScopeDiagnostic {
  type: "warning";
  code: "no-match" | "invalid-thinking-level" | "ambiguous";
  message: string;
  pattern: string;
}

export interface ResolveModelScopeResult {
  scopedModels: ScopedModel[];
  diagnostics: ModelScopeDiagnostic[];
}

const isGlob = (text: string): boolean => /[*?]|\[.+\]/.test(text);

function globMatches(glob: string, models: readonly Model[]): Model[] {
  const source = glob.replace(/\[!?\w[\w.-]*\]|\*+|\W/g, (token) => {
    if (token.startsWith("*")) return ".*";
    if (token.length > 1) return token.replace("!", "^");
    return token === "?" ? "." : `\\${token}`;
  });
  try {
    const pattern = new RegExp(`^${source}$`, "i");
    return models.filter((model) => pattern.test(model.id) || pattern.test(referenceOf(model)));
  } catch {
    // A range such as [9-1] holds nothing.
    return [];
  }
}

function matching(name: string, models: readonly Model[]): Model[] {
  const exact = exactMatches(name, models);
  if (exact.length > 0 || !name) return exact;
  if (isGlob(name)) return globMatches(name, models);
  const own = models.filter(({ provider }) => name.toLowerCase().startsWith(`${provider.toLowerCase()}/`));
  const partial =
    own.length > 0 ? partialMatches(name.slice(name.indexOf("/") + 1), own) : partialMatches(name, models);
  return bestMatches(partial, (provider) => providerRow(provider)?.defaultModel);
}

export function resolveModelScopeFromModels(patterns: string[], models: readonly Model[]): ResolveModelScopeResult {
  const scopedModels: ScopedModel[] = [];
  const diagnostics: ModelScopeDiagnostic[] = [];
  for (const pattern of patterns.map((text) => text.trim()).filter(Boolean)) {
    const warn = (code: ModelScopeDiagnostic["code"], message: string): number =>
      diagnostics.push({ type: "warning", code, message, pattern });
    const { name, thinkingLevel } = exactMatches(pattern, models)[0] ? { name: pattern } : splitThinking(pattern);
    let found = matching(name, models);
    if (found.length === 0 && !thinkingLevel && name.includes(":")) {
      found = matching(name.slice(0, name.lastIndexOf(":")), models);
      if (found.length > 0) warn("invalid-thinking-level", `"${pattern}" does not end in a thinking level.`);
    }
    if (found.length === 0) warn("no-match", `No available model matches "${pattern}".`);
    if (found.length > 1 && !isGlob(name)) {
      warn("ambiguous", `"${pattern}" adds ${found.map(referenceOf).join(" and ")}. Write provider/id to pick one.`);
    }
    for (const model of found) {
      if (!scopedModels.some((each) => modelsAreEqual(each.model, model))) scopedModels.push({ model, thinkingLevel });
    }
  }
  return { scopedModels, diagnostics };
}

export async function resolveModelScopeWithDiagnostics(
  patterns: string[],
  runtime: ModelRuntime,
): Promise<ResolveModelScopeResult> {
  const available = await runtime.getAvailable();
  // A full `provider/id` counts even where the catalogue lacks it.
  const unlisted = patterns.flatMap((pattern) => {
    const { name } = splitThinking(pattern.trim());
    const [, provider, id] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
    if (!provider || !id || isGlob(name) || !runtime.hasConfiguredAuth(provider)) return [];
    const isListed = resolveModelScopeFromModels([pattern], available).scopedModels.length > 0;
    return isListed ? [] : (runtime.assumeModel(provider, id) ?? []);
  });
  return resolveModelScopeFromModels(patterns, [...available, ...unlisted]);
}
