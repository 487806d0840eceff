import type { ModelRequest } from "../../request/request.ts";
import type { OpenAICompletionsCompat } from "./compat.ts";

/** The body fields that set the thinking level, which every family of servers names differently. */
export function thinkingFields({ model, thinking }: ModelRequest, compat: OpenAICompletionsCompat): object {
  if (!model.reasoning) return {};
  const enabled = !!thinking;
  const off = model.thinkingLevelMap?.off;
  if (!enabled && off === null) return {};
  const effort = thinking?.effort ?? off ?? undefined;
  const reasoning_effort = compat.supportsReasoningEffort === false ? undefined : effort;
  const type = enabled ? "enabled" : "disabled";
  const variables: Record<string, unknown> = {
    "thinking.enabled": enabled,
    "thinking.effort": effort,
    "thinking.budget": thinking?.budget,
  };
  function fill(template: Record<string, any> = {}): object {
    const entries = Object.entries(template).filter(([, value]) => enabled || !value?.omitWhenOff);
    return Object.fromEntries(entries.map(([name, value]) => [name, value?.$var ? variables[value.$var] : value]));
  }

  function byFormat(): object {
    switch (compat.thinkingFormat) {
      case "openrouter":
        return { reasoning: { effort: effort ?? "none" } };
      case "deepseek":
      case "ant-ling":
        return { thinking: { type }, ...(enabled && { reasoning_effort }) };
      case "together":
        return { reasoning: { enabled }, ...(enabled && { reasoning_effort }) };
      case "baseten":
        return { chat_template_args: fill(compat.chatTemplateArgs), reasoning_effort };
      case "zai":
        return enabled ? { thinking: { type, clear_thinking: false }, reasoning_effort } : { thinking: { type } };
      case "qwen":
        return { enable_thinking: enabled, ...(enabled && { reasoning_effort }) };
      case "qwen-chat-template":
        return { chat_template_kwargs: { enable_thinking: enabled, preserve_thinking: true } };
      case "chat-template":
        return { chat_template_kwargs: fill(compat.chatTemplateKwargs) };
      case "string-thinking":
        return { thinking: effort ?? "none" };
      default:
        return { reasoning_effort };
    }
  }
  const budgetField =
    compat.thinkingTokenBudgetField ?? (compat.supportsThinkingTokenBudget && "thinking_token_budget");
  return { ...byFormat(), ...(budgetField && thinking && { [budgetField]: thinking.budget }) };
}
