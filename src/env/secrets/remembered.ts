import { SAMPLE_LENGTH, sampleOf } from "../../util/string-search.ts";
import { infoOf } from "../look.ts";
import type { Span } from "./formats.ts";
import {
  createKey,
  fillHashFiles,
  type HashedNeedle,
  type HashedNeedles,
  hashesFolder,
  hashFilesOf,
  keyedHash,
  readHashFiles,
  readKey,
} from "./hash-file.ts";
import { isSecretAt, isTelling, type Needle } from "./needles.ts";

/** Four bits of each character, so that the tag of a shorter text is a part of the whole one. */
function tagOf(sample: number): number {
  const bits = (sample ^ (sample >>> 4)) & 0x0f0f0f0f;
  return (bits | (bits >>> 12)) & 0xffff;
}

/** The bits of a tag that its first character makes, the first two, and the first three. */
const TAG_BEGINNINGS = [0x000f, 0x0f0f, 0x0fff];

/**
 * The secrets that a project's files have defined in any run, as keyed hashes. One that has been moved to another file
 * can only be known this way. Those that are still defined are left to the quicker search, so most projects have none.
 */
export class RememberedSecrets {
  readonly #folder = hashesFolder();
  readonly #project: string;
  #paths: string[] | undefined;
  readonly #isReadOnly: boolean;
  /** The `lead` of each needle that this process has seen, by its text. */
  readonly #seen = new Map<string, number>();
  /** Those of them that every session searches for anyway. */
  readonly #covered = new Set<string>();
  readonly #found = new Set<string>();
  /** Of the files as they were last read. Absent once there is something to add. */
  #version: string | undefined = "";
  #key = "";
  #byTag = new Map<number, HashedNeedle[]>();
  #hasTag = new Uint8Array();
  /** For each of `TAG_BEGINNINGS`, those that the tags have. */
  #beginnings: Set<number>[] = [];
  #longest = 0;

  constructor(project: string, isReadOnly = false) {
    this.#isReadOnly = isReadOnly;
    this.#project = project;
  }

  /** They count from the next `save`. */
  add(needles: Needle[], isCovered: boolean): void {
    for (const { text, lead } of needles) {
      if (isCovered ? this.#covered.has(text) : this.#seen.has(text)) continue;
      if (!isTelling({ text, lead })) continue;
      this.#seen.set(text, lead);
      if (isCovered) this.#covered.add(text);
      this.#version = undefined;
    }
  }

  /** Stores what was added. With `isShared`, it also looks for what other processes have stored. */
  save(isShared = false): void {
    if (this.#version !== undefined && (!isShared || this.#version === this.#versionNow())) return;
    this.#version = "";
    try {
      this.#merge();
    } catch {
      // With a data folder that is full or read-only, values are still masked for as long as this process runs.
    }
  }

  #versionNow(): string {
    if (!this.#paths && !infoOf(this.#folder)) return "";
    this.#paths ??= hashFilesOf(this.#folder, this.#project);
    const infos = this.#paths.flatMap((path) => infoOf(path) ?? []);
    return infos.map(({ ino, size }) => `${ino} ${size}`).join();
  }

  #merge(): void {
    const saves = !this.#isReadOnly;
    const key = readKey(this.#folder) ?? (saves && this.#seen.size ? createKey(this.#folder) : undefined);
    this.#version = this.#versionNow();
    if (!key) return;
    const files = readHashFiles(this.#paths ?? []);
    const all: HashedNeedles = new Map();
    for (const stored of new Set(files.values())) for (const needle of stored.values()) all.set(needle.hash, needle);
    const covered = new Set<string>();
    for (const [text, lead] of this.#seen) {
      const hash = keyedHash(key, text);
      all.set(hash, { hash, tag: tagOf(sampleOf(text)), length: text.length, lead });
      if (this.#covered.has(text)) covered.add(hash);
    }
    this.#key = key;
    this.#searchFor([...all.values()].filter(({ hash }) => !covered.has(hash)));
    if (saves) fillHashFiles(this.#folder, files, all);
  }

  #searchFor(needles: HashedNeedle[]): void {
    this.#byTag = new Map();
    this.#hasTag = new Uint8Array(needles.length && 2 ** 16);
    this.#beginnings = TAG_BEGINNINGS.map((bits) => new Set(needles.map(({ tag }) => tag & bits)));
    for (const needle of needles) {
      if (!this.#byTag.get(needle.tag)?.push(needle)) this.#byTag.set(needle.tag, [needle]);
      this.#hasTag[needle.tag] = 1;
      this.#longest = Math.max(this.#longest, needle.length);
    }
  }

  hasFound(value: string): boolean {
    return this.#found.has(value);
  }

  find(text: string, withOrdinary: boolean, bytes: DataView): Span[] {
    const spans: Span[] = [];
    if (!this.#byTag.size) return spans;
    const [hasTag, last] = [this.#hasTag, text.length - SAMPLE_LENGTH];
    // A run of one character, such as zeros, may start a needle at every place.
    let [hashed, hash] = ["", ""];
    for (let at = 0; at <= last; at++) {
      const tag = tagOf(bytes.getInt32(at, true));
      if (!hasTag[tag]) continue;
      for (const needle of this.#byTag.get(tag) ?? []) {
        const end = at + needle.length;
        if (end > text.length || !isSecretAt(text, at, end, needle.lead, withOrdinary)) continue;
        const part = text.slice(at, end);
        if (part !== hashed) [hashed, hash] = [part, keyedHash(this.#key, part)];
        if (hash !== needle.hash) continue;
        spans.push({ start: at + needle.lead, end });
        this.#found.add(part.slice(needle.lead));
      }
    }
    return spans;
  }

  /** Where one may start that more text could still complete, or else the text's length. */
  unfinished(text: string): number {
    if (!this.#byTag.size) return text.length;
    const floor = Math.max(0, text.length - this.#longest);
    // Spaces alone give nothing away, and a question that waits for its answer ends in one.
    const end = text.trimEnd().length;
    for (let at = floor + text.slice(floor).lastIndexOf("\n") + 1; at < end; at++) {
      const [tag, rest] = [tagOf(sampleOf(text, at)), text.length - at];
      const isOpen =
        rest < SAMPLE_LENGTH
          ? this.#beginnings[rest - 1]?.has(tag)
          : this.#byTag.get(tag)?.some(({ length }) => length > rest);
      if (isOpen) return at;
    }
    return text.length;
  }
}
