import type { FileEntry, SessionHeader } from "../protocol/entries.ts";

/** Where sessions are kept. A session is an append-only list of records that starts with its header. */
export interface Store {
  /** Every record in the order appended, or `undefined` where there is no such session. */
  read(id: string): Promise<FileEntry[] | undefined>;
  /** The headers of all sessions, or of those that began in `cwd`, newest first. */
  list(cwd?: string): Promise<SessionHeader[]>;
  /** Becomes the one writer of a session, which need not exist yet. Rejects with `SessionBusyError` if it has one. */
  lock(id: string): Promise<StoreWriter>;
}

export interface StoreWriter {
  /**
   * Resolves once the records are stored. The caller waits for one call before it makes the next. Rejects, and stores
   * nothing, once this writer has been released or another has taken its place.
   */
  append(records: FileEntry[]): Promise<void>;
  /** May be called more than once. */
  release(): Promise<void>;
}

/** The session has another writer. */
export class SessionBusyError extends Error {
  override name = "SessionBusyError";
}
