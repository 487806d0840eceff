const NOT_ON_A_PLAN = ["max_output_tokens", "metadata", "prompt_cache_retention", "temperature", "top_p", "user"];

/** A ChatGPT plan refuses some fields of the Responses API, and takes tools only as an item of the input. */
export function forChatGptPlan(payload: any): unknown {
  const { tools, ...body } = payload;
  for (const field of NOT_ON_A_PLAN) delete body[field];
  const input = body.input.map((item: any) => (item.role === "system" ? { ...item, role: "developer" } : item));
  return { ...body, input: tools?.length ? [{ type: "additional_tools", role: "developer", tools }, ...input] : input };
}
