// A session's checkout on this machine. It is a cache: the log and the packs have all but the ignored files.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { runProgram } from "../../disk/programs.ts";
import { readText, writeAtomically } from "../../disk/text-file.ts";
import { entriesOf, infoOf } from "../../env/look.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";
import { inTurn } from "../../util/in-turn.ts";
import { messageOf } from "../../util/text.ts";
import { DAY_MS } from "../accounts/accounts.ts";
import type { Storage } from "../storage.ts";
import type { HostedHeader } from "../types.ts";
import { type Archive, archiveFolder, openArchive } from "./archive.ts";
import { fetchInto } from "./git.ts";
import { baseRef, makeOnce } from "./mirror.ts";
import { applyUploads, restoreState, takeState } from "./scripts.ts";
import { setUp } from "./setup.ts";
import * as states from "./state.ts";

const KEEP_MS = 7 * DAY_MS;

/** What the folder holds. It is kept beside the files, where commands cannot reach it. */
interface Mark extends Pick<states.LoggedState, "entryId" | "ignored" | "unsaved"> {
  /** The set-up command that has succeeded here. */
  setup?: string;
}

export function checkoutPaths(dataDir: string, sessionId: string): Record<"top" | "files" | "home" | "mark", string> {
  const top = join(dataDir, "checkouts", sessionId);
  return { top, files: join(top, "files"), home: join(top, "home"), mark: join(top, "mark.json") };
}

const readMark = (path: string): Mark | undefined => JSON.parse(readText(path) ?? "null") ?? undefined;

/** The name is free as soon as this returns. */
export async function discard(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  const aside = `${folder}.${randomUUID()}`;
  renameSync(folder, aside);
  // A command may have left a folder without the right to change it, as Go's cache does.
  const remove = (): Promise<void> => rm(aside, { recursive: true, force: true });
  await remove().catch(async () => {
    await runProgram(["chmod", "-R", "u+rwX", aside], {});
    await remove();
  });
}

export async function removeCheckout({ dataDir, packs }: Storage, sessionId: string): Promise<void> {
  await packs.remove(sessionId);
  await Promise.all([checkoutPaths(dataDir, sessionId).top, archiveFolder(dataDir, sessionId)].map(discard));
}

/** Removes what has not been used for a week, and can be made again. */
export async function pruneCheckouts(dataDir: string): Promise<void> {
  for (const area of ["checkouts", "archives"]) {
    for (const { name } of entriesOf(join(dataDir, area))) {
      const folder = join(dataDir, area, name);
      const isOld = Date.now() - (infoOf(folder)?.mtimeMs ?? Date.now()) > KEEP_MS;
      if (isOld && !readMark(join(folder, "mark.json"))?.unsaved) await discard(folder).catch(() => {});
    }
  }
}

export class Checkout {
  readonly #storage: Storage;
  readonly #session: AgentSession;
  readonly #header: HostedHeader;
  readonly #paths: ReturnType<typeof checkoutPaths>;
  readonly #endCommands: () => void;
  readonly #inTurn = inTurn();
  /** Every path that the user had uploaded as of an entry. A save adds none, so it need not read the log for them. */
  #uploads?: { entryId?: string; paths: string[] };

  constructor(storage: Storage, session: AgentSession, endCommands: () => void) {
    this.#storage = storage;
    this.#session = session;
    this.#endCommands = endCommands;
    this.#header = session.sessionManager.getHeader();
    this.#paths = checkoutPaths(storage.dataDir, this.#header.id);
  }

