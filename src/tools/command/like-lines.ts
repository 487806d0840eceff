import { countLines } from "../truncate.ts";
import { isFailure, isSuccess, shapeOf } from "./line-kinds.ts";

/** One line, or a count that stands for a run of like lines. */
export interface Row {
  text: string;
  /** The number of its first line. */
  line: number;
  lines: number;
  failure: boolean;
}

const MAX_LINE = 400;
const SHORTEST_RUN = 8;
/** A run may be of blocks, such as the few lines that a test runner prints for each test. */
const LONGEST_BLOCK = 6;
/** So many lines are never folded: at the start, at the end, and in the details of a failure. */
const KEPT = { start: 10, end: 20, afterFailure: 20 };

/** Replaces the inside of each run of like lines with a count, and clips long lines. */
export function foldRuns(text: string, budget: number): Row[] {
  const rows: Row[] = [];
  const run: Row[] = [];
  let runLength = 0;
  function endRun(): void {
    const [first, last] = [run[0], run.at(-1)];
    if (runLength < SHORTEST_RUN || !first || !last) rows.push(...run);
    else {
      const lines = runLength - 1;
      rows.push({ text: `[… ${lines} similar lines …]`, line: first.line, lines, failure: false }, last);
    }
    run.length = 0;
    runLength = 0;
  }

  const total = countLines(text);
  const recentShapes: string[] = [];
  let detailsEnd = 0;
  let previous: string | undefined;
  let shown = "";
  let failure = false;
  for (let at = 0, line = 1; at < text.length; line++) {
    const end = text.indexOf("\n", at) + 1 || text.length + 1;
    const whole = text.slice(at, end - 1);
    let repeats = whole === previous;
    if (!repeats) {
      // Output that is one huge line, such as minified JSON, deserves more room than a line among many.
      shown = clipped(whole, Math.max(MAX_LINE, Math.floor((budget / 2) * (whole.length / text.length))));
      failure = isFailure(shown);
      if (failure) detailsEnd = line + KEPT.afterFailure;
      else if (line <= detailsEnd && isSuccess(shown)) detailsEnd = 0;
      const shape = shapeOf(shown);
      repeats = line > detailsEnd && recentShapes.includes(shape);
      recentShapes[line % LONGEST_BLOCK] = shape;
    }
    const row = { text: shown, line, lines: 1, failure };
    if (repeats && line > KEPT.start && line <= total - KEPT.end) {
      // A long run needs only its first and its last line.
      run[Math.min(runLength++, SHORTEST_RUN - 1)] = row;
    } else {
      endRun();
      rows.push(row);
    }
    previous = whole;
    at = end;
  }
  return rows;
}

function clipped(line: string, length: number): string {
  if (line.length <= length + 40) return line;
  const [start, end] = [line.slice(0, length * 0.7), line.slice(-length * 0.3)];
  return `${start}[… ${line.length - start.length - end.length} characters …]${end}`.toWellFormed();
}
