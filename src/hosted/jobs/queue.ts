import type { PgBoss } from "pg-boss";
import { messageOf } from "../../protocol/text.ts";
import type { Database, Query } from "../postgres/database.ts";

export const QUEUE = "rein-runs";
/** The least that pg-boss takes. A job whose worker is silent for this long goes to another. */
export const HEARTBEAT_SECONDS = 10;
const SWEEP_SECONDS = 2;
const DAY = 86_400;

/** The queue carries only ids. What a job is and how it ended stand in `rein.jobs`. */
export interface Ticket {
  /** Where pg-boss made this ticket from a schedule, the schedule's id. */
  schedule?: string;
}

export function assertQueueRuns(): void {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 12)) return;
  throw new Error(
    `The job queue (pg-boss 12) needs Node 22.12 or later, and this is Node ${process.versions.node}. Use a newer Node. "rein serve" runs on this one without REIN_DATABASE_URL.`,
  );
}

/** Only workers sweep for dead workers' jobs and keep the schedules. */
export async function openQueue(
  db: Database,
  role: "client" | "worker",
  log?: (line: string) => void,
): Promise<PgBoss> {
  const { PgBoss } = await import("pg-boss");
  const boss = new PgBoss({
    db: { executeSql: db.executeSql },
    schema: "rein_queue",
    supervise: role === "worker",
    schedule: role === "worker",
    superviseIntervalSeconds: SWEEP_SECONDS,
    monitorIntervalSeconds: SWEEP_SECONDS,
    cronMonitorIntervalSeconds: 5,
    registerInstance: false,
    openTelemetry: { enabled: false },
  });
  boss.on("error", (error) => log?.(`The queue: ${error.message || messageOf(error)}`));
  // Of two processes that make its tables at once, one may fail on what the other has just made.
  await boss.start({ attempts: 3 });
  await boss.createQueue(QUEUE, {
    heartbeatSeconds: HEARTBEAT_SECONDS,
    // Heartbeats find dead workers, and workers give up on a job, so the queue's own limits are set out of the way.
    expireInSeconds: 14 * DAY,
    retentionSeconds: 3650 * DAY,
    retryLimit: 1_000_000,
    deleteAfterSeconds: 3600,
  });
  return boss;
}

/** Part of the transaction that makes the jobs, so that neither exists without the other. */
export async function enqueue(boss: PgBoss, query: Query, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const tickets = ids.map((id) => ({ id, data: {} }));
  await boss.insert(QUEUE, tickets, { db: inTransaction(query) });
  await query("SELECT pg_notify('rein', 'queue')");
}

/** Has pg-boss run its statements through `query`, so that they commit or roll back with the caller's. */
export function inTransaction(query: Query): Pick<Database, "executeSql"> {
  return { executeSql: async (text, values) => ({ rows: await query(text, values) }) };
}
