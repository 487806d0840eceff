import type { CommandResponse } from "../../frontends/commands/table.ts";
import type { Signals } from "../../frontends/http/signals.ts";
import type { FileEntry } from "../../protocol/entries.ts";
import type { Job } from "../jobs/types.ts";
import type { RunStore } from "../runs/store.ts";
import type { SessionFilter, SessionRow } from "../runs/summary.ts";
import type { UserCommand } from "../sessions/commands.ts";
import type { HostedHeader } from "../types.ts";

export interface Limits {
  maxBodyBytes: number;
  /** For each user, at once. */
  maxRuns: number;
  /** US dollars of the operator's, for each user and day. */
  maxSpend: number;
}

/** Events as JSON, numbered from `first`. */
export interface EventPage {
  first: number;
  lines: string[];
  /** How many ids before `first` were left out, with no event lost. */
  skipped?: number;
}

/** A session that `find` has shown to be the user's. */
export interface Owned {
  id: string;
  user: string;
}

/** Where the server keeps sessions and has them run: in this process, or in Postgres and on workers. */
export interface Backend {
  /** `session:ID` is sent when a session has new events, and `run:ID` when a run has ended. */
  signals: Signals;
  runs: RunStore;
  /** Newest first. */
  list(filter: SessionFilter): Promise<SessionRow[]>;
  find(user: string, id: string): Promise<HostedHeader | undefined>;
  read(session: Owned): Promise<FileEntry[] | undefined>;
  /** With its runs and events. Gives false where it is busy. */
  remove(session: Owned): Promise<boolean>;
  /** Gives the reason where the text is an extension's command. */
  whyNotQueued(session: Owned, message: string): Promise<string | undefined>;
  /** A command that neither starts nor ends a run. `run` is the session's, if it has one that has not ended. */
  command(session: Owned, command: UserCommand, run: Job | undefined): Promise<CommandResponse>;
  /** The steering and follow-up commands that the model has not had yet. */
  queued(session: Owned): Promise<UserCommand[]>;
  /** The oldest kept events that reach past `after`, or nothing where the reader has seen the last. */
  events(session: Owned, after: number): Promise<EventPage | undefined>;
  /** How many processes take runs. */
  workers(): Promise<number>;
  /** Goes on with the runs and schedules that this process is to carry out. */
  start(): void;
  /** Resolves when the work in this process has ended. After `ms` it is cut off, and left for the next start. */
  drain(ms: number): Promise<void>;
}
