import { fuzzyScore } from "../text/fuzzy.ts";

/** The files of a project, relative to it, with forward slashes. */
export type ListFiles = () => Promise<string[]>;

const RESULTS = 50;
const FRESH_MS = 5000;
/** Paths looked at between two chances for a key to be handled. */
const SLICE = 10_000;
/** Listing more than this takes long enough to notice, so the last list serves while the next is made. */
const MANY = 20_000;

const breathe = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
const nameStartOf = (path: string): number => path.lastIndexOf("/", path.length - 2) + 1;

function withFolders(files: string[]): string[] {
  const folders = new Set<string>();
  let last = "";
  for (const file of files) {
    // Most files lie beside the one before.
    if (file.startsWith(last) && !file.includes("/", last.length)) continue;
    last = file.slice(0, nameStartOf(file));
    for (let end = last.indexOf("/"); end >= 0; end = last.indexOf("/", end + 1)) folders.add(last.slice(0, end + 1));
  }
  return files.concat([...folders]);
}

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

/** Fuzzy search of a project's files and folders. */
export class FileIndex {
  readonly #list: ListFiles;
  #paths: string[] = [];
  #listing?: Promise<void>;
  #usedAt = Number.NEGATIVE_INFINITY;
  /** A longer query can only match what the shorter one did. */
  #narrowed?: { query: string; matching: string[]; of: string[] };

  constructor(list: ListFiles) {
    this.#list = list;
  }

  async search(typed: string, signal: AbortSignal): Promise<string[]> {
    // A bare `@` starts a new search, which should see the files made since the last.
    if (!typed || performance.now() - this.#usedAt > FRESH_MS) this.#listing ??= this.#relist();
    this.#usedAt = performance.now();
    const listing = this.#listing;
    const early = listing && this.#paths.length > MANY ? await this.#best(typed.toLowerCase(), signal) : [];
    if (early.length > 0) return early;
    await listing;
    return this.#best(typed.toLowerCase(), signal);
  }

  async #relist(): Promise<void> {
    const files = await this.#list().catch(() => []);
    this.#paths = withFolders(files);
    this.#listing = undefined;
  }

  async #best(query: string, signal: AbortSignal): Promise<string[]> {
    const [paths, narrowed] = [this.#paths, this.#narrowed];
    const candidates = narrowed?.of === paths && query.startsWith(narrowed.query) ? narrowed.matching : paths;
    const sieve = sieveOf(query);
    const matching: string[] = [];
    let best: { path: string; score: number }[] = [];
    let bar = Number.POSITIVE_INFINITY;
    const trim = (): void => {
      best = best.sort((a, b) => a.score - b.score).slice(0, RESULTS);
      bar = best[RESULTS - 1]?.score ?? bar;
    };
    for (let start = 0; start < candidates.length; start += SLICE) {
      // Keys that came together have each started a search, and only the last is worth doing.
      if (candidates.length > SLICE) await breathe();
      if (signal.aborted) return [];
      for (const path of candidates.slice(start, start + SLICE)) {
        if (!sieve.test(path)) continue;
        matching.push(path);
        const score = scoreOf(query, path);
        if (score < bar && best.push({ path, score }) > 4 * RESULTS) trim();
      }
    }
    this.#narrowed = { query, matching, of: paths };
    trim();
    return best.map(({ path }) => path);
  }
}
