// Makes sure of a copy of each new or changed file: in git's objects where they have its very bytes, else in the store.
import type { Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { statOf } from "../files.ts";
import type { IndexReader } from "../git/index-file.ts";
import { KeptObjects } from "../git/objects.ts";
import { capture, isContent, REASONS, SMALL_BYTES, type State, stampOf, unkept } from "../state.ts";
import type { CheckpointStore } from "../store.ts";
import type { Workspace } from "../workspace.ts";
import type { ChangedFile } from "./clean-files.ts";
import type { Coverage } from "./coverage.ts";

const MAX_FILE_BYTES = 100 << 20;

export class Keeper {
  readonly #workspace: Workspace;
  readonly #store: CheckpointStore;
  readonly #coverage: Coverage;
  readonly #indexOf: IndexReader;
  readonly #objects = new Map<string, KeptObjects>();
  /** The size of the files that have a copy in the store now. */
  readonly #copied = { ignored: 0, other: 0 };

  constructor(workspace: Workspace, store: CheckpointStore, coverage: Coverage, indexOf: IndexReader) {
    this.#workspace = workspace;
    this.#store = store;
    this.#coverage = coverage;
    this.#indexOf = indexOf;
  }

  objectsOf(common: string): KeptObjects {
    const objects = this.#objects.get(common) ?? new KeptObjects(this.#store, this.#workspace.root, common);
    this.#objects.set(common, objects);
    return objects;
  }

  /** Tells of a state that has come (1) or gone (-1). */
  count(state: State | undefined, sign: 1 | -1): void {
    if (isContent(state) && state.parts) this.#copied[state.ignored ? "ignored" : "other"] += sign * state.size;
  }

  async keep({ directory, name, hash }: ChangedFile): Promise<State | undefined> {
    const { root } = this.#workspace;
    const place = join(directory.place, name);
    const stats = statOf(place);
    // A folder that has just taken its place is found by the next look.
    if (!stats || stats.isDirectory()) return undefined;
    const was = directory.entries.get(name);
    if (directory.repository) return this.#keepGitFile(place, stats, was, join(root, directory.repository));
    const inGit = hash ?? (isContent(was) && !was.parts && was.size === stats.size ? was.hash : undefined);
    if (inGit) {
      const state = await capture(place, stats);
      if (isContent(state) && state.hash === inGit) return state;
    }
    const ignored = this.#coverage.isIgnored(directory, name);
    const reason = this.reasonToLeave({ directory, name, size: stats.size }, ignored);
    if (reason) return unkept(stats, reason);
    const state = await capture(place, stats, this.#store, was);
    if (ignored && isContent(state)) state.ignored = true;
    return state;
  }

  /** Why a file gets no copy in the store, if it does not. */
  reasonToLeave(
    { directory, name, size }: ChangedFile,
    ignored: boolean = this.#coverage.isIgnored(directory, name),
  ): string | undefined {
    if (ignored && this.#coverage.standingOf(directory) === "generated") return REASONS.generated;
    if (size > MAX_FILE_BYTES) return REASONS.tooLarge;
    // Large files give way first, so that a folder of data does not crowd out the source.
    const room = (this.#workspace.maxBytes / (ignored ? 16 : 8)) * (size > SMALL_BYTES ? 1 : 2);
    const was = directory.entries.get(name);
    const used = this.#copied[ignored ? "ignored" : "other"] - (isContent(was) && was.parts ? was.size : 0);
    return used + size > room ? REASONS.pastLimit : undefined;
  }

  async #keepGitFile(place: string, stats: Stats, was: State | undefined, common: string): Promise<State> {
    const staged = basename(place) === "index" ? this.#indexOf({ own: dirname(place), common })?.staged : undefined;
    if (staged && isContent(was) && was.staged === staged) return { ...was, stamp: stampOf(stats), racy: undefined };
    const state = await capture(place, stats, this.#store, was);
    return staged && isContent(state) ? { ...state, staged } : state;
  }
}
