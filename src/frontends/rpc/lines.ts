/** Room for several of the largest images that providers take. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;

/** A line's JSON value, or why it has none. */
export type Parsed = { record: any; problem?: undefined } | { problem: string };

/** Only LF ends a line: U+2028 and U+2029 may stand in a JSON string. Nothing is read ahead of the caller. */
export async function* readRecords(input: AsyncIterable<Buffer>, limit = MAX_LINE_BYTES): AsyncGenerator<Parsed> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(0x0a, start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      start += piece.length + 1;
      const wasWithinLimit = size <= limit;
      size += piece.length;
      if (size <= limit) pieces.push(piece);
      else if (wasWithinLimit) {
        pieces = [];
        yield { problem: `the line is longer than the limit of ${limit} bytes` };
      }
      if (end < 0) continue;
      const parsed = parse(pieces);
      pieces = [];
      size = 0;
      if (parsed) yield parsed;
    }
  }
  const last = parse(pieces);
  if (last) yield last;
}

function parse(pieces: Buffer[]): Parsed | undefined {
  const line = Buffer.concat(pieces).toString().trim();
  try {
    return line ? { record: JSON.parse(line) } : undefined;
  } catch (error) {
    return { problem: (error as SyntaxError).message };
  }
}
