import type { AgentToolResult } from "../../protocol/tools.ts";
import { counted } from "../../util/text.ts";
import type { ToolHost } from "../host.ts";
import { textResult } from "../result.ts";
import type { ToolCallContext, WriteToolDetails, WriteToolInput } from "../types.ts";
import { generateDiffString } from "./diff.ts";
import { decode, encodingOf, forDiff, looksBinary } from "./encoding.ts";
import { inFormOf, lossOf } from "./form.ts";
import { beforeChange, type Located, placeOf, requireRegularFile, tryLocate } from "./locate.ts";
import { withFileMutationQueue } from "./queue.ts";
import { knowledgeOf, markSeen, SMALL_FILE_BYTES } from "./seen.ts";

export async function write(
  { path: typed, content }: WriteToolInput,
  { host, signal }: ToolCallContext,
): Promise<AgentToolResult<WriteToolDetails>> {
  if (/[\\/]$|^$/.test(typed)) throw new Error(`"${typed}" names no file. Folders are made with the files in them.`);
  const target = await beforeChange(targetOf(typed, host));
  return withFileMutationQueue(target, async () => {
    const info = await host.environment.stat(target);
    const old = info && (await replaceable(typed, { path: target, info }, host));
    const bytes = old?.length ? inFormOf(old, content, typed) : Buffer.from(content);
    // Only the start of a large file was looked at.
    if (info && info.size > SMALL_FILE_BYTES && content.includes("\ufffd")) throw lossOf(typed, "\ufffd");
    signal?.throwIfAborted();
    await host.environment.writeFile(target, bytes);
    markSeen(host, await host.environment.stat(target), bytes);
    const details = old?.length && info && info.size <= SMALL_FILE_BYTES ? describe(old, content) : undefined;
    return textResult(`Wrote ${counted(bytes.length, "byte")} to ${typed}.`, details);
  });
}

/** What was overwritten is gone afterwards, so the result keeps the diff for whoever shows the session later. */
function describe(old: Buffer, content: string): WriteToolDetails {
  const before = decode(old, encodingOf(old));
  if (looksBinary(before) || content.length > SMALL_FILE_BYTES) return undefined;
  return generateDiffString(forDiff(before), forDiff(content));
}

/** A leading @ is part of the name, as in `@types`: to take it for a mention could overwrite another file. */
async function targetOf(typed: string, host: ToolHost): Promise<string> {
  const found = await tryLocate(typed.startsWith("@") ? `./${typed}` : typed, host);
  return found?.path ?? placeOf(typed, host);
}

/** Refuses to replace what the model has not seen. Gives the file's content, or the start of a large one. */
async function replaceable(typed: string, { path, info }: Located, host: ToolHost): Promise<Buffer | undefined> {
  requireRegularFile(typed, info);
  if (info.size === 0) return undefined;
  const whole = info.size <= SMALL_FILE_BYTES ? await host.environment.readFile(path) : undefined;
  const knowledge = host.conversation?.canRead() ? await knowledgeOf(host, info, whole) : "current";
  if (knowledge !== "current") {
    const cause = knowledge === "stale" ? "has changed since you last saw it" : "exists and you have not seen it";
    throw new Error(`${typed} ${cause}: read it first. Nothing was written.`);
  }
  if (whole) return whole;
  for await (const chunk of host.environment.readChunks(path)) {
    // Ending at a line's end, on an even length, leaves no character cut in two.
    const start = Buffer.from(chunk);
    return start.subarray(0, (start.lastIndexOf("\n") + 1) & ~1);
  }
  return undefined;
}
