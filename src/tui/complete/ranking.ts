import { fuzzyScore } from "../text/fuzzy.ts";

const RESULTS = 50;
/** Paths looked at between two chances for a key to be handled. */
const SLICE = 10_000;

export const nameStartOf = (path: string): number => path.lastIndexOf("/", path.length - 2) + 1;

/** A match in the name beats one spread over the path; then short paths win. */
function scoreOf(query: string, path: string): number {
  const lower = path.toLowerCase();
  const nameStart = nameStartOf(lower);
  const inPath = fuzzyScore(query, lower);
  if (lower === query && query.endsWith("/")) return inPath + 1000;
  const hidden = lower.startsWith(".") && !query.startsWith(".") ? 5 : 0;
  return (
    Math.min(inPath + 60, fuzzyScore(query, lower, nameStart)) + lower.length / 20 + (query ? 0 : nameStart) + hidden
  );
}

/** Whether a path has these letters in order. It is much quicker than scoring, and never backtracks far. */
function sieveOf(query: string): RegExp {
  const letters = query.split("").map((letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return new RegExp(`^${letters.map((letter) => `[^${letter}]*${letter}`).join("")}`, "i");
}

/** The best matches for a query, in a list of paths that may still be growing. */
export class Ranking {
  readonly query: string;
  readonly matching: string[] = [];
  readonly #sieve: RegExp;
  #best: { path: string; score: number }[] = [];
  #bar = Number.POSITIVE_INFINITY;
  #read = 0;

  constructor(query: string) {
    this.query = query;
    this.#sieve = sieveOf(query);
  }

  /** Goes on from where the last call ended. */
  async read(paths: string[], signal: AbortSignal): Promise<string[]> {
    while (this.#read < paths.length) {
      // Keys that came together have each started a search, and only the last is worth doing.
      if (paths.length > SLICE) await new Promise(setImmediate);
      if (signal.aborted) return [];
      const slice = paths.slice(this.#read, this.#read + SLICE);
      this.#read += slice.length;
      for (const path of slice) if (this.#sieve.test(path)) this.#add(path);
    }
    this.#trim();
    return this.#best.map(({ path }) => path);
  }

  #add(path: string): void {
    this.matching.push(path);
    const score = scoreOf(this.query, path);
    if (score < this.#bar && this.#best.push({ path, score }) > 4 * RESULTS) this.#trim();
  }

  #trim(): void {
    this.#best = this.#best.sort((a, b) => a.score - b.score).slice(0, RESULTS);
    this.#bar = this.#best[RESULTS - 1]?.score ?? this.#bar;
  }
}
