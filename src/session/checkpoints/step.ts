// A step is what one prompt, or one restore, did to the workspace. Its journal is written ahead of each change.
import { dirname, join } from "node:path";
import { compare } from "./compare.ts";
import { Periods } from "./periods.ts";
import { lookUp, scan } from "./scan.ts";
import { type Change, capture, changedAt, keyOf, type State, stampOf, statInside } from "./state.ts";
import type { Ref, Store } from "./store.ts";
import type { LeftOut } from "./types.ts";
import { gitChangedAt, type Workspace } from "./workspace.ts";

export interface Outcome {
  changes: Change[];
  leftOut: LeftOut[];
}

export type JournalLine =
  { type: "snapshot"; snapshot: Ref } | { type: "write"; path: string; before?: State } | ({ type: "end" } & Outcome);

interface Written {
  before?: State;
  /** The stamp that the session's last write left. Absent while that write is under way. */
  stamp?: string;
  wasEdited?: boolean;
}

/** A file that `write`, `edit` or a restore replaces is kept up to this size. */
export const MAX_WRITTEN_BYTES: number = 1 << 30;

/** A command changes files as it starts, as it ends, or many at once. A person saves a few, at any time. */
const MOMENT_MS = 1000;
const FEW = 3;

export class Step {
  readonly leftOut = new Map<string, string>();
  /** When commands ran. */
  readonly commands: Periods = new Periods();
  /** When those ran that may leave the user time to save a file. */
  readonly shells: Periods = new Periods();
  readonly #workspace: Workspace;
  readonly #store: Store;
  readonly #id: string;
  readonly #written = new Map<string, Written>();
  readonly #writing = new Set<string>();
  readonly #writes = new Periods();
  #snapshot?: Ref;
  #snapshotAt = 0;
  #gitChangedAt?: number;
  #wasCut = false;

  constructor(workspace: Workspace, store: Store, id: string) {
    this.#workspace = workspace;
    this.#store = store;
    this.#id = id;
  }

  /** Takes up a step that a kill cut short. All that changed between the two times counts as its work. */
  recover(journal: JournalLine[], { from, to }: { from: number; to: number }): this {
    this.#wasCut = true;
    this.#snapshotAt = from;
    this.commands.start(from);
    this.commands.stop(to);
    for (const line of journal) {
      if (line.type === "snapshot") this.#snapshot = line.snapshot;
      if (line.type === "write") this.#written.set(line.path, { before: line.before, stamp: "unknown" });
    }
    return this;
  }

