// The files of hashed secrets, with one needle on each line, and the random key that they share.
// Lines are appended, so that processes need no lock. If two write a key at once, the first counts.
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { dataDir } from "../../disk/paths.ts";
import { readText, writeAtomically } from "../../disk/text-file.ts";
import { shortHash } from "../../util/short-hash.ts";
import { fileText, infoOf, namesIn } from "../look.ts";

export interface HashedNeedle {
  hash: string;
  /** 16 bits that are made from its first sample, to find the few places that are worth hashing. */
  tag: number;
  length: number;
  lead: number;
}

/** By their hash, the oldest first. */
export type HashedNeedles = Map<string, HashedNeedle>;

/** A value has about five spellings. */
const MOST_NEEDLES = 10_000;
const MOST_FILES = 3000;
/** No project's file has a dot in its name. */
const KEY_FILE = "hashes.key";
const KEY = /^[\da-f]{32}(?=\n)/;
const LINE = /^([\da-f]{32}) (\d+) (\d+) (\d+)(?=\n)/gm;

export const keyedHash = (key: string, text: string): string =>
  process
    .getBuiltinModule("node:crypto")
    .hash("sha256", key + text)
    .slice(0, 32);

export const hashesFolder = (): string => join(dataDir(), "secrets");

/**
 * A project has a file for each thing that it is known by: its path, which outlasts a new clone; its folder's identity,
 * which outlasts a rename; and the start of its reflog, which outlasts a copy or a move to another disk. Two projects
 * that share a file by chance only mask more.
 */
export function hashFilesOf(folder: string, project: string): string[] {
  const info = infoOf(project);
  const firstStep = fileText(join(project, ".git/logs/HEAD")).split("\n", 1)[0];
  const marks = [project, info && `${info.ino} ${info.birthtimeMs}`, firstStep];
  return marks.flatMap((mark) => (mark ? join(folder, shortHash(mark)) : []));
}

export const readKey = (folder: string): string | undefined => KEY.exec(readText(join(folder, KEY_FILE)) ?? "")?.[0];

export function createKey(folder: string): string | undefined {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const line = `${process.getBuiltinModule("node:crypto").randomBytes(16).toString("hex")}\n`;
  appendFileSync(join(folder, KEY_FILE), line, { mode: 0o600 });
  const key = readKey(folder);
  if (key) return key;
  writeAtomically(join(folder, KEY_FILE), line);
  return readKey(folder);
}

/** The needles of each file. Files that are alike, as a project's usually are, share one result. */
export function readHashFiles(paths: string[]): Map<string, HashedNeedles> {
  const byText = new Map<string, HashedNeedles>();
  function needlesIn(text: string): HashedNeedles {
    let needles = byText.get(text);
    if (needles) return needles;
    needles = new Map();
    for (const { 1: hash = "", 2: tag, 3: length, 4: lead } of text.matchAll(LINE))
      needles.set(hash, { hash, tag: Number(tag), length: Number(length), lead: Number(lead) });
    byText.set(text, needles);
    return needles;
  }
  return new Map(paths.map((path) => [path, needlesIn(readText(path) ?? "")]));
}

const linesOf = (needles: HashedNeedle[]): string =>
  needles.map(({ hash, tag, length, lead }) => `${hash} ${tag} ${length} ${lead}\n`).join("");

/** Gives each of the files those that it lacks of the newest needles. */
export function fillHashFiles(folder: string, files: Map<string, HashedNeedles>, all: HashedNeedles): void {
  const newest = [...all.values()].slice(-MOST_NEEDLES);
  for (const stored of new Set(files.values())) {
    const added = stored.size < all.size ? newest.filter(({ hash }) => !stored.has(hash)) : [];
    if (!added.length) continue;
    if (!stored.size) dropOldest(folder);
    const fits = stored.size + added.length <= MOST_NEEDLES;
    // The first line break ends a line that a full disk cut short.
    const text = `\n${linesOf(fits ? added : newest)}`;
    for (const [path, its] of files) {
      if (its !== stored) continue;
      if (fits) appendFileSync(path, text, { mode: 0o600 });
      else writeAtomically(path, text);
    }
  }
}

/** A server may see any number of projects. */
function dropOldest(folder: string): void {
  const names = namesIn(folder).filter((name) => name !== KEY_FILE);
  if (names.length < MOST_FILES) return;
  const files = names.map((name) => ({ path: join(folder, name), at: infoOf(join(folder, name))?.mtimeMs ?? 0 }));
  for (const { path } of files.sort((a, b) => b.at - a.at).slice(MOST_FILES * 0.9)) rmSync(path, { force: true });
}
