import { expect, test } from "vitest";
import { ModelRuntime } from "../../src/ai/models/runtime.ts";
import * as ai from "../../src/entry/ai.ts";
import { provider } from "../wires/dialects.ts";

const context = { messages: [{ role: "user", content: "hi", timestamp: 1 }] };

test.each(
  Object.entries({
    ANTHROPIC_OAUTH_TOKEN: "anthropic",
    ANT_LING_API_KEY: "ant-ling",
    AI_GATEWAY_API_KEY: "vercel-ai-gateway",
    AZURE_OPENAI_API_KEY: "azure",
    BASETEN_API_KEY: "baseten",
    CEREBRAS_API_KEY: "cerebras",
    DEEPSEEK_API_KEY: "deepseek",
    FIREWORKS_API_KEY: "fireworks",
    KIMI_API_KEY: "kimi-coding",
    META_API_KEY: "meta",
    MINIMAX_API_KEY: "minimax",
    MISTRAL_API_KEY: "mistral",
    MOONSHOT_API_KEY: "moonshotai",
    NVIDIA_API_KEY: "nvidia",
    OPENCODE_API_KEY: "opencode",
    OPENROUTER_API_KEY: "openrouter",
    QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY: "qwen-token-plan-individual",
    QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY: "qwen-token-plan-individual-cn",
    QWEN_TOKEN_PLAN_TEAM_API_KEY: "qwen-token-plan",
    QWEN_TOKEN_PLAN_TEAM_CN_API_KEY: "qwen-token-plan-cn",
    TOGETHER_API_KEY: "together",
    XIAOMI_API_KEY: "xiaomi",
    XIAOMI_TOKEN_PLAN_AMS_API_KEY: "xiaomi-token-plan-ams",
    XIAOMI_TOKEN_PLAN_CN_API_KEY: "xiaomi-token-plan-cn",
    XIAOMI_TOKEN_PLAN_SGP_API_KEY: "xiaomi-token-plan-sgp",
    ZAI_API_KEY: "zai",
    ZAI_CODING_CN_API_KEY: "zai-coding-cn",
  }),
)("%s is the key of %s", async (variable, name) => {
  const runtime = new ModelRuntime({ isolated: true, env: { [variable]: "the-key" } });
  expect(JSON.stringify(await runtime.getAuth(name))).toContain("the-key");
  expect(runtime.hasConfiguredAuth("groq")).toBe(false);
});

test("CLOUDFLARE_GATEWAY_ID is part of the gateway's address", async () => {
  const env = { CLOUDFLARE_API_KEY: "key", CLOUDFLARE_ACCOUNT_ID: "account", CLOUDFLARE_GATEWAY_ID: "gate" };
  const { url, model, requests } = await provider("openai-completions");
  const baseUrl = `${url}/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}`;
  const runtime = new ModelRuntime({ isolated: true, env });
  await runtime.streamSimple({ ...model, provider: "cloudflare-ai-gateway", baseUrl }, context).result();
  expect(JSON.stringify([requests[0].url, requests[0].path])).toContain("/account/gate/");
});

test.each([
  ["azure-openai-responses", "AZURE_OPENAI_API_VERSION", "key"],
  ["bedrock-converse-stream", "AWS_BEARER_TOKEN_BEDROCK", undefined],
])("%s sends what %s holds", async (api, variable, apiKey) => {
  const { model, requests } = await provider(api);
  await ai.complete(model, context, { apiKey, env: { [variable]: "the-value" } });
  expect(JSON.stringify([requests[0].url, requests[0].path, requests[0].headers])).toContain("the-value");
});

const CHAT_GPT_TOKEN = `e30.${btoa('{"https://api.openai.com/auth":{"chatgpt_account_id":"a"}}')}.x`;

test.each(
  [
    ["anthropic-messages", ai.anthropicMessagesApi, ai.streamAnthropic, ai.streamSimpleAnthropic],
    [
      "azure-openai-responses",
      ai.azureOpenAIResponsesApi,
      ai.streamAzureOpenAIResponses,
      ai.streamSimpleAzureOpenAIResponses,
    ],
    ["bedrock-converse-stream", ai.bedrockConverseStreamApi],
    ["google-generative-ai", ai.googleGenerativeAIApi, ai.streamGoogle, ai.streamSimpleGoogle],
    ["google-vertex", ai.googleVertexApi, ai.streamGoogleVertex, ai.streamSimpleGoogleVertex],
    ["mistral-conversations", ai.mistralConversationsApi, ai.streamMistral, ai.streamSimpleMistral],
    [
      "openai-codex-responses",
      ai.openAICodexResponsesApi,
      ai.streamOpenAICodexResponses,
      ai.streamSimpleOpenAICodexResponses,
    ],
    ["openai-completions", ai.openAICompletionsApi, ai.streamOpenAICompletions, ai.streamSimpleOpenAICompletions],
    ["openai-responses", ai.openAIResponsesApi, ai.streamOpenAIResponses, ai.streamSimpleOpenAIResponses],
  ].map(([api, streams, ...named]) => [api, [streams().stream, ...named]]),
)("the functions of %s speak it, whatever the model says", async (api, streams) => {
  const { model } = await provider(api);
  for (const stream of streams) {
    const reply = await stream({ ...model, api: "other" }, context, { apiKey: CHAT_GPT_TOKEN }).result();
    expect(reply.errorMessage ?? ai.contentText(reply.content)).toBe("ok");
  }
});
