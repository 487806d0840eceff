import { existsSync } from "node:fs";
import type { FileEntry, SessionEntry, SessionHeader } from "../protocol/entries.ts";
import { messageOf } from "../util/text.ts";
import { type Conversation, extend, project, sessionEntryToContextMessages } from "./context.ts";
import { newHeader } from "./header.ts";
import { sessionPath } from "./jsonl/paths.ts";
import { type LoadedSession, SessionFile } from "./jsonl/session-file.ts";
import { SessionBusyError } from "./store.ts";
import { Tree } from "./tree.ts";
import type { WriteQueue } from "./write-queue.ts";

export type Sink =
  | { kind: "none" }
  | { kind: "store"; queue: WriteQueue; started: boolean }
  | { kind: "file"; file: SessionFile; forkDir: string; warn: (message: string) => void };

/** Choosing a model and leaving again is not worth a saved session. */
const startsConversation = (entry: SessionEntry): boolean =>
  entry.type === "message" && (entry.message.role === "user" || entry.message.role === "assistant");

/** Says what to do where the disk refuses a write, as a full or read-only one does. */
export function saving<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (cause) {
    if (cause instanceof SessionBusyError) throw cause;
    const advice = "Use another folder with --session-dir, or save nothing with --no-session.";
    throw new Error(`Cannot save the session to ${path}: ${messageOf(cause)}\n${advice}`, { cause });
  }
}

/** One open session: its tree, the current leaf, and the place where new entries are saved. */
export class SessionLog {
  header: SessionHeader;
  readonly tree: Tree;
  readonly sink: Sink;
  #leafId: string | null;
  #projection: Conversation | undefined;
  #claimed = false;
  #worthSaving: boolean;
  /** Entries that a failed write left behind. They go out before the next one. */
  #unsaved: SessionEntry[] = [];

  constructor({ header, entries, older }: LoadedSession, sink: Sink) {
    this.header = header;
    this.tree = new Tree(entries, older);
    this.sink = sink;
    this.#leafId = entries.at(-1)?.id ?? null;
    const saved = sink.kind === "file" ? sink.file.size > 0 : sink.kind === "store" && sink.started;
    this.#worthSaving = saved || entries.some(startsConversation);
  }

  get leafId(): string | null {
    return this.#leafId;
  }

  moveTo(id: string | null): void {
    if (id !== this.#leafId) this.#projection = undefined;
    this.#leafId = id;
  }

  /** Kept up to date as entries are added. Callers must not change it. */
  projection(): Conversation {
    this.#projection ??= project(this.tree, this.#leafId);
    return this.#projection;
  }

  add(entry: SessionEntry): void {
    this.tree.add(entry);
    this.#leafId = entry.id;
    this.#projection &&= extend(this.#projection, entry);
    if (this.sink.kind === "none") return;
    this.#unsaved.push(entry);
    this.#worthSaving ||= startsConversation(entry);
    this.save();
  }

  save(): void {
    if (!this.#worthSaving) return;
    const { sink } = this;
    if (sink.kind === "file") {
      saving(sink.file.path, () => this.#saveToFile(sink));
    } else if (sink.kind === "store") {
      for (const record of sink.started ? this.#unsaved : this.#records()) sink.queue.push(record);
      sink.started = true;
    }
    this.#unsaved = [];
  }

  #records(): FileEntry[] {
    return [this.header, ...this.tree.all()];
  }

  #saveToFile(sink: Extract<Sink, { kind: "file" }>): void {
    const change = sink.file.change();
    if (change.kind === "missing") {
      const records = this.#records();
      sink.file.size = 0;
      if (this.#claimed) sink.file.lock(true);
      sink.file.writeWhole(records, "missing");
    } else if (change.kind === "replaced" || (change.kind === "appended" && !this.#adopt(change.entries))) {
      this.#fork(sink);
    } else if (sink.file.outdated) sink.file.writeWhole(this.#records(), "outdated");
    else sink.file.append(this.#unsaved);
  }

  /** Takes in what someone else appended, such as a new name, unless it carries the conversation on. */
  #adopt(appended: SessionEntry[]): boolean {
    const foreign = appended.filter((entry) => !this.#unsaved.some(({ id }) => id === entry.id));
    if (foreign.some((entry) => sessionEntryToContextMessages(entry).length > 0)) return false;
    for (const entry of foreign) this.tree.add(entry);
    return true;
  }

  /** pi takes no lock. Writing after it would turn its work into a side branch that nobody knows of. */
  #fork(sink: Extract<Sink, { kind: "file" }>): void {
    const left = sink.file;
    this.tree.all();
    left.close();
    this.header = newHeader(this.header.cwd, { parentSession: left.path });
    sink.file = new SessionFile(sessionPath(sink.forkDir, this.header), sink.warn);
    this.#saveToFile(sink);
    sink.warn(`Another program wrote to ${left.path}, so this conversation goes on in a fork: ${sink.file.path}`);
  }

  claim(): void {
    const file = this.sink.kind === "file" ? this.sink.file : undefined;
    if (file?.size) saving(file.path, () => file.lock(true));
    this.#claimed = true;
  }

  async flush(): Promise<void> {
    const deleted = this.sink.kind === "file" && this.sink.file.size > 0 && !existsSync(this.sink.file.path);
    if (deleted || this.#unsaved.length > 0) this.save();
    if (this.sink.kind === "store") await this.sink.queue.flush();
  }

  async close(): Promise<void> {
    this.#claimed = false;
    if (this.sink.kind === "file") this.sink.file.close();
    if (this.sink.kind === "store") await this.sink.queue.close();
  }
}
