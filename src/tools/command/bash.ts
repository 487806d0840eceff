import type { AgentToolResult } from "../../protocol/tools.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../definitions.ts";
import type { ToolHost } from "../host.ts";
import { textResult } from "../result.ts";
import { countLines, DEFAULT_MAX_BYTES, formatSize, truncateTail } from "../truncate.ts";
import type { BashToolDetails, BashToolInput, ToolCallContext } from "../types.ts";
import { Capture } from "./capture.ts";
import { type Ending, MAX_OUTPUT_BYTES, runCommand, saveOutput } from "./run.ts";

const UPDATE_MS = 100;

export async function bash(
  { command, timeout }: BashToolInput,
  { host, signal, onUpdate }: ToolCallContext,
): Promise<AgentToolResult<BashToolDetails | undefined>> {
  const seconds = timeout && timeout > 0 ? timeout : DEFAULT_TIMEOUT_SECONDS;
  const capture = new Capture();
  let pending: NodeJS.Timeout | undefined;
  function update(): void {
    pending = undefined;
    onUpdate?.(textResult(truncateTail(capture.recent(DEFAULT_MAX_BYTES)).content, {}));
  }
  function onData(): void {
    pending ??= setTimeout(update, UPDATE_MS);
  }
  onUpdate?.({ content: [], details: undefined });
  const ending = await runCommand(command, host, { capture, seconds, signal, onData }).finally(() =>
    clearTimeout(pending),
  );

  const { text, details } = await shorten(capture, host);
  const failure = failureOf(ending, seconds);
  if (!failure) return textResult(text || "(no output)", details);
  return { ...textResult(text ? `${text.replace(/\n$/, "")}\n\n${failure}` : failure, details), isError: true };
}

async function shorten(capture: Capture, host: ToolHost): Promise<{ text: string; details?: BashToolDetails }> {
  const text = capture.text();
  const tail = truncateTail(text);
  if (!tail.truncated) return { text };
  const { foldOutput } = await import("./fold.ts");
  // Room for many failures, and still under half of what simply keeping the end would cost.
  const content = foldOutput(text, Math.max(1500, tail.content.length * 0.44));
  const saved = await saveOutput(text, host);
  const size = capture.whole
    ? `${tail.totalLines} lines (${formatSize(tail.totalBytes)})`
    : formatSize(capture.totalBytes);
  const where = saved.fullOutputPath
    ? `${capture.whole ? "Full output" : "Its start and end are in"}: ${saved.fullOutputPath}`
    : `It could not be saved: ${saved.fullOutputError}`;
  const truncation = { ...tail, content, outputLines: countLines(content), outputBytes: Buffer.byteLength(content) };
  return { text: `${content}\n\n[Shortened from ${size}. ${where}]`, details: { truncation, ...saved } };
}

function failureOf(ending: Ending, seconds: number): string | undefined {
  if ("exitCode" in ending) return ending.exitCode === 0 ? undefined : `Command exited with code ${ending.exitCode}`;
  return {
    abort: "Command aborted",
    timeout: `Command timed out after ${seconds} seconds. Give it a larger timeout, or run it in the background.`,
    flood: `Command stopped after printing ${formatSize(MAX_OUTPUT_BYTES)}. Send its output to a file, or filter it.`,
  }[ending.stopped];
}
