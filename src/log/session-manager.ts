import { dirname, join } from "node:path";
import { resolvePath } from "../disk/paths.ts";
import type {
  ContextEditEntry,
  EntryOf,
  FileEntry,
  SessionEntry,
  SessionEntryBase,
  SessionHeader,
  SessionInfo,
  UsageEntry,
} from "../protocol/entries.ts";
import type { BashExecutionMessage, Content, CustomMessage, Message, Usage } from "../protocol/messages.ts";
import { storable } from "../protocol/storable.ts";
import { getCurrentSystemMessage } from "../protocol/system.ts";
import { copyBranch } from "./branch-copy.ts";
import { isEditable, sessionEntryToContextMessages, withContent } from "./context.ts";
import { assertValidSessionId, type NewSessionOptions, newHeader } from "./header.ts";
import { releaseLock, sessionBusy, takeLock } from "./jsonl/lock.ts";
import { findMostRecentSession, findSessionFile, getDefaultSessionDir, sessionPath } from "./jsonl/paths.ts";
import { type LoadedSession, SessionFile } from "./jsonl/session-file.ts";
import { migrateSessionEntries } from "./migrate.ts";
import { SessionLog, type Sink, saving } from "./session-log.ts";
import { SessionReader } from "./session-reader.ts";
import type { Store } from "./store.ts";
import { WriteQueue } from "./write-queue.ts";

export type SessionListProgress = (loaded: number, total: number, partialSessions?: readonly SessionInfo[]) => void;

export type ReadonlySessionManager = Pick<SessionManager, keyof SessionReader | "getCwd" | "getSessionDir">;

/** Where this manager puts the sessions that it starts. */
type Home = { kind: "none" } | { kind: "store"; store: Store } | { kind: "file"; dir?: string };

/** A folder, as pi takes it or as the short form does. */
type SessionDir = string | { sessionDir?: string };

function folderOf(given: SessionDir | undefined): string | undefined {
  const dir = typeof given === "object" ? given?.sessionDir : given;
  return dir ? resolvePath(dir) : undefined;
}

const inFiles = (dir: SessionDir | undefined): Home => ({ kind: "file", dir: folderOf(dir) });

function fromRecords(records: FileEntry[], fallback: SessionHeader): LoadedSession {
  migrateSessionEntries(records);
  const header = records.find((record) => record.type === "session") ?? fallback;
  return { header, entries: records.filter((record) => record.type !== "session") };
}

/** A conversation as a tree of entries that only grows. Each `append…` adds a child of the leaf, which it becomes. */
export class SessionManager extends SessionReader {
  private cwd: string;
  private readonly home: Home;
  private release?: () => void;
  private claimed = false;
  private closing: Promise<unknown> | undefined;
  private readonly unheard: string[] = [];
  private readonly listeners = new Set<(message: string) => void>();

  private constructor(cwd: string, home: Home) {
    super();
    this.cwd = resolvePath(cwd);
    this.home = home;
  }

  /** Starts a new session. Its file appears with the first message. */
  static create(cwd: string = process.cwd(), sessionDir?: SessionDir, options?: NewSessionOptions): SessionManager {
    const manager = new SessionManager(cwd, inFiles(sessionDir));
    manager.newSession(options);
    return manager;
  }

