import type { FileEntry, SessionHeader } from "../protocol/entries.ts";
import { SessionBusyError, type Store } from "./store.ts";

export function newestFirst(headers: SessionHeader[], cwd?: string): SessionHeader[] {
  return headers
    .filter((header) => cwd === undefined || header.cwd === cwd)
    .sort((a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp));
}

/** Sessions that last as long as the process. They are held as JSON, so they come back as a file's would. */
export function memoryStore(): Store {
  const sessions = new Map<string, string[]>();
  const writers = new Map<string, object>();
  return {
    read: async (id) => sessions.get(id)?.map((line): FileEntry => JSON.parse(line)),
    list: async (cwd) =>
      newestFirst(
        [...sessions.values()].flatMap(([header]) => (header ? JSON.parse(header) : [])),
        cwd,
      ),
    async lock(id) {
      if (writers.has(id)) throw new SessionBusyError(`Session ${id} is in use. Close it first, or fork it.`);
      const writer = {
        async append(records: FileEntry[]): Promise<void> {
          if (writers.get(id) !== writer) throw new SessionBusyError(`This writer no longer holds session ${id}.`);
          const lines = sessions.get(id) ?? [];
          for (const line of records.map((record) => JSON.stringify(record))) lines.push(line);
          sessions.set(id, lines);
        },
        async release(): Promise<void> {
          if (writers.get(id) === writer) writers.delete(id);
        },
      };
      writers.set(id, writer);
      return writer;
    },
  };
}
