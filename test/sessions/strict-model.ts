export const OVERFLOW = {
  status: 400,
  body: { error: { message: "This model's maximum context length is exceeded." } },
};

export const asksForSummary = (request) => !request.body.tools && request.text.includes("<conversation>");

/** Refuses what a provider would: a request larger than the window, and a call or a result without its partner. */
export function strictModel(window, answer, refusals = []) {
  return (request) => {
    if (request.text.length / 4 > window) {
      refusals.push("too large");
      return OVERFLOW;
    }
    const open = new Set();
    for (const message of [...request.body.messages, { role: "end" }]) {
      if (message.role === "tool" ? !open.delete(message.tool_call_id) : open.size > 0) {
        refusals.push("orphan");
        return { status: 400, body: { error: { message: "A tool call and its result do not match." } } };
      }
      for (const { id } of message.tool_calls ?? []) open.add(id);
    }
    return answer(request);
  };
}
