import { within } from "../../protocol/pause.ts";
import { messageOf } from "../../protocol/text.ts";
import { assertQueueRuns, HEARTBEAT_SECONDS, openQueue, QUEUE, type Ticket } from "../jobs/queue.ts";
import { pruneEvents } from "../postgres/events.ts";
import { openStorage } from "../storage.ts";
import { DEFAULT_DRAIN_MS, type HostOptions } from "../types.ts";
import { attemptJob } from "./attempt.ts";
import { beat, Claim } from "./claim.ts";

export const DEFAULT_CONCURRENCY = 16;
/** New jobs announce themselves. Those of dead workers and of schedules do not. */
const POLL_MS = 1000;
const PRUNE_MS = 5 * 60_000;

export interface WorkerOptions extends HostOptions {
  databaseUrl: string;
  /** How many jobs run at once. */
  concurrency?: number;
}

export interface Worker extends AsyncDisposable {
  /** Takes no more jobs, and gives those in hand `drainMs` to end. The rest go to other workers at once. */
  stop(drainMs?: number): Promise<void>;
}

/** Runs jobs, and the prompts of servers on the same database, until it is stopped. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  assertQueueRuns();
  const { concurrency = DEFAULT_CONCURRENCY, log } = options;
  const storage = await openStorage(options);
  const { db } = storage;
  if (!db) throw new Error("A worker needs a database. Set REIN_DATABASE_URL.");
  const host = { ...options, ...storage, db };
  const boss = await openQueue(db, "worker", log).catch((error) => db.close().then(() => Promise.reject(error)));
  const signals = db.signals();
  const running = new Map<Claim, Promise<void>>();
  const stopping = new AbortController();

  async function work(claim: Claim): Promise<void> {
    const ticket = { id: claim.id, retryCount: claim.retryCount };
    if (claim.attempt > 1) log?.(`Continuing job ${claim.id}, attempt ${claim.attempt}.`);
    try {
      await attemptJob(host, claim);
      await boss.complete(QUEUE, ticket);
    } catch (error) {
      log?.(`Leaving job ${claim.id} to another attempt: ${messageOf(claim.lost.reason ?? error)}`);
      // Where this fails too, the missing heartbeat has the same effect.
      await boss.fail(QUEUE, ticket).catch(() => {});
    }
  }

  async function fetchJobs(): Promise<undefined> {
    const batchSize = concurrency - running.size;
    const fetchedAt = Date.now();
    const tickets = batchSize > 0 ? await boss.fetch<Ticket>(QUEUE, { batchSize }).catch(() => []) : [];
    for (const ticket of tickets) {
      const claim = new Claim(boss, ticket, fetchedAt);
      const done = work(claim).then(() => {
        running.delete(claim);
        signals.send("queue");
      });
      running.set(claim, done);
    }
  }

  async function keepFetching(): Promise<void> {
    while (!stopping.signal.aborted) await signals.until("queue", fetchJobs, POLL_MS, stopping.signal);
  }

  // Failures pass in silence: the queue reports an absent database, and a claim is confirmed before it is relied on.
  const heartbeat = (): unknown => running.size > 0 && beat(boss, [...running.keys()]).catch(() => {});
  const timers = [
    setInterval(heartbeat, (HEARTBEAT_SECONDS * 1000) / 4),
    setInterval(() => pruneEvents(db).catch(() => {}), PRUNE_MS),
  ];
  const fetching = keepFetching();

  let stopped: Promise<void> | undefined;
  async function drain(drainMs: number): Promise<void> {
    stopping.abort();
    await fetching;
    const allDone = Promise.all(running.values());
    await within(drainMs, allDone);
    for (const claim of running.keys()) claim.lose("this worker is stopping");
    await allDone;
    for (const timer of timers) clearInterval(timer);
    await boss.stop({ graceful: false }).finally(db?.close);
  }
  const stop = (drainMs = DEFAULT_DRAIN_MS): Promise<void> => (stopped ??= drain(drainMs));
  return { stop, [Symbol.asyncDispose]: stop };
}
