import type { ExecOptions, Launcher, Processes, Variables } from "../environment.ts";
import { type Child, runToEnd, startChild } from "./child.ts";
import { findBash, getShellConfig } from "./locate.ts";
import { type ResidentShell, residentShell } from "./resident.ts";
import { invocation, SUPERVISOR_ARGS } from "./supervisor.ts";
import { UNATTENDED } from "./unattended.ts";
import { changedVariables, enter } from "./words.ts";

interface Slot {
  shell: Promise<ResidentShell>;
  /** The variables that the shell started with. */
  variables: Variables;
  busy: boolean;
  idle?: NodeJS.Timeout;
}

const IDLE_MS = 30_000;

/** Runs processes through a launcher. Remote ones keep the variables of their own machine. */
export function createProcesses(launcher: Launcher, place: "local" | "remote"): Processes {
  const bash = place === "remote" ? "bash" : findBash();
  const slots = new Set<Slot>();
  const children = new Set<Child>();
  const variables = (): Variables => launcher.variables?.() ?? { ...process.env };
  async function launch(argv: string[], env: Variables, cwd?: string): Promise<Child> {
    const child = await startChild((await launcher.wrap?.(argv)) ?? argv, env, cwd);
    launcher.started?.(child);
    return child;
  }

  const spawn: Processes["spawn"] = async (argv, { cwd, env }) => {
    const child = await (launcher.wrap
      ? launch(["sh", "-c", `${enter(cwd, env)}exec "$@"`, "sh", ...argv], variables())
      : launch(argv, { ...variables(), ...env }, cwd));
    children.add(child);
    child.exited.then(() => children.delete(child));
    return child;
  };

  function openSlot(program: string, now: Variables): Slot {
    // BASH_ENV names a script that is meant for commands, not for the shell that starts them.
    const initial = { ...now, BASH_ENV: undefined };
    const shell = launch([program, ...SUPERVISOR_ARGS], initial).then((child) => {
      child.exited.then(() => slots.delete(slot));
      child.hold(false);
      return residentShell(child, launcher.place?.());
    });
    const slot: Slot = { shell, variables: initial, busy: false };
    slots.add(slot);
    return slot;
  }

  function closeSlot(slot: Slot): void {
    slots.delete(slot);
    slot.shell.then(
      (shell) => shell.close(),
      () => {},
    );
  }

  async function exec(command: string, options: ExecOptions): Promise<number> {
    const shell = place === "remote" ? (options.shell ?? "bash") : getShellConfig(options.shell).shell;
    // Forking is slow in the bash of Windows, so a resident one gains nothing there.
    if (!bash || (place === "local" && process.platform === "win32")) {
      return runToEnd(await spawn([shell, "-c", command], options), options);
    }
    const words = invocation(shell, command, shell === bash);
    const now = variables();
    // The oldest free shell, because a sandbox's background jobs are visible only from the shell that started them.
    const slot = [...slots].find(({ busy }) => !busy) ?? openSlot(bash, now);
    slot.busy = true;
    clearTimeout(slot.idle);
    let resident: ResidentShell | undefined;
    try {
      resident = await slot.shell;
      if (options.signal?.aborted) return 143;
      const drift = place === "local" ? changedVariables(slot.variables, now) : UNATTENDED;
      return await resident.run(enter(options.cwd, { ...drift, ...options.env }), words, options);
    } finally {
      slot.busy = false;
      if (!resident?.alive) slots.delete(slot);
      // Closing a sandbox would end its background jobs; a bare shell's live on.
      else if (!launcher.wrap) slot.idle = setTimeout(closeSlot, IDLE_MS, slot).unref();
    }
  }

  return {
    exec,
    spawn,
    dispose() {
      for (const slot of slots) closeSlot(slot);
      for (const child of children) child.kill();
    },
  };
}
