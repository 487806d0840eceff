export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;

export interface TruncationOptions {
  maxLines?: number;
  maxBytes?: number;
}

export interface TruncationResult extends Required<TruncationOptions> {
  content: string;
  truncated: boolean;
  truncatedBy: "lines" | "bytes" | null;
  totalLines: number;
  totalBytes: number;
  outputLines: number;
  outputBytes: number;
  /** `truncateTail` kept only the end of a line that is too long by itself. */
  lastLinePartial: boolean;
  /** `truncateHead` kept nothing, because the first line is too long by itself. */
  firstLineExceedsLimit: boolean;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / 1024 ** 2).toFixed(1)}MB`;
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function countLines(text: string): number {
  return countNewlines(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

/** The first whole lines that fit both limits. */
export function truncateHead(content: string, options?: TruncationOptions): TruncationResult {
  return truncate(content, "head", options);
}

/** The last whole lines that fit both limits, or the end of the last line if it is too long by itself. */
export function truncateTail(content: string, options?: TruncationOptions): TruncationResult {
  return truncate(content, "tail", options);
}

function truncate(content: string, end: "head" | "tail", options: TruncationOptions = {}): TruncationResult {
  const { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = options;
  const totalLines = countLines(content);
  const totalBytes = Buffer.byteLength(content);
  const whole: TruncationResult = {
    content,
    truncated: false,
    truncatedBy: null,
    totalLines,
    totalBytes,
    outputLines: totalLines,
    outputBytes: totalBytes,
    lastLinePartial: false,
    firstLineExceedsLimit: false,
    maxLines,
    maxBytes,
  };
  if (totalLines <= maxLines && totalBytes <= maxBytes) return whole;

  // A character takes at least a byte, so nothing beyond this window can fit.
  const body = content.endsWith("\n") ? content.slice(0, -1) : content;
  const window = end === "head" ? body.slice(0, maxBytes + 1) : body.slice(-maxBytes - 1);
  const lines = end === "head" ? window.split("\n") : window.split("\n").reverse();
  const kept: string[] = [];
  let bytes = -1;
  for (const line of lines) {
    bytes += Buffer.byteLength(line) + 1;
    if (kept.length >= maxLines || bytes > maxBytes) break;
    kept.push(line);
  }
  const truncatedBy = kept.length >= maxLines ? "lines" : "bytes";
  const lastLinePartial = end === "tail" && bytes > maxBytes && truncatedBy === "bytes" && !kept.some(Boolean);
  if (lastLinePartial) kept.push(lastBytes(lines[kept.length] ?? "", maxBytes - kept.length));
  const text = (end === "head" ? kept : kept.reverse()).join("\n");
  return {
    ...whole,
    content: text,
    truncated: true,
    truncatedBy,
    outputLines: kept.length,
    outputBytes: Buffer.byteLength(text),
    lastLinePartial,
    firstLineExceedsLimit: end === "head" && truncatedBy === "bytes" && kept.length === 0,
  };
}

function lastBytes(text: string, count: number): string {
  const bytes = Buffer.from(text);
  return bytes.toString("utf8", Math.max(0, bytes.length - count)).replace(/^\ufffd+/, "");
}

export function truncateLine(line: string, maxChars = 500): { text: string; wasTruncated: boolean } {
  if (line.length <= maxChars) return { text: line, wasTruncated: false };
  return { text: `${line.slice(0, maxChars).replace(/[\ud800-\udbff]$/, "")}... [truncated]`, wasTruncated: true };
}
