import { join } from "node:path";
import { releaseLock, takeLock } from "../../log/jsonl/lock.ts";
import { whyNotQueued } from "../../sdk/prompting.ts";
import { within } from "../../util/pause.ts";
import { messageOf } from "../../util/text.ts";
import { deliverWebhooks } from "../runs/webhooks.ts";
import type { Backend, Limits } from "../server/backend.ts";
import { respondToUser } from "../sessions/commands.ts";
import type { Host } from "../sessions/open.ts";
import { LiveSessions } from "./live.ts";
import { readQueue, saveQueue } from "./queue.ts";
import { createRunner } from "./runner.ts";
import { FileRuns } from "./runs.ts";
import { SessionFiles } from "./sessions.ts";

const PRUNE_MS = 3_600_000;

/** Everything is kept in the data folder, and runs in this process. */
export async function fileBackend(host: Host, limits: Limits): Promise<Backend> {
  const files = new SessionFiles(host.dataDir);
  const live = new LiveSessions(host, limits, files);
  const runs = new FileRuns(host.dataDir, files, live);
  const runner = createRunner(host, runs, live, files);
  const lock = join(host.dataDir, "server");
  const holder = takeLock(lock);
  if (holder) {
    throw new Error(
      `The server in process ${holder} uses ${host.dataDir}. Give this one another --data-dir, or give both a database.`,
    );
  }
  await runs.load().catch((error) => {
    releaseLock(lock);
    throw error;
  });
  const stopping = new AbortController();
  const prune = async (): Promise<void> => runs.receipts.prune();
  const pruning = setInterval(() => prune().catch((error) => host.log?.(messageOf(error))), PRUNE_MS);
  let delivering: Promise<void> | undefined;

  return {
    signals: files.signals,
    runs,
    list: (filter) => files.list(filter),
    find: async (user, id) => files.find({ user, id }),
    read: ({ id, user }) => files.storeOf(user).read(id),
    remove: (session) =>
      runs.atomically(session.user, async () => {
        if (runs.isBusy(session)) return false;
        await live.close(session.id);
        files.remove(session);
        await saveQueue(host, session.id, []);
        await runs.removeSession(session.id);
        return true;
      }),
    events: async ({ id }, after) => files.eventsOf(id).after(after),
    queued: ({ id }) => readQueue(host, id),
    whyNotQueued: (session, message) =>
      live.use(session, { type: "get_commands" }, async ({ runtime }) => whyNotQueued(runtime.session, message)),
    command: (session, command) =>
      new Promise((resolve, reject) => {
        live.use(session, command, ({ runtime }) => respondToUser(runtime, command, resolve)).catch(reject);
      }),
    workers: async () => 1,
    start() {
      runner.start();
      delivering = deliverWebhooks(host, runs, stopping.signal);
    },
    async drain(ms) {
      const stopped = runner.stop();
      await within(ms, Promise.all([stopped, live.settled()]));
      runner.abandon();
      stopping.abort();
      clearInterval(pruning);
      await Promise.all([stopped, delivering]);
      await live.closeAll();
      releaseLock(lock);
    },
  };
}