  /**
   * Opens the session with this id, or starts it. Of several processes that ask at once, one gets it, and with
   * `alsoInProcess` only one of this process's callers does.
   */
  static withId(cwd: string, id: string, sessionDir?: string, { alsoInProcess = false } = {}): SessionManager {
    assertValidSessionId(id);
    // A new session has no file to lock until its first message, and that file's name holds the time.
    const reservation = join(sessionDir ? resolvePath(sessionDir) : getDefaultSessionDir(cwd), id);
    const holder = saving(dirname(reservation), () => takeLock(reservation));
    if (holder !== undefined && (alsoInProcess || holder !== process.pid)) throw sessionBusy(id, holder);
    const release = (): void => (holder === undefined ? releaseLock(reservation) : undefined);
    try {
      const path = SessionManager.findById(cwd, id, sessionDir);
      const manager = path ? SessionManager.open(path, sessionDir) : SessionManager.create(cwd, sessionDir, { id });
      manager.release = release;
      return manager;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Opens a session file, or starts a session there. `sessionDir` is for the sessions that follow it. */
  static open(path: string, sessionDir?: SessionDir, cwdOverride?: string): SessionManager {
    const manager = new SessionManager(cwdOverride ?? process.cwd(), inFiles(sessionDir));
    manager.openFile(path, cwdOverride === undefined);
    return manager;
  }

  static continueRecent(cwd: string = process.cwd(), sessionDir?: SessionDir): SessionManager {
    const dir = folderOf(sessionDir);
    const path = dir ? findMostRecentSession(dir, resolvePath(cwd)) : findMostRecentSession(getDefaultSessionDir(cwd));
    return path ? SessionManager.open(path, sessionDir, cwd) : SessionManager.create(cwd, sessionDir);
  }

  static inMemory(cwd: string = process.cwd(), options?: NewSessionOptions, entries: FileEntry[] = []): SessionManager {
    const manager = new SessionManager(cwd, { kind: "none" });
    manager.start(fromRecords(entries, newHeader(manager.cwd, options)));
    return manager;
  }

  /** Opens the session `id` of a store as its one writer, or starts it. Call `close()` when done. */
  static async fromStore(store: Store, options: NewSessionOptions & { cwd?: string } = {}): Promise<SessionManager> {
    const fresh = newHeader(resolvePath(options.cwd ?? "."), options);
    const writer = await store.lock(fresh.id);
    try {
      const records = await store.read(fresh.id);
      const loaded = fromRecords(records ?? [], fresh);
      const manager = new SessionManager(options.cwd ?? loaded.header.cwd, { kind: "store", store });
      manager.start(loaded, { kind: "store", queue: new WriteQueue(Promise.resolve(writer)), started: !!records });
      return manager;
    } catch (error) {
      await writer.release();
      throw error;
    }
  }

  /** Copies a session file, with all its branches, into a new session of `targetCwd`. */
  static forkFrom(
    sourcePath: string,
    targetCwd: string,
    sessionDir?: string,
    options?: NewSessionOptions,
  ): SessionManager {
    const manager = SessionManager.open(sourcePath, sessionDir, targetCwd);
    const { sink } = manager.log;
    if (sink.kind !== "file" || sink.file.size === 0) throw new Error(`There is no session at ${sourcePath} to fork.`);
    const header = newHeader(manager.cwd, { id: options?.id, parentSession: sink.file.path });
    manager.start({ header, entries: manager.getEntries() }).save();
    return manager;
  }

  static findById(cwd: string, id: string, sessionDir?: string): string | undefined {
    if (sessionDir) return findSessionFile(resolvePath(sessionDir), id, resolvePath(cwd));
    return findSessionFile(getDefaultSessionDir(cwd), id);
  }

  /** The sessions of one project, the last used first. */
  static async list(
    cwd: string,
    sessionDir?: SessionDir,
    onProgress?: SessionListProgress,
    signal?: AbortSignal,
  ): Promise<SessionInfo[]> {
    const { listProjectSessions } = await import("./listing/list.ts");
    return listProjectSessions(resolvePath(cwd), folderOf(sessionDir), onProgress, signal);
  }

  /** The sessions of every project. */
  static listAll(onProgress?: SessionListProgress, signal?: AbortSignal): Promise<SessionInfo[]>;
  static listAll(sessionDir?: string, onProgress?: SessionListProgress, signal?: AbortSignal): Promise<SessionInfo[]>;
  static async listAll(...args: unknown[]): Promise<SessionInfo[]> {
    const { listSessions } = await import("./listing/list.ts");
    return listSessions(
      typeof args[0] === "string" ? resolvePath(args[0]) : undefined,
      args.find((arg) => typeof arg === "function") as SessionListProgress | undefined,
      args.find((arg) => arg instanceof AbortSignal),
    );
  }

  newSession(options?: NewSessionOptions): string | undefined {
    this.start({ header: newHeader(this.cwd, options), entries: [] });
    return this.getSessionFile();
  }

  setSessionFile(path: string): void {
    this.openFile(path, false);
  }

  /** Moves this manager to a new session that holds only the branch ending at `leafId`. */
  createBranchedSession(leafId: string): string | undefined {
    const header = newHeader(this.cwd, {
      parentSession: this.home.kind === "store" ? this.getSessionId() : this.getSessionFile(),
    });
    this.start({ header, entries: copyBranch(this.log.tree, this.existing(leafId).id) }).save();
    return this.getSessionFile();
  }

  private openFile(path: string, adoptCwd: boolean): void {
    const file = new SessionFile(resolvePath(path), this.warn);
    const loaded = file.load(this.cwd) ?? { header: newHeader(this.cwd), entries: [] };
    if (adoptCwd && loaded.header.cwd) this.cwd = loaded.header.cwd;
    this.start(loaded, this.home.kind === "file" ? this.fileSink(file) : { kind: "none" });
  }

  private fileSink(file: SessionFile): Sink {
    return { kind: "file", file, forkDir: this.getSessionDir(), warn: this.warn };
  }

  private newSink(header: SessionHeader): Sink {
    const { home } = this;
    if (home.kind === "none") return home;
    if (home.kind === "file")
      return this.fileSink(new SessionFile(sessionPath(this.getSessionDir(), header), this.warn));
    return { kind: "store", queue: new WriteQueue(home.store.lock(header.id)), started: false };
  }

  private start(loaded: LoadedSession, sink: Sink = this.newSink(loaded.header)): SessionLog {
    const closed = this.log?.close().catch((error) => this.warn(String(error)));
    if (closed) this.closing = Promise.all([this.closing, closed]);
    this.log = new SessionLog(loaded, sink);
    if (this.claimed) this.log.claim();
    return this.log;
  }

  /** Keeps other processes from continuing this session until `close()`. Throws `SessionBusyError` if one is. */
  claim(): void {
    this.log.claim();
    this.claimed = true;
  }

  /** Resolves when every entry is stored. Rejects if one could not be, or if another writer has taken over. */
  flush(): Promise<void> {
    return this.log.flush();
  }

  /** Lets go of the session. A file is free at once; a store when the promise resolves. */
  async close(): Promise<void> {
    this.claimed = false;
    const closed = this.log.close();
    this.release?.();
    this.release = undefined;
    await Promise.all([closed, this.closing]);
  }

  /** Hears of damage and of forks, those that came before the first listener too. Returns a way to stop. */
  onWarning(listener: (message: string) => void): () => void {
    this.listeners.add(listener);
    for (const message of this.unheard.splice(0)) listener(message);
    return () => void this.listeners.delete(listener);
  }

  /** Tells the user, in whichever front end, of something that does not stop the session. */
  readonly warn = (message: string): void => {
    if (this.listeners.size === 0) this.unheard.push(message);
    for (const listener of this.listeners) listener(message);
  };

  isPersisted(): boolean {
    return this.home.kind !== "none";
  }

  getStore(): Store | undefined {
    return this.home.kind === "store" ? this.home.store : undefined;
  }

  getCwd(): string {
    return this.cwd;
  }

  getSessionDir(): string {
    return this.home.kind === "file" ? (this.home.dir ?? getDefaultSessionDir(this.cwd)) : "";
  }

  getCustomSessionDir(): string | undefined {
    return this.home.kind === "file" ? this.home.dir : undefined;
  }

  usesDefaultSessionDir(): boolean {
    return this.getSessionDir() === getDefaultSessionDir(this.cwd);
  }

  branch(fromId: string): void {
    this.log.moveTo(this.existing(fromId).id);
  }

  /** Makes the next entry a new root. */
  resetLeaf(): void {
    this.log.moveTo(null);
  }

  branchWithSummary(
    branchFromId: string | null,
    summary: string,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    const fromId = this.log.leafId ?? "root";
    this.log.moveTo(branchFromId === null ? null : this.existing(branchFromId).id);
    return this.append("branch_summary", { fromId, summary, details: storable(details), usage, fromHook }).id;
  }

  appendMessage(message: Message | CustomMessage | BashExecutionMessage, { isSteering = false } = {}): string {
    return this.append("message", { message, ...(isSteering && { isSteering }) }).id;
  }

  appendThinkingLevelChange(thinkingLevel: string): string {
    return this.append("thinking_level_change", { thinkingLevel }).id;
  }

  appendModelChange(provider: string, modelId: string): string {
    return this.append("model_change", { provider, modelId }).id;
  }

  appendUsage(kind: string, provider: string, model: string, usage: Usage, note?: string): UsageEntry {
    return this.append("usage", { kind, provider, model, usage, ...(note && { note }) });
  }

  /** With a `null` boundary the summary replaces everything. */
  appendCompaction<Details = unknown>(
    summary: string,
    firstKeptEntryId: string | null,
    tokensBefore: number,
    details?: Details,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    const id = this.log.tree.newId();
    const system = getCurrentSystemMessage(this.log.projection().messages);
    const checkpoint = system && { systemMessage: { ...system, timestamp: Date.now() } };
    const fields = { summary, firstKeptEntryId: firstKeptEntryId ?? id, tokensBefore, usage, fromHook };
    return this.append("compaction", { ...fields, details: storable(details), ...checkpoint }, id).id;
  }

  appendCustomEntry(customType: string, data?: unknown): string {
    return this.append("custom", { customType, data: storable(data) }).id;
  }

  appendCustomMessageEntry<Details = unknown>(
    customType: string,
    content: string | Content[],
    display: boolean,
    details?: Details,
  ): string {
    return this.append("custom_message", { customType, content, display, details: storable(details) }).id;
  }

  appendSessionInfo(name: string): string {
    return this.append("session_info", { name: name.replace(/[\r\n]+/g, " ").trim() }).id;
  }

  /** An empty label removes the one that is there. */
  appendLabelChange(targetId: string, label: string | undefined): string {
    return this.append("label", { targetId: this.existing(targetId).id, label }).id;
  }

  appendContextEdit(targetId: string, replacement: ContextEditEntry["replacement"]): string {
    const target = this.existing(targetId);
    const message = sessionEntryToContextMessages(target).find(isEditable);
    if (!message)
      throw new Error(`Entry ${targetId} is no prompt, reply, tool result or custom message, so it cannot be edited.`);
    if (replacement !== null && typeof replacement?.content !== "string" && !Array.isArray(replacement?.content)) {
      throw new Error("A context edit takes null, or { content } with a string or a list of blocks.");
    }
    for (const entry of this.log.tree.ancestry(this.log.leafId)) {
      if (entry !== target) continue;
      const content = replacement && { content: withContent(message, replacement.content).content };
      return this.append("context_edit", { targetId, replacement: content }).id;
    }
    throw new Error(`Entry ${targetId} is on another branch, so it cannot be edited from here.`);
  }

  private existing(id: string): SessionEntry {
    const entry = this.getEntry(id);
    if (!entry) throw new Error(`Entry ${id} not found in session ${this.getSessionId()}.`);
    return entry;
  }

  private append<Type extends SessionEntry["type"]>(
    type: Type,
    fields: Omit<EntryOf<Type>, keyof SessionEntryBase>,
    id: string = this.log.tree.newId(),
  ): EntryOf<Type> {
    const entry = {
      type,
      id,
      parentId: this.log.leafId,
      timestamp: new Date(Date.now()).toISOString(),
      ...fields,
    } as EntryOf<Type>;
    this.log.add(entry);
    return entry;
  }
}
