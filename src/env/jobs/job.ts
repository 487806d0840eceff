// One job, and how its processes are found.
import { SUPERVISOR_ARGS } from "../shell/supervisor.ts";
import { type OutputTail, outputFilesOf, partsOfLog, tailOfFile, tailText } from "./output.ts";
import { commandLineOf, familyOf, HAS_PROC, markOf, type Process, stillThere } from "./process-table.ts";
import type { BackgroundJob, CommandTrace } from "./types.ts";

export interface Job extends Pick<BackgroundJob, "command" | "startedAt" | "state" | "exitCode"> {
  /** A command has none until it turns out to be a job. */
  id?: number;
  trace?: CommandTrace;
  /** As last seen. */
  processes: Process[];
  /** The files that they print to, with their inodes. */
  files: Map<string, number>;
  tail?: OutputTail;
  /** For as long as its command has not returned. */
  call?: { stop(): void; release(): void; returned: Promise<unknown> };
  /** Its file among the records. */
  record?: string;
  isFromEarlier?: boolean;
  isStoppedByModel?: boolean;
}

export const newJob = (command: string): Job => ({
  command,
  startedAt: Date.now(),
  state: "running",
  processes: [],
  files: new Map(),
});

/** Whether a process has stayed with its shell, which a daemon does not. */
export const isAttached = ({ session, group }: Process, { trace }: Job): boolean =>
  HAS_PROC ? session === trace?.shell : group === trace?.group;

/** Brings each job's processes up to date. Gives the orphans of the sandboxes that no job accounts for, as new jobs. */
export function findProcesses(table: Process[], jobs: Job[], reapers: Map<number, unknown>): Job[] {
  const marks = new Map(table.map(({ pid }) => [pid, HAS_PROC && markOf(pid)]));
  const taken = new Set<Process>();
  function take(job: Job, first: Process[]): Job {
    const free = table.filter((one) => !taken.has(one));
    job.processes = familyOf(free, stillThere(free, first));
    for (const one of job.processes) taken.add(one);
    if (HAS_PROC && !job.call) for (const [path, inode] of outputFilesOf(job.processes)) job.files.set(path, inode);
    return job;
  }

  for (const job of jobs) {
    const { trace, processes } = job;
    // A group's number may be used again once it is empty, so later only its known members count.
    const isInGroup = (one: Process): boolean =>
      !processes.length && one.group === trace?.group && isAttached(one, job);
    take(job, [...processes, ...table.filter((one) => (trace && marks.get(one.pid) === trace.mark) || isInGroup(one))]);
  }
  return table.flatMap((one) => {
    if (!reapers.has(one.parent) || taken.has(one) || isPlumbing(one, table)) return [];
    const trace = { mark: "", shell: 0, isConfined: true, reaper: one.parent };
    return take({ ...newJob(commandLineOf(one.pid)), trace }, [one]);
  });
}

/** The reaper's own children are in its group. A shell's helpers have its arguments, and share its group. */
function isPlumbing({ parent, group }: Process, table: Process[]): boolean {
  const isOfShell = (pid: number): boolean => commandLineOf(pid).endsWith(SUPERVISOR_ARGS.join(" "));
  return table.some((one) => one.group === group && (one.pid === parent || isOfShell(one.pid)));
}

export function outputOf({ tail, trace, files }: Job): string {
  const printed = tailText([...(tail ? [tail.bytes] : []), ...partsOfLog(trace?.log).map((path) => tailOfFile(path))]);
  const written = [...files].slice(0, 4).flatMap(([path, inode]) => {
    const text = tailText([tailOfFile(path, inode)]);
    return text ? `==> ${path} <==\n${text}` : [];
  });
  return [printed, ...written].filter(Boolean).join("\n");
}
