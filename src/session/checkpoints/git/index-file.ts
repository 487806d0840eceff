// Versions 2 to 4 of gitformat-index(5).
import { readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { closing } from "../../../env/pinned.ts";
import { native, openExactly, statOf } from "../files.ts";
import { SortedNames } from "../sorted-names.ts";
import { stampOf } from "../state.ts";
import { digest } from "../store.ts";
import { type GitFolders, isSha256 } from "./folders.ts";

/** Where an entry has these, in 32 bits each. Its object's name follows. */
const [CTIME, MTIME, INODE, MODE, SIZE, OBJECT] = [0, 8, 20, 24, 36, 40];
const EXTENDED = 0x4000;
const SUBMODULE = 0o160000;

const asBytes = (path: string): string =>
  /[^\0-\x7f]/.test(path) ? Buffer.from(native(path)).toString("latin1") : path;

export class GitIndex {
  readonly #bytes: Buffer;
  readonly #words: DataView;
  readonly #hashBytes: number;
  readonly #writtenAt: number;
  /** With a character for each byte, by which git sorts them. */
  readonly #names = new SortedNames();
  readonly #starts: number[] = [];
  #end = 12;
  /** In a split index: the name of the shared part, and which of its entries are replaced or deleted. */
  readonly #link?: Buffer;
  /** The shared part, for whoever has read it. */
  shared?: GitIndex;

  /** Throws if the bytes are no index. */
  constructor(bytes: Buffer, hashBytes: number, writtenAt = 0) {
    this.#bytes = bytes;
    this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#hashBytes = hashBytes;
    this.#writtenAt = writtenAt;
    const text = bytes.toString("latin1");
    if (!text.startsWith("DIRC")) throw new Error("Not an index.");
    const isCompressed = bytes.readUInt32BE(4) === 4;
    let name = "";
    for (let left = bytes.readUInt32BE(8); left > 0; left--) {
      const entry = this.#end;
      const flags = entry + OBJECT + hashBytes;
      let start = flags + (this.#words.getInt16(flags) & EXTENDED ? 4 : 2);
      let dropped = name.length;
      if (isCompressed) {
        // How much to drop from the end of the name before, seven bits to a byte.
        dropped = bytes.readUInt8(start) & 127;
        while (bytes.readUInt8(start++) & 128) dropped = (dropped + 1) * 128 + (bytes.readUInt8(start) & 127);
      }
      const end = text.indexOf("\0", start);
      if (end < 0) throw new Error("The index is cut off.");
      name = name.slice(0, name.length - dropped) + text.slice(start, end);
      this.#names.all.push(name);
      this.#starts.push(entry);
      this.#end = isCompressed ? end + 1 : entry + ((end - entry + 8) & ~7);
    }
    for (let at = this.#end; at + 8 <= bytes.length - hashBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
      if (text.startsWith("link", at)) this.#link = bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4));
    }
  }

  /** The file beside a split index that has most of its entries. */
  get sharedFile(): string | undefined {
    return this.#link && `sharedindex.${this.#link.toString("hex", 0, this.#hashBytes)}`;
  }

  /** A folder's path ends with a slash, and is tracked if anything in it is. What a shared part has counts until git rewrites it. */
  tracks(path: string): boolean {
    if (this.shared?.tracks(path)) return true;
    if (!path.endsWith("/")) return this.find(path) !== undefined;
    const start = asBytes(path);
    const first = this.#names.all[this.#names.firstFrom(start)];
    return !!first?.startsWith(start) || this.find(path.slice(0, -1)) !== undefined;
  }

  /** Where a path's entry starts. */
  find(path: string): number | undefined {
    const at = this.#names.indexOf(asBytes(path));
    return at === undefined ? undefined : this.#starts[at];
  }

  /** Whether a file is as it was when git read it. */
  isUntouched(entry: number, { ctimeMs, mtimeMs, ino, size }: Stats): boolean {
    return (
      this.#isAt(entry + CTIME, ctimeMs) &&
      this.#isAt(entry + MTIME, mtimeMs) &&
      this.#word(entry + INODE) === ino % 2 ** 32 &&
      this.#word(entry + SIZE) === size &&
      // A file as new as the index may have changed again within the same tick.
      ctimeMs < this.#writtenAt
    );
  }

  /** V8 compiles `getInt32` to a few instructions much sooner than it does `getUint32`. */
  #word(offset: number): number {
    return this.#words.getInt32(offset) >>> 0;
  }

  #isAt(offset: number, time: number): boolean {
    return Math.abs(this.#word(offset) * 1000 + this.#word(offset + 4) / 1e6 - time) < 0.001;
  }

  get objects(): string[] {
    const files = this.#starts.filter((entry) => this.#bytes.readUInt32BE(entry + MODE) !== SUBMODULE);
    return files.map((entry) => this.objectAt(entry));
  }

  /** A digest of the entries without the files' times, inodes and sizes. */
  get staged(): string {
    const copy = new Uint8Array(this.#bytes.subarray(0, this.#end));
    const words = new DataView(copy.buffer);
    for (const entry of this.#starts)
      for (let at = 0; at < OBJECT; at += 4) if (at !== MODE) words.setInt32(entry + at, 0);
    return digest(this.#link ? Buffer.concat([copy.subarray(8), this.#link]) : copy.subarray(8));
  }

  objectAt(entry: number): string {
    return this.#bytes.toString("hex", entry + OBJECT, entry + OBJECT + this.#hashBytes);
  }

  /** The same for many at once, a line for each. */
  objectLines(entries: number[]): Buffer {
    const length = this.#hashBytes;
    const names = new DataView(new ArrayBuffer(entries.length * length));
    for (let at = 0; at < entries.length; at++) this.copyObject(entries[at] as number, names, at * length);
    const digits = Buffer.from(names.buffer).toString("hex");
    return Buffer.from(digits.replace(new RegExp(`.{${2 * length}}`, "g"), "$&\n"), "latin1");
  }

  /** Writes the name of an entry's object as bytes. */
  copyObject(entry: number, target: DataView, offset: number): void {
    for (let at = 0; at < this.#hashBytes; at += 4)
      target.setInt32(offset + at, this.#words.getInt32(entry + OBJECT + at));
  }
}

/** `undefined` for a damaged index. */
export function parseIndex(bytes: () => Buffer, common: string, writtenAt?: number): GitIndex | undefined {
  try {
    return new GitIndex(bytes(), isSha256(common) ? 32 : 20, writtenAt);
  } catch {
    return undefined;
  }
}

export type IndexReader = (git: GitFolders) => GitIndex | undefined;

/** Reads each index again only once it has changed. */
export function indexReader(): IndexReader {
  const known = new Map<string, { stamp: string; index?: GitIndex }>();
  return ({ own, common }) => {
    const path = join(own, "index");
    const stats = statOf(path);
    if (!stats?.isFile()) return undefined;
    const stamp = stampOf(stats);
    if (known.get(path)?.stamp !== stamp) {
      const parse = (name: string): GitIndex | undefined =>
        parseIndex(() => closing(openExactly(join(own, name)), (file) => readFileSync(file)), common, stats.mtimeMs);
      const index = parse("index");
      if (index?.sharedFile) index.shared = parse(index.sharedFile);
      known.set(path, { stamp, index });
    }
    return known.get(path)?.index;
  };
}
