import { setMaxListeners } from "node:events";
import { type AgentToolResult, type Content, detectSupportedImageMimeType, type ExtensionContext } from "rein-agent";
import { fitText, saveTemporary } from "../overflow.ts";
import { callableTools, type ScriptCall, scriptFunctions } from "./bridge.ts";
import type { Ending, Output } from "./guest.ts";
import { summaryOf } from "./lookup.ts";
import { runInThread } from "./thread.ts";
import type { CodemodeNestedCall, CodemodeStoreEntryData, CodemodeToolDetails } from "./types.ts";

type ScriptOptions = { max_output_tokens?: number; timeout_ms?: number };

const STORE_ENTRY = "codemode-store";
const COMPUTE_MS = 60_000;
const OUTPUT_TOKENS = 10_000;
const ERROR_CHARACTERS = 4000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function optionsOf(code: string): ScriptOptions {
  const lines = [...code.matchAll(/^[ \t]*\/\/ *@options:(.*)/gm)];
  if (lines.some(({ index }) => index > 0)) throw new Error("The // @options line must be the script's first line.");
  try {
    const options = JSON.parse(lines[0]?.[1] ?? "{}");
    const isValid = ([key, value]: [string, unknown]): boolean =>
      ["max_output_tokens", "timeout_ms"].includes(key) && typeof value === "number" && value > 0;
    if (Object.entries(options).every(isValid)) return options;
  } catch {
    // What follows says how the line should look.
  }
  throw new Error(
    'The options must be JSON with positive numbers: // @options: {"max_output_tokens": 2000, "timeout_ms": 60000}',
  );
}

/** The values that earlier scripts on this branch stored, each as JSON. */
function storedValues({ ctx, code }: ScriptCall): Record<string, string> {
  const values = new Map<string, string>();
  // Reading the branch parses the whole session.
  for (const entry of /\b(load|store)\b/.test(code) ? ctx.sessionManager.getBranch() : []) {
    if (entry.type !== "custom" || entry.customType !== STORE_ENTRY) continue;
    const { set = {}, delete: deleted = [] } = entry.data as CodemodeStoreEntryData;
    for (const [key, value] of Object.entries(set)) values.set(key, JSON.stringify(value));
    for (const key of deleted) values.delete(key);
  }
  return Object.fromEntries(values);
}

export async function executeScript(script: ScriptCall): Promise<AgentToolResult<CodemodeToolDetails>> {
  const startedAt = performance.now();
  const code = script.code.trim().replace(/^```\w*\r?\n([\s\S]*)```$/, "$1");
  const { timeout_ms: timeoutMs, max_output_tokens: tokens = OUTPUT_TOKENS } = optionsOf(code);
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(script.signal ? [script.signal] : [])]);
  setMaxListeners(0, signal);
  const late = new Error(`It was stopped at its limit of ${timeoutMs} ms.`);
  const timer = timeoutMs && setTimeout(() => stop.abort(late), Math.min(timeoutMs, LONGEST_TIMER_MS));

  const calls: CodemodeNestedCall[] = [];
  const outputs: Output[] = [];
  const functions = scriptFunctions(script, calls, signal);
  const models = Object.keys(functions).flatMap((name) => /^models\.(.+)/.exec(name)?.[1] ?? []);
  const setup = JSON.stringify({ tools: callableTools(script).map(summaryOf), stored: storedValues(script), models });
  const ending = await runInThread(
    { code, setup, computeMs: timeoutMs ? Infinity : COMPUTE_MS },
    { signal, print: (output) => outputs.push(output), call: async (name, args) => functions[name]?.(...args) },
  );
  clearTimeout(timer);
  stop.abort();
  for (const call of calls) if (call.status === "running") call.status = "cancelled";

  if (ending.type === "done" && ending.writes.length) {
    const set = Object.fromEntries(ending.writes.flatMap(([key, json]) => (json ? [[key, JSON.parse(json)]] : [])));
    const deleted = ending.writes.flatMap(([key, json]) => (json ? [] : key));
    script.api.appendEntry<CodemodeStoreEntryData>(STORE_ENTRY, { set, delete: deleted });
  }
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const { text, images } = await layOut(script.ctx, outputs);
  const { text: shown, fullOutputPath } = await fitText(script.ctx, text, tokens * 4);
  const heading = `Script ${ending.type === "done" ? "completed" : "failed"} in ${seconds} s`;
  return {
    content: [{ type: "text", text: [heading, shown, errorText(ending)].filter(Boolean).join("\n") }, ...images],
    details: { calls, fullOutputPath },
    isError: ending.type === "failed",
  };
}

function errorText(ending: Ending): string {
  if (ending.type === "done") return "";
  const line = /\bscript:(\d+)/.exec(String(ending.stack))?.[1];
  return `Script error: ${ending.error.slice(0, ERROR_CHARACTERS)}${line ? ` (line ${line})` : ""}`;
}

async function layOut(ctx: ExtensionContext, outputs: Output[]): Promise<{ text: string; images: Content[] }> {
  const texts = outputs.filter(({ type }) => type === "text").length;
  const lines: string[] = [];
  const logged: string[] = [];
  const images: Content[] = [];
  let count = 0;
  for (const { type, text } of outputs) {
    if (type === "console") logged.push(text);
    else if (type === "text") lines.push(texts > 1 ? `==> text ${++count}/${texts} <==\n${text}` : text);
    else {
      const bytes = Buffer.from(text, "base64");
      const mimeType = detectSupportedImageMimeType(bytes);
      if (mimeType) images.push({ type: "image", data: text, mimeType });
      const path = mimeType && (await saveTemporary(ctx, bytes, mimeType.replace("image/", "")));
      lines.push(
        path ? `[Image ${images.length}: ${path}]` : "[An image was left out: it is not PNG, JPEG, GIF or WebP.]",
      );
    }
  }
  if (logged.length) lines.push(`<console_output>\n${logged.join("\n")}\n</console_output>`);
  return { text: lines.join("\n"), images };
}
