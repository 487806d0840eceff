import { fuzzyScore } from "../text/fuzzy.ts";

/** The files of a project, relative to it, with forward slashes. */
export type ListFiles = () => Promise<string[]>;

const RESULTS = 50;
const FRESH_MS = 5000;
/** Paths looked at between two chances for a key to be handled. */
const SLICE = 4000;

interface Entry {
  path: string;
  lower: string;
  nameStart: number;
}

const breathe = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

async function entriesOf(files: string[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  const folders = new Set([""]);
  const add = (path: string): void => {
    const nameStart = path.lastIndexOf("/", path.length - 2) + 1;
    entries.push({ path, lower: path.toLowerCase(), nameStart });
    const folder = path.slice(0, nameStart);
    if (folders.has(folder) || folder === path) return;
    folders.add(folder);
    add(folder);
  };
  for (const [index, file] of files.entries()) {
    if (index % SLICE === SLICE - 1) await breathe();
    add(file);
  }
  return entries;
}

/** A match in the name beats one spread over the path; then short paths win. */
function scoreOf(query: string, { lower, nameStart }: Entry): number {
  const inPath = fuzzyScore(query, lower);
  if (!Number.isFinite(inPath) || (lower === query && query.endsWith("/"))) return inPath + 1000;
  const hidden = lower.startsWith(".") && !query.startsWith(".") ? 5 : 0;
  return (
    Math.min(inPath + 60, fuzzyScore(query, lower, nameStart)) + lower.length / 20 + (query ? 0 : nameStart) + hidden
  );
}

/** Fuzzy search of a project's files and folders. */
export class FileIndex {
  readonly #list: ListFiles;
  #entries?: Promise<Entry[]>;
  #usedAt = 0;
  /** A longer query can only match what the shorter one did. */
  #narrowed?: { query: string; entries: Entry[] };

  constructor(list: ListFiles) {
    this.#list = list;
  }

  async search(typed: string, signal: AbortSignal): Promise<string[]> {
    // A bare `@` starts a new search, which should see the files made since the last.
    if (!this.#entries || !typed || performance.now() - this.#usedAt > FRESH_MS) {
      this.#entries = this.#list().then(entriesOf);
      this.#narrowed = undefined;
    }
    this.#usedAt = performance.now();
    const query = typed.toLowerCase();
    const candidates =
      this.#narrowed && query.startsWith(this.#narrowed.query) ? this.#narrowed.entries : await this.#entries;
    const matching: Entry[] = [];
    let best: { path: string; score: number }[] = [];
    let bar = Number.POSITIVE_INFINITY;
    const trim = (): void => {
      best = best.sort((a, b) => a.score - b.score).slice(0, RESULTS);
      bar = best[RESULTS - 1]?.score ?? bar;
    };
    for (let start = 0; start < candidates.length; start += SLICE) {
      if (start > 0) await breathe();
      if (signal.aborted) return [];
      for (const entry of candidates.slice(start, start + SLICE)) {
        const score = scoreOf(query, entry);
        if (Number.isFinite(score)) matching.push(entry);
        if (score < bar && best.push({ path: entry.path, score }) > 4 * RESULTS) trim();
      }
    }
    this.#narrowed = { query, entries: matching };
    trim();
    return best.map(({ path }) => path);
  }
}
