import type { ResponseCreateParamsStreaming } from "openai/resources/responses/responses";
import type { ReasoningEffort } from "openai/resources/shared";
import { type ModelRequest, samplingParams } from "../../request/request.ts";
import { outputFormat } from "../../request/schema.ts";
import { grammarsOf } from "../grammar.ts";
import { endpoint } from "../openai.ts";
import { affinityHeaders, hostOf, type WireHeaders, type WireRequest } from "../wire.ts";
import { instructionRole, responsesInput } from "./input.ts";
import { responsesTool } from "./tools.ts";

type Body = ResponseCreateParamsStreaming;

const MIN_OUTPUT_TOKENS = 16;
const AFFINITY: Record<string, string[]> = {
  openai: ["session-id", "x-client-request-id"],
  "openai-nosession": ["x-client-request-id"],
  openrouter: ["x-session-id"],
};

export function encode(request: ModelRequest): WireRequest {
  const { url, headers, id } = endpoint(request, "/responses");
  return { url, headers: { ...headers, ...sessionHeaders(request) }, body: responsesBody(request, { model: id }) };
}

export function sessionHeaders(request: ModelRequest): WireHeaders {
  const { compat, baseUrl } = request.model;
  const format = compat?.sessionAffinityFormat ?? (hostOf(baseUrl) === "openrouter.ai" ? "openrouter" : "openai");
  return affinityHeaders(request, AFFINITY[format] ?? []);
}

/** The system prompt leads the input, unless `overrides` gives it as `instructions`. */
export function responsesBody(request: ModelRequest, overrides: Partial<Body>): Body {
  const { model, options, system } = request;
  const compat = model.compat ?? {};
  const input = responsesInput(request);
  if (system && !overrides.instructions) input.unshift({ role: instructionRole(request), content: system });
  const grammars = grammarsOf(request);
  const tools = request.tools.map((tool) => responsesTool(tool, model, grammars.get(tool.name)));
  const choice = tools.length ? options.toolChoice : undefined;
  const { outputSchema, textVerbosity: verbosity } = options;
  const format = outputSchema && { type: "json_schema" as const, ...outputFormat(outputSchema, "all-required") };

  // The input comes last, so that each request begins with the bytes of the one before it.
  return {
    model: model.id,
    stream: true,
    store: false,
    max_output_tokens:
      compat.supportsMaxOutputTokens === false ? undefined : Math.max(request.maxTokens, MIN_OUTPUT_TOKENS),
    temperature: options.temperature,
    reasoning: reasoningOf(request),
    include: model.reasoning ? ["reasoning.encrypted_content"] : undefined,
    tool_choice: typeof choice === "object" ? { type: "function", name: choice.name } : choice,
    text: (format ?? verbosity) && { format, verbosity },
    ...cacheFields(request),
    ...overrides,
    ...samplingParams(request),
    ...(tools.length > 0 && { tools }),
    input,
  };
}

function reasoningOf({ model, options, thinking }: ModelRequest): Body["reasoning"] {
  const effort = (thinking?.effort ?? model.thinkingLevelMap?.off) as ReasoningEffort | undefined;
  if (!model.reasoning || !effort || model.compat?.supportsReasoningEffort === false) return undefined;
  const { reasoningSummary: wish = "auto" } = options;
  if (!thinking || !wish || wish === "off") return { effort };
  return { effort, summary: wish === "on" ? "auto" : wish };
}

function cacheFields({ model, options, cache }: ModelRequest): Partial<Body> {
  const {
    promptCacheKeyMode,
    supportsLongCacheRetention,
    supportsExplicitPromptCacheMode: explicit,
  } = model.compat ?? {};
  // In explicit mode nothing is cached but what is marked, and nothing is marked.
  if (cache === "none") return explicit ? { prompt_cache_options: { mode: "explicit" } } : {};
  const long = cache === "long" && supportsLongCacheRetention !== false;
  return {
    prompt_cache_key: promptCacheKeyMode === "disabled" ? undefined : options.sessionId?.slice(0, 64),
    ...(long && (explicit ? { prompt_cache_options: { ttl: "30m" } } : { prompt_cache_retention: "24h" })),
  };
}
