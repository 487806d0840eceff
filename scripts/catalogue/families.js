// What genai-prices does not record: output limits, image input and thinking. The first row whose pattern matches an
// id applies; ids are matched in lower case with "-" for ".". A limit is one that every seller of the model takes.

const vision = { input: ["text", "image"] };
const thinks = { reasoning: true };
const both = { ...vision, ...thinks };

/** The map of a model that has just these levels. "none" is "off" on a model that is told so by that word. */
function levels(list) {
  const has = (level) => list.split(" ").includes(level);
  const lacking = ["off", "minimal", "low", "medium", "high"].filter((level) => !has(level));
  const thinkingLevelMap = Object.fromEntries([
    ...lacking.map((level) => [level, level === "off" && has("none") ? "none" : null]),
    ...["xhigh", "max"].filter(has).map((level) => [level, level]),
  ]);
  return { reasoning: true, thinkingLevelMap };
}

const claude = (maxTokens, more) => ({ ...both, maxTokens, promptCache: { short: 300, long: 3600 }, ...more });
const adaptive = (list, compat) =>
  claude(128_000, { ...levels(list), compat: { forceAdaptiveThinking: true, ...compat } });
const noTemperature = { supportsTemperature: false };
const gpt = (list) => ({ ...vision, maxTokens: 128_000, ...levels(list) });
const gemini = (list) => ({ ...vision, contextWindow: 1_048_576, maxTokens: 64_000, ...levels(list) });
const grok = (list, compat) => ({ ...vision, maxTokens: 64_000, ...levels(list), compat });
const open = (list, more) => ({ maxTokens: 32_768, ...(list ? levels(list) : thinks), ...more });
const mistral = (list) => ({ ...vision, contextWindow: 262_144, ...open(list) });

const FAMILIES = [
  [/claude-3/, { ...vision, maxTokens: 4096 }],
  [/claude-(opus|sonnet)-4-6/, adaptive("off low medium high max")],
  [/claude-(fable|mythos|(opus|sonnet)-(5-[5-9]|[6-9]|latest))/, adaptive("low medium high xhigh max", noTemperature)],
  [/claude-(opus-4-[7-9]|\w+-[5-9])/, adaptive("off low medium high xhigh max", noTemperature)],
  [/claude-opus-4(?!-5)/, claude(32_000)],
  [/claude/, claude(64_000)],

  [/gpt-oss/, { maxTokens: 32_768, ...levels("low medium high") }],
  [/gpt-5(-\d)?-chat/, { ...vision, maxTokens: 16_384 }],
  [/gpt-5-pro/, gpt("high")],
  [/gpt-5-\d-pro/, gpt("medium high xhigh")],
  [/gpt-5(-1)?-codex/, gpt("low medium high")],
  [/gpt-5-[23]-codex/, gpt("low medium high xhigh")],
  [/gpt-5-1/, gpt("none low medium high")],
  [/gpt-5-[2-5]/, gpt("none low medium high xhigh")],
  [/gpt-(5-[6-9]|6-sol|6(-\d)?-(luna|terra))/, gpt("none low medium high xhigh max")],
  [/gpt-5/, gpt("minimal low medium high")],
  [/gpt-[6-9]/, gpt("low medium high xhigh max")],
  [/gpt-4-1/, { ...vision, maxTokens: 32_768 }],
  [/gpt-4o/, { ...vision, maxTokens: 16_384 }],
  [/(^|\/)o3-mini/, { maxTokens: 100_000, ...levels("low medium high") }],
  [/(^|\/)o[134]/, { ...vision, maxTokens: 100_000, ...levels("low medium high") }],

  [/gemini-2-5-pro/, gemini("minimal low medium high")],
  [/gemini-2-5/, gemini("off minimal low medium high")],
  [/gemini-3(-[1-6])?-flash/, gemini("minimal low medium high")],
  [/gemini-4/, { ...gemini("low medium high"), maxTokens: 32_768 }],
  [/gemini/, gemini("low medium high")],
  [/gemma-4/, { ...both, maxTokens: 8192 }],

  [/grok.*non-reasoning/, vision],
  // These think as they see fit, and reject a request that names an effort.
  [/grok-(4-20|build)/, grok("high", { supportsReasoningEffort: false })],
  [/grok-4-3/, { ...grok("none low medium high"), maxTokens: 30_000 }],
  [/grok-4-5/, grok("low medium high")],
  [/grok/, grok("low medium high xhigh")],

  [/deepseek-(v4[-p]1-)?flash/, open("off low high max", vision)],
  [/deepseek-v4/, open("off high max")],
  [/deepseek-(r1|v3[-p]\d(?!\d))/, { ...thinks, maxTokens: 8192 }],
  [/deepseek-(v3|chat)|qwen2/, { maxTokens: 8192 }],
  [/kimi-(k[3-9]|latest|for-coding)/, open("low high max", vision)],
  [/kimi-k2[-p]7/, open("low medium high", vision)],
  [/kimi-k2[-p][56]/, open("", vision)],
  [/glm-\d(-\d)?v/, both],
  [/glm-(5[-p]3-flash|5[-p][4-9]|[6-9])/, open("low high max", vision)],
  [/glm-5[-p]3/, open("low high max")],
  [/glm-5[-p]2/, open("off high")],
  [/minimax-m(3[-p]1|[4-9])/, open("low medium high", vision)],
  [/minimax-m3|mimo-v2-6/, open("", vision)],
  [/glm-(4[-p][5-9]|5)|minimax-m2|mimo|thinking|nemotron-3/, open()],
  [/muse-glimmer/, both],
  [/muse-/, open("low medium high", vision)],
  [/qwen.*-vl/, vision],
  [/qwen3.*(coder|instruct)/, {}],
  [/qwen-?(3[-p][5-9]-(?!max|2-4t)|3[-p]8-max|[4-9])/, both],
  [/qwen-?3/, thinks],
  [/nova-(lite|pro|premier|2)/, { ...vision, maxTokens: 5000 }],
  [/llama-?4/, { ...vision, maxTokens: 8192 }],
  [/mistral-large-(4|latest)/, mistral("low medium high")],
  [/mistral-(medium-(latest|3-5|26)|small-(latest|26))/, mistral("none high")],
  [/pixtral|ministral|mistral-(medium|small|large)-(3|25)/, { ...vision, maxTokens: 8192 }],
  [/codestral|devstral|lfm-/, { maxTokens: 8192 }],
  [/llama|mixtral|mistral-7b|nova-micro|gemma|command/, { maxTokens: 4000 }],
];

export function familyOf(id) {
  const name = id.toLowerCase().replaceAll(".", "-");
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? {};
}
