import { toJsonEvent } from "../../frontends/json-events.ts";
import { pause } from "../../protocol/pause.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import type { EventPage } from "../server/backend.ts";
import type { Database } from "./database.ts";
import type { Hold } from "./sessions.ts";

/** The events of this long share a row, so that a streaming reply costs a few writes a second and not hundreds. */
const BATCH_MS = 100;
const ROWS_PER_READ = 200;

const PUBLISH = `
  WITH held AS (UPDATE rein.sessions SET last_event = greatest(last_event, $3) WHERE id = $1 AND writer = $2 RETURNING id),
  added AS (INSERT INTO rein.events SELECT id, $3, $4 FROM held ON CONFLICT DO NOTHING)
  SELECT pg_notify('rein', 'session:' || id) FROM held`;

/** Stores a session's events for its followers. Returns the function that waits until all so far are stored. */
export function publishEvents(db: Database, hold: Hold, session: AgentSession): () => Promise<void> {
  let last = hold.lastEvent;
  let waiting: string[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  let resting = new AbortController();

  async function send(): Promise<void> {
    const lines = waiting;
    waiting = [];
    last += lines.length;
    // Events are a view of the log. Followers are told of a gap, and the run does not fail for it.
    await db.query(PUBLISH, [hold.sessionId, hold.writer, last, lines.join("\n")]).catch(() => {});
    await pause(BATCH_MS, resting.signal);
  }

  session.subscribe((event) => {
    // It goes out with the end of the job, so that whoever sees it can send the next prompt.
    if (event.type === "agent_settled") return;
    if (waiting.push(JSON.stringify(toJsonEvent(event))) === 1) sent = sent.then(send);
  });
  return async () => {
    resting.abort();
    await sent;
    resting = new AbortController();
  };
}

export async function readEvents(db: Database, sessionId: string, after: number): Promise<EventPage | undefined> {
  const rows = await db.query(
    `SELECT last_event::float8 AS newest, last::float8, lines FROM rein.sessions LEFT JOIN rein.events
     ON session_id = id AND last > $2 WHERE id = $1 ORDER BY last LIMIT ${ROWS_PER_READ}`,
    [sessionId, after],
  );
  const [{ newest, last }] = rows;
  if (last === null) return newest === after ? undefined : { first: newest + 1, lines: [] };
  let page: EventPage | undefined;
  for (const row of rows) {
    const lines: string[] = row.lines.split("\n");
    const first = row.last - lines.length + 1;
    if (!page) page = { first, lines };
    else if (first === page.first + page.lines.length) page.lines = page.lines.concat(lines);
    else break;
  }
  return page;
}

export async function pruneEvents(db: Database): Promise<void> {
  await db.query("DELETE FROM rein.events WHERE created_at < now() - interval '1 hour'");
}
