export const TIME = "2025-03-04T12:00:00.000Z";

export const usage = (input = 10, output = 5, cacheRead = 0, total = 0) => ({
  input,
  output,
  cacheRead,
  cacheWrite: 0,
  totalTokens: input + output + cacheRead,
  cost: { input: total, output: 0, cacheRead: 0, cacheWrite: 0, total },
});

export const user = (content) => ({ role: "user", content, timestamp: Date.now() });

export const assistant = (content, more = {}) => ({
  role: "assistant",
  content: typeof content === "string" ? [{ type: "text", text: content }] : content,
  api: "openai-completions",
  provider: "scripted",
  model: "scripted",
  usage: usage(),
  stopReason: "stop",
  timestamp: Date.now(),
  ...more,
});

export const calling = (id, name = "read", args = {}) =>
  assistant([{ type: "toolCall", id, name, arguments: args }], { stopReason: "toolUse" });

export const result = (toolCallId, text, more = {}) => ({
  role: "toolResult",
  toolCallId,
  toolName: "read",
  content: [{ type: "text", text }],
  isError: false,
  timestamp: Date.now(),
  ...more,
});

export const header = (more = {}) => ({
  type: "session",
  version: 3,
  id: "s1",
  timestamp: TIME,
  cwd: "/project",
  ...more,
});

/** Messages, or the fields of other entries, as a chain with the ids e0, e1 and so on. */
export const chain = (items) =>
  items.map((item, index) => ({
    type: "message",
    id: `e${index}`,
    parentId: index ? `e${index - 1}` : null,
    timestamp: TIME,
    ...(item.role ? { message: item } : item),
  }));

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** The text of each message in a session's context. */
export const said = (log) =>
  log.buildSessionContext().messages.map((m) => m.summary ?? m.content[0]?.text ?? m.content);
