// Writes assets/catalogue from @pydantic/genai-prices. Run it after raising that package's version.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitForUpdate } from "@pydantic/genai-prices";
import { familyOf } from "./families.js";

const folder = join(import.meta.dirname, "../../assets/catalogue");
const providers = await waitForUpdate();

/** Models that cannot hold a conversation with tools, price classes that are no model's id, and retired models. */
const LEFT_OUT =
  /embed|bge-|tts|whisper|transcribe|audio|voice|voxtral|sonic|realtime|live|omni|image|lyria|orpheus|guard|safety|moderation|ocr|search|sonar|clef|jev-|decider|computer-use|morph|relace|multi-agent|-her$|ft:|:batch|gpt-3|gpt-4-(32k|vision)|gpt-4o-2024|o1-(mini|preview)|chatgpt|claude-2|gemini-(1|pro$|pro-1|flash-1)|gemma-2|^gpt-5\.3$|codex-mini$|picker/i;

const from = (source, { only = /./, rename = (id) => id, free = false } = {}) =>
  providers
    .filter(({ id }) => (source instanceof RegExp ? source.test(id) : id === source))
    .flatMap(({ models }) => models)
    .filter(({ id, deprecated }) => !deprecated && only.test(id) && !LEFT_OUT.test(id))
    .map((model) => ({ ...model, id: rename(model.id), prices: free ? {} : model.prices }));
