import type { CommandResponse } from "../../frontends/commands/table.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import { SessionManager } from "../../log/session-manager.ts";
import { whyNotQueued } from "../../sdk/prompting.ts";
import { messageOf } from "../../util/text.ts";
import { openQueue } from "../jobs/queue.ts";
import type { Backend, Limits, Owned } from "../server/backend.ts";
import * as commands from "../sessions/commands.ts";
import { type Host, type OpenSession, openSession } from "../sessions/open.ts";
import { workspaceOf } from "../storage.ts";
import { abortOnServers, onAbort } from "./abort.ts";
import { clearMessages, forward, waitingMessages } from "./commands.ts";
import type { Database } from "./database.ts";
import { withDeltas } from "./deltas.ts";
import { publishEvents, readEvents } from "./events.ts";
import { postgresRuns } from "./runs.ts";
import { lease, listSessions, readHeaders, readSession, storeOn } from "./sessions.ts";
import { countWorkers } from "./workers.ts";

/** Runs go to workers. Any other command goes to the worker that has the session, or is run here if none has. */
export async function postgresBackend(host: Host, db: Database, limits: Limits): Promise<Backend> {
  const boss = await openQueue(db, "client", host.log);
  /** The sessions that this server holds for a command, such as a compaction. */
  const inHand = new Map<string, OpenSession>();
  onAbort(db, (id) =>
    inHand
      .get(id)
      ?.runtime.session.abort()
      .catch((error) => host.log?.(messageOf(error))),
  );
  const events = withDeltas(db, (id, after) => readEvents(db, id, after));
  const runs = postgresRuns(db, async () => boss);

  /** The session as it is stored, to look at while a worker may have it. */
  async function openCopy({ id, user }: Owned): Promise<OpenSession> {
    return openSession(
      host,
      SessionManager.inMemory(workspaceOf(host, user), undefined, await readSession(db, id)),
      limits,
    );
  }

  async function answer(
    { runtime, close }: OpenSession,
    command: commands.UserCommand,
    after?: () => Promise<void>,
  ): Promise<CommandResponse> {
    try {
      return await commands.responseTo(runtime, command);
    } finally {
      await Promise.resolve(after?.()).finally(close);
    }
  }

  async function readHere(session: Owned, command: commands.UserCommand): Promise<CommandResponse> {
    const response = await answer(await openCopy(session), command);
    if (command.type !== "get_state" || !response.success) return response;
    const pendingMessageCount = (await waitingMessages(db, session.id)).length;
    return { ...response, data: { ...(response.data as object), pendingMessageCount } };
  }

  async function writeHere(session: Owned, command: commands.UserCommand): Promise<CommandResponse> {
    const { id, user } = session;
    if (command.type === "clear_queue") return commands.succeeded(command, await clearMessages(db, id));
    if (command.type === "abort") return abortOnServers(db, id).then(() => commands.succeeded(command));
    const hold = await lease(db, id);
    const log = await SessionManager.fromStore(storeOn(db, hold), { id, cwd: workspaceOf(host, user) });
    const opened = await openSession(host, log, limits);
    const published = publishEvents(db, hold, opened);
    await opened.start();
    inHand.set(id, opened);
    return answer(opened, command, () => {
      inHand.delete(id);
      return published();
    });
  }

  return {
    signals: db.signals(),
    runs,
    list: (filter) => listSessions(db, filter),
    find: async (user, id) => (await readHeaders(db, "owner = $1 AND id = $2", [user, id]))[0],
    read: ({ id }) => readSession(db, id),
    async remove({ id }) {
      await db.query(
        "DELETE FROM rein.sessions WHERE id = $1 AND held_until < now() RETURNING pg_notify('rein', 'session:' || id)",
        [id],
      );
      return (await db.query("SELECT FROM rein.sessions WHERE id = $1", [id])).length === 0;
    },
    queued: ({ id }) => waitingMessages(db, id),
    events: ({ id }, after) => events(id, after),
    async whyNotQueued(session, message) {
      const { runtime, close } = await openCopy(session);
      const refusal = whyNotQueued(runtime.session, message);
      await close();
      return refusal;
    },
    async command(session, command, run) {
      if (commands.onlyReads(command)) return readHere(session, command);
      if (command.type === "prompt")
        throw new Refusal(409, "The session is busy, and an extension's command cannot be queued. Wait, or abort.");
      // A queued run's messages are still in the table, so they can be taken back though no worker comes.
      const hasWorker = run && (command.type === "clear_queue" ? run.state === "running" : run.state !== "waiting");
      return (hasWorker && (await forward(db, session.id, command))) || writeHere(session, command);
    },
    workers: () => countWorkers(db),
    start() {},
    drain: () => boss.stop({ graceful: false }),
  };
}
