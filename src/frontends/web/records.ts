// What the page reads from `rein web`, `/web` and `rein serve`, beside the commands and the events.
import type { AuthEvent } from "../../ai/auth/types.ts";

export interface SessionSummary {
  id: string;
  name?: string;
  /** The start of the first prompt. */
  preview?: string;
  state: "waiting" | "working" | "queued" | "idle";
  /** US dollars. */
  cost?: number;
  updatedAt: string;
  /** The folder, on this machine. */
  project?: string;
  /** The repository, on a server. */
  repo?: string;
  /** What its checkout began at. */
  ref?: string;
  branch?: string;
  /** The id of another process that has the session open. */
  heldBy?: number;
  /** On a server, the run that has not ended. */
  runId?: string;
  /** On a server, the messages that wait. Events tell of them only while a worker has the run. */
  queue?: { steering: string[]; followUp: string[] };
  /** The event after which the run in progress began. */
  followAfter?: number;
}

export interface ModelSummary {
  provider: string;
  id: string;
  name: string;
}

export interface Account {
  /** `rein serve` gives none. */
  serves?: "machine" | "terminal";
  user?: string;
  operator?: boolean;
  /** The commands that may be sent. */
  commands: string[];
  models: ModelSummary[];
  /** The folder in which the server was started. */
  folder?: string;
  /** Patterns of the repositories that a new session may have. */
  repos?: string[];
}

export type Asked = { title: string; timeout?: number } & (
  | { method: "select"; options: string[] }
  | { method: "confirm"; message: string }
  | { method: "input"; placeholder?: string; isSecret?: boolean }
  | { method: "editor"; prefill?: string }
  /** Only the terminal can show it. */
  | { method: "terminal" }
);

export type Question = Asked & { id: string };

export interface WaysToAModel {
  providers: { id: string; name: string; hasKey: boolean; hasAccount: boolean }[];
  servers: { provider: string; baseUrl: string; models: string[] }[];
}

export interface SignInProgress {
  state: "running" | "done" | "failed";
  error?: string;
  events: AuthEvent[];
  question?: Question;
}
