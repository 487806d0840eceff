// Gives each prompt that changes something a journal.
import { inTurn } from "../../../util/in-turn.ts";
import { messageOf } from "../../../util/text.ts";
import { appendRecord, startJournal } from "../entry.ts";
import type { CheckpointHost } from "../host.ts";
import type { Journal } from "../journal.ts";
import type { Change } from "../state.ts";
import type { CheckpointStore } from "../store.ts";
import { currentStore, storeOf } from "../stores.ts";
import type { LeftOut } from "../types.ts";
import { pathInside, type Workspace, workspaceOf } from "../workspace.ts";
import { heartbeat, look, recoverLatest } from "./commands.ts";
import { JobRecord, type Jobs, runningIn } from "./jobs.ts";
import { Tree } from "./tree.ts";
import { announceWrite, correctWrites, realPathOrTyped } from "./writes.ts";

/** A prompt may turn out only to read, so no more than this is copied ahead of its first command. */
const AHEAD_BYTES = 128 << 20;
/** A command's result waits so long for the look after it. A longer one goes on while the model thinks. */
const WAIT_MS = 25;
const IDLE_MS = 30 * 60_000;

/** One session at a time reads a workspace ahead. The others start from its snapshot, if they ever run a command. */
const readingAhead = new Set<string>();

interface Place {
  workspace: Workspace;
  started: number;
  store: CheckpointStore;
  tree?: Tree;
}

interface Prompt {
  journal: Journal;
  startedAt: number;
  /** The paths that the journal has named as left out. */
  named: Set<string>;
  /** Writes that have ended, and whose outcome has not been checked. */
  written: Change[];
  hasBaseline?: boolean;
  hadJobs?: boolean;
  /** Since when commands have been running, by the journal's last line. */
  busySince?: number;
}

export class Recorder {
  readonly #host: CheckpointHost;
  readonly #jobs?: Jobs;
  readonly #jobRecord: JobRecord;
  readonly #inTurn = inTurn();
  readonly #commands = new Set<string>();
  #place?: Place;
  #prompt?: Prompt;
  #failure?: { message: string; isLogged?: boolean };
  #heartbeat?: NodeJS.Timeout;
  #idle?: NodeJS.Timeout;
  #isUsed = false;
  #isClosed = false;
  #needsRecovery = true;

