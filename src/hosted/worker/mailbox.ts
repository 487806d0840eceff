import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import type { Delivery } from "../../session/queues.ts";
import type { Database } from "../postgres/database.ts";
import type { Hold } from "../postgres/sessions.ts";
import { isMessage, respondToUser, type UserCommand } from "../sessions/commands.ts";

const TAKE = `
  SELECT last_command, cancel_requested, c.id, c.command FROM rein.sessions s JOIN rein.jobs j ON j.id = $4
  LEFT JOIN rein.commands c ON c.session_id = s.id AND number > $3 AND response IS NULL
  WHERE s.id = $1 AND writer = $2 ORDER BY number`;

const ANSWER =
  "UPDATE rein.commands SET response = $2 WHERE id = $1 RETURNING pg_notify('rein', 'session:' || session_id)";

/** What servers send to a session while a worker has it: steering, other commands, and the wish to cancel. */
export class Mailbox {
  /** The number of the last command that was taken. */
  seen = 0;
  readonly cancel: AbortController = new AbortController();
  readonly #db: Database;
  readonly #hold: Hold;
  readonly #jobId: string;
  readonly #runtime: AgentSessionRuntime;
  readonly #queued: Record<Delivery, string[]> = { steer: [], followUp: [] };
  readonly #working: Promise<unknown>[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(db: Database, hold: Hold, jobId: string, runtime: AgentSessionRuntime) {
    this.#db = db;
    this.#hold = hold;
    this.#jobId = jobId;
    this.#runtime = runtime;
  }

  /** Acts on what has come since the last call. Rejects if the session has another writer. */
  take(): Promise<void> {
    return this.#inTurn(async () => {
      const rows = await this.#db.query(TAKE, [this.#hold.sessionId, this.#hold.writer, this.seen, this.#jobId]);
      if (!rows[0]) throw new Error("another worker has taken it over");
      for (const { id, command } of rows) if (id) await this.#obey(id, JSON.parse(command));
      this.seen = rows[0].last_command;
      if (rows[0].cancel_requested) this.cancel.abort();
    });
  }

  async #obey(id: string, command: UserCommand): Promise<void> {
    if (isMessage(command)) {
      await respondToUser(this.#runtime, command, () => {});
      this.#queued[command.type === "steer" ? "steer" : "followUp"].push(id);
      return;
    }
    // A compaction takes long, and an abort must get through meanwhile.
    const answered = new Promise((resolve) => void respondToUser(this.#runtime, command, resolve)).then(
      async (response) => {
        await this.forgetDelivered();
        await this.#runtime.session.sessionManager.flush();
        await this.#db.query(ANSWER, [id, JSON.stringify(response)]);
      },
    );
    answered.catch(() => {});
    this.#working.push(answered);
  }

  /** A message stays in the database until the log has it, so that the next worker delivers it if this one dies. */
  forgetDelivered(): Promise<void> {
    return this.#inTurn(async () => {
      const { core } = this.#runtime.session;
      const gone = (["steer", "followUp"] as const).flatMap((delivery) => {
        const ids = this.#queued[delivery];
        return ids.splice(0, ids.length - core.queues.texts(delivery).length);
      });
      if (gone.length === 0) return;
      await core.log.flush();
      await this.#db.query("DELETE FROM rein.commands WHERE id = ANY($1)", [gone]);
    });
  }

  /** Resolves once every command that was taken is answered. */
  async settle(): Promise<void> {
    await this.forgetDelivered();
    while (this.#working.length) await this.#working.shift();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}
