// What a folder holds, by name. Most files are as git has them and never change, so each of those is a row of bytes in
// a table, which is stored as it is and becomes a state only when it is asked for.
import type { Stats } from "node:fs";
import type { GitIndex } from "../git/index-file.ts";
import { SortedNames } from "../sorted-names.ts";
import { contentState, isContent, type State, stampIn, stampOf } from "../state.ts";

/** Where a row has these. A mode of zero marks one that no longer counts. */
const [CTIME, MTIME, SIZE, INODE, MODE, USER, GROUP, HASH, ROW] = [0, 8, 16, 24, 32, 36, 40, 44, 64];
const FIRST_ROWS = 8;

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const NO_ROWS = viewOf(Buffer.alloc(0));

export interface Table {
  names: string[];
  bytes: Buffer;
}

export class Entries {
  /** Those that have no row. */
  readonly states = new Map<string, State>();
  #names = new SortedNames();
  #rows = NO_ROWS;
  #inTable = 0;

  get size(): number {
    return this.states.size + this.#inTable;
  }

  get table(): Table {
    const names = this.#names.all;
    return { names, bytes: this.#bytes(0, names.length * ROW) };
  }

  /** Only while there are no entries. */
  set table({ names, bytes }: Table) {
    this.#names = new SortedNames(names);
    this.#rows = viewOf(bytes);
    for (let row = 0; row < bytes.length; row += ROW) if (this.#rows.getInt32(row + MODE)) this.#inTable++;
  }

  names(): string[] {
    return [...this.namesInTable(), ...this.states.keys()];
  }

  namesInTable(): string[] {
    const { all } = this.#names;
    return this.#inTable === all.length ? [...all] : all.filter((_, index) => this.#rows.getInt32(index * ROW + MODE));
  }

  /** The names that a listing lacks. */
  missingFrom(listing: string[]): string[] {
    let left = this.size;
    for (const name of left ? listing : []) if (this.states.has(name) || this.#rowOf(name) !== undefined) left--;
    if (!left) return [];
    const listed = new Set(listing);
    return this.names().filter((name) => !listed.has(name));
  }

  get(name: string): State | undefined {
    const state = this.states.get(name);
    const row = state ? undefined : this.#rowOf(name);
    if (row === undefined) return state;
    const rows = this.#rows;
    const stats = {
      ctimeMs: rows.getFloat64(row + CTIME),
      mtimeMs: rows.getFloat64(row + MTIME),
      size: rows.getFloat64(row + SIZE),
      ino: rows.getFloat64(row + INODE),
      mode: rows.getInt32(row + MODE),
      uid: rows.getUint32(row + USER),
      gid: rows.getUint32(row + GROUP),
      isFile: () => true,
    };
    return contentState(stats, this.#bytes(row + HASH, ROW - HASH).toString("hex"));
  }

  /** Whether a file is certain to be as it was last seen. */
  isUnchanged(name: string, stats: Stats): boolean {
    const state = this.states.get(name);
    if (state) return stampIn(state) === stampOf(stats) && !(isContent(state) && state.racy);
    const [rows, row] = [this.#rows, this.#rowOf(name)];
    return (
      row !== undefined &&
      rows.getFloat64(row + CTIME) === stats.ctimeMs &&
      rows.getFloat64(row + MTIME) === stats.mtimeMs &&
      rows.getFloat64(row + SIZE) === stats.size &&
      rows.getFloat64(row + INODE) === stats.ino
    );
  }

  set(name: string, state: State | undefined): void {
    if (state) this.states.set(name, state);
    else this.states.delete(name);
    const row = this.#rowOf(name);
    if (row === undefined) return;
    this.#rows.setInt32(row + MODE, 0);
    this.#inTable--;
  }

  /** For a file that is as an entry of git's index has it. Only a new name that sorts after all rows gets one. */
  addRow(name: string, stats: Stats, index: GitIndex, entry: number): boolean {
    const names = this.#names.all;
    if (!stats.isFile() || name <= (names.at(-1) ?? "") || this.states.has(name)) return false;
    const row = names.length * ROW;
    if (row === this.#rows.byteLength) {
      const larger = Buffer.allocUnsafe(Math.max(FIRST_ROWS * ROW, row * 2));
      if (row) larger.set(this.#bytes(0, row));
      this.#rows = viewOf(larger);
    }
    const rows = this.#rows;
    rows.setFloat64(row + CTIME, stats.ctimeMs);
    rows.setFloat64(row + MTIME, stats.mtimeMs);
    rows.setFloat64(row + SIZE, stats.size);
    rows.setFloat64(row + INODE, stats.ino);
    rows.setInt32(row + MODE, stats.mode);
    rows.setInt32(row + USER, stats.uid);
    rows.setInt32(row + GROUP, stats.gid);
    index.copyObject(entry, rows, row + HASH);
    names.push(name);
    this.#inTable++;
    return true;
  }

  #rowOf(name: string): number | undefined {
    const index = this.#inTable ? this.#names.indexOf(name) : undefined;
    return index !== undefined && this.#rows.getInt32(index * ROW + MODE) ? index * ROW : undefined;
  }

  #bytes(start: number, length: number): Buffer {
    return Buffer.from(this.#rows.buffer, this.#rows.byteOffset + start, length);
  }
}
