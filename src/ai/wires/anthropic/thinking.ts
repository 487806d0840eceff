import type { MessageCreateParamsStreaming, OutputConfig } from "@anthropic-ai/sdk/resources/messages";
import { type AssistantMessage, hasFailed } from "../../../protocol/messages.ts";
import { textOf } from "../../../protocol/text.ts";
import { isFrom } from "../../request/hand-over.ts";
import type { ModelRequest } from "../../request/request.ts";

/** Claude from 4.6 on chooses its own budget, and from 4.7 on rejects a fixed one. */
const ADAPTIVE = /claude-[a-z]+-(4[.-][6-9]|[5-9])(?!\d)/;
/** These reject `disabled`, so the least that they can be asked for is a low effort. */
const ALWAYS_THINKS = /claude-(fable|mythos|(opus|sonnet)-(5[.-][5-9]|[6-9])(?!\d))/;
const NO_TEMPERATURE = /claude-[a-z]+-(4[.-][7-9]|[5-9])(?!\d)/;
const MIN_BUDGET = 1024;

/** With a fixed budget, a turn that is in the middle of its tool calls must have begun with Claude's own thinking. */
function turnBeganWithoutThinking({ messages, model }: ModelRequest): boolean {
  let first: AssistantMessage | undefined;
  for (const message of messages) {
    if (message.role !== "assistant" || hasFailed(message)) continue;
    if (message.content.some((block) => block.type === "toolCall")) first ??= message;
    else if (textOf(message.content).trim()) first = undefined;
  }
  return !!first && !(isFrom(model, first) && first.content[0]?.type === "thinking");
}

/** Claude takes no temperature while it thinks, and from 4.7 on none at all. */
export function claudeTemperature(
  { model, options }: ModelRequest,
  thinking: { type: string } | undefined,
): number | undefined {
  const taken = model.compat?.supportsTemperature ?? !NO_TEMPERATURE.test(model.id);
  return taken && (!thinking || thinking.type === "disabled") ? options.temperature : undefined;
}

type ThinkingFields = Pick<MessageCreateParamsStreaming, "thinking" | "output_config">;

function leastThinking({ model }: ModelRequest): ThinkingFields {
  if (ALWAYS_THINKS.test(model.id)) return { output_config: { effort: "low" } };
  return model.thinkingLevelMap?.off === null ? {} : { thinking: { type: "disabled" } };
}

/** Claude's thinking settings, on its own API and on Bedrock. */
export function claudeThinking(request: ModelRequest): ThinkingFields {
  const { model, thinking, options } = request;
  if (!model.reasoning) return {};
  const display = options.thinkingDisplay;
  const off = leastThinking(request);
  // Claude cannot think when it is forced to call a tool.
  if (!thinking || options.toolChoice === "required" || typeof options.toolChoice === "object") return off;
  if (model.compat?.forceAdaptiveThinking ?? ADAPTIVE.test(model.id)) {
    const effort = (thinking.effort === "minimal" ? "low" : thinking.effort) as OutputConfig["effort"];
    return { thinking: { type: "adaptive", display: display ?? "summarized" }, output_config: { effort } };
  }
  if (request.maxTokens <= MIN_BUDGET || turnBeganWithoutThinking(request)) return off;
  return { thinking: { type: "enabled", budget_tokens: Math.max(MIN_BUDGET, thinking.budget), display } };
}
