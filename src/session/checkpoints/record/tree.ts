// The workspace as it was last seen, with a copy of every file that is covered. `sync` brings it up to date.
import type { Stats } from "node:fs";
import { basename, join, sep } from "node:path";
import { namesIn, statInside, statOf } from "../files.ts";
import { indexReader } from "../git/index-file.ts";
import type { KeptObjects } from "../git/objects.ts";
import { childPath } from "../paths.ts";
import { isSliceOver, mapInSlices, nextSlice } from "../slices.ts";
import {
  type Change,
  folderState,
  isUnkeptFolder,
  keyOf,
  permissionsOf,
  REASONS,
  type State,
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
const [FOLDERS_AT_ONCE, NAMES_AT_ONCE] = [256, 512];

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
  /** Objects that are being linked while the workspace is read. */
  linking: Promise<void>[];
  visited: Set<Directory>;
  /** The git folders in which something has changed. */
  repositories: Set<string>;
  /** A changed file has another name, under which no event tells of the change. */
  sawHardLink?: boolean;
}

/** A folder that is looked into. A new one has not been before. */
interface Opened {
  directory: Directory;
  isNew: boolean;
  /** Absent where a walk starts. */
  stats?: Stats;
}

/** A name from a listing, or else from an event. */
interface Found {
  parent: Opened;
  name: string;
  isListed: boolean;
}

interface FoundFolder extends Omit<Found, "isListed"> {
  stats: Stats;
}