const bare = (id) => id.replace(/^.*\//, "").toLowerCase();
const named = (id, context_window) => ({ id, context_window, prices: {} });

const claude = from("anthropic", { only: /^claude-[a-z]+-\d/ });
const gpt = from("openai", { only: /^(gpt-(?!oss)|o\d)/ });
const recentGpt = /^gpt-(5\.[4-9]|[6-9])(?!.*(pro|nano))/;
const gemini = from("google", { only: /^gemini/ });
const openModels = from("openrouter", { only: /\/(kimi-k[2-9]\.|kimi-k[3-9]|glm-[5-9]|minimax-m[2-9]|mimo-v)[^:]*$/ })
  .map((model) => ({ ...model, id: bare(model.id) }))
  .filter(({ id }) => !/turbo|flash/.test(id));

/** Gateways that sell other makers' models are listed at the makers' prices. */
const CATALOGUES = {
  anthropic: from("anthropic", { only: /^claude-([a-z]+-\d|3-[57])/ }),
  openai: gpt,
  "openai-codex": from("openai", { only: recentGpt, free: true }),
  google: gemini,
  "github-copilot": from("github-copilot"),
  openrouter: from("openrouter", { only: /\// }),
  xai: from("x-ai"),
  deepseek: from("deepseek", { only: /^deepseek-(?!v3)/ }),
  mistral: from("mistral", { only: /-(latest|2[5-9]\d\d)$/ }),
  groq: from("groq", { only: /\/|^llama-3.(1-8b-instant|3-70b-versatile)/ }),
  cerebras: from("cerebras"),
  opencode: [...claude, ...from("openai", { only: recentGpt }), ...openModels],
  "opencode-go": openModels.map((model) => ({ ...model, prices: {} })),
  "vercel-ai-gateway": from("openrouter", { only: /^(anthropic|openai|google)\/(claude|gpt|gemini)[^:]*$/ }),
  zai: from("zhipuai", { only: /^GLM-(4\.\d|[5-9])(?!.*FlashX)/, rename: bare }),
  moonshotai: from("moonshotai"),
  "kimi-coding": [named("kimi-for-coding", 262_144)],
  minimax: from("minimax", { only: /^minimax-m[2-9]/i, rename: (id) => id.replace("minimax-m", "MiniMax-M") }),
  "qwen-token-plan": from("openrouter", { only: /^qwen\/qwen3\.[6-9]-(max|plus|flash)$/, rename: bare }),
  xiaomi: from("openrouter", { only: /^xiaomi\/[^:]*$/, rename: bare }),
  meta: from("meta"),
  "ant-ling": [named("Ling-2.6-1T", 262_144)],
  fireworks: from("fireworks", { only: /^(?!.*-(fast|us)$)/, rename: (id) => `accounts/fireworks/models/${id}` }),
  together: from("huggingface_together"),
  baseten: from("baseten"),
  nvidia: from("groq", { only: /^openai\//, free: true }),
  "cloudflare-workers-ai": from("cloudflare", { only: /gpt-oss|kimi|glm|qwen3|gemma-4|deepseek-v4|llama-(4|3\.3)/ }),
  "cloudflare-ai-gateway": [...claude, ...gpt],
  huggingface: from(/^huggingface_(together|novita|nebius)$/),
  "amazon-bedrock": from("aws", {
    only: /^(global\.|openai\.gpt-oss|qwen\.|amazon\.nova|mistral\.(dev|mistral-large-3))/,
    // From Claude 4.6 on, Bedrock's ids have no date and no ":0".
    rename: (id) =>
      id
        .replace("opus-4-5-v1", "opus-4-5-20251101-v1")
        .replace("opus-4-6-v1:0", "opus-4-6-v1")
        .replace(/(claude-[a-z]+-\d(-\d)?)-v1:0$/, "$1"),
  }),
};

/** The list price: the latest one that holds at all hours. */
function costOf(prices) {
  const list = Array.isArray(prices) ? prices.findLast(({ constraint }) => !constraint?.start_time).prices : prices;
  const fields = {
    input: list.input_mtok,
    output: list.output_mtok,
    cacheRead: list.cache_read_mtok ?? list.input_mtok,
    cacheWrite: list.cache_write_mtok ?? list.input_mtok,
  };
  const rateAt = (price, tokens) =>
    price?.tiers?.findLast(({ start }) => start <= tokens)?.price ?? price?.base ?? price;
  const ratesAt = (tokens) =>
    Object.fromEntries(Object.entries(fields).map(([name, price]) => [name, rateAt(price, tokens) ?? 0]));
  const starts = new Set(Object.values(fields).flatMap((price) => price?.tiers?.map(({ start }) => start) ?? []));
  const tiers = [...starts].sort((a, b) => a - b).map((start) => ({ inputTokensAbove: start, ...ratesAt(start) }));
  return tiers.length > 0 ? { ...ratesAt(0), tiers } : ratesAt(0);
}

// Where one seller's row has no context size, another's row for the same model often has.
const spelling = (id) => bare(id).replace(/(?<=\d)[.p](?=\d)/g, "-");
const contextSizes = new Map();
for (const { id, context_window } of providers.flatMap(({ models }) => models)) {
  const smallest = Math.min(context_window, contextSizes.get(spelling(id)) ?? context_window);
  if (context_window) contextSizes.set(spelling(id), smallest);
}

function entryOf({ id, name, context_window, prices }) {
  const family = familyOf(id);
  const contextWindow = context_window ?? family.contextWindow ?? contextSizes.get(spelling(id));
  // An output limit near the context size would leave no room for the conversation.
  const maxTokens = Math.min(family.maxTokens ?? 16_384, Math.floor((contextWindow ?? 128_000) / 2));
  return { id, name, ...family, contextWindow, maxTokens, cost: costOf(prices) };
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [provider, models] of Object.entries(CATALOGUES)) {
  const entries = [...new Map(models.map((model) => [model.id.toLowerCase(), entryOf(model)]).reverse()).values()]
    // In the long lists, a row without a context size is a model that is no longer served.
    .filter(({ contextWindow }) => contextWindow || (provider !== "openrouter" && provider !== "openai"))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const rows = entries.map((entry) => JSON.stringify(entry)).join(",\n");
  writeFileSync(join(folder, `${provider}.generated.json`), `{"version":1,"models":[\n${rows}\n]}\n`);
}
