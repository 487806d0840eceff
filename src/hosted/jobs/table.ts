// The statements that make, end and read the rows of `rein.jobs`.
import { newHeader } from "../../log/header.ts";
import { emptyUsage } from "../../protocol/messages.ts";
import type { Database, Query } from "../postgres/database.ts";
import { createSessions } from "../postgres/sessions.ts";
import { isGitUrl, type Job, type JobResult, type JobSpec, withoutPassword } from "./types.ts";

export async function readJobs(db: Database, clauses: string, values: unknown[]): Promise<Job[]> {
  const rows = await db.query(
    `SELECT id, spec, state, session_id, attempt, progress, result, length(patch) AS patch_bytes,
     created_at, started_at, finished_at FROM rein.jobs ${clauses}`,
    values,
  );
  return rows.map((row) => {
    const { images: _images, maxSpend: _maxSpend, ...spec }: JobSpec = JSON.parse(row.spec);
    return {
      id: row.id,
      state: row.state,
      ...spec,
      workspace: spec.workspace && withoutPassword(spec.workspace),
      sessionId: row.session_id ?? undefined,
      attempt: row.attempt,
      progress: JSON.parse(row.progress) ?? undefined,
      result: JSON.parse(row.result) ?? undefined,
      patchBytes: row.patch_bytes ?? undefined,
      createdAt: row.created_at.toISOString(),
      startedAt: row.started_at?.toISOString(),
      finishedAt: row.finished_at?.toISOString(),
    };
  });
}

/** In a transaction: makes each job whose id and key are new, with a session of the same id. Gives those made. */
export async function insertJobs<New extends { id: string; spec: JobSpec }>(query: Query, jobs: New[]): Promise<New[]> {
  const states = jobs.map(({ spec }) => (spec.cron ? "scheduled" : "queued"));
  const rows = await query(
    `INSERT INTO rein.jobs (id, key, spec, state, created_at)
     SELECT *, clock_timestamp() FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[])
     ON CONFLICT DO NOTHING RETURNING id`,
    [jobs.map(({ id }) => id), jobs.map(({ spec }) => spec.key), jobs.map(({ spec }) => JSON.stringify(spec)), states],
  );
  const inserted = new Set(rows.map(({ id }) => id));
  const made = jobs.filter(({ id }) => inserted.has(id));
  const runs = made.filter(({ spec }) => !spec.cron);
  const headers = runs.map(({ id, spec: { workspace = "", profile } }) => ({
    ...newHeader(isGitUrl(workspace) ? "" : workspace, { id }),
    hosted: { profile },
  }));
  await createSessions(query, headers);
  await query(
    `WITH held AS (UPDATE rein.sessions SET writer = id || ':0', held_until = 'infinity' WHERE id = ANY($1::text[]))
     UPDATE rein.jobs SET session_id = id WHERE id = ANY($1::uuid[])`,
    [runs.map(({ id }) => id)],
  );
  return made;
}

export function failure(reason: "error" | "aborted", error: string): JobResult {
  return { ok: false, reason, error, text: "", usage: emptyUsage() };
}

export const cancelled = (): JobResult => failure("aborted", "The job was cancelled.");

const FINISH = `
  WITH job AS (
    SELECT session_id FROM rein.jobs WHERE id = $1 AND attempt = $2 AND state IN ('queued', 'running') FOR UPDATE
  ), freed AS (
    UPDATE rein.sessions SET writer = NULL, held_until = '-infinity', last_event = last_event + 2 FROM job
    WHERE id = session_id AND last_command = coalesce($6, last_command) RETURNING id, owner, last_event
  ), ended AS (
    UPDATE rein.jobs SET state = $3, result = $4, finished_at = now() FROM freed WHERE jobs.id = $1
  ), told AS (
    INSERT INTO rein.events SELECT id, last_event, $5 FROM freed WHERE owner IS NOT NULL
  ) SELECT pg_notify('rein', 'session:' || id) FROM freed`;

/**
 * Ends a job and frees its session in one step. Gives false, and does nothing, where a later attempt has the job or a
 * command has come after `lastCommand`.
 */
export async function finishJob(
  db: Database,
  { id, attempt }: { id: string; attempt: number },
  result: JobResult,
  lastCommand?: number,
): Promise<boolean> {
  const aborted = result.reason === "aborted";
  const state = result.ok ? "done" : aborted ? "cancelled" : "failed";
  const events = [
    { type: "agent_settled", aborted },
    { type: "run_end", result },
  ];
  const lines = events.map((event) => JSON.stringify(event)).join("\n");
  return (await db.query(FINISH, [id, attempt, state, JSON.stringify(result), lines, lastCommand])).length > 0;
}

/** A job that waits ends now. One that runs is ended by its worker. */
export async function cancelJob(db: Database, id: string): Promise<void> {
  await db.query(
    "UPDATE rein.jobs SET cancel_requested = true WHERE id = $1 RETURNING pg_notify('rein', 'mail:' || session_id)",
    [id],
  );
  await finishJob(db, { id, attempt: 0 }, cancelled());
}