const statFound = ({ parent, name, isListed }: Found): Stats | undefined =>
  (isListed ? statOf : statInside)(parent.directory.place + sep + name);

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
  /** By path, the files that have no copy for a reason that can lapse while they stay as they are. */
  readonly #passedOver = new Map<string, ChangedFile>();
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
    const { root, outerGit } = this.workspace;
    return [new Directory("", root), ...(outerGit ? [new Directory(outerGit.common, root)] : [])];
  }

  /** Starts from a snapshot. If that is damaged, it throws and the tree stays empty. */
  async load(snapshot: Ref): Promise<void> {
    const refs: Record<string, Ref> = JSON.parse(this.store.get(snapshot).toString());
    const tops = this.#emptyTops();
    for (const top of tops) if (refs[top.path]) await loadDirectory(this.store, top, refs[top.path] as Ref);
    const count = (directory: Directory): void => {
      const { states, size } = directory.entries;
      for (const [name, state] of states) this.#count(directory, name, state, 1);
      this.#size += size - states.size;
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
    this.#coverage.forgetIndexes();
    const isFirst = this.#identity === undefined;
    const clean = new CleanFiles({
      indexOf: this.#indexOf,
      signal: this.#closing.signal,
      addsRows: isFirst && !!options.isBaseline,
      keepObjects: (common) => this.#keepObjectsEarly(pass, common),
    });
    const pass: Pass = {
      ...options,
      changes: [],
      files: [],
      clean,
      linking: [],
      visited: new Set(),
      repositories: new Set(),
    };
    for (const { directory, name, reason } of this.#unseen.values()) {
      if (options.isBaseline || reason === REASONS.tooMany) this.#watcher.mark(directory, name);
    }
    const changed = await this.#watcher.take();
    // No event tells that a folder above has been moved.
    const stats = this.#tops.map(({ place }) => statOf(place));
    const identity = stats.map((top) => `${top?.ino} ${top?.birthtimeMs}`).join();
    const hasNewRules = options.isBaseline && this.#coverage.takeNewExcludes();
    const isAll = !changed || identity !== this.#identity || hasNewRules;
    this.#identity = identity;

    if (!isAll) {
      for (const [directory, names] of [...changed].sort(([a], [b]) => a.path.length - b.path.length)) {
        const signs = [".gitignore", ".gitattributes", ".git", ...(directory.repository ? [] : ["HEAD"])];
        const isWhole = !names || signs.some((name) => names.has(name));
        // A folder tells of its own removal by its own name.
        const isReplaced = !directory.parent && names?.has(basename(directory.place));
        if (directory.isGone || pass.visited.has(directory)) continue;
        await this.#walk(pass, directory, isWhole || isReplaced ? undefined : names);
      }
    }
    if (isAll || pass.sawHardLink) {
      for (const [index, top] of this.#tops.entries()) top.device = stats[index]?.dev ?? 0;
      pass.visited.clear();
      pass.files = [];
      for (const top of this.#tops) await this.#walk(pass, top);
    }
    if (isFirst) for (const { repository } of pass.visited) if (repository) pass.repositories.add(repository);
    for (const file of options.isBaseline ? this.#passedOver.values() : []) {
      if (isSliceOver()) await nextSlice(this.#closing.signal);
      if (!this.#keeper.reasonToLeave(file)) pass.files.push(file);
    }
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

  /**
   * Examines some names in a folder, or else all, and all that lies below them. Each step is taken for many folders
   * before the next, since code that runs between calls to the system takes twice as long.
   */
  async #walk(pass: Pass, directory: Directory, names?: Set<string>): Promise<void> {
    const start = { directory, isNew: false };
    let found = names ? this.#found(start, [...names], false) : await this.#list(pass, [start]);
    const folders: FoundFolder[] = [];
    while (true) {
      for (let at = 0; at < found.length; at += NAMES_AT_ONCE) {
        const some = found.slice(at, at + NAMES_AT_ONCE);
        this.#examine(pass, some, await mapInSlices(some, statFound, this.#closing.signal), folders);
      }
      if (!folders.length) return;
      const opened = folders.splice(-FOLDERS_AT_ONCE).flatMap((folder) => this.#examineFolder(pass, folder) ?? []);
      found = await this.#list(pass, opened);
    }
  }

  async #list(pass: Pass, opened: Opened[]): Promise<Found[]> {
    for (const { directory } of opened) this.#watcher.watch(directory, directory.place, directory.device);
    const listings = await mapInSlices(opened, ({ directory }) => namesIn(directory.place), this.#closing.signal);
    const found: Found[] = [];
    opened.forEach((folder, at) => {
      const [{ directory }, names] = [folder, listings[at]];
      if (!this.#admit(pass, folder, names)) return;
      pass.visited.add(directory);
      // What an unreadable folder holds is taken to be as it was.
      if (!names) return;
      this.#coverage.enter(directory, names);
      for (const name of directory.entries.missingFrom(names)) {
        this.#dropChild(pass, directory, name);
        this.#set(pass, directory, name, undefined);
      }
      this.#found(folder, names, true, found);
    });
    return found;
  }

  #found(parent: Opened, names: string[], isListed: boolean, found: Found[] = []): Found[] {
    const skips = this.#coverage.skipsIn(parent.directory);
    for (const name of names) if (!skips?.(name)) found.push({ parent, name, isListed });
    return found;
  }

  #examine(pass: Pass, found: Found[], allStats: (Stats | undefined)[], folders: FoundFolder[]): void {
    found.forEach((one, at) => {
      const stats = allStats[at];
      if (stats?.isDirectory()) folders.push({ parent: one.parent, name: one.name, stats });
      else this.#examineFile(pass, one, stats);
    });
  }

  #examineFile(pass: Pass, { parent: { directory, isNew }, name, isListed }: Found, stats: Stats | undefined): void {
    if (!isNew) this.#dropChild(pass, directory, name);
    if (!stats) this.#set(pass, directory, name, undefined);
    else if (isNew || !directory.entries.isUnchanged(name, stats)) {
      const file = { directory, name, size: stats.size, hash: undefined, state: undefined, hasRow: undefined };
      pass.files.push(file);
      pass.clean.add(file, stats);
      if (!isListed && stats.nlink > 1 && !directory.repository) pass.sawHardLink = true;
    }
  }

  /** Gives the folder if it is to be looked into. */
  #examineFolder(pass: Pass, { parent, name, stats }: FoundFolder): Opened | undefined {
    const { directory } = parent;
    if (name === "objects" && directory.path === directory.repository) {
      if (directory.entries.get(name)?.kind !== "objects") this.#set(pass, directory, name, { kind: "objects" });
      return undefined;
    }
    const was = directory.entries.get(name);
    const known = directory.children.get(name);
    const child = known ?? new Directory(name, directory);
    child.standing = undefined;
    const wasUnseen = isUnkeptFolder(was) ? was : undefined;
    const isSettled = wasUnseen && (!pass.isBaseline || wasUnseen.stamp === stampOf(stats));
    let reason = isSettled ? wasUnseen.reason : undefined;
    if (!isSettled && (!known || pass.isBaseline))
      reason = this.#coverage.reasonToLeave(directory, child, !known, parent.isNew);
    if (!known && !isSettled) {
      if (this.#size + pass.files.length > MAX_PATHS) reason ??= REASONS.tooMany;
      if (reason && this.#coverage.isOtherWorktree(child)) reason = REASONS.worktree;
    }
    if (reason) return void this.#leave(pass, directory, name, stats, reason);
    child.device = stats.dev;
    return { directory: child, isNew: !known, stats };
  }

  /** Gives a folder that has just been listed its place in its parent, unless that shows it to be another worktree. */
  #admit(pass: Pass, { directory, isNew, stats }: Opened, names: string[] | undefined): boolean {
    const { parent, name } = directory;
    if (!parent || !stats) return true;
    if (isNew) parent.children.set(name, directory);
    if (isNew && (!names || names.includes(".git")) && this.#coverage.isOtherWorktree(directory)) {
      this.#leave(pass, parent, name, stats, REASONS.worktree);
      return false;
    }
    const was = parent.entries.get(name);
    if (was?.kind !== "folder" || was.mode !== permissionsOf(stats)) this.#set(pass, parent, name, folderState(stats));
    return true;
  }

  /** Notes a folder that is not looked into. */
  #leave(pass: Pass, directory: Directory, name: string, stats: Stats, reason: string): void {
    this.#dropChild(pass, directory, name);
    const was = directory.entries.get(name);
    const state = unkept(stats, reason, reason === REASONS.tooMany ? undefined : "");
    const isNoted = isUnkeptFolder(was) && was.reason === reason && was.stamp === state.stamp;
    if (!isNoted) this.#set(pass, directory, name, state);
  }

  /** Forgets all that lay in a folder. */
  #dropChild(pass: Pass, directory: Directory, name: string): void {
    const child = directory.children.get(name);
    if (!child) return;
    // One that comes from a snapshot has not been entered.
    if (!child.rules && !child.repository) this.#coverage.enter(child, child.entries.names());
    for (const inner of child.entries.names()) {
      this.#dropChild(pass, child, inner);
      this.#set(pass, child, inner, undefined);
    }
    child.isGone = true;
    this.#watcher.forget(child);
    directory.children.delete(name);
  }

  #objectsIfKept(common: string): KeptObjects | undefined {
    const state = this.stateAt(`${pathFrom(this.workspace.root, common)}/objects`);
    return state?.kind === "objects" ? this.#keeper.objectsOf(common) : undefined;
  }

  #link(objects: KeptObjects): Promise<void> {
    return objects.add(this.workspace.maxBytes / 4);
  }

  #keepObjectsEarly(pass: Pass, common: string): KeptObjects | undefined {
    const objects = this.#objectsIfKept(common);
    if (!objects) return undefined;
    const linking = this.#link(objects);
    // A failure is thrown once the reading is over.
    linking.catch(() => {});
    pass.linking.push(linking);
    return objects;
  }

  async #keepFiles(pass: Pass): Promise<void> {
    const { root } = this.workspace;
    await Promise.all(pass.linking);
    for (const { directory } of pass.files) if (directory.repository) pass.repositories.add(directory.repository);
    const present = [...pass.repositories].filter((repository) => this.stateAt(`${repository}/objects`));
    const linked = Promise.all(present.map((path) => this.#link(this.#keeper.objectsOf(join(root, path)))));
    await Promise.all([linked, pass.clean.verify((common) => this.#objectsIfKept(common))]);

    const others = pass.files.filter(({ hasRow }) => !hasRow);
    this.#size += pass.files.length - others.length;
    for (const { directory, name, state } of others) if (state) this.#set(pass, directory, name, state);
    let room = pass.maxRead ?? Infinity;
    for (const file of others.filter(({ state }) => !state).sort((a, b) => a.size - b.size)) {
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
    if (state.kind !== "unkept") return;
    const { reason, size } = state;
    const path = childPath(directory.path, name);
    if (sign < 0) (size === undefined ? this.#unseen : this.#passedOver).delete(path);
    else if (size === undefined) this.#unseen.set(path, { directory, name, reason });
    else if (reason === REASONS.generated || reason === REASONS.pastLimit)
      this.#passedOver.set(path, { directory, name, size });
  }
}
