import { randomUUID } from "node:crypto";
import type { FileEntry } from "../../protocol/entries.ts";
import { pause } from "../../protocol/pause.ts";
import { messageOf } from "../../protocol/text.ts";
import { readSession } from "../postgres/sessions.ts";
import { assertQueueRuns, enqueue, inTransaction, openQueue, QUEUE } from "./queue.ts";
import { checkRequest } from "./request.ts";
import { cancelJob, insertJobs, readJobs } from "./table.ts";
import { isActive, type Job, type JobRequest, type JobState } from "./types.ts";

const POLL_MS = 250;

/** An `id` may be cut short, as long as only one job starts with it. */
export interface Jobs extends AsyncDisposable {
  /** Takes all the requests or none. The jobs come back in the same order. */
  submit(requests: JobRequest[]): Promise<Job[]>;
  /** Newest first. */
  list(filter?: { states?: JobState[]; limit?: number }): Promise<Job[]>;
  get(id: string): Promise<Job>;
  /** Resolves once none of them is queued or running, or when `signal` aborts. */
  wait(ids: string[], options?: { onProgress?(jobs: Job[]): void; signal?: AbortSignal }): Promise<Job[]>;
  /** Ends a schedule or a waiting job now, and tells the worker of a running one. */
  cancel(id: string): Promise<Job>;
  /** The changes to a git workspace, for `git apply`. */
  patch(id: string): Promise<Uint8Array | undefined>;
  /** The records of a job's session, or of the session with this id. */
  session(id: string): Promise<FileEntry[]>;
  close(): Promise<void>;
}

export async function openJobs(databaseUrl: string): Promise<Jobs> {
  assertQueueRuns();
  const db = await (await import("../postgres/database.ts")).openDatabase(databaseUrl);
  let opening: ReturnType<typeof openQueue> | undefined;
  const queue = (): ReturnType<typeof openQueue> => (opening ??= openQueue(db, "client"));

  async function get(id: string): Promise<Job> {
    const digits = id.replaceAll("-", "");
    const range = ["0", "f"].map((digit) => digits.padEnd(32, digit));
    const found = /^[\da-f]{1,32}$/i.test(digits)
      ? await readJobs(db, "WHERE id BETWEEN $1 AND $2 LIMIT 2", range)
      : [];
    if (!found[0]) throw new Error(`There is no job "${id}". "rein jobs list" shows them.`);
    if (found[1]) throw new Error(`Several jobs start with "${id}". Give more of the id.`);
    return found[0];
  }

  async function submit(requests: JobRequest[]): Promise<Job[]> {
    const jobs = requests.map((request) => ({ id: randomUUID(), spec: checkRequest(request) }));
    const boss = await queue();
    await db.transaction(async (query) => {
      const made = await insertJobs(query, jobs);
      const runs = made.flatMap(({ id, spec }) => (spec.cron ? [] : id));
      await enqueue(boss, query, runs);
      for (const { id, spec } of made) {
        if (!spec.cron) continue;
        const precision = spec.cron.trim().split(/\s+/).length === 6 ? ("second" as const) : undefined;
        const options = { key: id, tz: spec.timezone, precision, db: inTransaction(query) };
        await boss.schedule(QUEUE, spec.cron, { schedule: id }, options).catch((error) => {
          throw new Error(`Cannot schedule "${spec.cron}": ${messageOf(error)}`);
        });
      }
    });
    const wanted = [jobs.map(({ id }) => id), jobs.map(({ spec }) => spec.key)];
    const stored = await readJobs(db, "WHERE id = ANY($1) OR key = ANY($2)", wanted);
    const byName = new Map(stored.map((job) => [job.key ?? job.id, job]));
    return jobs.flatMap(({ id, spec }) => byName.get(spec.key ?? id) ?? []);
  }

  async function close(): Promise<void> {
    await opening?.then((boss) => boss.stop({ graceful: false })).catch(() => {});
    await db.close();
  }

  return {
    submit,
    get,
    list: ({ states, limit } = {}) =>
      readJobs(db, "WHERE $1::text[] IS NULL OR state = ANY($1) ORDER BY created_at DESC LIMIT $2", [states, limit]),
    async wait(ids, { onProgress, signal } = {}) {
      let jobs = await Promise.all(ids.map(get));
      while (jobs.some(isActive) && !signal?.aborted) {
        onProgress?.(jobs);
        // A long batch is looked at less often.
        await pause(POLL_MS + jobs.length / 2, signal);
        const active = jobs.filter(isActive).map(({ id }) => id);
        const fresh = new Map((await readJobs(db, "WHERE id = ANY($1)", [active])).map((job) => [job.id, job]));
        jobs = jobs.map((job) => fresh.get(job.id) ?? job);
      }
      return jobs;
    },
    async cancel(typed) {
      const job = await get(typed);
      if (isActive(job)) await cancelJob(db, job.id);
      if (job.state === "scheduled") {
        await (await queue()).unschedule(QUEUE, job.id);
        await db.query("UPDATE rein.jobs SET state = 'cancelled', finished_at = now() WHERE id = $1", [job.id]);
      }
      return get(job.id);
    },
    patch: async (id) =>
      (await db.query("SELECT patch FROM rein.jobs WHERE id = $1", [(await get(id)).id]))[0].patch ?? undefined,
    async session(id) {
      const records = (await readSession(db, id)) ?? (await readSession(db, (await get(id)).sessionId ?? ""));
      if (!records) throw new Error(`${id} is a schedule, which has no session. Each job that it makes has one.`);
      return records;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
