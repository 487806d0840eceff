// Git's objects never change, so hard links keep them from `git gc` and `rm -rf .git` at no cost. The links make up a
// bare repository in the store. Git is only ever run there, so it reads no configuration but Rein's and runs no code.
import type { ChildProcess } from "node:child_process";
import {
  appendFileSync,
  constants,
  copyFileSync,
  link,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { canonical } from "../../../disk/folders.ts";
import { programsOnPath } from "../../../disk/programs.ts";
import { entriesOf, fileText, infoOf, subfolders } from "../../../env/look.ts";
import { randomHex } from "../../../util/uuid.ts";
import { codeOf, inFolderOf, isRealFolder } from "../files.ts";
import { isSliceOver, nextSlice } from "../slices.ts";
import { type CheckpointStore, digest, PRIVATE } from "../store.ts";
import { pathInside } from "../workspace.ts";
import { isSha256 } from "./folders.ts";

const OBJECT_FOLDER = /^([0-9a-f]{2}|pack)$/;
const OBJECT_FILE = /^([0-9a-f]{38,}|(pack|loose)-[0-9a-f]+\.(pack|idx|promisor|mtimes))$/;
/** The repository's own list of alternates, whose relative paths mean nothing in the store. */
const ALTERNATES_COPY = "info/original-alternates";

/** A FIFO among the objects would make git wait for ever. */
const ANSWER_MS = 120_000;

/** A git process that works on its input as that comes. */
export interface Query<Answer> {
  add(input: Buffer): void;
  /** `undefined` if git fails or is not installed. */
  end(input: Buffer): Promise<Answer | undefined>;
}

export const asLines = (items: string[]): Buffer => Buffer.from(items.length ? `${items.join("\n")}\n` : "");

const objectFiles = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) => (entry.isFile() && OBJECT_FILE.test(entry.name) ? entry.name : []));
const objectFolders = (objects: string): string[] =>
  subfolders(objects).flatMap((folder) => (OBJECT_FOLDER.test(basename(folder)) ? basename(folder) : []));

/** A store's copy of one repository's objects. */
export class KeptObjects {
  readonly #gitFolder: string;
  readonly #root: string;
  readonly #common: string;
  /** By source folder, when it had last changed as it was read. */
  readonly #seen = new Map<string, number>();
  readonly folder: string;

