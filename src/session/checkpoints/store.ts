// A store is one folder of files that only grow: packs of content, and a journal for each step. Every writer has its
// own files, so sessions share it without locks, and it refers to no other store, so it is pruned by deleting it whole.
import { hash } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../disk/text-file.ts";
import { tryJson } from "../../protocol/json.ts";
import { randomHex } from "../../protocol/uuid.ts";

/** `digest:pack:offset:length` */
export type Ref = string;

const PRIVATE = { mode: 0o600 };
const BATCH_BYTES = 1 << 20;

export const digest = (bytes: Uint8Array | string): string => hash("sha256", bytes, "base64url").slice(0, 22);
export const digestIn = (ref: Ref): string => ref.slice(0, 22);

export class Store {
  readonly folder: string;
  readonly #pack = randomHex(10);
  #size = 0;
  #batch: Uint8Array[] = [];
  #written = 0;
  #failure?: unknown;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Keeps the bytes, unless `earlier` has the same ones. */
  put(bytes: Uint8Array, earlier?: Ref): Ref {
    const name = digest(bytes);
    if (earlier && digestIn(earlier) === name) return earlier;
    const ref = `${name}:${this.#pack}:${this.#size}:${bytes.length}`;
    this.#batch.push(bytes);
    this.#size += bytes.length;
    if (this.#size - this.#written > BATCH_BYTES) this.#flush();
    return ref;
  }

  get(ref: Ref): Buffer {
    const [name, pack, offset, length] = ref.split(":");
    if (pack === this.#pack) this.#flush();
    const bytes = Buffer.allocUnsafe(Number(length));
    const file = openSync(join(this.folder, `${pack}.pack`), "r");
    try {
      readSync(file, bytes, 0, bytes.length, Number(offset));
    } finally {
      closeSync(file);
    }
    if (digest(bytes) !== name) throw new Error(`The checkpoint in ${this.folder} is damaged.`);
    return bytes;
  }

  /** The latest snapshot of any session, which spares the next one from reading unchanged files. */
  get latest(): Ref | undefined {
    return readText(join(this.folder, "latest"));
  }

  set latest(ref: Ref) {
    this.#flush();
    const temporary = join(this.folder, `${this.#pack}.tmp`);
    writeFileSync(temporary, ref, PRIVATE);
    renameSync(temporary, join(this.folder, "latest"));
  }

  /** Content is written first, so a journal never refers to what a kill has lost. */
  appendJournal(step: string, record: object): void {
    this.#flush();
    appendFileSync(join(this.folder, `${step}.jsonl`), `\n${JSON.stringify(record)}\n`, PRIVATE);
  }

  readJournal<Line>(step: string): Line[] | undefined {
    const lines = readText(join(this.folder, `${step}.jsonl`))?.split("\n");
    // A line that is no JSON was cut off by a kill, before the change that it announced.
    return lines?.flatMap((line) => (line && tryJson(line)) || []);
  }

  #flush(): void {
    // After a write that failed, offsets would be wrong.
    if (this.#failure) throw this.#failure;
    if (!this.#batch.length) return;
    try {
      appendFileSync(join(this.folder, `${this.#pack}.pack`), Buffer.concat(this.#batch), PRIVATE);
    } catch (error) {
      this.#failure = error;
      throw error;
    }
    this.#batch = [];
    this.#written = this.#size;
  }
}