  async takeSnapshot(signal?: AbortSignal): Promise<void> {
    if (this.#workspace.holdsHome) this.leftOut.set("./", "what commands change in the home folder");
    if (this.#snapshot || this.#workspace.holdsHome) return;
    this.#snapshotAt = Date.now();
    this.#gitChangedAt = gitChangedAt(this.#place(".git"));
    const { snapshot } = await scan(this.#workspace, this.#store, { earlier: this.#store.latest, signal });
    this.#store.appendJournal(this.#id, { type: "snapshot", snapshot });
    this.#snapshot = snapshot;
  }

  /** Keeps what a path holds, and notes the folders that writing it will make. */
  beforeWrite(path: string): void {
    const stats = statInside(this.#place(path));
    const written = this.#written.get(path);
    const mayBeSaved = !!stats?.isFile() && this.shells.surrounds(stats.ctimeMs, MOMENT_MS);
    this.#writing.add(path);
    this.#writes.start();
    if (written) {
      written.wasEdited ||= this.#wasEdited(path, written) || (mayBeSaved && stampOf(stats) !== written.stamp);
      written.stamp = undefined;
      return;
    }
    const parent = dirname(path);
    if (!stats && parent !== "." && !statInside(this.#place(parent))) this.beforeWrite(parent);
    // What a command of this prompt made of the file is not where an undo leads. What the user made of it is.
    const isUsers = stats && stats.ctimeMs > this.#snapshotAt && !this.#wasBusy(stats.ctimeMs);
    const snapshot = isUsers ? undefined : this.#snapshot;
    const scanned = snapshot ? lookUp(this.#store, snapshot, path) : undefined;
    const before = snapshot && scanned?.kind !== "unkept" ? scanned : this.#capture(path);
    this.#store.appendJournal(this.#id, { type: "write", path, before });
    this.#written.set(path, { before, wasEdited: mayBeSaved });
  }

  /** Whatever changes these files from now on, outside a command, is someone else. */
  afterWrites(): void {
    for (const path of this.#writing) {
      const written = this.#written.get(path);
      if (written) written.stamp = stampOf(statInside(this.#place(path)));
    }
    this.#writing.clear();
    this.#writes.stop();
  }

  async finish(): Promise<Outcome> {
    this.commands.stop();
    this.shells.stop();
    this.#writes.stop();
    const changes = await this.#scannedChanges();
    for (const [path, written] of this.#written) {
      const { before } = written;
      const after = this.#capture(path, before?.kind === "file" ? before.ref : undefined);
      const isDoubted = written.wasEdited || (after?.kind !== "folder" && this.#wasEdited(path, written));
      if (before?.kind === "unkept") this.leftOut.set(path, before.reason);
      else if (keyOf(before) !== keyOf(after))
        changes.push({ path, before, after, ...(isDoubted && { doubt: "edited" }) });
    }
    for (const change of this.#likelySaves(changes))
      change.doubt ??= this.#written.has(change.path) ? "edited" : "unsure";
    const leftOut = [...this.leftOut].map(([path, reason]) => ({ path, reason }));
    this.#store.appendJournal(this.#id, { type: "end", changes, leftOut });
    return { changes, leftOut };
  }

  async #scannedChanges(): Promise<Change[]> {
    const earlier = this.#snapshot;
    if (!earlier) return [];
    const { snapshot, skipped } = await scan(this.#workspace, this.#store, { earlier, keepVerdicts: true });
    const { changes, leftOut } = compare(this.#store, [earlier, snapshot], {
      wasBusy: (time) => this.#wasBusy(time),
      snapshotAt: this.#snapshotAt,
      wrote: (path) => this.#written.has(path),
      rootChangedAt: statInside(this.#workspace.root)?.ctimeMs ?? 0,
      claimDeletions: this.#wasCut,
    });
    const isGitSame = gitChangedAt(this.#place(".git")) === this.#gitChangedAt;
    const unseen = skipped.filter(({ path }) => path !== ".git/" || !isGitSame);
    for (const { path, reason } of [...leftOut, ...unseen]) this.leftOut.set(path, reason);
    return changes.filter(({ path }) => !this.#written.has(path));
  }

  /** No system tells who wrote a file. In doubt, it is left alone and listed. */
  #likelySaves(changes: Change[]): Change[] {
    const timed = changes
      .flatMap((change) => (change.after?.kind === "file" ? { change, time: changedAt(change.after) } : []))
      .filter(({ time }) => this.shells.surrounds(time, MOMENT_MS))
      .sort((a, b) => a.time - b.time);
    const bursts: Change[][] = [];
    for (const [index, { change, time }] of timed.entries()) {
      if (time - (timed[index - 1]?.time ?? 0) > MOMENT_MS) bursts.push([]);
      bursts.at(-1)?.push(change);
    }
    const isOwnWrite = ({ path, after }: Change): boolean => this.#written.get(path)?.stamp === after?.stamp;
    return bursts.flatMap((burst) => (burst.length > FEW ? [] : burst.filter((change) => !isOwnWrite(change))));
  }

  #wasEdited(path: string, { stamp }: Written): boolean {
    const stats = statInside(this.#place(path));
    // A file that is gone holds nobody's work, and an older one has been moved here.
    if (stamp === undefined || !stats || stats.ctimeMs < changedAt({ stamp })) return false;
    return stampOf(stats) !== stamp && !this.commands.includes(stats.ctimeMs);
  }

  #wasBusy(time: number): boolean {
    return this.commands.includes(time) || this.#writes.includes(time);
  }

  #capture(path: string, earlier?: Ref): State | undefined {
    const stats = statInside(this.#place(path));
    return stats && capture(this.#place(path), stats, this.#store, MAX_WRITTEN_BYTES, earlier);
  }

  #place(path: string): string {
    return join(this.#workspace.root, path);
  }
}