  constructor(store: CheckpointStore, root: string, common: string) {
    this.#gitFolder = join(store.folder, `git-${digest(common)}`);
    this.#root = root;
    this.#common = common;
    this.folder = join(this.#gitFolder, "objects");
  }

  /** The object folders of all repositories in a store. */
  static allIn = (store: CheckpointStore): string[] =>
    subfolders(store.folder).map((folder) => join(folder, "objects"));

  get original(): string {
    return join(this.#common, "objects");
  }

  /**
   * Adds what is new in an object folder. Where links are not possible, as across disks, it copies up to `maxCopied`
   * bytes, and relies on the original for the rest.
   */
  async add(maxCopied: number, source: string = this.original): Promise<void> {
    if (!isRealFolder(source === this.original ? source : canonical(source))) return;
    this.create(dirname(source));
    const unlinked: [from: string, to: string][] = [];
    const links: Promise<void>[] = [];
    for (const name of objectFolders(source)) {
      const [from, to] = [join(source, name), join(this.folder, name)];
      const changedAt = infoOf(from)?.ctimeMs ?? 0;
      if (this.#seen.get(from) === changedAt) continue;
      if (changedAt < Date.now() - 2000) this.#seen.set(from, changedAt);
      const kept = new Set(objectFiles(to));
      const fresh = objectFiles(from).filter((file) => !kept.has(file));
      if (!fresh.length) continue;
      mkdirSync(to, { recursive: true, mode: 0o700 });
      links.push(linkAll(from, to, fresh, unlinked));
      if (isSliceOver()) await nextSlice();
    }
    await Promise.all(links);

    const fits = unlinked.reduce((sum, [from]) => sum + (infoOf(from)?.size ?? 0), 0) <= maxCopied;
    for (const [from, to] of fits ? unlinked : []) {
      const temporary = join(dirname(to), `tmp_${randomHex(12)}`);
      const { copyFile, rename } = process.getBuiltinModule("node:fs/promises");
      await copyFile(from, temporary, constants.COPYFILE_FICLONE);
      await rename(temporary, to);
    }
    const alternates = fileText(join(source, source === this.original ? "info/alternates" : ALTERNATES_COPY));
    if (alternates) writeFileSync(join(this.folder, ALTERNATES_COPY), alternates, PRIVATE);
    if (alternates || !fits) this.#borrow(alternates);
  }

  /** Names the repository's alternates itself, since the repository may be deleted or come to name others. */
  #borrow(alternates: string): void {
    const list = join(this.folder, "info/alternates");
    const linesOf = (text: string): string[] => text.match(/^[^#\n].*/gm) ?? [];
    const named = linesOf(alternates).map((line) => (line.startsWith('"') ? line : resolve(this.original, line)));
    const known = linesOf(fileText(list));
    const fresh = [this.original, ...named].filter((line) => !known.includes(line));
    if (fresh.length) appendFileSync(list, asLines(fresh), PRIVATE);
  }

  /** `model` is the git folder whose way of naming objects it takes over. */
  create(model: string = this.#common): void {
    if (fileText(join(this.#gitFolder, "HEAD"))) return;
    for (const name of ["refs", "objects/info"])
      mkdirSync(join(this.#gitFolder, name), { recursive: true, mode: 0o700 });
    const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    writeFileSync(join(this.#gitFolder, "config"), isSha256(model) ? sha256 : "", PRIVATE);
    writeFileSync(join(this.#gitFolder, "HEAD"), "ref: refs/heads/main\n", PRIVATE);
  }

  /** Gives the repository every object that it lacks. */
  putBack(): void {
    const makeFolder = (path: string): void => inFolderOf(path, (pinned) => mkdirSync(pinned, { recursive: true }));
    makeFolder(this.original);
    for (const name of new Set(["info", "pack", ...objectFolders(this.folder)])) {
      const [from, to] = [join(this.folder, name), join(this.original, name)];
      makeFolder(to);
      const present = new Set(objectFiles(to));
      // Backwards, so that a pack is there before its index.
      for (const file of objectFiles(from).sort().reverse()) {
        if (!present.has(file)) linkOrCopy(join(from, file), join(to, file));
      }
    }
    const alternates = fileText(join(this.folder, ALTERNATES_COPY));
    const list = join(this.original, "info/alternates");
    if (alternates && !infoOf(list)) inFolderOf(list, (pinned) => writeFileSync(pinned, alternates, { flag: "wx" }));
  }

  /** What git prints for the objects in `folders`, or `undefined` if it fails or is not installed. */
  git(args: string[], input: string[], folders?: string[]): Promise<Buffer | undefined> {
    return this.#query(args, folders).end(asLines(input));
  }

  #query(args: string[], folders: string[] = [this.folder], signal?: AbortSignal): Query<Buffer> {
    const program = programsOnPath("git").find((path) => pathInside(this.#root, path) === undefined);
    if (!program) return { add() {}, end: async () => undefined };
    const [first, ...others] = folders.filter((folder) => infoOf(folder));
    const env = {
      SystemRoot: process.env.SystemRoot,
      GIT_DIR: this.#gitFolder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_OBJECT_DIRECTORY: first ?? join(this.#gitFolder, "refs"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: others.map((folder) => JSON.stringify(folder)).join(delimiter),
    };
    const options = { cwd: this.#gitFolder, env, maxBuffer: Infinity, signal, windowsHide: true };
    const { execFile } = process.getBuiltinModule("node:child_process");
    let child: ChildProcess | undefined;
    const output = new Promise<Buffer | undefined>((resolve) => {
      child = execFile(program, args, { ...options, encoding: "buffer" }, (error, stdout) =>
        resolve(error ? undefined : stdout),
      );
    });
    const stdin = child?.stdin?.on("error", () => {});
    return {
      add: (input) => void stdin?.write(input),
      end(input) {
        stdin?.end(input);
        const timer = setTimeout(() => child?.kill(), ANSWER_MS);
        return output.finally(() => clearTimeout(timer));
      },
    };
  }

  /** Takes objects' names, a line for each, and gives each one's size, or NaN if it is missing. */
  sizesIn(folder: string, signal?: AbortSignal): Query<number[]> {
    const { add, end } = this.#query(["cat-file", "--buffer", "--batch-check=%(objectsize)"], [folder], signal);
    return { add, end: async (lines) => (await end(lines))?.toString("latin1").split("\n").slice(0, -1).map(Number) };
  }
}

/** On the thread pool, since a repository may have tens of thousands of loose objects. */
function linkAll(from: string, to: string, files: string[], unlinked: [string, string][]): Promise<void> {
  let left = files.length;
  return new Promise((resolve) => {
    for (const file of files) {
      const pair: [string, string] = [`${from}/${file}`, `${to}/${file}`];
      link(...pair, (error) => {
        // Another session has linked it, or git has packed it, and then the next look finds the pack.
        if (error && error.code !== "EEXIST" && error.code !== "ENOENT") unlinked.push(pair);
        if (!--left) resolve();
      });
    }
  });
}

function linkOrCopy(from: string, to: string): void {
  inFolderOf(to, (pinned, sibling) => {
    try {
      linkSync(from, pinned);
    } catch (error) {
      if (codeOf(error) === "EEXIST") return;
      const temporary = sibling("tmp_rein");
      rmSync(temporary, { force: true });
      copyFileSync(from, temporary, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      renameSync(temporary, pinned);
    }
  });
}
