const WORDS = "the a parser test fails when input file returns error we should check line value module cache".split(
  " ",
);

/** Text that differs with `seed`, as real text does. */
export function prose(length, seed) {
  let text = "";
  for (let state = seed + 1; text.length < length; ) {
    state = (state * 48_271) % 2_147_483_647;
    text += WORDS[state % WORDS.length] + (state % 11 ? " " : ".\n");
  }
  return text;
}

/** Builds the text of a session file, as either agent would have written it. */
export function sessionWriter(id, cwd) {
  const timestamp = new Date().toISOString();
  const lines = [JSON.stringify({ type: "session", version: 3, id, timestamp, cwd })];
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input: 9_000, output: 100, cacheRead: 0, cacheWrite: 0, totalTokens: 9_100, cost };
  const reply = { role: "assistant", api: "openai-completions", provider: "scripted", model: "scripted", usage };
  let parentId = null;

  function entry(type, fields) {
    const id = lines.length.toString(16).padStart(8, "0");
    lines.push(JSON.stringify({ type, id, parentId, timestamp, ...fields }));
    parentId = id;
    return id;
  }
  const message = (fields) => entry("message", { message: { ...fields, timestamp: Date.now() } });

  /** A prompt, a file read and an answer. Returns the id of the prompt. */
  function turn(prompt, file, answer) {
    const id = `call_${lines.length}`;
    const start = message({ role: "user", content: [{ type: "text", text: prompt }] });
    message({
      ...reply,
      stopReason: "toolUse",
      content: [{ type: "toolCall", id, name: "read", arguments: { path: "a.ts" } }],
    });
    message({
      role: "toolResult",
      toolCallId: id,
      toolName: "read",
      isError: false,
      content: [{ type: "text", text: file }],
    });
    message({ ...reply, stopReason: "stop", content: [{ type: "text", text: answer }] });
    return start;
  }

  entry("model_change", { provider: "scripted", modelId: "scripted" });
  entry("thinking_level_change", { thinkingLevel: "off" });
  return {
    entry,
    turn,
    name: `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`,
    bytes: () => Buffer.concat(lines.map((line) => Buffer.from(`${line}\n`))),
  };
}
