// The sessions that a server without a database has in memory.
import { toJsonEvent } from "../../frontends/json-events.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import { messageOf } from "../../util/text.ts";
import { queueMessage } from "../runs/perform.ts";
import { openToRun } from "../runs/waiting.ts";
import type { Limits, Owned } from "../server/backend.ts";
import { asksModel, MAX_WAITING_MESSAGES, tooManyMessages, type UserCommand } from "../sessions/commands.ts";
import type { Host, OpenSession } from "../sessions/open.ts";
import { UserModels } from "../sessions/user-models.ts";
import { workspaceOf } from "../storage.ts";
import { beingLogged, notYetLogged, readQueue, saveQueue } from "./queue.ts";
import type { SessionFiles } from "./sessions.ts";

/** How long an idle session stays in memory, with its sandbox and its extensions' state. */
const LINGER_MS = 60_000;

interface Live {
  user: string;
  opened: Promise<OpenSession>;
  /** What has not settled: commands, and a run, which has none. */
  work: Map<Promise<unknown>, UserCommand | undefined>;
  /** The commands of the messages that were queued, until the log has them. */
  messages: Map<AgentMessage, UserCommand>;
  expiry: NodeJS.Timeout;
}

export class LiveSessions {
  /** Aborted when the server stops with runs in hand. They go on from their logs at the next start. */
  readonly cutOff: AbortController = new AbortController();
  readonly #host: Host;
  readonly #limits: Limits;
  readonly #files: SessionFiles;
  readonly #live = new Map<string, Live>();
  readonly #closing = new Map<string, Promise<unknown>>();

  constructor(host: Host, limits: Limits, files: SessionFiles) {
    this.#host = host;
    this.#limits = limits;
    this.#files = files;
  }

  /** Opens the session if need be, and keeps it open while `work` lasts. */
  use<Result>(
    session: Owned,
    command: UserCommand | undefined,
    work: (opened: OpenSession, messages: Live["messages"]) => Promise<Result>,
  ): Promise<Result> {
    const entry = this.#live.get(session.id) ?? this.#wake(session);
    const done = entry.opened.then(async (opened) => {
      const { modelRuntime } = opened.runtime.session;
      if (modelRuntime instanceof UserModels) await modelRuntime.loadKeys();
      const result = await work(opened, entry.messages);
      if (command?.type === "clear_queue") await this.#forget(session.id, opened, entry.messages);
      return result;
    });
    entry.work.set(done, command);
    return done.finally(() => {
      entry.work.delete(done);
      if (this.#live.get(session.id) === entry) entry.expiry.refresh();
    });
  }

  async post(session: Owned, command: UserCommand): Promise<void> {
    await this.use(session, command, async ({ runtime }, messages) => {
      if (runtime.session.pendingMessageCount >= MAX_WAITING_MESSAGES) throw tooManyMessages();
      await queueMessage(runtime.session, command, (message) => messages.set(message, command));
      await saveQueue(this.#host, session.id, [...messages.values()]);
    });
  }

  /** The user's sessions in which a command asks a model. */
  asking(user: string): string[] {
    const asks = ({ work }: Live): boolean => [...work.values()].some((command) => command && asksModel(command));
    return [...this.#live].flatMap(([id, entry]) => (entry.user === user && asks(entry) ? id : []));
  }

  /** Resolves when all that is in progress now has settled. */
  settled(): Promise<unknown> {
    return Promise.allSettled([...this.#live.values()].flatMap(({ work }) => [...work.keys()]));
  }

  async close(id: string): Promise<void> {
    const entry = this.#live.get(id);
    if (entry) {
      this.#live.delete(id);
      clearTimeout(entry.expiry);
      const closed: Promise<unknown> = entry.opened
        .then(
          ({ close }) => close(),
          () => {},
        )
        .catch((error) => this.#host.log?.(messageOf(error), { sessionId: id }))
        .then(() => this.#closing.get(id) === closed && this.#closing.delete(id));
      this.#closing.set(id, closed);
    }
    await this.#closing.get(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#live.keys(), ...this.#closing.keys()].map((id) => this.close(id)));
  }

  #wake(session: Owned): Live {
    const expire = async (): Promise<void> => {
      const { isIdle = true } = (await entry.opened.catch(() => {}))?.runtime.session ?? {};
      if (entry.work.size > 0 || !isIdle) entry.expiry.refresh();
      else await this.close(session.id);
    };
    const messages = new Map();
    const opened = this.#open(session, messages);
    const entry: Live = {
      user: session.user,
      opened,
      work: new Map(),
      messages,
      expiry: setTimeout(expire, LINGER_MS),
    };
    opened.catch(() => (this.#live.get(session.id) === entry ? this.close(session.id) : undefined));
    this.#live.set(session.id, entry);
    return entry;
  }

  async #open({ id, user }: Owned, messages: Live["messages"]): Promise<OpenSession> {
    await this.#closing.get(id);
    const place = { id, cwd: workspaceOf(this.#host, user) };
    const opened = await openToRun(this.#host, this.#files.storeOf(user), place, this.#limits, this.cutOff.signal);
    const { session } = opened.runtime;
    const isInRun = (): boolean => [...(this.#live.get(id)?.work.values() ?? [])].includes(undefined);
    session.subscribe((event) => {
      if (!opened.parked.aborted && !this.cutOff.signal.aborted && !(event.type === "agent_settled" && isInRun()))
        this.#files.publish(id, toJsonEvent(event));
      this.#followQueue(id, opened, messages, event)?.catch((error) =>
        this.#host.log?.(messageOf(error), { sessionId: id }),
      );
    });
    const saved = await readQueue(this.#host, id);
    const waiting = notYetLogged(saved, session.sessionManager.getEntries());
    if (saved.length > 0) await saveQueue(this.#host, id, waiting);
    await opened.start();
    for (const command of waiting) await queueMessage(session, command, (message) => messages.set(message, command));
    if (messages.size < waiting.length) await this.#forget(id, opened, messages);
    return opened;
  }

  /** Several messages can leave the queue at once, and each stays on disk until the log has it. */
  #followQueue(
    id: string,
    opened: OpenSession,
    messages: Live["messages"],
    event: AgentSessionEvent,
  ): Promise<void> | undefined {
    if (messages.size === 0) return undefined;
    if (event.type === "agent_settled") return this.#forget(id, opened, messages);
    if (event.type !== "message_start" && event.type !== "message_end") return undefined;
    const command = messages.get(event.message);
    if (!command) return undefined;
    if (event.type === "message_end") return this.#forget(id, opened, messages, event.message);
    messages.set(event.message, beingLogged(command, opened.runtime.session.sessionManager.getEntries()));
    return saveQueue(this.#host, id, [...messages.values()]);
  }

  /** Drops from the disk one delivered message, or all that have left the queue, once the log has them. */
  async #forget(
    id: string,
    { runtime: { session }, parked }: OpenSession,
    messages: Live["messages"],
    delivered?: AgentMessage,
  ): Promise<void> {
    const gone = delivered ? [delivered] : [...messages.keys()].filter((message) => !session.isQueued(message));
    await session.sessionManager.flush();
    // The log takes no more writes then, and the next attempt delivers those that it lacks.
    if (parked.aborted || this.cutOff.signal.aborted) return;
    for (const message of gone) messages.delete(message);
    await saveQueue(this.#host, id, [...messages.values()]);
  }
}
