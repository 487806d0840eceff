// A project's file of hashed secrets: a random key on the first line, then one needle on each.
// Lines are appended, so that processes need no lock. If two start the file at once, the first key counts.
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataDir } from "../../disk/paths.ts";
import { readText, writeAtomically } from "../../disk/text-file.ts";
import { shortHash } from "../../util/short-hash.ts";
import { infoOf, namesIn } from "../look.ts";

export interface HashedNeedle {
  hash: string;
  /** 16 bits that are made from its first sample, to find the few places that are worth hashing. */
  tag: number;
  length: number;
  lead: number;
}

export interface HashFile {
  key: string;
  /** The oldest first. */
  needles: HashedNeedle[];
}

const MOST_NEEDLES = 2000;
const MOST_PROJECTS = 1000;
const KEY = /^[\da-f]{32}(?=\n)/;
const LINE = /^([\da-f]{32}) (\d+) (\d+) (\d+)(?=\n)/gm;

export const keyedHash = (key: string, text: string): string =>
  process
    .getBuiltinModule("node:crypto")
    .hash("sha256", key + text)
    .slice(0, 32);

/** Two projects that share a file by chance only mask more. */
export const hashFileOf = (project: string): string => join(dataDir(), "secrets", shortHash(project));

export function readHashFile(path: string): HashFile | undefined {
  const text = readText(path) ?? "";
  const key = KEY.exec(text)?.[0];
  if (!key) return undefined;
  const needles = Array.from(text.matchAll(LINE), ([, hash = "", tag, length, lead]) => ({
    hash,
    tag: Number(tag),
    length: Number(length),
    lead: Number(lead),
  }));
  return { key, needles };
}

export function createHashFile(path: string): HashFile | undefined {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  dropOldest(folder);
  const line = `${process.getBuiltinModule("node:crypto").randomBytes(16).toString("hex")}\n`;
  appendFileSync(path, line, { mode: 0o600 });
  // Without its key, a damaged file is of no use.
  if (!readHashFile(path)) writeAtomically(path, line);
  return readHashFile(path);
}

export function addToHashFile(path: string, { key, needles }: HashFile, added: HashedNeedle[]): void {
  const linesOf = (some: HashedNeedle[]): string =>
    some.map(({ hash, tag, length, lead }) => `${hash} ${tag} ${length} ${lead}\n`).join("");
  // The first line break ends a line that a full disk cut short.
  if (needles.length + added.length <= MOST_NEEDLES) appendFileSync(path, `\n${linesOf(added)}`, { mode: 0o600 });
  else writeAtomically(path, `${key}\n${linesOf([...needles, ...added].slice(-MOST_NEEDLES))}`);
}

/** A server may see any number of projects. */
function dropOldest(folder: string): void {
  const names = namesIn(folder);
  if (names.length < MOST_PROJECTS) return;
  const files = names.map((name) => ({ path: join(folder, name), at: infoOf(join(folder, name))?.mtimeMs ?? 0 }));
  for (const { path } of files.sort((a, b) => b.at - a.at).slice(MOST_PROJECTS * 0.9)) rmSync(path, { force: true });
}
