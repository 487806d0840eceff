import type { Readable, Writable } from "node:stream";
import type { CommandWatch, ProcessPlace } from "./jobs/types.ts";

/** The place where tools act. Paths are absolute, and links are followed. */
export interface Environment {
  /** Where the session's folder is found here, if that is under another path. */
  cwd?: string;
  /** The folder that `~` stands for here, if that is not this process's own. */
  home?(): Promise<string | undefined>;
  /** `undefined` where the path names nothing. */
  stat(path: string): Promise<FileInfo | undefined>;
  readFile(path: string): Promise<Buffer>;
  /** For files that may not fit in memory. */
  readChunks(path: string): AsyncIterable<Uint8Array>;
  /** Leaves the old or the new content, whole. Makes missing folders, keeps links and the mode, refuses a read-only file. */
  writeFile(path: string, content: Uint8Array): Promise<void>;
  /** Writes a new temporary file that only the user can read, and gives its path. The caller may then reuse `content`. */
  writeTemporary(name: string, content: Uint8Array): Promise<string>;
  list(path: string): Promise<FolderEntry[]>;
  /**
   * Runs a shell command with no input and gives its exit code (128 + the number of a signal that ended it).
   * An abort ends its whole process tree. Otherwise its background jobs live on, and `onData` hears no more of them.
   */
  exec(command: string, options: ExecOptions): Promise<number>;
  /** Starts a program to talk to, such as a language server. It ends with the environment at the latest. */
  spawn(argv: string[], options: ProcessOptions): Promise<RunningProcess>;
  /** The ripgrep program that commands here can run. */
  ripgrep(): Promise<string>;
  /** Present where a policy hides files, so that a search can leave out what it came across. */
  hides?(path: string): boolean;
  /** Ends running commands and spawned programs. The environment starts again if it is used again. */
  dispose(): void;
}

export interface FileInfo {
  kind: "file" | "folder" | "special";
  size: number;
  /** The same for every path that leads to this file. */
  identity: string;
  /** When the content or the metadata last changed, in milliseconds since 1970. */
  changedAt: number;
}

export interface FolderEntry {
  name: string;
  isFolder: boolean;
}

/** `undefined` removes a variable. */
export type Variables = Record<string, string | undefined>;

export interface ProcessOptions {
  cwd: string;
  /** Changes to the environment's own variables. */
  env?: Variables;
}

export interface ExecOptions extends ProcessOptions {
  /** Standard output and standard error, in the order written. */
  onData(chunk: Buffer): void;
  /** Gives a promise while the output's reader is behind. The command is held back until then, where it can be. */
  behind?(): Promise<void> | undefined;
  signal?: AbortSignal;
  /** The program that takes `-c command`. By default, bash. */
  shell?: string;
  /** For a search of Rein's own, whose output is parsed: it changes nothing, and no note is added to it. */
  quiet?: boolean;
  /** Asks to run outside the sandbox, where there is one. It rejects unless the user agrees. */
  unsandboxed?: boolean;
  /** Told while the user is being asked something, which is no time of the command's. */
  onWaiting?(isWaiting: boolean): void;
  /** Shows the command among the session's jobs from its start, under this name. */
  job?: string;
  /** Told the job's id. */
  onJob?(id: number): void;
  /** Lets the user send the command to the background. The call then gives 0 at once, after this note for the model. */
  onBackground?(note: string): void;
  /** Set by the session, and of use only to Rein's own environments. */
  watch?: CommandWatch;
}

export interface RunningProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code. */
  exited: Promise<number>;
  /** Ends the program and its children. */
  kill(): void;
}

export type Processes = Pick<Environment, "exec" | "spawn" | "dispose">;

/** How processes get to where they run. */
export interface Launcher {
  /** Puts a prefix such as `bwrap … --` or `docker exec -i NAME` before a program. Asked once for each shell or spawn. */
  wrap?(argv: string[]): string[] | Promise<string[]>;
  /** All the variables that processes get, asked for each command. By default, `process.env`. */
  variables?(): Variables;
  /** Present where a session follows what its commands leave running. */
  place?(): ProcessPlace;
  /** Told of each shell or program, with the prefix around it. */
  started?(process: StartedProcess): void;
}

export type StartedProcess = RunningProcess & { pid: number };

/** Throws, with the reason for the model, to refuse. The path has its links resolved and may not exist yet. */
export type PathPolicy = (realPath: string, access: "read" | "write") => void;
