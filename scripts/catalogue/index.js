// Writes assets/catalogue from genai-prices. Run `pip install --upgrade genai-prices` first.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { familyOf } from "./families.js";

const folder = join(import.meta.dirname, "../../assets/catalogue");
const providers = JSON.parse(execFileSync("python3", [join(import.meta.dirname, "prices.py")], { maxBuffer: 1 << 28 }));

/** Models that cannot hold a conversation with tools, or that need a contract of their own. */
const UNFIT =
  /embed|bge-|tts|whisper|transcribe|audio|voice|voxtral|sonic|realtime|live|omni|image|banana|lyria|orpheus|guard|safety|moderation|ocr|search|sonar|clef|jev-|decider|decision|robotics|computer-use|morph|relace|multi-agent|-her$|cyber|healthcare|-law$|rosalind/i;
/** Price classes that are no model's id. */
const NO_MODEL = /ft:|:batch|^gpt-5\.3$|codex-mini$|chat-latest|picker|-(flex|spot|us|ultrafast|maas)$/i;
const RETIRED =
  /gpt-3|gpt-4($|-)|gpt-4o-2024|(^|\/)o1|chatgpt|claude-[23]|gemini-(1|2\.0|pro$|pro-1|flash-1)|gemma-2|grok-([23]|4-|code)/i;

const from = (source, { only = /./, rename = (id) => id, free = false } = {}) =>
  providers
    .filter(({ id }) => (source instanceof RegExp ? source.test(id) : id === source))
    .flatMap(({ models }) => models)
    .filter(
      ({ id, deprecated }) => !deprecated && only.test(id) && ![UNFIT, NO_MODEL, RETIRED].some((out) => out.test(id)),
    )
    .map((model) => ({ ...model, id: rename(model.id), prices: free ? {} : model.prices }));
