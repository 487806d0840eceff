import type { Environment } from "../environment.ts";
import type { BackgroundJobs } from "../jobs/types.ts";
import type { HostVisit } from "../network/journal.ts";

export type SandboxMode = "default" | "strict" | "off";

/** What confines commands. `parent`: this process runs in another session's sandbox. `custom`: the host's `environment`. */
export type SandboxBackend = "bubblewrap" | "unshare" | "seatbelt" | "parent" | "docker" | "ssh" | "custom" | "none";

export interface SandboxOptions {
  /** By default the settings', else `default`. A mode that is named runs no command where the system has no sandbox. */
  mode?: SandboxMode;
  /** Paths, hosts, variables and names of tools (such as `gh` or `gpg`) that the model may use. */
  allow?: string[];
  /** Paths that the model may read and not change. */
  allowRead?: string[];
  /** More to hide: paths, or patterns as in .gitignore. */
  hide?: string[];
  /** More to keep from being changed, in the same form. */
  protect?: string[];
  /** Run the tools somewhere else: `docker:NAME` or `ssh:HOST`, with `:/FOLDER` for the folder to work in. */
  env?: string;
}

/** What is asked for. `command`: to run one command outside the sandbox. */
export type GrantKind = "read" | "write" | "tool" | "variable" | "host" | "command";

/** Something that the policy refused, and a grant would let through. */
export interface GrantRequest {
  kind: GrantKind;
  /** A path, a host, or the name of a tool or a variable. For a command it is `outside`. */
  grant: string;
  /** A sentence for the user. */
  reason: string;
  /** The path's folder and its project, where either would be a sensible grant. */
  wider?: { folder?: string; project?: string };
  /** For a write: the file's text as it is and as it would be. */
  change?: { path: string; before: string; after: string };
  /** The whole of the command that is to run outside. */
  command?: string;
  /** An extension asks, ahead of any use, so `once` lasts for the session. */
  isForSession?: boolean;
  signal?: AbortSignal;
}

/** `once` is the one write or command that was shown, or else the rest of this prompt. */
export type GrantScope = "once" | "project";

/** `undefined` is the user's no, and `unanswered` says that nobody was there. The object picks one of `wider`. */
export type GrantAnswer = GrantScope | { grant: string; scope: GrantScope } | "unanswered" | undefined;

export type Decision = "granted" | "refused" | "unanswered";

/** The policy in force, and what it has stopped. */
export interface SandboxReport {
  mode: SandboxMode;
  backend: SandboxBackend;
  problem?: string;
  isReadOnly: boolean;
  workspace: string;
  /** Other projects, which are readable because this one links them. */
  linked: string[];
  /** As `allow()` takes them. */
  grants: string[];
  hide: string[];
  protect: string[];
  /** The latest, oldest first. */
  denials: { reason: string; grant?: string; decision: Decision }[];
  /** The hosts that commands have tried to reach. */
  hosts: HostVisit[];
}

/** The boundary around a session's tools. */
export interface Sandbox {
  readonly mode: SandboxMode;
  /** Reading it may try the system's sandbox, which takes a few milliseconds once. */
  readonly backend: SandboxBackend;
  /** Why commands are not confined although they should be, and what to do about it. */
  readonly problem: string | undefined;
  /** Whether a sandbox that Rein controls is around the commands. */
  readonly confinesCommands: boolean;
  /** A few words for a status line. It starts nothing, so it learns at the first command that a sandbox is denied. */
  readonly label: string;
  /** Files and processes, inside the boundary. */
  readonly environment: Environment;
  /** What commands have left running in there. */
  readonly jobs: BackgroundJobs;
  readonly grants: readonly string[];
  readonly isReadOnly: boolean;
  /** Set by a front end that can ask the user. */
  ask?: (request: GrantRequest) => Promise<GrantAnswer>;
  /** Asked before a command runs where the system has no sandbox. Without it, the command is refused. */
  confirmUnconfined?: () => Promise<boolean>;
  /** Told what the user should know: that commands run without a sandbox, or that a hook has changed. */
  onNotice?: (message: string) => void;
  /** Grants a path, a host, a variable or a tool's name, for this session or for every session in this folder. */
  allow(grant: string, scope?: "session" | "project"): Promise<void>;
  /** Grants a path for reading alone. */
  allowRead(path: string, scope?: "session" | "project"): Promise<void>;
  /** Asks the user to grant a path, and tells whether the tools can now use it. `reason` is shown with the question. */
  request(path: string, options?: { access?: "read" | "write"; reason?: string }): Promise<boolean>;
  /** Takes effect with the next tool call. What is running stays as it is. */
  setMode(mode: SandboxMode): void;
  report(): Promise<SandboxReport>;
  /** Grants the files that the user attached. What is protected stays so. */
  attach(paths: string[]): void;
  /** Leaves only temporary folders, package caches and the exceptions writable, whatever the mode. */
  setReadOnly(readOnly: boolean, options?: { except?: string[] }): void;
  /** A copy of a text or of JSON data with secrets masked. */
  mask<Value>(value: Value): Value;
  /** Has the values of those variables masked whose names speak of a secret, as the environment's are. */
  maskVariables(variables: Record<string, string>): void;
}

/** How a denial's note ends once the user has lifted it. */
export const NOW_ALLOWED = "The user has now allowed it, so run the command again.";