  constructor(host: CheckpointHost, jobs?: Jobs) {
    this.#host = host;
    this.#jobs = jobs;
    this.#jobRecord = new JobRecord(jobs);
    jobs?.onChange(() => {
      if (this.#prompt) this.#prompt.hadJobs = true;
      if (!jobs.count) void this.#inTurn(() => this.#recordJobs(true));
    });
  }

  /** Reads the workspace while the model thinks. If that fails, the first command tries again and says why. */
  prepare(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isClosed || this.#prompt) return;
      const { root, holdsHome } = workspaceOf(this.#host);
      if (readingAhead.has(root)) return;
      readingAhead.add(root);
      try {
        const place = await this.#open();
        if (!holdsHome) await this.#baseline(place, AHEAD_BYTES);
      } finally {
        readingAhead.delete(root);
      }
    }).catch(() => this.#forget());
  }

  beforeCommand(callId: string): Promise<void> {
    const signal = this.#host.signal();
    const ready = this.#beforeChange(async (prompt, place) => {
      if (place.workspace.holdsHome)
        return this.#name(prompt, [{ path: "./", reason: "what commands change in the home folder" }]);
      const from = Date.now();
      const tree = prompt.hasBaseline && place.tree ? place.tree : await this.#baseline(place);
      if (signal?.aborted) return;
      this.#commands.add(callId);
      if (prompt.hasBaseline) return this.#look(prompt, tree, Date.now());
      prompt.hasBaseline = true;
      this.#jobRecord.stop();
      prompt.journal.append({ type: "command", from, to: Date.now(), changes: [], snapshot: await tree.save() });
      this.#setBusy(prompt, Date.now());
    });
    return new Promise((resolve) => {
      const end = (): void => {
        signal?.removeEventListener("abort", end);
        resolve();
      };
      signal?.addEventListener("abort", end);
      ready.then(end, end);
    });
  }

  async aroundWrite(typed: string, content: string | Uint8Array, write: () => Promise<void>): Promise<void> {
    let announced: Change[] = [];
    let outside: string | undefined;
    await this.#beforeChange(async ({ journal }, { workspace: { root } }) => {
      const real = realPathOrTyped(typed);
      const path = pathInside(root, real);
      if (path) announced = await announceWrite(journal, root, path, Buffer.from(content));
      else outside = real;
    });
    try {
      await write();
    } finally {
      this.#prompt?.written.push(...announced);
    }
    const path = outside;
    if (path) await this.#afterChange((prompt) => this.#name(prompt, [{ path, reason: "outside the workspace" }]));
  }

  afterCall(callId: string): Promise<void> | undefined {
    if (!this.#commands.has(callId) && !this.#prompt?.written.length) return undefined;
    const endedAt = Date.now();
    const isWrite = !this.#commands.has(callId);
    const done = this.#afterChange(async (prompt, { workspace, tree }) => {
      await correctWrites(prompt.journal, workspace.root, prompt.written.splice(0));
      if (this.#commands.delete(callId) && tree) await this.#look(prompt, tree, endedAt);
    });
    // The next command would have to wait for this, so it is done while the model thinks.
    if (isWrite) void this.#afterChange((prompt, { tree }) => this.#catchUp(prompt, tree));
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, WAIT_MS);
      void done.then(() => resolve(clearTimeout(timer)));
    });
  }

  /** Ends the prompt's journal. It never rejects, and is `undefined` if there is none to wait for. */
  finish(): Promise<void> | undefined {
    clearTimeout(this.#idle);
    const rest = (): unknown => this.#inTurn(() => this.#jobRecord.isOpen || this.#forget());
    if (!this.#isClosed) this.#idle = setTimeout(rest, IDLE_MS).unref();
    if (!this.#isUsed) return undefined;
    this.#isUsed = false;
    const endedAt = Date.now();
    void this.#afterChange(async (prompt, { workspace, tree, store }) => {
      await correctWrites(prompt.journal, workspace.root, prompt.written.splice(0));
      this.#commands.clear();
      if (!tree || !prompt.hasBaseline) return;
      const hasJobs = !this.#isClosed && (await runningIn(this.#jobs)).length > 0;
      if (prompt.busySince || hasJobs || prompt.hadJobs || tree.isQuickToSync) await this.#look(prompt, tree, endedAt);
      store.latest = await tree.save();
      if (hasJobs) await this.#jobRecord.start(prompt.journal, tree);
    });
    return this.#inTurn(() => {
      this.#commands.clear();
      this.#prompt = this.#failure = undefined;
    });
  }

  /** Runs a restore or a report once all is recorded. If it fails, the store may be damaged. */
  async whenRecorded<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.#inTurn(() => this.#recordJobs(false));
    try {
      return await work().finally(() => void this.#inTurn(() => this.#recordJobs(true)));
    } catch (error) {
      void this.#inTurn(() => this.#forget());
      throw error;
    }
  }

  /** It never rejects, and is `undefined` if there is nothing to wait for. */
  close(): Promise<void> | undefined {
    this.#isClosed = true;
    if (!this.finish() && !this.#jobRecord.isOpen) return void this.#forget();
    return this.#inTurn(() => this.#recordJobs(true)).then(() => this.#forget());
  }

  #recordJobs(mayBeLast: boolean): Promise<void> {
    return this.#jobRecord.update(mayBeLast).catch(() => {
      // A tree is of no use after a failure. No prompt has its baseline in this one.
      this.#jobRecord.stop();
      this.#place?.tree?.close();
      if (this.#place) this.#place.tree = undefined;
    });
  }

  /** Lets go of the watchers, and of all that is known of the workspace. */
  #forget(): void {
    if (this.#prompt && !this.#failure) return;
    clearInterval(this.#heartbeat);
    this.#needsRecovery ||= this.#jobRecord.isOpen;
    this.#jobRecord.stop();
    this.#place?.tree?.close();
    this.#place = undefined;
  }

  /** The workspace and its store. Between prompts, either may have become another. */
  async #open(): Promise<Place> {
    clearTimeout(this.#idle);
    const workspace = workspaceOf(this.#host);
    this.#needsRecovery &&= !(await recoverLatest(this.#host.log, workspace));
    const started = currentStore(workspace);
    const old = this.#place;
    const isSame = old?.started === started && JSON.stringify(old.workspace) === JSON.stringify(workspace);
    if (isSame && old.store.isIntact) return old;
    await this.#recordJobs(false);
    this.#jobRecord.stop();
    this.#forget();
    this.#place = { workspace, started, store: storeOf(workspace, "checkpoints", started) };
    return this.#place;
  }

  async #baseline(place: Place, maxRead?: number): Promise<Tree> {
    const { store } = place;
    await this.#recordJobs(maxRead !== undefined);
    const isNew = !place.tree;
    const tree = place.tree ?? new Tree(place.workspace, store);
    place.tree = tree;
    // Without the last snapshot, everything is read again.
    if (isNew && store.latest) await tree.load(store.latest).catch(() => {});
    // A baseline reports nothing, so it would hide what a job has done since the look just now.
    if (!this.#jobRecord.isOpen) await tree.sync({ isBaseline: true, maxRead });
    const snapshot = await tree.save();
    if (isNew) store.latest = snapshot;
    return tree;
  }

  async #look(prompt: Prompt, tree: Tree, to: number): Promise<void> {
    const { busySince: from, journal } = prompt;
    const isBusy = this.#commands.size > 0;
    const line = await look(tree, prompt.startedAt, from ? { from, to: isBusy ? undefined : to } : undefined);
    if (isBusy) line.snapshot = await tree.save();
    if (from || isBusy || line.changes.length) journal.append(line);
    this.#setBusy(prompt, isBusy ? (from ? to : Date.now()) : undefined);
    if (from) this.#name(prompt, tree.unseenFolders);
  }

  async #catchUp(prompt: Prompt, tree: Tree | undefined): Promise<void> {
    if (!tree?.isWatched || !prompt.hasBaseline || prompt.busySince) return;
    await this.#look(prompt, tree, Date.now());
    await tree.save();
  }

  #setBusy(prompt: Prompt, since: number | undefined): void {
    prompt.busySince = since;
    clearInterval(this.#heartbeat);
    if (since) this.#heartbeat = heartbeat(prompt.journal);
  }

  #name({ journal, named }: Prompt, items: LeftOut[]): void {
    const leftOut = items.filter(({ path }) => !named.has(path));
    for (const { path } of leftOut) named.add(path);
    if (leftOut.length) journal.append({ type: "write", from: Date.now(), to: Date.now(), changes: [], leftOut });
  }

  /** A full disk costs the prompt its undo, which is said once, but does not stop the work. */
  #beforeChange(work: (prompt: Prompt, place: Place) => Promise<void>): Promise<void> {
    this.#isUsed = true;
    return this.#inTurn(async () => {
      const { log } = this.#host;
      try {
        if (!this.#prompt && !this.#failure) {
          const startedAt = Date.now();
          const { workspace, store, started } = await this.#open();
          const journal = startJournal(workspace, store);
          appendRecord(log, { cause: "prompt", step: { store: started, id: journal.id } });
          this.#prompt = { journal, startedAt, named: new Set(), written: [] };
        }
        if (this.#prompt && this.#place && !this.#failure) return await work(this.#prompt, this.#place);
      } catch (error) {
        this.#fail(error);
      }
      if (!this.#failure || this.#failure.isLogged) return;
      this.#failure.isLogged = true;
      this.#host.warn(`No checkpoint could be kept, so this prompt cannot be undone: ${this.#failure.message}`);
      appendRecord(log, { cause: "prompt", error: this.#failure.message });
    });
  }

  /** A journal that cannot be ended now is ended when it is next needed, as after a kill. */
  #afterChange(work: (prompt: Prompt, place: Place) => void | Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#prompt && this.#place && !this.#failure) await work(this.#prompt, this.#place);
    }).catch((error) => this.#fail(error));
  }

  #fail(error: unknown): void {
    this.#failure = { message: messageOf(error) };
    this.#needsRecovery = true;
    this.#forget();
  }
}