const bare = (id) => id.replace(/^.*\//, "").toLowerCase();
const named = (id, context_window) => ({ id, context_window, prices: {} });

const claude = from("anthropic", { only: /^claude-[a-z]+-\d/ });
/** The dated ids in Anthropic's SDK, by which extensions and settings also name these models. */
const snapshots = ["claude-haiku-4-5-20251001", "claude-opus-4-5-20251101"].flatMap((id) =>
  claude.filter((model) => model.id === id.slice(0, -9)).map((model) => ({ ...model, id })),
);
const gpt = from("openai", { only: /^(gpt-(?!oss)|o\d)/ });
const gemini = from("google", { only: /^gemini/ });
const openModels = from("openrouter", {
  only: /\/(kimi-k3(\.1-pro)?|glm-5\.[3-9]|minimax-m[3-9]|deepseek-v4(-pro|\.1-flash)|qwen3\.8-(max|flash))$/,
  rename: bare,
});
const mimo = from("openrouter", { only: /^xiaomi\/mimo-v2\.[6-9][^:]*$/, rename: bare });

/** Gateways that sell other makers' models are listed at the makers' prices. */
const CATALOGUES = {
  anthropic: [...claude, ...snapshots],
  openai: gpt,
  "openai-codex": from("openai", { only: /^gpt-(5\.[6-9]|[6-9])(?!.*(pro|nano))/, free: true }),
  google: gemini,
  "github-copilot": from("github-copilot"),
  openrouter: from("openrouter", { only: /\// }),
  xai: from("x-ai"),
  deepseek: from("deepseek", { only: /^deepseek-(flash|v4-pro|v[5-9])/ }),
  mistral: from("mistral", { only: /-(latest|25(08|12)|2[6-9]\d\d)$|^(mistral-(large-)?[4-9](?!b)|zai-)/ }),
  groq: from("groq", { only: /^(openai\/|qwen\/qwen3\.)/ }),
  cerebras: from("cerebras"),
  opencode: [
    ...claude,
    ...from("openai", { only: /^gpt-(5\.[4-9]|[6-9])(?!.*(pro|nano))/ }),
    ...from("google", { only: /^gemini-(3\.[5-9]|[4-9])/ }),
    ...openModels,
  ],
  "opencode-go": [...openModels, ...mimo].map((model) => ({ ...model, prices: {} })),
  "vercel-ai-gateway": from("openrouter", { only: /^(anthropic|openai|google)\/(claude|gpt|gemini)[^:]*$/ }),
  zai: from("zai", { only: /^GLM-(5\.[3-9]|[6-9])(?!.*FlashX)/, rename: bare }),
  moonshotai: from("moonshotai"),
  "kimi-coding": [named("kimi-for-coding", 262_144)],
  minimax: from("minimax", { only: /^minimax-m(2\.7|[3-9])/i, rename: (id) => id.replace("minimax-m", "MiniMax-M") }),
  "qwen-token-plan": from("openrouter", { only: /^qwen\/qwen(3\.[6-9]|[4-9])-(max|plus|flash)$/, rename: bare }),
  xiaomi: mimo,
  meta: from("meta"),
  "ant-ling": from("openrouter", {
    only: /^inclusionai\/ling-[3-9]\.\d-flash$/,
    rename: (id) => `L${bare(id).slice(1)}`,
  }),
  fireworks: from("fireworks", {
    only: /^(?!.*-fast$)(?!deepseek-(r1|v3)|gemma|llama|qwen[23]-|qwen2|glm-4|kimi-k2|minimax-m2)/,
    rename: (id) => `accounts/fireworks/models/${id}`,
  }),
  together: from("together", { only: /DeepSeek-V[4-9]|Kimi-K[3-9]|GLM-[5-9]|MiniMax-M[3-9]|Qwen(3\.|[4-9])|Muse-/ }),
  baseten: from("baseten"),
  nvidia: from("openrouter", { only: /^nvidia\/nemotron-3-ultra[^:]*$/, free: true }),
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

const effort = { thinkingFormat: "openai", supportsReasoningEffort: true };

/** Where one seller departs from a model's family: the provider, a pattern of ids, and the fields that differ. */
const DEPARTURES = [
  ["openai-codex", /./, { contextWindow: 272_000 }],
  ["github-copilot", /^claude-haiku-4/, { maxTokens: 32_000, compat: { supportsEagerToolInputStreaming: false } }],
  ["github-copilot", /^claude-\w+-4/, { maxTokens: 32_000 }],
  ["cloudflare-workers-ai", /gpt-oss/, { maxTokens: 16_384 }],
  ["vercel-ai-gateway", /gpt-oss/, { maxTokens: 8192 }],
  ["fireworks", /qwen.*-max/, { contextWindow: 262_144 }],
  ["deepseek", /./, { maxTokens: 128_000 }],
  ["zai", /./, { maxTokens: 128_000 }],
  ["moonshotai", /^kimi-k[3-9]/, { maxTokens: 128_000, compat: effort }],
  ["groq", /^qwen/, { thinkingLevelMap: { off: "none", minimal: null } }],
  ["cerebras", /^qwen/, { thinkingLevelMap: { off: "none", minimal: null } }],
];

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

function entryOf(provider, { id, name, context_window, prices }) {
  const departure = DEPARTURES.find(([seller, ids]) => seller === provider && ids.test(id))?.[2];
  const family = { ...familyOf(id), ...departure };
  const contextWindow =
    departure?.contextWindow ?? context_window ?? family.contextWindow ?? contextSizes.get(spelling(id));
  // An output limit near the context size would leave no room for the conversation.
  const maxTokens = Math.min(family.maxTokens ?? 16_384, Math.floor((contextWindow ?? 128_000) / 2));
  return { id, name: name ?? undefined, ...family, contextWindow, maxTokens, cost: costOf(prices) };
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [provider, models] of Object.entries(CATALOGUES)) {
  const entries = [
    ...new Map(models.map((model) => [model.id.toLowerCase(), entryOf(provider, model)]).reverse()).values(),
  ]
    // In the long lists, a row without a context size is a model that is no longer served.
    .filter(({ contextWindow }) => contextWindow || (provider !== "openrouter" && provider !== "openai"))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const rows = entries.map((entry) => JSON.stringify(entry)).join(",\n");
  writeFileSync(join(folder, `${provider}.generated.json`), `{"version":1,"models":[\n${rows}\n]}\n`);
}
