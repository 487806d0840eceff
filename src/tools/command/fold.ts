import { counted } from "../../protocol/text.ts";
import { foldRuns, type Row } from "./like-lines.ts";
import { isNotable, LOCATION } from "./line-kinds.ts";

/** What it costs to say that lines were left out. */
const GAP_COST = 32;
/** Lower ranks are kept first. */
const RANK = { edge: 0, failure: 1, location: 1.5, context: 3, notable: 12, flood: 15, filler: 20 };
/** Lines that tell of nothing but the start and the end may fill only this much of the budget. */
const FILLER_SHARE = 0.3;
/** A message that comes more often than this must not crowd out one that comes once. */
const FLOOD = 150;
/** These get their context even when there are too many failures for all to have it. */
const FIRST_FAILURES = 4;

/** Shortens output to about `budget` characters. Keeps the start, the end and the failures with their context. */
export function foldOutput(text: string, budget: number): string {
  const rows = foldRuns(text, budget);
  const fits = rows.reduce((size, row) => size + row.text.length + 1, 0) <= budget;
  return render(rows, fits ? new Set(rows.keys()) : choose(rows, rank(rows), budget));
}

function rank(rows: Row[]): number[] {
  const ranks = rows.map((_, index) => {
    const fromEdge = Math.min(index * 3, rows.length - 1 - index);
    return fromEdge < 10 ? RANK.edge : fromEdge < 25 ? RANK.context + 3 : RANK.filler + fromEdge;
  });
  const lower = (index: number, to: number): void => {
    if (to < (ranks[index] ?? 0)) ranks[index] = to;
  };
  const timesSeen = new Map<string, number>();
  let failures = 0;

  for (const [index, { text, failure }] of rows.entries()) {
    if (!failure && !isNotable(text)) continue;
    const message = text.replace(/\d+/g, "0");
    const times = timesSeen.get(message) ?? 0;
    timesSeen.set(message, times + 1);
    if (!failure) {
      if (times < 2) lower(index, RANK.notable);
      continue;
    }
    const delay = times / FLOOD;
    lower(index, times < FLOOD ? RANK.failure + delay : RANK.flood);
    if (times >= FLOOD) continue;
    const context = failures++ < FIRST_FAILURES ? RANK.failure : RANK.context + delay * 8;
    let locations = 0;
    for (let step = 1; step <= 25; step++) {
      if (step <= 15) lower(index + step, context + step / 5);
      if (step <= 4) lower(index - step, context + step / 2);
      for (const near of step <= 6 ? [index + step, index - step] : [index + step]) {
        if (locations < 3 && LOCATION.test(rows[near]?.text ?? "")) lower(near, RANK.location + delay + locations++);
      }
    }
  }
  return ranks;
}

function choose(rows: Row[], ranks: number[], budget: number): Set<number> {
  const kept = new Set<number>();
  let size = GAP_COST;
  const rankOf = (index: number): number => ranks[index] ?? RANK.filler;
  for (const index of [...rows.keys()].sort((a, b) => rankOf(a) - rankOf(b))) {
    // A row opens a gap, extends a kept passage, or closes a gap.
    const newGaps = 1 - Number(kept.has(index - 1)) - Number(kept.has(index + 1));
    const grown = size + (rows[index]?.text.length ?? 0) + 1 + newGaps * GAP_COST;
    if (rankOf(index) >= RANK.filler && grown > budget * FILLER_SHARE) break;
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
