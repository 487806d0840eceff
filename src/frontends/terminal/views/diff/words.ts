import { diffArrays } from "diff";

export type Span = [start: number, end: number];

/** Lines that share less than this are different lines, not one line changed. */
const LIKENESS = 0.45;
const LOOK_AHEAD = 12;
const LONGEST_LINE = 1000;

const wordsOf = (line: string): string[] =>
  line.length > LONGEST_LINE ? [] : (line.match(/[\w\xc0-\u1fff]+|\s+|./gsu) ?? []);

function likeness(a: string[], b: string[]): number {
  const weight = (words: string[]): number => words.reduce((sum, word) => sum + word.trim().length, 0);
  const shared = (words: string[], other: string[]): number => weight(words.filter((word) => other.includes(word)));
  return (shared(a, b) + shared(b, a)) / (weight(a) + weight(b) || 1);
}

/** Which added line each removed line became, if any, keeping their order. */
export function pairLines(removed: string[], added: string[]): [number, number][] {
  const [before, after] = [removed.map(wordsOf), added.map(wordsOf)];
  const pairs: [number, number][] = [];
  let next = 0;
  before.forEach((words, index) => {
    const scores = after.slice(next, next + LOOK_AHEAD).map((candidate) => likeness(words, candidate));
    const best = Math.max(0, ...scores);
    const match = next + scores.indexOf(best);
    const rivals = before.slice(index + 1, index + LOOK_AHEAD);
    if (best < LIKENESS || rivals.some((rival) => likeness(rival, after[match] ?? []) > best + 0.15)) return;
    pairs.push([index, match]);
    next = match + 1;
  });
  return pairs;
}

/** The changed words of a line before and after. Neighbours with only a space between them make one span. */
export function changedWords(before: string, after: string): [Span[], Span[]] {
  const parts = diffArrays(wordsOf(before), wordsOf(after));
  const spansIn = (line: string, own: "removed" | "added"): Span[] => {
    const spans: Span[] = [];
    let at = 0;
    for (const part of parts) {
      if ((part.added || part.removed) && !part[own]) continue;
      const end = at + part.value.join("").length;
      const last = spans.at(-1);
      if (part[own] && last && !line.slice(last[1], at).trim()) last[1] = end;
      else if (part[own]) spans.push([at, end]);
      at = end;
    }
    return spans;
  };
  return [spansIn(before, "removed"), spansIn(after, "added")];
}
