// A model in Rein's own process, with a script in the place of node-llama-cpp.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readAhead } from "../../src/ai/local/engine.ts";
import { binaryFor } from "../../src/ai/local/install.ts";
import { scratch } from "../support/scratch.ts";
import { jsonLines, world } from "../support/world.ts";
import { open } from "../terminal/support.ts";

/**
 * Writes each reply three characters at a time. One with a `name` is a call in the template's own notation.
 * A summary never ends unless loops are penalised.
 */
const runtime = (template, replies) => `
const replies = ${JSON.stringify(replies)};
export const getLlama = async () => ({
  cpuMathCores: 1,
  createGrammarForJsonSchema: async () => ({}),
  loadModel: async () => ({ createContext: async () => ({ getSequence() {} }) }),
});
export class LlamaChat {
  model = { fileInfo: { metadata: { tokenizer: { chat_template: "${template}" } } } };
  context = { contextSize: 8192 };
  sequence = {
    tokenMeter: { getState() {}, diff: () => ({ usedInputTokens: 9, usedOutputTokens: 9 }) },
    compareContextTokens: () => ({ firstDifferentIndex: 0 }),
  };
  chatWrapper = { generateContextState: () => ({ contextText: { tokenize: () => Array(10) } }) };
  async generateResponse(history, options) {
    const isSummary = history[0].text.startsWith("You write a summary");
    const { name: functionName, text } = isSummary ? { text: "The gist" } : replies.shift();
    if (isSummary && !options.dryRepeatPenalty) return { response: "", metadata: { stopReason: "maxTokens" } };
    for (const piece of text.match(/.{1,3}/gs)) {
      if (functionName) options.onFunctionCallParamsChunk({ functionName, paramsChunk: piece });
      else options.onResponseChunk({ text: piece });
    }
    return { response: text, metadata: {}, functionCalls: functionName && [{ functionName, params: JSON.parse(text) }] };
  }
}`;

function installed(template, replies) {
  const [binary] = binaryFor(process.platform, process.arch).packages;
  const cache = scratch({ [`runtimes/node-llama-cpp-3.21.1-${binary}/index.mjs`]: runtime(template, replies) });
  return { env: { REIN_CACHE_DIR: cache } };
}

async function runLocal(template, replies, prompts = ["Go"], agentFiles = {}) {
  const { rein, cwd } = await world([], { files: { "model.gguf": "GGUF" }, agentFiles });
  const args = ["--model", "local/model.gguf", "--mode", "json", ...prompts];
  const { code, stdout, stderr } = await rein(args, installed(template, replies));
  expect([code, stderr]).toEqual([0, ""]);
  return { cwd, events: jsonLines(stdout) };
}

const ARGUMENTS = '{"command": "echo {a} > out", "timeout": null}';

test.each([
  ["tools", [{ name: "bash", text: ARGUMENTS }, { text: "Done" }]],
  ["plain", [{ text: `{\n "tool": "bash",\n "arguments":${ARGUMENTS}\n}\n` }, { text: '{"answer": "Done"}' }]],
])("with a %s template, a call streams as it is written and runs without its nulls", async (template, replies) => {
  const { cwd, events } = await runLocal(template, replies);
  const pieces = events.flatMap(({ assistantMessageEvent: e }) => (e?.type === "toolcall_delta" ? e.delta : []));
  expect(pieces.length).toBeGreaterThan(5);
  expect(pieces.join("").trim()).toBe(ARGUMENTS);
  expect(events.find(({ type }) => type === "tool_execution_start").args).toEqual({ command: "echo {a} > out" });
  expect(readFileSync(join(cwd, "out"), "utf8")).toBe("{a}\n");
});

test("a long prompt is read from where it is new, with progress, and can be stopped on the way", async () => {
  const prompt = Array.from({ length: 1000 }, (_, token) => token);
  const [read, shown, stop] = [[], [], new AbortController()];
  const sequence = {
    nextTokenIndex: 300,
    compareContextTokens: () => ({ firstDifferentIndex: 100 }),
    adaptStateToTokens: () => Object.assign(sequence, { nextTokenIndex: 100 }),
    evaluateWithoutGeneratingNewTokens: (tokens) => read.push(...tokens) > 100 && stop.abort(),
  };
  const reading = readAhead({ llama: {}, chat: { sequence } }, prompt, ({ done }) => shown.push(done), stop.signal);
  await expect(reading).rejects.toThrow("aborted");
  expect(read).toEqual(prompt.slice(100, 228));
  expect(shown).toEqual([100, 164]);
});

test("a summary is sampled with a penalty on loops", async () => {
  const answer = { text: "word ".repeat(100) };
  const settings = { compaction: { reserveTokens: 32_760, keepRecentTokens: 1 } };
  const { events } = await runLocal("tools", [answer, answer], ["One", "Two"], { "settings.json": settings });
  expect(events.find(({ type }) => type === "compaction_end").result.summary).toContain("The gist");
});

test("/model lists the local model, and leads back to it", async () => {
  const place = await world([], { files: { "mine.gguf": "GGUF" } });
  const rein = open(place, ["--model", "local/mine.gguf", "Go"], installed("tools", [{ text: "Gone" }]));
  await rein.settled("Gone");
  await rein.run("/model scripted", "Model: scripted/");
  await rein.run("/model", "type to search");
  await rein.run("mine", "Model: local/");
});
