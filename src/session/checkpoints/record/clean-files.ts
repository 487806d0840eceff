// Finds the files whose very bytes git's objects have, so that they need no copy, and mostly no reading either.
import type { Stats } from "node:fs";
import { join } from "node:path";
import { fileText } from "../../../env/look.ts";
import { outerAttributes } from "../git/attributes.ts";
import { isSha256 } from "../git/folders.ts";
import type { GitIndex, IndexReader } from "../git/index-file.ts";
import type { KeptObjects, Query } from "../git/objects.ts";
import { below, childPath } from "../paths.ts";
import { type Content, contentState, SMALL_BYTES } from "../state.ts";
import type { Checkout, Directory } from "./directory.ts";
import { matcher } from "./ignore-rules.ts";

export interface ChangedFile {
  directory: Directory;
  name: string;
  size: number;
  /** An object in git of the file's size. */
  hash?: string;
  /** Present where the object is known to have the file's bytes. */
  state?: Content;
  /** Instead of those two, it has been given a row in its folder's table. */
  hasRow?: boolean;
}

interface Options {
  indexOf: IndexReader;
  signal: AbortSignal;
  /** No change is to be reported, so a new file needs no state. */
  addsRows: boolean;
  /** Starts to keep a repository's objects, if the store does that. */
  keepObjects(common: string): KeptObjects | undefined;
}

/** The files that one checkout's index names. */
interface Tracked {
  index: GitIndex;
  files: ChangedFile[];
  /** The entries of the last of them, whose objects git has yet to be asked about. */
  unasked: number[];
  sizes?: Query<number[]>;
}

type Converts = (path: string) => boolean;

/** Fewer files are copied in less time than git takes to start. */
const FEW_FILES = 64;
/** From so many on, git looks their objects up while the rest of the workspace is read. */
const BATCH = 2048;
/** A workspace may hold hundreds of repositories. The others are asked in turn at the end. */
const MAX_WAITING_GITS = 4;
/** Attributes under which a file can differ from its object and yet have its size. Line ends always change the size. */
const CONVERTS = /^\s*("[^"]*"|[^#\s]\S*)\s.*(filter=|\bident\b|working-tree-encoding=)/gm;

/** For one look at the workspace. */
export class CleanFiles {
  readonly #options: Options;
  readonly #checkouts = new Map<Checkout, Tracked | undefined>();
  readonly #converts = new Map<Directory, Converts>();
  #waitingGits = 0;
  #few?: [ChangedFile, Stats][] = [];

  constructor(options: Options) {
    this.#options = options;
  }

  /** Gives the file what git's index says of it, which holds only once `verify` has run. */
  add(file: ChangedFile, stats: Stats): void {
    const { checkout, repository } = file.directory;
    if (!checkout || repository) return;
    const few = this.#few;
    if (few) {
      few.push([file, stats]);
      if (few.length < FEW_FILES && few.reduce((sum, [{ size }]) => sum + size, 0) < SMALL_BYTES) return;
      this.#few = undefined;
      for (const waiting of few) this.add(...waiting);
      return;
    }
    const { directory, name } = file;
    const tracked = this.#trackedIn(checkout);
    const path = childPath(directory.path, name);
    const entry = tracked?.index.find(below(checkout.path, path));
    if (!tracked || entry === undefined) return;
    const { index, files, unasked } = tracked;
    const isClean = index.isUntouched(entry, stats) && !this.#convertsIn(directory, checkout)(path);
    file.hasRow = isClean && this.#options.addsRows && directory.entries.addRow(name, stats, index, entry);
    if (file.hasRow) directory.noteChange(name);
    else {
      file.hash = index.objectAt(entry);
      if (isClean) file.state = contentState(stats, file.hash);
    }
    files.push(file);
    if (unasked.push(entry) % BATCH === 0) this.#askAhead(tracked, checkout);
  }

  #trackedIn(checkout: Checkout): Tracked | undefined {
    const known = this.#checkouts.get(checkout);
    if (known || this.#checkouts.has(checkout)) return known;
    const index = isSha256(checkout.common) ? undefined : this.#options.indexOf(checkout);
    const tracked = index && { index, files: [], unasked: [], sizes: undefined };
    this.#checkouts.set(checkout, tracked);
    return tracked;
  }

  #askAhead(tracked: Tracked, { common }: Checkout): void {
    if (!tracked.sizes && this.#waitingGits < MAX_WAITING_GITS) {
      const objects = this.#options.keepObjects(common);
      tracked.sizes = objects?.sizesIn(objects.original, this.#options.signal);
      if (objects) this.#waitingGits++;
    }
    tracked.sizes?.add(tracked.index.objectLines(tracked.unasked.splice(0)));
  }

  /** Forgets the objects that are missing, that the store does not keep, or whose size is not their file's. */
  async verify(objectsOf: (common: string) => KeptObjects | undefined): Promise<void> {
    for (const [{ common }, tracked] of this.#checkouts) {
      if (!tracked?.files.length) continue;
      const objects = objectsOf(common);
      const query = tracked.sizes ?? objects?.sizesIn(objects.original);
      const sizes = await query?.end(tracked.index.objectLines(tracked.unasked));
      tracked.files.forEach((file, at) => {
        if (objects && sizes?.[at] === file.size) return;
        if (file.hasRow) file.directory.set(file.name, undefined);
        file.hash = file.state = file.hasRow = undefined;
      });
    }
  }

  /** Tells whether git's attributes may convert a file of a folder. */
  #convertsIn(directory: Directory, checkout: Checkout): Converts {
    let converts = this.#converts.get(directory);
    if (converts) return converts;
    const { path: folder, place, parent, hasAttributes } = directory;
    const isTop = folder === checkout.path || !parent;
    const outer = isTop ? () => false : this.#convertsIn(parent, checkout);
    const texts = isTop ? outerAttributes(checkout, place) : [];
    if (hasAttributes) texts.push(fileText(join(place, ".gitattributes")));
    const lines = texts.flatMap((text) => [...text.matchAll(CONVERTS)]);
    // A macro or a quoted pattern may stand for any file.
    const patterns = lines.map(([, pattern = ""]) => (/^("|\[attr\])/.test(pattern) ? "*" : pattern));
    const own = patterns.length ? matcher(patterns.join("\n")) : undefined;
    converts = own ? (path) => own.ignores(below(folder, path)) || outer(path) : outer;
    this.#converts.set(directory, converts);
    return converts;
  }
}
