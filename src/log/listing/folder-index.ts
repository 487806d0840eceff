import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { cacheDir, getAgentDir } from "../../disk/paths.ts";
import { writeAtomically } from "../../disk/text-file.ts";
import { sessionFilesIn } from "../jsonl/paths.ts";
import { readBytes } from "../jsonl/read.ts";

/** One kind of fact about session files: a small value for each, and optionally a long text that is decoded on demand. */
export interface IndexKind<Value> {
  /** Names the cache's folder. Its number goes up whenever `read` changes. */
  name: string;
  read(path: string): { value: Value; text?: string } | undefined;
}

export interface Indexed<Value> {
  path: string;
  value: Value;
  text: () => string;
}

/** A file's name, size and time of change; its value, or `null` if it is no session; the bytes in its text. */
type Row<Value> = [name: string, size: number, changed: number, value: Value | null, textBytes: number];
type Cached<Value> = { row: Row<Value>; texts: Buffer; start: number };

/** The one folder given, or else the folder of every project. */
export function sessionFolders(dir?: string): string[] {
  if (dir) return [dir];
  const root = join(getAgentDir(), "sessions");
  if (!existsSync(root)) return [];
  const folders = readdirSync(root).map((name) => join(root, name));
  return folders.filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory());
}

function cachePathOf(dir: string, kind: IndexKind<unknown>): string {
  const hash = [...dir].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0);
  return join(cacheDir(), kind.name, `${basename(dir).slice(-60)}${hash.toString(36)}`);
}

/** A cache holds what was said, so it must not outlive its folder. Those of the `listed` folders are up to date. */
export function dropOrphanedCaches(kind: IndexKind<unknown>, listed: string[]): void {
  const current = new Set(listed.map((dir) => cachePathOf(dir, kind)));
  const root = join(cacheDir(), kind.name);
  try {
    for (const path of readdirSync(root).map((name) => join(root, name))) {
      if (current.has(path)) continue;
      const dir = /^\{"dir":("(?:[^"\\]|\\.)*")/.exec(readBytes(path, 0, 8192).toString())?.[1];
      if (dir && !existsSync(JSON.parse(dir))) rmSync(path);
    }
  } catch {
    // There is no cache yet, or another process is tidying it.
  }
}

/** The cache is one line of JSON with the folder and its rows, and then the texts, end to end. */
function readCache<Value>(path: string, dir: string): Map<string, Cached<Value>> {
  const cached = new Map<string, Cached<Value>>();
  try {
    const texts = readFileSync(path);
    let start = texts.indexOf(10) + 1;
    const head: { dir: string; rows: Row<Value>[] } = JSON.parse(texts.toString("utf8", 0, start));
    for (const row of head.rows) {
      cached.set(row[0], { row, texts, start });
      start += row[4];
    }
    if (head.dir !== dir || start !== texts.length) cached.clear();
  } catch {
    cached.clear();
  }
  return cached;
}

const textBytes = ({ row, texts, start }: Cached<unknown>): Buffer => texts.subarray(start, start + row[4]);

function writeCache(path: string, dir: string, items: Cached<unknown>[]): void {
  const head = `${JSON.stringify({ dir, rows: items.map(({ row }) => row) })}\n`;
  try {
    writeAtomically(path, Buffer.concat([Buffer.from(head), ...items.map(textBytes)]));
  } catch {
    // Without a cache the next listing is slower, and as right.
  }
}

function readOrSkip<Value>(kind: IndexKind<Value>, path: string): ReturnType<IndexKind<Value>["read"]> {
  try {
    return kind.read(path);
  } catch {
    return undefined;
  }
}

/** Facts about each session file in `dir`. Only files that changed since the last call are read. */
export async function indexFolder<Value>(
  dir: string,
  kind: IndexKind<Value>,
  signal?: AbortSignal,
): Promise<Indexed<Value>[]> {
  const cachePath = cachePathOf(dir, kind);
  const cached = readCache<Value>(cachePath, dir);
  const prefix = join(dir, "/");
  const items: Cached<Value>[] = [];
  let reread = 0;
  for (const path of sessionFilesIn(dir)) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) continue;
    const name = path.slice(prefix.length);
    const known = cached.get(name);
    if (known?.row[1] === stats.size && known.row[2] === stats.ctimeMs) {
      items.push(known);
      continue;
    }
    // A first listing can take seconds; keys and timers go on working meanwhile.
    if (++reread % 16 === 0) await new Promise(setImmediate);
    signal?.throwIfAborted();
    const { value = null, text = "" } = readOrSkip(kind, path) ?? {};
    const texts = Buffer.from(text);
    items.push({ row: [name, stats.size, stats.ctimeMs, value, texts.length], texts, start: 0 });
  }
  if (reread > 0 || items.length !== cached.size) writeCache(cachePath, dir, items);
  return items.flatMap((item) => {
    const value = item.row[3];
    return value === null ? [] : { path: prefix + item.row[0], value, text: () => textBytes(item).toString() };
  });
}
