// The workspace as it was last seen, with a copy of every file that is covered. `sync` brings it up to date.
import type { Stats } from "node:fs";
import { basename, join, sep } from "node:path";
import { namesIn, statInside, statOf } from "../files.ts";
import { indexReader } from "../git/index-file.ts";
import { childPath } from "../paths.ts";
import { isSliceOver, nextSlice } from "../slices.ts";
import {
  type Change,
  folderState,
  isContent,
  isUnkeptFolder,
  keyOf,
  REASONS,
  type State,
  stampIn,
  stampOf,
  unkept,
} from "../state.ts";
import type { CheckpointStore, Ref } from "../store.ts";
import type { LeftOut } from "../types.ts";
import { pathFrom, type Workspace } from "../workspace.ts";
import { type ChangedFile, CleanFiles } from "./clean-files.ts";
import { Coverage } from "./coverage.ts";
import { Directory, loadDirectory, saveDirectory } from "./directory.ts";
import { Keeper } from "./keeper.ts";
import { shareListings } from "./listings.ts";
import { Watcher } from "./watcher.ts";

const MAX_PATHS = 1_000_000;
const SMALL_TREE = 5000;

export interface SyncOptions {
  /** Report no changes, and decide anew which folders are covered. Otherwise a command cannot hide what it changed. */
  isBaseline?: boolean;
  /** Leave files for the next time once so many bytes have been read. */
  maxRead?: number;
}

/** One run of `sync`. */
interface Pass extends SyncOptions {
  changes: Change[];
  files: ChangedFile[];
  clean: CleanFiles;
  visited: Set<Directory>;
  /** The git folders in which something has changed. */
  repositories: Set<string>;
  /** A changed file has another name, under which no event tells of the change. */
  sawHardLink?: boolean;
}

export class Tree {
  readonly workspace: Workspace;
  readonly store: CheckpointStore;
  readonly #closing = new AbortController();
  readonly #watcher = new Watcher<Directory>();
  readonly #indexOf = indexReader();
  readonly #coverage: Coverage;
  readonly #keeper: Keeper;
  /** The workspace, and its git folder if that lies outside. */
  #tops: Directory[];
  /** By path, the folders that are not looked into. */
  readonly #unseen = new Map<string, { directory: Directory; name: string; reason: string }>();
  #stopSharing?: () => void;
  #identity?: string;
  #size = 0;
  #saved?: { key: string; ref: Ref };

  constructor(workspace: Workspace, store: CheckpointStore) {
    this.workspace = workspace;
    this.store = store;
    this.#coverage = new Coverage(workspace, this.#indexOf);
    this.#keeper = new Keeper(workspace, store, this.#coverage, this.#indexOf);
    this.#tops = this.#emptyTops();
  }

