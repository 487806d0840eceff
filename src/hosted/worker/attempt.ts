import { statSync } from "node:fs";
import { messageOf } from "../../protocol/text.ts";
import { cancelled, failure, finishJob, insertJobs } from "../jobs/table.ts";
import { isGitUrl, type JobSpec } from "../jobs/types.ts";
import { type Database, DatabaseAway } from "../postgres/database.ts";
import { workspaceOf } from "../storage.ts";
import { checkOut, type SavedWork } from "./checkout.ts";
import type { Claim } from "./claim.ts";
import { type Outcome, runSession, type WorkerHost } from "./run-session.ts";

/** A job that takes its worker down must not go round for ever. */
const MAX_ATTEMPTS = 20;

// From this statement on, the database refuses every write of an earlier attempt.
const TAKE_OVER = `
  WITH job AS (
    UPDATE rein.jobs SET state = 'running', attempt = $2, started_at = coalesce(started_at, now())
    WHERE id = $1 AND attempt <= $2 AND state IN ('queued', 'running') RETURNING *
  ) UPDATE rein.sessions s SET writer = job.id || ':' || job.attempt FROM job WHERE s.id = job.session_id
  RETURNING spec, patch, base_commit AS "baseCommit", starts_at AS "startsAt",
    cancel_requested AS "isCancelled", extract(epoch FROM now() - started_at)::float8 AS age`;

type Taken = SavedWork & { spec: string; startsAt: number; isCancelled: boolean; age: number };

/** Resolves once the job has ended. Rejects where it has not, and is for another attempt to go on with. */
export async function attemptJob(host: WorkerHost, claim: Claim): Promise<void> {
  const { db } = host;
  if (claim.schedule) await jobFromSchedule(db, claim.id, claim.schedule);
  const [taken]: Taken[] = await db.query(TAKE_OVER, [claim.id, claim.attempt]);
  if (!taken) return;
  try {
    if (taken.isCancelled) return void (await finishJob(db, claim, cancelled()));
    if (claim.attempt > MAX_ATTEMPTS) throw new Error(`Workers stopped ${MAX_ATTEMPTS} times while they had this job.`);
    await inWorkspace(host, claim, taken);
  } catch (error) {
    if (claim.lost.aborted || error instanceof DatabaseAway) throw error;
    await finishJob(db, claim, failure("error", messageOf(error)));
  }
}

async function jobFromSchedule(db: Database, id: string, schedule: string): Promise<void> {
  const [row] = await db.query("SELECT spec FROM rein.jobs WHERE id = $1 AND state = 'scheduled'", [schedule]);
  if (!row) return;
  const { cron: _cron, timezone: _timezone, key: _key, ...spec }: JobSpec = JSON.parse(row.spec);
  await db.transaction((query) => insertJobs(query, [{ id, spec }]));
}

async function inWorkspace(host: WorkerHost, claim: Claim, taken: Taken): Promise<void> {
  const spec: JobSpec = JSON.parse(taken.spec);
  const { user, workspace = "" } = spec;
  if (host.env && isGitUrl(workspace)) throw new Error("A worker with --env cannot take a job on a git URL.");
  if (host.env && user && !host.env.includes("{user}"))
    throw new Error("This worker's --env has no {user}, so it takes no user's prompt.");
  const checkout = isGitUrl(workspace) ? await checkOut(workspace, taken, claim) : undefined;
  const cwd = user ? workspaceOf(host, user) : (checkout?.folder ?? workspace);
  if (!user && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The worker has no folder ${cwd}. Share it with every worker, or give a git URL.`);
  const job = { spec, cwd, checkout, startsAt: taken.startsAt, startedAt: Date.now() - taken.age * 1000 };
  try {
    let outcome: Outcome | undefined;
    // A command that comes in the last moment opens the session once more.
    do outcome = await runSession(host, claim, job, outcome?.result);
    while (!(await finishJob(host.db, claim, outcome.result, outcome.lastCommand)));
  } finally {
    await checkout?.remove().catch((error) => host.log?.(messageOf(error)));
  }
}
