import { join } from "node:path";
import { resolvePath } from "../../disk/paths.ts";
import { assertValidSessionId } from "../header.ts";
import { newestFirst } from "../memory-store.ts";
import { SessionBusyError, type Store } from "../store.ts";
import { findSessionFile, sessionFilesIn } from "./paths.ts";
import { readHeader } from "./read.ts";
import { readSession, SessionFile } from "./session-file.ts";

/** Sessions as JSONL files in one folder, which the terminal and pi can open too. */
export function jsonlStore(folder: string): Store {
  const dir = resolvePath(folder);

  function pathOf(id: string): string {
    assertValidSessionId(id);
    // The name depends on the id alone, so that two writers who both find no file ask for the same lock.
    const path = join(dir, `${id}.jsonl`);
    return readHeader(path) ? path : (findSessionFile(dir, id) ?? path);
  }

  return {
    async read(id) {
      const session = readSession(pathOf(id), dir);
      return session && [session.header, ...session.tree.all()];
    },
    list: async (cwd) =>
      newestFirst(
        sessionFilesIn(dir).flatMap((path) => readHeader(path) ?? []),
        cwd,
      ),
    async lock(id) {
      const file = new SessionFile(pathOf(id));
      const loaded = file.load(dir);
      file.lock(false);
      if (loaded && file.outdated) file.writeWhole([loaded.header, ...loaded.entries], "outdated");
      let held = true;
      return {
        async append(records) {
          const expected = file.size === 0 ? "missing" : "none";
          held &&= file.change().kind === expected;
          if (!held) throw new SessionBusyError(`This writer no longer holds ${file.path}. Open the session again.`);
          file.append(records);
        },
        async release() {
          held = false;
          file.close();
        },
      };
    },
  };
}
