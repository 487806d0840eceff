// Settings have the effect on a run that they have under pi.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rpc, silence } from "../rpc/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, ROOT, world } from "../support/world.ts";

const PICTURE = { "a.png": readFileSync(join(ROOT, "docs/images/terminal.png")) };
const SMALL = { inputLimits: { images: { resize: { maxWidth: 50, maxHeight: 50 } } } };
const full = (input) => ({ text: "Full.", usage: { input } });
const slowDown = (seconds) => ({ status: 429, headers: { "retry-after": seconds } });
const count = ({ records }, wanted) => records().filter(({ type }) => type === wanted).length;

/** Whether each reply of so many tokens starts a compaction. */
const compactsAt = (...sizes) => ({
  script: ({ body, text }) =>
    body.tools
      ? full(
          Number(
            text
              .match(/size \d+/g)
              .at(-1)
              .slice(5),
          ),
        )
      : "Summary.",
  async observe(client) {
    const seen = [];
    for (const size of [1, ...sizes]) {
      await client.prompt(`size ${size}`);
      seen.push(count(client, "compaction_end"));
    }
    return seen.slice(1);
  },
});

/** How many requests a prompt takes, and how it ends. */
async function attempts(client, { requests }) {
  await client.prompt("go");
  return [
    requests.length,
    count(client, "auto_retry_start"),
    (await client.send("get_messages")).data.messages.at(-1).stopReason,
  ];
}

async function sendsPicture(client, { requests }) {
  await client.prompt("look");
  const [, data] = /base64,([^"]+)/.exec(requests[1].text) ?? [];
  return data ? data === PICTURE["a.png"].toString("base64") : "none";
}

const CASES = {
  "thinking levels and their budgets": {
    settings: { defaultThinkingLevel: "low", thinkingBudgets: { minimal: 1100, low: 1200, medium: 1300, high: 1400 } },
    model: { api: "anthropic-messages", reasoning: true },
    async observe({ prompt, send }, { requests }) {
      for (const level of ["minimal", "medium", "high", "off"]) {
        await prompt("go");
        await send("set_thinking_level", { level });
      }
      return requests.map(({ body }) => body.thinking.budget_tokens);
    },
    expected: [1200, 1100, 1300, 1400],
  },
  "the models to go through, each with its level": {
    settings: {
      defaultModel: undefined,
      enabledModels: ["scripted/c", "b:low"],
      modelThinkingLevels: { "scripted/c": "high" },
    },
    models: ["a", "b", "c"],
    async observe({ send }) {
      const steps = [await send("get_state"), await send("cycle_model"), await send("cycle_model")];
      return steps.map(({ data }) => `${data.model.id} ${data.thinkingLevel}`);
    },
    expected: ["c high", "b low", "c high"],
  },
  "steering all at once, and no compaction": {
    settings: { steeringMode: "all", compaction: { enabled: false, keepRecentTokens: 1 } },
    script: full(199_000),
    async observe(client, { requests }) {
      for (const message of ["one", "two"]) await client.send("steer", { message });
      await client.prompt("go");
      return requests.map(({ body }) => body.messages.length);
    },
    expected: [4],
  },
  "templates in a folder of one's own": {
    settings: { prompts: ["far", "!off.md"] },
    agentFiles: { "far/on.md": "On.", "far/off.md": "Off." },
    async observe({ send }) {
      const { commands } = (await send("get_commands")).data;
      return commands.filter(({ source }) => source === "prompt").map(({ name }) => name);
    },
    expected: ["on"],
  },
  "the room kept free": {
    settings: { compaction: { reserveTokens: 40_000, keepRecentTokens: 1 } },
    ...compactsAt(159_000, 161_000),
    expected: [0, 1],
  },
  "the room kept free for one model": {
    settings: {
      compaction: { keepRecentTokens: 1, modelOverrides: { "scripted/scripted": { reserveTokens: 150_000 } } },
    },
    ...compactsAt(49_000, 51_000),
    expected: [0, 1],
  },
  "retries of the run and of the request": {
    settings: { retry: { maxRetries: 1, baseDelayMs: 1, provider: { maxRetries: 2 } } },
    script: slowDown("0.001"),
    observe: attempts,
    expected: [6, 1, "error"],
  },
  "the longest wait that a provider may ask for": {
    settings: { retry: { enabled: false, provider: { maxRetries: 2, maxRetryDelayMs: 100 } } },
    script: [slowDown("1"), "Late."],
    observe: attempts,
    expected: [1, 0, "error"],
  },
  "a request's time limit": {
    settings: { retry: { enabled: false, provider: { timeoutMs: 50 } } },
    script: silence,
    observe: async (...given) => (await attempts(...given)).at(-1),
    expected: "error",
  },
  "a stream of events that falls silent": {
    settings: { transport: "sse", httpIdleTimeoutMs: 50, retry: { enabled: false } },
    script: { raw: (response) => response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n") },
    observe: async (...given) => (await attempts(...given)).at(-1),
    expected: "error",
  },
  "pictures at their own size": {
    settings: { images: { autoResize: false } },
    script: [call("read", { path: "a.png" }), "Seen."],
    model: SMALL,
    observe: sendsPicture,
    expected: true,
  },
  "no pictures": {
    settings: { images: { blockImages: true } },
    script: [call("read", { path: "a.png" }), "Unseen."],
    observe: sendsPicture,
    expected: "none",
  },
};

test.each(Object.entries(CASES))("%s", async (_, { script = "Fine.", observe, expected, models, ...options }) => {
  async function outcome(program) {
    const place = await world(script, { ...options, files: PICTURE });
    const scripted = {
      ...place.model.modelsJson.providers.scripted,
      models: models?.map((id) => ({ id, reasoning: true })),
    };
    if (models) writeFiles(place.agentDir, { "models.json": { providers: { scripted } } });
    return observe(rpc(place[program]), place);
  }
  const [rein, pi] = await Promise.all(["start", "startPi"].map(outcome));
  expect({ rein, pi }).toEqual({ rein: expected, pi: expected });
});
