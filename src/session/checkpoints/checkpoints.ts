// Loaded with every session, so it only decides whether the rest is needed.
import { refuseUnknown } from "../../ai/models/options.ts";
import type { Environment } from "../../env/environment.ts";
import { onlyReads } from "../../env/shell/only-reads.ts";
import type { NavigateOptions, NavigateResult } from "../compaction/navigate.ts";
import type { CheckpointHost } from "./host.ts";
import type { Jobs } from "./record/jobs.ts";
import type { Recorder } from "./record/recorder.ts";
import type { CheckpointList, RestoreOptions, RestoreReport, UndoResult, WorkspaceDiff } from "./types.ts";

// By name too, since extensions replace these tools without declaring an effect.
const READERS = ["read", "grep", "find", "ls"];
const WRITERS = ["write", "edit", "bash"];
/** The request goes out first, and an answer that comes at once loads nothing. */
const PREPARE_AFTER_MS = 30;

type Moves = typeof import("./restore/moves.ts");

/** Where the tools act. */
interface Place {
  elsewhere?: object;
  jobs: Jobs;
}

/** Keeps what each prompt changes in the workspace, and takes it back. */
export class Checkpoints {
  /** Why this session can have none, whatever the settings say. */
  ruledOut?: string;
  readonly #host: CheckpointHost;
  #jobs?: Jobs;
  #recorder?: Recorder;
  #preparing?: NodeJS.Timeout;
  #isClosed = false;
  #closing?: Promise<void>;

  constructor(host: CheckpointHost) {
    this.#host = host;
  }

  /** Why no checkpoints are kept, if none are. */
  get whyOff(): string | undefined {
    if (this.ruledOut) return this.ruledOut;
    if (!this.#host.log.getSessionFile()) return "this session is not saved in a file";
    return this.#host.settings.get("rein.checkpoints") ? undefined : "the setting rein.checkpoints is off";
  }

  follow(place: Place): void {
    if (place.elsewhere) this.ruledOut = "this session's tools act elsewhere";
    this.#jobs = place.jobs;
  }

  /** The same environment, which keeps a file before it writes to it. */
  watch(environment: Environment): Environment {
    if (this.ruledOut) return environment;
    return {
      ...environment,
      writeFile: async (path, content) => {
        const write = (): Promise<void> => environment.writeFile(path, content);
        return this.#host.signal() && !this.whyOff ? (await this.#load()).aroundWrite(path, content, write) : write();
      },
    };
  }

  /** Whether a call of this tool needs the whole workspace kept first. */
  isNeededFor(toolName: string, { command }: Record<string, unknown>): boolean {
    if (toolName === "bash" && onlyReads(String(command))) return false;
    return this.#mayChangeAnything(toolName) && !this.whyOff;
  }

  async beforeCommand(id: string): Promise<void> {
    await (await this.#load()).beforeCommand(id);
  }

  afterCall(id: string): Promise<void> | undefined {
    return this.#recorder?.afterCall(id);
  }

  /** Starts a new journal at each of the user's messages, so that any can be gone back to, and gets ready meanwhile. */
  nextPrompt(): void {
    void this.finish();
    if (this.whyOff || !this.#host.tools.activeNames.some((name) => this.#mayChangeAnything(name))) return;
    const prepare = (recorder: Recorder): unknown => this.#isClosed || recorder.prepare();
    this.#preparing = setTimeout(() => this.#load().then(prepare, () => {}), PREPARE_AFTER_MS).unref();
  }

  /** Records what the prompt changed. It never rejects. */
  finish(): Promise<void> | undefined {
    clearTimeout(this.#preparing);
    return this.#recorder?.finish();
  }

  close(): Promise<void> | undefined {
    this.#isClosed = true;
    clearTimeout(this.#preparing);
    this.#closing = this.#recorder?.close();
    return this.#closing;
  }

  async #load(): Promise<Recorder> {
    if (this.#recorder) return this.#recorder;
    const { Recorder } = await import("./record/recorder.ts");
    this.#recorder ??= new Recorder(this.#host, this.#jobs);
    return this.#recorder;
  }

  /** The built-in write and edit are seen in `watch`. A tool that declares nothing counts where the agent codes. */
  #mayChangeAnything(name: string): boolean {
    const { tools } = this.#host;
    const tool = tools.get(name);
    if (!tool || tool.effect === "read" || READERS.includes(name)) return false;
    if (name === "write" || name === "edit") {
      return tools.entries.some((entry) => entry.definition === tool && entry.sourceInfo.source !== "builtin");
    }
    return tool.effect === "write" || tools.activeNames.some((active) => WRITERS.includes(active));
  }

  /** Takes back the last prompt: its files, git's state, and its part of the conversation, which stays in the tree. */
  undo(options: RestoreOptions = {}): Promise<UndoResult> {
    return this.#move(options, [], ({ undo }) => undo(this.#host, options));
  }

  /** Takes back an undo, if no prompt has followed it. */
  redo(options: RestoreOptions = {}): Promise<UndoResult> {
    return this.#move(options, [], ({ redo }) => redo(this.#host, options));
  }

  /** Like `session.navigateTree`, and puts the files back as they were at that entry. */
  restore(entryId: string, options: RestoreOptions & NavigateOptions = {}): Promise<RestoreReport & NavigateResult> {
    const navigation = ["summarize", "customInstructions", "replaceInstructions", "label"];
    return this.#move(options, navigation, ({ restoreTo }) => restoreTo(this.#host, entryId, options));
  }

  /** This session's checkpoints, and what restores have set aside. */
  list(): Promise<CheckpointList> {
    return this.#read(async () => (await import("./restore/list.ts")).list(this.#host));
  }

  /** Brings back one of the things that `list` names, or only some files or folders of it. */
  bringBack(id: string, options: RestoreOptions & { paths?: string[] } = {}): Promise<UndoResult> {
    return this.#move(options, ["paths"], ({ bringBack }) => bringBack(this.#host, id, options));
  }

  /** What this session, or only its last prompt, has changed. */
  diff(scope: "session" | "prompt" = "session"): Promise<WorkspaceDiff> {
    return this.#read(async () => (await import("./restore/diff.ts")).diff(this.#host, scope));
  }

  /** A misspelt option would change files that the caller meant to keep. */
  async #move<Result extends RestoreReport>(
    options: RestoreOptions,
    furtherOptions: string[],
    move: (moves: Moves) => Promise<Result>,
  ): Promise<Result> {
    refuseUnknown("This call", options, ["dryRun", "overwrite", ...furtherOptions]);
    if (options.overwrite && !["edited", "all"].includes(options.overwrite))
      throw new Error(`overwrite must be "edited" or "all", not ${JSON.stringify(options.overwrite)}.`);
    return this.#whenIdle(async () => {
      const running = await (await import("./record/jobs.ts")).runningIn(this.#jobs);
      return { ...(await move(await import("./restore/moves.ts"))), ...(running.length > 0 && { running }) };
    });
  }

  /** Works after the session has closed too, as reading its messages does. */
  async #read<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.#isClosed || this.whyOff) return this.#whenIdle(work);
    await this.#closing;
    return work();
  }

  async #whenIdle<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.whyOff) throw new Error(`There are no checkpoints, because ${this.whyOff}.`);
    return this.#host.whileIdle(() => this.#recorder?.whenRecorded(work) ?? work());
  }
}
