import { lstatSync, mkdirSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { identify } from "../../disk/process-identity.ts";
import { namingPath } from "../../disk/text-file.ts";
import { SessionBusyError } from "../store.ts";

let me: string | undefined;

/**
 * Takes `<path>.lock` and returns nothing, or returns the id of the live process that holds it. A lock whose process
 * has died is taken over. Two processes can do that in the same instant; the check before each append catches it.
 */
export function takeLock(path: string): number | undefined {
  me ??= identify(process.pid) ?? `${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(`${path}.lock`, me, { encoding: "utf8", flag: "wx", mode: 0o600 });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    // A full disk leaves the lock empty, and every later reader would wait for it.
    if (syscall === "write") releaseLock(path);
    if (code !== "EEXIST") throw namingPath(error, path);
    const holder = holderOf(`${path}.lock`);
    if (holder === undefined) return takeLock(path);
    const pid = processOf(holder);
    if (pid) return pid;
    writeFileSync(`${path}.lock`, me, { mode: 0o600 });
  }
  return undefined;
}

function processOf(holder: string): number | undefined {
  const pid = Number.parseInt(holder, 10);
  return pid > 0 && identify(pid) === holder ? pid : undefined;
}

export function isLockedElsewhere(path: string): boolean {
  return (processOf(holderOf(`${path}.lock`) ?? "") ?? process.pid) !== process.pid;
}

/** A lock is made before it is written, so an empty one gets a moment. Gives nothing if it is released meanwhile. */
function holderOf(lock: string): string | undefined {
  try {
    for (let tries = 0; tries < 100 && statSync(lock).size === 0; tries++)
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    return readFileSync(lock, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    // A link that leads nowhere would otherwise be tried for ever.
    return lstatSync(lock, { throwIfNoEntry: false })?.isSymbolicLink() ? "" : undefined;
  }
}

export function releaseLock(path: string): void {
  try {
    unlinkSync(`${path}.lock`);
  } catch {
    // It went with its folder. A lock that stays behind is harmless too.
  }
}

export const sessionBusy = (session: string, holder: number): SessionBusyError =>
  new SessionBusyError(
    holder === process.pid
      ? `The session ${session} is in use in this process. Close it first, or fork it.`
      : `The session ${session} is in use by process ${holder}. Close it there, or work on a copy with --fork.`,
  );
