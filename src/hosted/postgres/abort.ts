// Stops a command that a server runs itself, such as a compaction, whichever server is asked to.
import { Refusal } from "../../frontends/http/refusal.ts";
import { pause } from "../../util/pause.ts";
import type { Database } from "./database.ts";

const CHANNEL = "rein_abort";
/** Longer than the lease of a server that has died. */
const PATIENCE_MS = 20_000;
const AGAIN_MS = 100;

// A run holds its session until infinity, and is cancelled through its job.
const ASK = `
  SELECT pg_notify('${CHANNEL}', id) FROM rein.sessions WHERE id = $1 AND held_until > now() AND held_until < 'infinity'`;

export function onAbort(db: Database, abort: (sessionId: string) => unknown): void {
  db.listen(CHANNEL, (sessionId) => void (sessionId && abort(sessionId)));
}

/** Asks until no server holds the session, since its holder may not have begun yet, or may miss a notification. */
export async function abortOnServers(db: Database, sessionId: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while ((await db.query(ASK, [sessionId])).length > 0) {
    if (Date.now() > deadline) throw new Refusal(503, "The session's command has not stopped yet. Abort it again.");
    await pause(AGAIN_MS);
  }
}
