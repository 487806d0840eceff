import { expect, test } from "vitest";
import { call, jsonLines, world } from "../support/world.ts";

const TYPES =
  `project_trust resources_discover session_start session_info_changed session_before_compact session_compact
  session_compact_failed session_before_tree session_tree session_before_switch session_before_fork session_shutdown
  model_select thinking_level_select input before_agent_start agent_start turn_start context context_with_system
  before_provider_headers before_provider_request after_provider_response provider_stream_event message_start
  message_update message_end tool_execution_start tool_call tool_result tool_execution_end turn_end agent_end
  agent_before_settle agent_settled`.split(/\s+/);

/** What Rein adds to the API and to the context. */
const ADDED = ["registerTools", "getToolAllowance", "sandbox", "environment", "toolCwd"];

const RECORDER = `import { appendFileSync } from "node:fs";
const isShared = (key) => !${JSON.stringify(ADDED)}.includes(key);
const names = (object) => Object.keys(object).filter((key) => isShared(key) && object[key] !== undefined).sort().join(" ");
let last;
const record = (...row) => {
  const line = JSON.stringify(row) + "\\n";
  // How often a stream's events repeat depends on the chunks.
  if (line !== last) appendFileSync("events.jsonl", (last = line));
};
export default (api) => {
  record("api", names(api));
  for (const type of ${JSON.stringify(TYPES)}) {
    api.on(type, (event, ctx) => {
      if (!/stream_event|message_update/.test(type)) record(type, names(event), event.reason ?? event.message?.role, ctx.isIdle?.());
      return type === "project_trust" ? { trusted: "undecided" } : undefined;
    });
  }
  api.registerCommand("tour", {
    async handler(_, ctx) {
      record("ctx", names(ctx), names(ctx.ui), ctx.mode, ctx.hasUI);
      api.setSessionName("named");
      api.setThinkingLevel("high");
      const first = ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "user").id;
      await new Promise((resolve) => ctx.compact({ onComplete: resolve, onError: resolve }));
      await ctx.navigateTree(first);
      await ctx.fork(first, { position: "at", withSession: (next) => next.newSession({ withSession: (last) => last.reload() }) });
    },
  });
}`;

test("extensions get the same API, and the same events in the same order, as under pi", async () => {
  const recorded = async (agent) => {
    const w = await world(({ index }) => (index ? "Done." : call("read", { path: "a.txt" })), {
      files: { "a.txt": "a" },
      agentFiles: { "extensions/recorder.ts": RECORDER },
      settings: { compaction: { keepRecentTokens: 1 } },
      model: { reasoning: true },
    });
    expect(await w[agent](["-p", "read it", "and again", "/tour"])).toMatchObject({ code: 0, stderr: "" });
    const rows = jsonLines(w.read("events.jsonl")).map((row) => row.join(" | "));
    // Only Rein shows extensions the payload and the response of a summary's request.
    const compaction = rows.findIndex((row) => row.startsWith("session_before_compact"));
    return rows.filter(
      (row, index) => index < compaction || !/^(before_provider_request|after_provider_response)/.test(row),
    );
  };
  expect(await recorded("rein")).toEqual(await recorded("pi"));
});
