// A store is one folder of files that only grow: packs of content, journals, and hard links to git's objects. Every
// writer has its own files, so sessions share it without locks, and it refers to no other store, so it is pruned whole.
import { hash } from "node:crypto";
import { appendFileSync, closeSync, openSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileText, infoOf } from "../../env/look.ts";
import { randomHex } from "../../util/uuid.ts";

/** `digest:pack:offset:length` */
export type Ref = string;

export const PRIVATE = { mode: 0o600 };
const BATCH_BYTES = 1 << 20;
const RECENT_PARTS = 8;

export const digest = (bytes: Uint8Array | string): string => hash("sha256", bytes, "base64url").slice(0, 22);

export class CheckpointStore {
  readonly folder: string;
  readonly #pack = randomHex(10);
  readonly #packSizes = new Map<string, number>();
  /** What an edit leaves is put again by the next look, and by the next edit as its old content. */
  readonly #recent: Ref[] = [];
  #size = 0;
  /** Starts with what has been put and not written. */
  #batch = Buffer.alloc(0);
  #written = 0;
  #failure?: unknown;
  #reading?: { pack: string; file: number };

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Keeps a copy of the bytes, unless `earlier` or one of the last few has the same ones. */
  put(bytes: Uint8Array, earlier?: Ref): Ref {
    const name = digest(bytes);
    if (earlier?.startsWith(name)) return earlier;
    const recent = this.#recent.find((ref) => ref.startsWith(name));
    if (recent) return recent;
    const ref = `${name}:${this.#pack}:${this.#size}:${bytes.length}`;
    if (this.#recent.push(ref) > RECENT_PARTS) this.#recent.shift();
    const held = this.#size - this.#written;
    const needed = held + bytes.length;
    if (needed > this.#batch.length) this.#batch = Buffer.concat([this.#batch], Math.max(needed, 2 * held));
    this.#batch.set(bytes, held);
    this.#size += bytes.length;
    if (needed >= BATCH_BYTES) this.#write(false);
    return ref;
  }

  get(ref: Ref): Buffer {
    const [name, pack = "", offset, length] = ref.split(":");
    if (pack === this.#pack) this.flush();
    let bytes: Buffer | undefined;
    try {
      bytes = Buffer.allocUnsafe(Number(length));
      readSync(this.#opened(pack), bytes, 0, bytes.length, Number(offset));
    } catch {
      bytes = undefined;
    }
    if (!bytes || digest(bytes) !== name) throw this.damaged();
    return bytes;
  }

  /** A snapshot has a listing for each folder, mostly in one pack. That stays open for this turn of the event loop. */
  #opened(pack: string): number {
    if (this.#reading?.pack === pack) return this.#reading.file;
    const file = openSync(join(this.folder, `${pack}.pack`), "r");
    if (this.#reading) closeSync(this.#reading.file);
    else process.nextTick(() => this.#stopReading());
    this.#reading = { pack, file };
    return file;
  }

  #stopReading(): void {
    if (this.#reading) closeSync(this.#reading.file);
    this.#reading = undefined;
  }

  /** Whether another writer's pack is still long enough to hold something. */
  has(ref: Ref): boolean {
    const [, pack = "", offset, length] = ref.split(":");
    const size = this.#packSizes.get(pack) ?? infoOf(join(this.folder, `${pack}.pack`))?.size ?? 0;
    this.#packSizes.set(pack, size);
    return Number(offset) + Number(length) <= size;
  }

  /** Whether this writer's own pack is as it left it. */
  get isIntact(): boolean {
    return !this.#failure && (infoOf(join(this.folder, `${this.#pack}.pack`))?.size ?? 0) === this.#written;
  }

  /** The error for something that is missing or altered. No later snapshot builds on what is here. */
  damaged(): Error {
    rmSync(join(this.folder, "snapshot"), { force: true });
    return new Error(`The checkpoint in ${this.folder} is damaged.`);
  }

  /** The latest snapshot of any session, which spares the next one from reading unchanged files. */
  get latest(): Ref {
    return fileText(join(this.folder, "snapshot"));
  }

  set latest(ref: Ref) {
    this.flush();
    if (ref === this.latest) return;
    const temporary = join(this.folder, `${this.#pack}.tmp`);
    writeFileSync(temporary, ref, PRIVATE);
    renameSync(temporary, join(this.folder, "snapshot"));
  }

  /** With `toDisk`, all that was put outlasts a power cut. */
  flush(toDisk = false): void {
    this.#write(toDisk);
    this.#batch = Buffer.alloc(0);
  }

  #write(toDisk: boolean): void {
    // After a write that failed, offsets would be wrong.
    if (this.#failure) throw this.#failure;
    if (this.#size === this.#written && !toDisk) return;
    try {
      appendFileSync(join(this.folder, `${this.#pack}.pack`), this.#batch.subarray(0, this.#size - this.#written), {
        ...PRIVATE,
        flush: toDisk,
      });
    } catch (error) {
      this.#failure = error;
      throw error;
    }
    this.#written = this.#size;
  }
}
