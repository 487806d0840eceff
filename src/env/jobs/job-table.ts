// Follows what a session's commands leave running.
import { identify, isRunning } from "../../disk/process-identity.ts";
import { within } from "../../util/pause.ts";
import { fenced, oneLine } from "../../util/text.ts";
import type { Environment, ExecOptions } from "../environment.ts";
import { cleanOutput } from "../shell/clean-output.ts";
import { endProcesses, signal } from "./end-processes.ts";
import { findProcesses, isAttached, type Job, newJob, outputOf } from "./job.ts";
import { newLogPath, removeLog } from "./output.ts";
import { familyOf, HAS_PROC, listProcesses, type Process, processIds } from "./process-table.ts";
import { recordedJobs, removeRecord, saveRecord } from "./records.ts";
import type { BackgroundJob } from "./types.ts";
import { type WatchedCall, watchCall } from "./watched-call.ts";

export interface JobTableHost {
  cwd: string;
  /** Whether commands run on this machine. */
  isLocal: boolean;
  mask(text: string): string;
  isKept(): boolean;
  tell(text: string, isShown: boolean): void;
  changed(): void;
}

/** What lives for less than this after its command is not worth showing. */
const FIRST_LOOK_MS = 200;
const NEXT_LOOK_MS = 1500;
const CLOSE_LIMIT_MS = 3000;
const ENDED_JOBS = 20;
const TOLD_LINES = 20;
const TOLD_CHARACTERS = 4000;

export class JobTable {
  readonly #host: JobTableHost;
  /** Also commands that are running, or have not been looked at since they returned. */
  #all: Job[] = [];
  readonly #foreground = new Map<Job, WatchedCall>();
  /** Processes from before the first command, which cannot be its. */
  readonly #older = new Set(processIds());
  /** With their identities. */
  readonly #reapers = new Map<number, string>();
  readonly #logs = new Set<string | undefined>();
  #lastId = 0;
  #timer?: NodeJS.Timeout;
  #nextLookAt = Number.POSITIVE_INFINITY;
  #hasToldOfEarlier = false;
  #isClosed = false;

  constructor(host: JobTableHost) {
    this.#host = host;
  }

  get running(): Job[] {
    return this.#all.filter(({ id, state }) => id && state === "running");
  }

