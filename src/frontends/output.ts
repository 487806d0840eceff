import { printable } from "../util/text.ts";

/** Standard output for a mode whose reader is a program. */
export interface Output {
  /** Text written in one turn of the event loop leaves in one system call. */
  write(text: string): void;
  /** A promise while the reader is behind, so that a producer can wait instead of piling text up. */
  behind(): Promise<void> | undefined;
  flush(): Promise<void>;
}

const BATCH = 1 << 16;

/** Takes standard output over. What other code prints from now on, extensions included, goes to standard error. */
export function claimOutput(): Output {
  const { stdout } = process;
  const send = stdout.write.bind(stdout);
  stdout.write = ((...args: [string]) => process.stderr.write(...args)) as typeof stdout.write;
  // A reader that has left, as `head` does, is a hang-up.
  stdout.on("error", () => {}).once("error", () => process.emit("SIGHUP", "SIGHUP"));
  // The write's callback hears of any other failure before the exit.
  function check(error?: Error | null): void {
    if (reportLostOutput(error)) process.exit(1);
  }

  let pending = "";
  let sent: Promise<void> = Promise.resolve();
  function flush(): Promise<void> {
    const text = pending;
    pending = "";
    if (text) sent = new Promise((resolve) => send(text, (error) => resolve(check(error))));
    return sent;
  }
  return {
    write(text) {
      if (!pending) setImmediate(flush);
      pending += text;
      if (pending.length > BATCH) flush();
    },
    behind: () => (stdout.writableLength > 16 * BATCH ? sent : undefined),
    flush,
  };
}

/** Says so if a write failed as on a full disk, and not because its reader had left. Gives whether it did. */
export function reportLostOutput(error?: NodeJS.ErrnoException | null): boolean {
  if (!error || /^(EPIPE|ECONNRESET|ERR_STREAM_DESTROYED)$/.test(error.code ?? "")) return false;
  report(`Standard output could not be written: ${error.message}`);
  return true;
}

/** Tells the user something on standard error. */
export function report(message: string): void {
  process.stderr.write(`rein: ${printable(message)}\n`);
}

/** A file or a pipe gets the text exactly. A terminal must not obey it. */
export function forStdout(text: string): string {
  return process.stdout.isTTY ? printable(text) : text;
}
