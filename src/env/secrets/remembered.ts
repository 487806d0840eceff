import { SAMPLE_LENGTH, sampleOf } from "../../util/string-search.ts";
import { infoOf } from "../look.ts";
import type { Span } from "./formats.ts";
import { addToHashFile, createHashFile, type HashedNeedle, keyedHash, readHashFile } from "./hash-file.ts";
import { isSecretAt, isTelling, type Needle } from "./needles.ts";

const tagOf = (sample: number, seed: number): number => Math.imul(sample ^ seed, 0x9e3779b1) >>> 16;
const seedOf = (key: string): number => Number.parseInt(key.slice(0, 8), 16) | 0;

/**
 * The secrets that a project's files have defined in any run, as keyed hashes. One that has been moved to another file
 * can only be known this way. Those that are still defined are left to the quicker search, so most projects have none.
 */
export class RememberedSecrets {
  readonly #path: string;
  readonly #isReadOnly: boolean;
  /** The `lead` of each needle that this process has seen, by its text. */
  readonly #seen = new Map<string, number>();
  /** Those of them that every session searches for anyway. */
  readonly #covered = new Set<string>();
  readonly #found = new Set<string>();
  /** Of the file as it was last read. Absent once there is something to add. */
  #version: string | undefined = "";
  #key = "";
  #byTag = new Map<number, HashedNeedle[]>();
  #hasTag = new Uint8Array();
  #longest = 0;

  constructor(path: string, isReadOnly = false) {
    this.#isReadOnly = isReadOnly;
    this.#path = path;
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
    const info = infoOf(this.#path);
    return info ? `${info.ino} ${info.size}` : "";
  }

  #merge(): void {
    this.#version = this.#versionNow();
    const saves = !this.#isReadOnly && this.#seen.size > 0;
    const file = readHashFile(this.#path) ?? (saves ? createHashFile(this.#path) : undefined);
    if (!file) return;
    const { key } = file;
    const all = new Map(file.needles.map((needle) => [needle.hash, needle]));
    const added: HashedNeedle[] = [];
    for (const [text, lead] of this.#seen) {
      const needle = { hash: keyedHash(key, text), tag: tagOf(sampleOf(text), seedOf(key)), length: text.length, lead };
      if (!all.has(needle.hash)) added.push(needle);
      if (this.#covered.has(text)) all.delete(needle.hash);
      else all.set(needle.hash, needle);
    }
    this.#key = key;
    this.#byTag = new Map();
    this.#hasTag = new Uint8Array(all.size && 2 ** 16);
    for (const needle of all.values()) {
      if (!this.#byTag.get(needle.tag)?.push(needle)) this.#byTag.set(needle.tag, [needle]);
      this.#hasTag[needle.tag] = 1;
      this.#longest = Math.max(this.#longest, needle.length);
    }
    if (saves && added.length) addToHashFile(this.#path, file, added);
  }

  hasFound(value: string): boolean {
    return this.#found.has(value);
  }

  find(text: string, withOrdinary: boolean, bytes: DataView): Span[] {
    const spans: Span[] = [];
    if (!this.#byTag.size) return spans;
    const [hasTag, seed, last] = [this.#hasTag, seedOf(this.#key), text.length - SAMPLE_LENGTH];
    // A run of one character, such as zeros, may start a needle at every place.
    let [hashed, hash] = ["", ""];
    for (let at = 0; at <= last; at++) {
      const tag = tagOf(bytes.getInt32(at, true), seed);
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

  /** Where one may start that more text could still complete, or else the text's length. It takes a whole sample to tell. */
  unfinished(text: string): number {
    if (!this.#byTag.size) return text.length;
    const [seed, floor] = [seedOf(this.#key), Math.max(0, text.length - this.#longest)];
    for (let at = floor + text.slice(floor).lastIndexOf("\n") + 1; at <= text.length - SAMPLE_LENGTH; at++) {
      const needles = this.#byTag.get(tagOf(sampleOf(text, at), seed));
      if (needles?.some(({ length }) => at + length > text.length)) return at;
    }
    return text.length;
  }
}
