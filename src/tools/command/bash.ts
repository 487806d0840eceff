import type { AgentToolResult } from "../../protocol/tools.ts";
import { deferred } from "../../util/deferred.ts";
import { counted } from "../../util/text.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../definitions.ts";
import type { ToolHost } from "../host.ts";
import { textResult } from "../result.ts";
import { countLines, DEFAULT_MAX_BYTES, formatSize, truncateTail } from "../truncate.ts";
import type { BashToolDetails, BashToolInput, ToolCallContext } from "../types.ts";
import { Capture, endOf } from "./capture.ts";
import { type Ending, MAX_OUTPUT_BYTES, runCommand, saveOutput } from "./run.ts";

const UPDATE_MS = 100;
/** Programs that call the tool get more of the output than the model does. */
const STRUCTURED_BYTES = 1024 ** 2;

export async function bash(
  { command, timeout, unsandboxed }: BashToolInput,
  { host, signal, onUpdate }: ToolCallContext,
): Promise<AgentToolResult<BashToolDetails | undefined>> {
  const seconds = timeout && timeout > 0 ? timeout : DEFAULT_TIMEOUT_SECONDS;
  const capture = new Capture(host.environment);
  const startedAt = Date.now();
  let pending: NodeJS.Timeout | undefined;
  function update(): void {
    pending = undefined;
    onUpdate?.(textResult(truncateTail(capture.recent(DEFAULT_MAX_BYTES)).content, {}));
  }
  function onData(): void {
    pending ??= setTimeout(update, UPDATE_MS);
  }
  let backgroundNote: string | undefined;
  function onBackground(note: string): void {
    backgroundNote = note;
  }
  onUpdate?.({ content: [], details: undefined });
  const ending = await runCommand(command, host, {
    capture,
    seconds,
    signal,
    unsandboxed,
    onData,
    onBackground,
  }).finally(() => clearTimeout(pending));

  const output = capture.finish();
  const { text, details } = await shorten(output, capture, host);
  const truncated = output.length > STRUCTURED_BYTES;
  const forPrograms = truncated ? bothEnds(output, STRUCTURED_BYTES / 2) : Buffer.from(output);
  capture.release();
  const failure = failureOf(ending, seconds);
  const last = failure ?? (backgroundNote && `[${backgroundNote}]`);
  const shown = [last ? text.replace(/\n$/, "") : text, last].filter(Boolean).join("\n\n");
  const result = { ...textResult(shown || "(no output)", details), ...(failure && { isError: true }) };
  if (backgroundNote) return { ...result, details: { ...details, isInBackground: true } };
  if (!("exitCode" in ending)) return result;
  const facts = {
    truncated,
    ...(truncated && details?.fullOutputPath && { full_output_path: details.fullOutputPath }),
    exit_code: ending.exitCode,
    wall_time_seconds: Math.round((Date.now() - startedAt) / 100) / 10,
  };
  const structured = () => ({ output: forPrograms.toString(), ...facts });
  // Long output is decoded and masked again only if a program asks for it.
  return {
    ...result,
    structuredContent: details ? deferred(["output", ...Object.keys(facts)], structured) : structured(),
  };
}

/** So many bytes from each end, in whole characters. A mark beyond ASCII would double the size in memory. */
function bothEnds(output: Buffer, bytes: number): Buffer {
  const boundary = (at: number): number => ((output[at] as number) >> 6 === 0b10 ? boundary(at - 1) : at);
  const mark = Buffer.from("\n[...]\n");
  return Buffer.concat([output.subarray(0, boundary(bytes)), mark, output.subarray(boundary(output.length - bytes))]);
}

async function shorten(
  output: Buffer,
  capture: Capture,
  host: ToolHost,
): Promise<{ text: string; details?: BashToolDetails }> {
  const end = truncateTail(endOf(output));
  if (!end.truncated) return { text: end.content };
  const { shortenBytes } = await import("../shorten/shorten.ts");
  const { text: content, notes, totalLines } = shortenBytes(output);
  const tail = { ...end, totalLines, totalBytes: output.length };
  const saved = await saveOutput(output, host);
  const size = capture.whole
    ? `${counted(tail.totalLines, "line")} (${formatSize(tail.totalBytes)})`
    : formatSize(capture.totalBytes);
  const what = capture.whole
    ? "For a marked gap, read from its first line or grep the full output"
    : "Too long to keep whole; to have it all, redirect it to a file. Its start and end";
  const where = saved.fullOutputPath
    ? `${what}: ${saved.fullOutputPath}`
    : `It could not be saved: ${saved.fullOutputError}`;
  const truncation = { ...tail, content, outputLines: countLines(content), outputBytes: Buffer.byteLength(content) };
  const note = [`Shortened from ${size}.`, ...notes, where].join(" ");
  return { text: `${content}\n\n[${note}]`, details: { truncation, ...saved } };
}

function failureOf(ending: Ending, seconds: number): string | undefined {
  if ("exitCode" in ending) return ending.exitCode === 0 ? undefined : `Command exited with code ${ending.exitCode}`;
  return {
    abort: "Command aborted",
    timeout: `Command timed out after ${seconds} seconds. Give it a larger timeout, or run it in the background.`,
    flood: `Command stopped after printing ${formatSize(MAX_OUTPUT_BYTES)}. Send its output to a file, or filter it.`,
  }[ending.stopped];
}