  get foregroundSince(): number | undefined {
    return [...this.#foreground.keys()][0]?.startedAt;
  }

  list(): BackgroundJob[] {
    this.#look(true);
    return this.#all
      .flatMap(({ id, command, startedAt, state, exitCode, processes, isFromEarlier }) => {
        const [isKept, pids] = [isFromEarlier || this.#host.isKept(), processes.map(({ pid }) => pid)];
        return id ? { id, command: this.#host.mask(command), startedAt, state, exitCode, isKept, pids } : [];
      })
      .sort((a, b) => a.id - b.id);
  }

  output(id: number): string {
    return this.#host.mask(cleanOutput(outputOf(this.#find(id))));
  }

  async stop(id: number, { byModel = false } = {}): Promise<void> {
    const job = this.#find(id);
    this.#look();
    if (job.state !== "running") return;
    if (byModel && job.isFromEarlier)
      throw new Error(`Job ${id} is from an earlier session. Only the user can stop it.`);
    job.isStoppedByModel = byModel;
    const { call, processes } = job;
    call?.stop();
    await Promise.all([call?.returned, this.#end(processes)]);
    this.#look();
    if (job.processes.length) throw new Error(`Job ${id} did not end: its process ${job.processes[0]?.pid} is left.`);
    job.state = "stopped";
    this.#host.changed();
  }

  background(): number {
    const calls = [...this.#foreground];
    for (const [job, call] of calls) {
      const log = newLogPath();
      this.#logs.add(log);
      this.#promote(job, call);
      const where = this.#host.isLocal && job.tail?.copyTo(log) ? ` Its output goes to ${log}.` : "";
      call.dismissCaller(
        `The user sent this command to the background, where it is still running.${where} You will be told when it ends.`,
      );
    }
    return calls.length;
  }

  /** The identities of processes that live for as long as the session's confined jobs do. */
  survivors(): string[] {
    const own = this.#all.filter(({ isFromEarlier, processes }) => !isFromEarlier && processes.length);
    const pids = own.flatMap(({ trace, processes }) => trace?.reaper ?? processes.map(({ pid }) => pid));
    return [...new Set(pids)].flatMap((pid) => identify(pid) ?? []);
  }

  /** Ends the session's own jobs, or leaves them to the next session. Gives a promise if there is anything to wait for. */
  close(): Promise<void> | undefined {
    const isKept = this.#host.isKept();
    this.#look();
    this.#isClosed = true;
    clearTimeout(this.#timer);
    const own = this.running.filter(({ isFromEarlier }) => !isFromEarlier);
    const finish = (): void => {
      for (const job of this.running) if (!job.isFromEarlier) saveRecord(job, this.#host.cwd, false);
      for (const { trace } of this.running) this.#logs.delete(trace?.log);
      for (const log of this.#logs) removeLog(log);
      // The kernel then ends all that is left in the sandbox, however it has hidden.
      for (const [pid, identity] of this.#reapers)
        if (isRunning(identity) && !this.running.some(({ trace }) => trace?.reaper === pid))
          signal([{ pid }], "SIGKILL");
    };
    if (!own.length) return void finish();
    const leaving = own.map((job) => {
      const { call, processes, trace } = job;
      if (isKept && trace) call?.release();
      else call?.stop();
      // Outside the sandbox, a daemon such as tmux or gpg-agent may be serving the user too.
      const attached = processes.filter((one) => trace?.isConfined || isAttached(one, job));
      return Promise.all([call?.returned, isKept || this.#end(familyOf(processes, attached))]);
    });
    return within(CLOSE_LIMIT_MS, Promise.all(leaving))
      .then(() => this.#look())
      .then(finish);
  }

  exec(inner: Environment, command: string, options: ExecOptions): Promise<number> {
    if (options.onBackground) this.#tellOfEarlier();
    const job = newJob(options.job ?? command);
    const call = watchCall(inner, command, options, job);
    this.#all.push(job);
    if (options.job) this.#promote(job, call);
    else if (options.onBackground) this.#foreground.set(job, call);
    if (job.id) options.onJob?.(job.id);
    void call.returned.then(() => {
      this.#foreground.delete(job);
      this.#logs.add(job.trace?.log);
      const reaper = job.trace?.reaper;
      if (reaper && !this.#reapers.has(reaper)) this.#reapers.set(reaper, identify(reaper) ?? "");
      if (job.id) this.#look();
      else if (job.trace?.leftNothing && !this.running.length) this.#all = this.#all.filter((one) => one !== job);
      else this.#lookIn(FIRST_LOOK_MS);
      if (job.state === "stopped") this.#host.changed();
      // From here, the news travels in the asynchronous context of the call, which names the session that made it.
      if (job.id && !options.job) this.#tellOfEnd(job);
    });
    return call.result;
  }

  #promote(job: Job, call: WatchedCall): void {
    this.#foreground.delete(job);
    job.id = ++this.#lastId;
    call.toBackground();
    this.#lookIn(FIRST_LOOK_MS);
    this.#host.changed();
  }

  #find(id: number): Job {
    const job = this.#all.find((job) => job.id === id);
    if (!job) throw new Error(`There is no job ${id}.`);
    return job;
  }

  #end(processes: Process[]): Promise<void> {
    return endProcesses(processes, () => listProcesses(this.#older));
  }

  #lookIn(ms: number): void {
    if (this.#isClosed || Date.now() + ms >= this.#nextLookAt) return;
    clearTimeout(this.#timer);
    this.#nextLookAt = Date.now() + ms;
    this.#timer = setTimeout(() => {
      this.#nextLookAt = Number.POSITIVE_INFINITY;
      this.#look();
    }, ms).unref();
  }

  #look(withEarlier = false): void {
    const earlier = withEarlier && this.#host.isLocal ? recordedJobs(this.#host.cwd, this.#all) : [];
    if (earlier.length) this.#older.clear();
    const summary = (): string => `${this.running.map(({ id, processes }) => [id, !processes.length])}`;
    const before = summary();
    this.#all.push(...earlier);
    const live = this.#all.filter(({ state }) => state === "running");
    const known = new Map(live.map((job) => [job, `${job.processes.map(({ pid }) => pid)}`]));
    const orphans = findProcesses(live.some(mayHaveProcesses) ? listProcesses(this.#older) : [], live, this.#reapers);
    this.#all.push(...orphans);

    for (const job of [...live, ...orphans]) {
      if (!job.call && !job.processes.length) job.state = "ended";
      else if (!job.call) job.id ??= ++this.#lastId;
      const hasChanged = known.get(job) !== `${job.processes.map(({ pid }) => pid)}`;
      if (job.id && job.processes.length && hasChanged && !job.isFromEarlier) saveRecord(job, this.#host.cwd, true);
    }
    for (const job of this.#all.filter(({ state, record }) => state !== "running" && record)) {
      removeRecord(job);
      this.#logs.add(job.trace?.log);
      job.record = undefined;
    }
    const ended = this.#all.filter(({ id, state }) => id && state !== "running").slice(-ENDED_JOBS);
    this.#all = this.#all.filter((job) => job.state === "running" || ended.includes(job));
    if (this.running.length) this.#lookIn(NEXT_LOOK_MS);
    if (before !== summary()) this.#host.changed();
  }

  #tellOfEarlier(): void {
    if (this.#hasToldOfEarlier) return;
    this.#hasToldOfEarlier = true;
    this.#look(true);
    const lines = this.running.flatMap(({ isFromEarlier, command, trace, processes }) => {
      const where = trace?.isConfined ? "in another sandbox, so only the user can stop it" : `pid ${processes[0]?.pid}`;
      return isFromEarlier ? `- ${oneLine(command, 200)} (${where})` : [];
    });
    if (lines.length)
      this.#host.tell(`Still running from an earlier session, and listed by /jobs:\n${lines.join("\n")}`, false);
  }

  #tellOfEnd({ command, state, exitCode, tail, isStoppedByModel }: Job): void {
    if (this.#isClosed || isStoppedByModel) return;
    const ending = exitCode === undefined ? "has failed" : `exited with code ${exitCode}`;
    const printed = cleanOutput(`${tail?.bytes ?? ""}`).trimEnd();
    const output = printed.slice(-TOLD_CHARACTERS).split("\n").slice(-TOLD_LINES).join("\n");
    const head = `The background command \`${oneLine(command, 100)}\` ${state === "stopped" ? "was stopped by the user" : ending}.`;
    this.#host.tell(output ? `${head} Its output ends:\n${fenced(output)}` : head, true);
  }
}

/** Without /proc a look starts a program, so it is made only for a group that has a member. */
function mayHaveProcesses({ trace, processes }: Job): boolean {
  if (processes.length || (trace && HAS_PROC)) return true;
  try {
    return !!trace?.group && process.kill(-trace.group, 0);
  } catch {
    return false;
  }
}
