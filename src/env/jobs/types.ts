/** What a command has left running, or a command that was sent to the background. */
export interface BackgroundJob {
  id: number;
  command: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  state: "running" | "ended" | "stopped";
  /** Known only for a command that was sent to the background. */
  exitCode?: number;
  /** Whether it goes on after the session, as one from an earlier session does. */
  isKept: boolean;
  /** Its processes on this machine. */
  pids: number[];
}

/** The background work of a session's tools. It ends with the session unless it is kept. */
export interface BackgroundJobs {
  /** How many were running at the last look. */
  readonly count: number;
  /** When the command that `background` would take began. */
  readonly foregroundSince: number | undefined;
  /** The session's own, and those that earlier sessions have left in this folder. */
  list(): Promise<BackgroundJob[]>;
  /** The end of what a job has printed, or written to the file that its output goes to. Secrets are masked. */
  output(id: number): Promise<string>;
  /** Sends SIGTERM, and SIGKILL after two seconds. `byModel` refuses the jobs of earlier sessions. */
  stop(id: number, options?: { byModel?: boolean }): Promise<void>;
  /** Lets all jobs, later ones too, go on after the session. */
  keep(isKept?: boolean): void;
  /** Has the model's running commands return now and go on as jobs. Gives their number. */
  background(): number;
  /** Told when a job starts or ends. Returns a function that unsubscribes. */
  onChange(listener: () => void): () => void;
}

/** Where a command's processes are, as far as the one who starts them knows. */
export interface ProcessPlace {
  isConfined: boolean;
  /** The first process of the sandbox's PID namespace, which adopts every orphan in it. */
  reaper?: number;
}

/** What a command's processes can be found by. */
export interface CommandTrace extends ProcessPlace {
  /** The value of `REIN_COMMAND_ID` among their variables. */
  mark: string;
  /** The shell that started them, which leads their session. */
  shell: number;
  /** Their process group, once the command has returned. In a PID namespace it is the number in there. */
  group?: number;
  /** The file that gets what they print after that. */
  log?: string;
  /** It is certain that all of them have ended. */
  leftNothing?: boolean;
}

/** How the table of jobs follows one command. */
export interface CommandWatch {
  onTrace(trace: CommandTrace): void;
  /** Aborted when the command becomes a job, beside which others run. */
  backgrounded: AbortSignal;
  /** Aborted to have the call return and leave the command running. */
  released: AbortSignal;
}
