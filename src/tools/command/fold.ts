import { counted } from "../result.ts";
import { countLines } from "../truncate.ts";
import { isFailure, isNotable, LOCATION, shapeOf } from "./line-kinds.ts";

/** One line, or a run of like lines that a count stands for. */
interface Row {
  text: string;
  /** The number of its first line. */
  line: number;
  lines: number;
  failure: boolean;
  /** Lower ranks are kept first. */
  rank: number;
}

const MAX_LINE = 400;
const SHORTEST_RUN = 5;
/** So many lines at the start and at the end are never folded. */
const EDGE_LINES = { start: 10, end: 20 };
/** What it costs to say that lines were left out. */
const GAP_COST = 32;
const RANK = { edge: 0, failure: 1, location: 2, context: 3, repeatedFailure: 9, notable: 12, filler: 20 };
/** Lines that tell of nothing but the start and the end may fill only this much of the budget. */
const FILLER_SHARE = 0.3;

/** Shortens output to about `budget` characters. Keeps the start, the end and the failures with their context. */
export function foldOutput(text: string, budget: number): string {
  const rows = foldRuns(text, budget);
  if (rows.reduce((size, row) => size + row.text.length + 1, 0) <= budget)
    return rows.map((row) => row.text).join("\n");
  rank(rows);
  return render(rows, choose(rows, budget));
}

function foldRuns(text: string, budget: number): Row[] {
  const rows: Row[] = [];
  let run: Row[] = [];
  let runLength = 0;
  let shape = "";
  let previous: string | undefined;
  const endRun = (): void => {
    const [first, last] = [run[0], run.at(-1)];
    if (runLength < SHORTEST_RUN || !first || !last) rows.push(...run);
    else {
      const lines = runLength - 2;
      const count = { ...first, text: `[… ${lines} similar lines …]`, line: first.line + 1, lines, failure: false };
      rows.push(first, count, last);
    }
    run = [];
    runLength = 0;
  };

  const total = countLines(text);
  let failure = false;
  let shown = "";
  for (let at = 0, line = 1; at < text.length; line++) {
    const end = text.indexOf("\n", at) + 1 || text.length + 1;
    const whole = text.slice(at, end - 1);
    if (whole !== previous) {
      // Output that is one huge line, such as minified JSON, deserves more room than a line among many.
      shown = clipped(whole, Math.max(MAX_LINE, Math.floor((budget / 2) * (whole.length / text.length))));
      failure = isFailure(shown);
      // Failures that differ in anything, if only in a line number, are not alike.
      const next = failure ? shown : shapeOf(shown);
      if (next !== shape) endRun();
      shape = next;
    }
    if (line <= EDGE_LINES.start || line > total - EDGE_LINES.end) endRun();
    run[Math.min(runLength++, SHORTEST_RUN - 1)] = { text: shown, line, lines: 1, failure, rank: Infinity };
    previous = whole;
    at = end;
  }
  endRun();
  return rows;
}

function clipped(line: string, length: number): string {
  if (line.length <= length + 40) return line;
  const [start, end] = [line.slice(0, length * 0.7), line.slice(-length * 0.3)];
  return `${start}[… ${line.length - start.length - end.length} characters …]${end}`.toWellFormed();
}

function rank(rows: Row[]): void {
  const lower = (index: number, to: number): void => {
    const row = rows[index];
    if (row && to < row.rank) row.rank = to;
  };
  const timesSeen = new Map<string, number>();
  const repeats = (key: string): number => {
    const times = timesSeen.get(key) ?? 0;
    timesSeen.set(key, times + 1);
    return times;
  };

  for (const [index, { text, failure }] of rows.entries()) {
    const fromEdge = Math.min(index * 3, rows.length - 1 - index);
    lower(index, fromEdge < 10 ? RANK.edge : fromEdge < 25 ? RANK.context + 3 : RANK.filler + fromEdge);
    if (!failure) {
      if (isNotable(text) && repeats(text.replace(/\d+/g, "0")) < 2) lower(index, RANK.notable);
      continue;
    }
    // A message that comes by the hundred must not crowd out one that comes once.
    const times = repeats(text.replace(/\d+/g, "0"));
    const delay = times < 20 ? times / 20 : RANK.repeatedFailure;
    lower(index, RANK.failure + delay);
    if (times > 200) continue;
    let locations = 0;
    for (let step = 1; step <= 25; step++) {
      if (step <= 12) lower(index + step, RANK.context + delay + step / 2);
      if (step <= 4) lower(index - step, RANK.context + delay + step);
      for (const near of step <= 6 ? [index + step, index - step] : [index + step]) {
        if (locations < 3 && LOCATION.test(rows[near]?.text ?? "")) lower(near, RANK.location + delay + locations++);
      }
    }
  }
}

function choose(rows: Row[], budget: number): Set<number> {
  const kept = new Set<number>();
  let size = GAP_COST;
  const order = rows.map((_, index) => index).sort((a, b) => (rows[a] as Row).rank - (rows[b] as Row).rank);
  for (const index of order) {
    const row = rows[index] as Row;
    // A row opens a gap, extends a kept passage, or closes a gap.
    const newGaps = 1 - Number(kept.has(index - 1)) - Number(kept.has(index + 1));
    const grown = size + row.text.length + 1 + newGaps * GAP_COST;
    if (row.rank >= RANK.filler && grown > budget * FILLER_SHARE) break;
    if (grown > budget) continue;
    kept.add(index);
    size = grown;
  }
  return kept;
}

function render(rows: Row[], kept: Set<number>): string {
  const shown: string[] = [];
  let gap: { line: number; lines: number; failures: number } | undefined;
  const endGap = (): void => {
    if (!gap) return;
    const failures = gap.failures ? `, with ${counted(gap.failures, "failure line")}` : "";
    shown.push(`[… ${counted(gap.lines, "line")} from ${gap.line}${failures} …]`);
    gap = undefined;
  };
  for (const [index, row] of rows.entries()) {
    if (kept.has(index)) {
      endGap();
      shown.push(row.text);
    } else {
      gap ??= { line: row.line, lines: 0, failures: 0 };
      gap.lines += row.lines;
      gap.failures += Number(row.failure);
    }
  }
  endGap();
  return shown.join("\n");
}
