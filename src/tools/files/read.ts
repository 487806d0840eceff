import { declaredEncoding } from "../../disk/text-file.ts";
import { printable, textOf } from "../../protocol/text.ts";
import type { AgentToolResult } from "../../protocol/tools.ts";
import { detectSupportedImageMimeType } from "../images/mime.ts";
import { textResult } from "../result.ts";
import { DEFAULT_MAX_BYTES, formatSize, truncateHead } from "../truncate.ts";
import type { ReadToolDetails, ReadToolInput, ToolCallContext } from "../types.ts";
import { looksBinary, shownEncoding } from "./encoding.ts";
import { LineWindow } from "./line-window.ts";
import { locate, requireRegularFile } from "./locate.ts";
import { markSeen, SMALL_FILE_BYTES } from "./seen.ts";

type ReadResult = AgentToolResult<ReadToolDetails | undefined>;

/** Lines are counted to the end of files up to this size. In a larger one, reading stops with the last line shown. */
const COUNTED_BYTES = 16 * 1024 ** 2;

export async function read(input: ReadToolInput, { host, signal }: ToolCallContext): Promise<ReadResult> {
  const { path, info } = await locate(input.path, host);
  requireRegularFile(input.path, info);
  const whole = info.size <= SMALL_FILE_BYTES ? await host.environment.readFile(path) : undefined;
  const window = new LineWindow(Math.max(1, Math.floor(input.offset ?? 1)), positive(input.limit));
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let counted = true;

  for await (const chunk of whole ? [whole] : host.environment.readChunks(path)) {
    signal?.throwIfAborted();
    if (!decoder && detectSupportedImageMimeType(chunk)) {
      const { readImage } = await import("../images/read-image.ts");
      const result = await readImage(input.path, { path, info }, host);
      markSeen(host, info, whole);
      return result;
    }
    decoder ??= new TextDecoder(whole ? shownEncoding(whole) : declaredEncoding(chunk));
    window.add(decoder.decode(chunk, { stream: !whole }));
    if (window.full && info.size > COUNTED_BYTES) {
      counted = false;
      break;
    }
  }
  const result = present(input.path, window, counted, info.size);
  markSeen(host, info, whole);
  return result;
}

const positive = (limit = 0): number => (limit >= 1 ? Math.floor(limit) : Number.POSITIVE_INFINITY);

function present(path: string, window: LineWindow, counted: boolean, size: number): ReadResult {
  const { first, lines } = window;
  if (first > Math.max(lines, 1))
    throw new Error(`offset ${first} is past the end of ${path}, which has ${lines} lines.`);
  const binary = looksBinary(window.text);
  const cut = truncateHead(printable(window.text), binary ? { maxBytes: 2048 } : {});
  const notes = binary ? [`This is a binary file of ${formatSize(size)}. Inspect it with a command such as xxd.`] : [];
  if (cut.firstLineExceedsLimit) {
    const start = Buffer.from(printable(window.text)).toString("utf8", 0, cut.maxBytes - 512);
    cut.content = start.replace(/\ufffd$/, "");
    if (!binary) {
      const rest = `sed -n '${first}p' FILE | cut -b ${cut.maxBytes - 511}-${2 * (cut.maxBytes - 512)}`;
      notes.push(`Line ${first} is longer than ${formatSize(DEFAULT_MAX_BYTES)} and was cut. For more of it: ${rest}`);
    }
  }
  const last = first - 1 + Math.max(cut.outputLines, 1);
  if (last < lines || !counted) {
    const total = counted ? lines : `a ${formatSize(size)} file`;
    notes.push(`Lines ${first}-${last} of ${total}. Continue with offset=${last + 1}.`);
  }
  const details = cut.truncated ? { truncation: { ...cut, totalLines: lines - first + 1 } } : undefined;
  const result = textResult(lines === 0 ? "(empty file)" : cut.content, details, notes);
  return { ...result, structuredContent: lines === 0 ? "" : textOf(result.content) };
}
