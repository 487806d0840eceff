import type { AgentToolResult } from "../../protocol/tools.ts";
import { counted } from "../../util/text.ts";
import { textResult } from "../result.ts";
import { formatSize } from "../truncate.ts";
import type { EditToolDetails, EditToolInput, ToolCallContext } from "../types.ts";
import { applyEdits } from "./apply-edits.ts";
import { describeChange } from "./diff.ts";
import { decode, encode, encodingOf, looksBinary, unstorable } from "./encoding.ts";
import { beforeChange, locate, requireRegularFile } from "./locate.ts";
import { withFileMutationQueue } from "./queue.ts";
import { followEdit } from "./seen.ts";

const MAX_EDIT_BYTES = 32 * 1024 ** 2;
const ENCODING_NAMES: Record<string, string> = { unknown: "which is not valid UTF-8", latin1: "Latin-1" };

export async function edit(
  { path: typed, edits }: EditToolInput,
  { host, signal }: ToolCallContext,
): Promise<AgentToolResult<EditToolDetails>> {
  if (edits.length === 0) throw new Error("edits is empty: give at least one oldText and newText.");
  const { environment } = host;
  return withFileMutationQueue((await beforeChange(locate(typed, host))).path, async () => {
    const { path, info } = await locate(typed, host);
    requireRegularFile(typed, info);
    if (info.size > MAX_EDIT_BYTES) {
      const sizes = `${formatSize(info.size)}; the limit is ${formatSize(MAX_EDIT_BYTES)}`;
      throw new Error(`${typed} is too large to edit (${sizes}). Use a command such as sed.`);
    }
    const old = await environment.readFile(path);
    const encoding = encodingOf(old);
    const before = decode(old, encoding);
    if (looksBinary(before) || (encoding !== "utf-8" && before.includes("\0"))) {
      throw new Error(`${typed} is a binary file, which edit does not change.`);
    }
    for (const { newText } of edits) {
      const character = unstorable(newText, encoding);
      if (!character) continue;
      const name = ENCODING_NAMES[encoding] ?? encoding;
      throw new Error(
        `The encoding of ${typed}, ${name}, cannot hold ${JSON.stringify(character)}. Nothing was changed.`,
      );
    }
    const guard = encoding === "latin1" || encoding === "unknown" ? await import("./double-byte.ts") : undefined;
    const onMatch = guard?.matchChecker(old, before, typed);
    const { text: after, kept, count } = applyEdits(before, edits, typed, onMatch);
    const bytes = encode(after, encoding);
    guard?.checkResult(old, bytes, edits, typed);
    const markEdited = await followEdit(host, info, old);
    signal?.throwIfAborted();
    await environment.writeFile(path, bytes);
    markEdited(await environment.stat(path), bytes);
    return textResult(`Made ${counted(count, "edit")} in ${typed}.`, describeChange(typed, before, after, kept));
  });
}
