// One running sandbox: the processes that share a set of mounts.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../protocol/text.ts";
import type { ExecOptions, Processes, Variables } from "../environment.ts";
import { createProcesses } from "../shell/processes.ts";
import type { SystemSandbox } from "./backend.ts";
import { bubblewrapMounts, makeFolders, type Openings } from "./bubblewrap.ts";
import { infoOf, textOf } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { createGuard, type Guard } from "./put-back.ts";
import { seatbeltProfile } from "./seatbelt.ts";

export interface Cell extends Processes {
  guard: Guard;
  /** Whether a path has appeared or been replaced that the mounts should cover. */
  isStale(): boolean;
  /** Whether a command may have left a process running. */
  hasJobs(): boolean;
}

export interface CellOptions extends Openings {
  system: SystemSandbox;
  /** For Rein's own notes, out of the commands' sight. */
  folder: string;
  variables(): Variables;
}

/** The mounts are read from a file, where neither `ps` nor `pkill -f` meets them. */
const START = 'notes=$1; shift; exec "$0" --args 8 --info-fd 9 -- "$@" 8<"$notes.args" 9>"$notes.json"';

export function openCell(policy: Policy, options: CellOptions): Cell {
  const { system, folder, variables } = options;
  const notes: string[] = [];
  const children = new Map<string, string>();
  if (system.backend === "bubblewrap") makeFolders(policy);
  const mounts = system.backend === "bubblewrap" ? bubblewrapMounts(policy, options) : undefined;
  const inodes = (): string => (mounts?.sensitive ?? []).map((path) => infoOf(path)?.ino).join();
  const atStart = inodes();

  function wrap(argv: string[]): string[] {
    if (system.backend === "none") return argv;
    if (system.backend === "seatbelt") return [system.program, "-p", seatbeltProfile(policy, options), ...argv];
    const path = join(folder, Math.random().toString(36).slice(2));
    // A later shell is planned afresh, since a socket that was to be covered may be gone.
    const { args } = (!notes.length && mounts) || bubblewrapMounts(policy, options);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.args`, [...args, "--chdir", "/", ""].join("\0"));
    notes.push(path);
    return ["/bin/sh", "-c", START, system.program, path, ...argv];
  }

  /** A job that outlives its command becomes a child of the sandbox's first process, beside the shell. */
  function hasOrphans(path: string): boolean {
    const pid = children.get(path) ?? /"child-pid": (\d+)/.exec(textOf(`${path}.json`))?.[1];
    if (!pid) return false;
    children.set(path, pid);
    try {
      return readFileSync(`/proc/${pid}/task/${pid}/children`, "latin1").trim().includes(" ");
    } catch {
      return false;
    }
  }

  const processes = createProcesses({ wrap, variables }, "local");
  /** A path may vanish between the plan and its mount. The command has not run then, and the next plan is new. */
  async function exec(command: string, how: ExecOptions, attempts = 3): Promise<number> {
    try {
      return await processes.exec(command, how);
    } catch (error) {
      if (attempts > 1 && messageOf(error).includes("bwrap: Can't")) return exec(command, how, attempts - 1);
      throw error;
    }
  }

  return {
    ...processes,
    exec,
    guard: createGuard(policy, mounts?.readOnly ?? new Set()),
    isStale: () => inodes() !== atStart,
    hasJobs: () => notes.some(hasOrphans),
    dispose() {
      processes.dispose();
      for (const path of notes) for (const ending of [".args", ".json"]) rmSync(path + ending, { force: true });
    },
  };
}