  #emptyTops(): Directory[] {
    const { outerGit } = this.workspace;
    return [new Directory(""), ...(outerGit ? [new Directory(outerGit.common)] : [])];
  }

  /** Starts from a snapshot. If that is damaged, it throws and the tree stays empty. */
  async load(snapshot: Ref): Promise<void> {
    const refs: Record<string, Ref> = JSON.parse(this.store.get(snapshot).toString());
    const tops = this.#emptyTops();
    for (const top of tops) if (refs[top.path]) await loadDirectory(this.store, top, refs[top.path] as Ref);
    const count = (directory: Directory): void => {
      for (const [name, state] of directory.entries) this.#count(directory, name, state, 1);
      for (const child of directory.children.values()) count(child);
    };
    for (const top of tops) count(top);
    this.#tops = tops;
  }

  async save(): Promise<Ref> {
    const refs: Record<string, Ref> = {};
    for (const top of this.#tops) refs[top.path] = await saveDirectory(this.store, top);
    const key = JSON.stringify(refs);
    if (this.#saved?.key !== key) this.#saved = { key, ref: this.store.put(Buffer.from(key)) };
    return this.#saved.ref;
  }

  get isWatched(): boolean {
    return this.#watcher.isComplete;
  }

  get isQuickToSync(): boolean {
    return this.isWatched || this.#size < SMALL_TREE;
  }

  get unseenFolders(): LeftOut[] {
    return Array.from(this.#unseen, ([path, { reason }]) => ({ path: `${path}/`, reason }));
  }

  stateAt(path: string): State | undefined {
    const top = this.#tops.findLast((top) => !top.path || path.startsWith(`${top.path}/`));
    const names = path.slice(top?.path ? top.path.length + 1 : 0).split("/");
    const last = names.pop() ?? "";
    return top?.descend(names)?.entries.get(last);
  }

  /** Gives what has changed since the last time. After a failure the tree is of no use. */
  async sync(options: SyncOptions = {}): Promise<Change[]> {
    this.#stopSharing?.();
    const clean = new CleanFiles(this.workspace.root, this.#indexOf);
    const pass: Pass = { ...options, changes: [], files: [], clean, visited: new Set(), repositories: new Set() };
    for (const { directory, name, reason } of this.#unseen.values()) {
      if (options.isBaseline || reason === REASONS.tooMany) this.#watcher.mark(directory, name);
    }
    const changed = await this.#watcher.take();
    // No event tells that a folder above has been moved.
    const stats = this.#tops.map(({ path }) => statOf(join(this.workspace.root, path)));
    const identity = stats.map((top) => `${top?.ino} ${top?.birthtimeMs}`).join();
    const isFirst = this.#identity === undefined;
    const isAll = !changed || identity !== this.#identity;
    this.#identity = identity;

    if (!isAll) {
      for (const [directory, names] of [...changed].sort(([a], [b]) => a.path.length - b.path.length)) {
        const signs = [".gitignore", ".gitattributes", ".git", ...(directory.repository ? [] : ["HEAD"])];
        const isWhole = !names || signs.some((name) => names.has(name));
        // A folder tells of its own removal by its own name.
        const isReplaced = !directory.parent && names?.has(basename(this.#place(directory)));
        if (directory.isGone || pass.visited.has(directory)) continue;
        if (isWhole || isReplaced) await this.#visit(pass, directory);
        else await this.#examineAll(pass, directory, names, false);
      }
    }
    if (isAll || pass.sawHardLink) {
      for (const [index, top] of this.#tops.entries()) top.device = stats[index]?.dev ?? 0;
      pass.visited.clear();
      pass.files = [];
      for (const top of this.#tops) await this.#visit(pass, top);
    }
    if (isFirst) for (const { repository } of pass.visited) if (repository) pass.repositories.add(repository);
    await this.#keepFiles(pass);
    const top = this.#tops[0] as Directory;
    if (!this.#closing.signal.aborted) this.#stopSharing = shareListings(this.workspace, top, this.#watcher);
    return pass.changes;
  }

  close(): void {
    this.#closing.abort();
    this.#stopSharing?.();
    // At the end of the process, the system drops the watchers for less.
    setTimeout(() => this.#watcher.close(), 200).unref();
  }

  #place({ path }: Directory): string {
    return join(this.workspace.root, path);
  }

  /** Reads a folder and all below it. `isCounted` tells that an ignored folder above has been found small enough. */
  async #visit(pass: Pass, directory: Directory, isCounted = false): Promise<void> {
    pass.visited.add(directory);
    const place = this.#place(directory);
    this.#watcher.watch(directory, place, directory.device);
    const names = namesIn(place);
    // What an unreadable folder holds is taken to be as it was.
    if (!names) return;
    this.#coverage.enter(directory, place, names);
    const listed = new Set(directory.entries.size ? names : []);
    for (const name of directory.entries.keys()) {
      if (listed.has(name)) continue;
      this.#dropChild(pass, directory, name);
      this.#set(pass, directory, name, undefined);
    }
    await this.#examineAll(pass, directory, names, isCounted, true);
  }

  async #examineAll(
    pass: Pass,
    directory: Directory,
    names: Iterable<string>,
    isCounted: boolean,
    isListed = false,
  ): Promise<void> {
    const prefix = this.#place(directory) + sep;
    let count = 0;
    for (const name of names) {
      if (count++ % 64 === 0 && isSliceOver()) await nextSlice(this.#closing.signal);
      const path = childPath(directory.path, name);
      if (this.#coverage.skips(directory, path)) continue;
      const stats = isListed ? statOf(prefix + name) : statInside(prefix + name);
      if (stats?.isDirectory()) {
        await this.#examineFolder(pass, directory, name, stats, isCounted);
        continue;
      }
      this.#dropChild(pass, directory, name);
      const was = directory.entries.get(name);
      if (!stats) this.#set(pass, directory, name, undefined);
      else if (!was || stampIn(was) !== stampOf(stats) || (isContent(was) && was.racy)) {
        const file = { directory, name, size: stats.size, hash: undefined, state: undefined };
        pass.files.push(file);
        pass.clean.add(file, path, stats);
        if (!isListed && stats.nlink > 1 && !directory.repository) pass.sawHardLink = true;
      }
    }
  }

  async #examineFolder(
    pass: Pass,
    directory: Directory,
    name: string,
    stats: Stats,
    isCounted: boolean,
  ): Promise<void> {
    if (name === "objects" && directory.path === directory.repository) {
      if (directory.entries.get(name)?.kind !== "objects") this.#set(pass, directory, name, { kind: "objects" });
      return;
    }
    const place = this.#place(directory) + sep + name;
    const was = directory.entries.get(name);
    const known = directory.children.get(name);
    const wasUnseen = isUnkeptFolder(was) ? was : undefined;
    const isSettled = wasUnseen && (!pass.isBaseline || wasUnseen.stamp === stampOf(stats));
    const verdict = this.#coverage.judge(directory, name, place, !known && !isCounted && !isSettled);
    let reason = isSettled ? wasUnseen.reason : known && !pass.isBaseline ? undefined : verdict.reason;
    if (!known && !isSettled) {
      if (this.#coverage.isOtherWorktree(place, statOf(`${place}${sep}.git`))) reason = REASONS.worktree;
      else if (this.#size + pass.files.length > MAX_PATHS) reason ??= REASONS.tooMany;
    }
    if (reason) {
      this.#dropChild(pass, directory, name);
      const state = unkept(stats, reason, reason === REASONS.tooMany ? undefined : "");
      if (keyOf(state) !== keyOf(was) || reason !== wasUnseen?.reason) this.#set(pass, directory, name, state);
      return;
    }
    const child = known ?? new Directory(name, directory);
    directory.children.set(name, child);
    Object.assign(child, { isIgnored: verdict.isIgnored, isGenerated: verdict.isGenerated, device: stats.dev });
    const state = folderState(stats);
    if (keyOf(state) !== keyOf(was)) this.#set(pass, directory, name, state);
    await this.#visit(pass, child, isCounted || (!known && verdict.isIgnored));
  }

  /** Forgets all that lay in a folder. */
  #dropChild(pass: Pass, directory: Directory, name: string): void {
    const child = directory.children.get(name);
    if (!child) return;
    // One that comes from a snapshot has not been entered.
    if (!child.rules && !child.repository) this.#coverage.enter(child, this.#place(child), [...child.entries.keys()]);
    for (const inner of [...child.entries.keys()]) {
      this.#dropChild(pass, child, inner);
      this.#set(pass, child, inner, undefined);
    }
    child.isGone = true;
    this.#watcher.forget(child);
    directory.children.delete(name);
  }

  async #keepFiles(pass: Pass): Promise<void> {
    const { root, maxBytes } = this.workspace;
    for (const { directory } of pass.files) if (directory.repository) pass.repositories.add(directory.repository);
    const present = [...pass.repositories].filter((repository) => this.stateAt(`${repository}/objects`));
    const linked = Promise.all(present.map((path) => this.#keeper.objectsOf(join(root, path)).add(maxBytes / 4)));
    const isKept = (common: string): boolean => !!this.stateAt(`${pathFrom(root, common)}/objects`);
    await Promise.all([
      linked,
      pass.clean.verify((common) => (isKept(common) ? this.#keeper.objectsOf(common) : undefined)),
    ]);

    for (const { directory, name, state } of pass.files) if (state) this.#set(pass, directory, name, state);
    let room = pass.maxRead ?? Infinity;
    for (const file of pass.files.filter(({ state }) => !state).sort((a, b) => a.size - b.size)) {
      if (isSliceOver()) await nextSlice(this.#closing.signal);
      if (!file.hash) room -= file.size;
      if (room < 0) this.#watcher.mark(file.directory, file.name);
      else this.#set(pass, file.directory, file.name, await this.#keeper.keep(file));
    }
  }

  #set(pass: Pass, directory: Directory, name: string, after: State | undefined): void {
    const before = directory.entries.get(name);
    if (!before && !after) return;
    this.#count(directory, name, before, -1);
    this.#count(directory, name, after, 1);
    directory.set(name, after);
    const { repository } = directory;
    if (repository) pass.repositories.add(repository);
    if (pass.isBaseline || keyOf(before) === keyOf(after)) return;
    const path = childPath(directory.path, name);
    pass.changes.push({ path, before, after, repository });
  }

  #count(directory: Directory, name: string, state: State | undefined, sign: 1 | -1): void {
    if (!state) return;
    this.#size += sign;
    if (!directory.repository) this.#keeper.count(state, sign);
    if (!isUnkeptFolder(state)) return;
    const path = childPath(directory.path, name);
    if (sign < 0) this.#unseen.delete(path);
    else this.#unseen.set(path, { directory, name, reason: state.reason });
  }
}
