// What @pydantic/genai-prices does not record, from the makers' own model pages: output limits, image input and
// thinking. The first row whose pattern matches an id applies; ids are matched in lower case with "-" for ".".

const vision = { input: ["text", "image"] };
const thinks = { reasoning: true };
const both = { ...vision, ...thinks };

const claude = (maxTokens, more) => ({ ...both, maxTokens, promptCache: { short: 300, long: 3600 }, ...more });
const adaptive = { forceAdaptiveThinking: true };
const noTemperature = { ...adaptive, supportsTemperature: false };
const topLevels = { xhigh: "xhigh", max: "max" };
const gpt = (thinkingLevelMap) => ({ ...both, maxTokens: 128_000, thinkingLevelMap });
const gemini = (thinkingLevelMap) => ({ ...both, contextWindow: 1_048_576, maxTokens: 65_536, thinkingLevelMap });
const lowToHigh = { off: null, minimal: null };

const FAMILIES = [
  [/claude-3-7/, claude(64_000)],
  [/claude-3-5/, { ...vision, maxTokens: 8192 }],
  [/claude-3/, { ...vision, maxTokens: 4096 }],
  [/claude-opus-4-6/, claude(128_000, { compat: adaptive, thinkingLevelMap: { max: "max" } })],
  [/claude-sonnet-4-6/, claude(64_000, { compat: adaptive, thinkingLevelMap: { max: "max" } })],
  [/claude-fable/, claude(128_000, { compat: noTemperature, thinkingLevelMap: { off: null, ...topLevels } })],
  [/claude-haiku-[5-9]/, claude(64_000, { compat: noTemperature })],
  [/claude-(opus-4-[7-9]|\w+-[5-9])/, claude(128_000, { compat: noTemperature, thinkingLevelMap: topLevels })],
  [/claude-opus-4(?!-5)/, claude(32_000)],
  [/claude/, claude(64_000)],

  [/gpt-oss/, { ...thinks, maxTokens: 32_768, thinkingLevelMap: lowToHigh }],
  [/gpt-5-pro/, gpt({ ...lowToHigh, low: null, medium: null })],
  [/gpt-5-\d-pro/, gpt({ ...lowToHigh, low: null, xhigh: "xhigh" })],
  [/gpt-5-[1-3]-codex/, gpt(lowToHigh)],
  [/gpt-5-1/, gpt({ off: "none", minimal: null })],
  [/gpt-5-\d/, gpt({ off: "none", minimal: null, xhigh: "xhigh" })],
  [/gpt-5/, gpt({ off: null })],
  [/gpt-[6-9]/, gpt({ ...lowToHigh, xhigh: "xhigh" })],
  [/gpt-4-1/, { ...vision, maxTokens: 32_768 }],
  [/gpt-4o/, { ...vision, maxTokens: 16_384 }],
  [/gpt-4-turbo/, { ...vision, maxTokens: 4096 }],
  [/gpt-[34]/, { maxTokens: 4096 }],
  [/(^|\/)o3-mini/, { ...thinks, maxTokens: 100_000, thinkingLevelMap: lowToHigh }],
  [/(^|\/)o[134]/, { ...both, maxTokens: 100_000, thinkingLevelMap: lowToHigh }],

  [/gemini-2-0/, { ...vision, maxTokens: 8192 }],
  [/gemini-2-5-pro/, gemini({ off: null })],
  [/gemini-2-5/, gemini()],
  [/gemini-3-pro/, gemini({ ...lowToHigh, medium: null })],
  [/gemini/, gemini(lowToHigh)],
  [/gemma-4/, { ...both, maxTokens: 8192 }],

  [/grok.*non-reasoning/, vision],
  [/grok-3-mini|grok-code/, thinks],
  [/grok-(4|build)/, { ...both, maxTokens: 30_000, thinkingLevelMap: lowToHigh }],
  [/deepseek-chat$/, { maxTokens: 8192 }],
  [/deepseek-(r1|reasoner|v3[-p]\d(?!\d)|v4|flash)/, { ...thinks, maxTokens: 32_768 }],
  [/kimi-(k2[-p][5-9]|k[3-9]|latest|for-coding)/, { ...both, maxTokens: 32_768 }],
  [/glm-\d-\dv/, both],
  [/glm-(4[-p][5-9]|[5-9])|minimax-m[2-9]|mimo|thinking|nemotron-3/, { ...thinks, maxTokens: 32_768 }],
  [/muse-/, { ...both, maxTokens: 32_768 }],
  [/qwen.*-vl/, vision],
  [/qwen3.*(coder|instruct)/, {}],
  [/qwen-?3|magistral/, thinks],
  [/nova-(lite|pro|premier|2)/, { ...vision, maxTokens: 10_000 }],
  [/llama-?4/, { ...vision, maxTokens: 8192 }],
  [/pixtral|ministral|mistral-(medium|small|large)-(latest|[34]|25|26)/, vision],
  [/llama|mixtral|mistral-7b|nova-micro|gemma|command/, { maxTokens: 4096 }],
];

export function familyOf(id) {
  const name = id.toLowerCase().replaceAll(".", "-");
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? {};
}