  get #entries(): readonly SessionEntry[] {
    return this.#session.sessionManager.getEntriesOfType("custom");
  }

  get #state(): states.LoggedState {
    return states.lastState(this.#header, this.#entries);
  }

  #mark({ entryId, ignored, unsaved }: states.LoggedState, setup?: string): void {
    writeAtomically(this.#paths.mark, JSON.stringify({ entryId, ignored, unsaved, setup } satisfies Mark));
  }

  /** Makes the files what the log says, and sets them up. Throws where this machine cannot. */
  async prepare(setup: string | undefined, signal: AbortSignal): Promise<void> {
    const state = this.#state;
    const mark = existsSync(this.#paths.files) ? readMark(this.#paths.mark) : undefined;
    if (!mark || mark.entryId !== state.entryId) {
      if (state.unsaved)
        throw new Error(`This worker cannot take the session over: its files are on another. ${state.unsaved}`);
      await this.#restore(state, mark, signal);
    }
    utimesSync(this.#paths.top, new Date(), new Date());
    if (!setup || readMark(this.#paths.mark)?.setup === setup) return;
    await setUp(this.#session.environment, states.CHECKOUT_PATH, setup, signal);
    this.#mark(state, setup);
    // What the set-up changes is not the first prompt's to undo.
    await this.save();
  }

  async #restore(state: states.LoggedState, mark: Mark | undefined, signal: AbortSignal): Promise<void> {
    const archive = await openArchive(this.#storage, this.#header);
    const pack = await archive.pack(states.objectsOf(state), [states.sourceOf(this.#header).base]);
    const restore = (): Promise<void> => restoreState(this.#session.environment, state, pack, mark?.ignored ?? []);
    const update = (mark && this.#userChanges(mark, state, pack)) ?? restore;
    // A command may have damaged the repository.
    if (mark && (await update().catch(() => false)) !== false) return this.#mark(state, mark.setup);
    await this.#clone(archive, signal);
    await restore();
    this.#mark(state);
  }

  /** Where the folder lacks only uploads and pushes, the rest of it stays: a merge in progress, or a file not yet saved. */
  #userChanges({ entryId }: Mark, state: states.CheckoutState, pack: Buffer): (() => Promise<void>) | undefined {
    const missed = states.statesAfter(this.#entries, entryId);
    const had = states.lastState(
      this.#header,
      this.#entries.filter(({ id }) => id === entryId),
    );
    if (had.entryId !== entryId || !missed.every(({ uploads }) => uploads)) return undefined;
    const changes = { uploads: states.uploadsIn(missed), hasCommitted: had.head !== state.head };
    return () => applyUploads(this.#session.environment, state, pack, changes);
  }

  async #clone({ mirror }: Archive, signal: AbortSignal): Promise<void> {
    const { top, files, home } = this.#paths;
    const { base } = states.sourceOf(this.#header);
    this.#endCommands();
    await discard(top);
    await makeOnce(files, (draft) => fetchInto(draft, mirror, baseRef(base), signal));
    mkdirSync(home, { recursive: true });
    void pruneCheckouts(this.#storage.dataDir);
  }

  async #take(last: states.CheckoutState, uploads: string[]): ReturnType<typeof takeState> {
    const { environment, sandbox } = this.#session;
    const taken = await takeState(environment, states.sourceOf(this.#header).base, last, uploads);
    // Branches' names go into the log, which the user reads.
    const added = Object.keys(taken.state.refs).filter((name) => !Object.hasOwn(last.refs, name));
    const named = added.find((name) => sandbox.mask(name) !== name);
    if (named) throw new Error(`The name of a branch holds a secret: ${named}.`);
    return taken;
  }

  /** Puts the files' state into the log, if it has changed. Gives the reason where that is not possible. */
  save(): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const log = this.#session.sessionManager;
      const [last, mark] = [this.#state, readMark(this.#paths.mark)];
      // An upload or an undo is still to reach this folder.
      if (!mark || mark.entryId !== last.entryId) return undefined;
      if (!this.#uploads || this.#uploads.entryId !== last.entryId)
        this.#uploads = { entryId: last.entryId, paths: states.uploadsIn(states.statesAfter(this.#entries)) };
      const { state, pack } = await this.#take(last, this.#uploads.paths).catch((error) => ({
        state: { ...states.plainState(last), unsaved: this.#session.sandbox.mask(messageOf(error)) },
        pack: undefined,
      }));
      const text = (one: states.CheckoutState): string => JSON.stringify([states.plainState(one), one.unsaved]);
      if (text(state) === text(last)) return state.unsaved;
      if (pack) await this.#storage.packs.add(this.#header.id, pack);
      const entryId = log.appendCustomEntry(states.CHECKOUT_ENTRY, state);
      this.#uploads.entryId = entryId;
      await log.flush();
      this.#mark({ ...state, entryId }, mark.setup);
      return state.unsaved;
    });
  }
}
