import { expect, test, vi } from "vitest";
import { answerDialogs, DIALOGS, rpc, silence } from "../rpc/support.ts";
import { call, world } from "../support/world.ts";

const FILES = { "a.txt": "one\ntwo\n" };
const AGENT_FILES = { "extensions/ask.ts": DIALOGS, "prompts/greet.md": "---\ndescription: Greets\n---\nGreet $1" };
const USAGE = { input: 100, output: 10 };

/** Ids, times and paths; then the differences that docs/from-pi.md lists: prompts, estimates and wording. */
const VARYING = new Set([
  ...[
    "id",
    "parentId",
    "leafId",
    "targetId",
    "entryId",
    "firstKeptEntryId",
    "sessionId",
    "responseId",
    "timestamp",
    "durationMs",
  ],
  ...["sessionFile", "baseUrl", "delayMs"],
  ...["sections", "toolsAdded", "tokensBefore", "estimatedTokensAfter", "contextUsage"],
  ...["error", "errorMessage", "finalError"],
]);

async function transcript(program, steps, drive, settings) {
  const answer = (step) => (typeof step === "string" ? { text: step } : step);
  const script = steps.map((step) => (typeof step === "function" ? step : { ...answer(step), usage: USAGE }));
  const place = await world(script, { files: FILES, agentFiles: AGENT_FILES, settings, model: { reasoning: true } });
  const client = rpc(place[program]);
  await drive(client, place);
  const { code } = await client.end();
  const records = client.records();
  const update = ({ assistantMessageEvent }) => assistantMessageEvent ?? {};
  const endsThinking = (record) => update(record).type === "thinking_end";
  const inOrder = [...records.filter((record) => !endsThinking(record)), ...records.filter(endsThinking)];
  const text = JSON.stringify(
    inOrder.filter((record) => update(record).delta !== ""),
    (key, value) => {
      if (key === "diagnostics" || (["reasoning", "totalFromProvider"].includes(key) && !value)) return undefined;
      if (key === "commands") return value.filter(({ sourceInfo }) => sourceInfo.source !== "builtin");
      // pi serialises a reply that it goes on filling, so its first sight of one varies from run to run.
      if (value?.type === "message_start" && value.message.role === "assistant") return { type: value.type };
      if (value?.type === "message_update") return { ...value, usage: Object.keys(value.usage).length > 0 };
      return VARYING.has(key) && value != null ? "…" : value;
    },
  );
  return [...JSON.parse(text.replaceAll(place.home, "~")), code];
}

const same = (name, steps, drive, settings) =>
  test(name, async () => {
    const [rein, pi] = await Promise.all(["start", "startPi"].map((name) => transcript(name, steps, drive, settings)));
    expect(rein).toEqual(pi);
  });

same(
  "an answer with thinking, and the questions about it",
  [{ thinking: "Hm.", text: "Hello", chunkSize: 2 }],
  async (client) => {
    await client.prompt("/greet you");
    const questions = ["state", "messages", "last_assistant_text", "session_stats", "fork_messages", "entries", "tree"];
    for (const question of questions) await client.send(`get_${question}`);
    await client.send("get_entries", { since: "absent" });
    await client.send("get_commands");
  },
);

same("a tool call", [call("read", { path: "a.txt" }), "Read."], (client) => client.prompt("read it"));

same(
  "the last words, past replies that have none",
  ["Words.", call("read", { path: "a.txt" }), { status: 400 }],
  async (client) => {
    await client.prompt("one");
    await client.prompt("two");
    await client.send("get_last_assistant_text");
  },
);

same("models, levels and modes", [], async ({ send }) => {
  await send("get_available_models");
  await send("set_model", { provider: "scripted", modelId: "scripted" });
  await send("set_model", { provider: "no", modelId: "such" });
  await send("cycle_model");
  await send("get_available_thinking_levels");
  await send("set_thinking_level", { level: "low" });
  await send("cycle_thinking_level");
  await send("set_steering_mode", { mode: "all" });
  await send("set_follow_up_mode", { mode: "all" });
  await send("set_auto_compaction", { enabled: false });
  await send("set_auto_retry", { enabled: false });
  await send("set_session_name", { name: " mine " });
  await send("set_session_name", { name: "" });
  await send("dance");
  await send("get_state");
});

same("queues and abort", [silence], async (client, { requests }) => {
  await client.send("prompt", { message: "first" });
  await vi.waitUntil(() => requests.length, 30_000);
  await client.send("prompt", { message: "refused" });
  await client.send("prompt", { message: "queued", streamingBehavior: "followUp" });
  await client.send("steer", { message: "turn" });
  await client.send("follow_up", { message: "later" });
  await client.send("clear_queue");
  await client.send("abort");
});

same("queued messages join the next run", ["one", "two"], async (client) => {
  await client.send("follow_up", { message: "later" });
  await client.send("steer", { message: "turn" });
  await client.prompt("first");
});

same("a retry", [{ status: 503 }, "Back."], (client) => client.prompt("go"), { retry: { baseDelayMs: 1 } });

same(
  "a retry that is given up",
  [{ status: 503 }],
  async (client) => {
    await client.send("prompt", { message: "go" });
    await client.next("auto_retry_start");
    await client.send("abort_retry");
    await client.next("agent_settled");
  },
  { retry: { baseDelayMs: 30_000 } },
);

same("the user's commands", [], async ({ send, next }) => {
  await send("bash", { command: "echo hi; exit 3" });
  await next("bash_execution_update");
  const running = send("bash", { command: "echo begun; sleep 600", excludeFromContext: true });
  await next("bash_execution_update");
  await send("abort_bash");
  await running;
  await send("get_messages");
});

same(
  "compaction",
  ["one", "two", "Summary.", "Summary."],
  async ({ prompt, send }) => {
    await prompt("first");
    await prompt("second prompt, which is long enough to be what is kept");
    await send("compact", { customInstructions: "brief" });
    await send("get_messages");
  },
  { compaction: { keepRecentTokens: 15 } },
);

same("new, switch, fork, clone and export", ["one", "two"], async ({ prompt, send }, { cwd }) => {
  await prompt("first");
  await prompt("second");
  const { sessionFile } = (await send("get_state")).data;
  await send("export_html", { outputPath: `${cwd}/page.html` });
  await send("new_session");
  await send("get_messages");
  await send("switch_session", { sessionPath: sessionFile });
  await send("clone");
  const { messages } = (await send("get_fork_messages")).data;
  await send("fork", { entryId: messages[1].entryId });
  await send("fork", { entryId: "absent" });
  await send("get_messages");
});

same("an extension's dialogs and errors", [], async (client) => {
  await Promise.all([client.send("prompt", { message: "/ask" }), answerDialogs(client)]);
  await client.send("prompt", { message: "/fail" });
  await client.send("steer", { message: "/ask" });
});
