import { randomHex } from "../../util/uuid.ts";
import type { ExecOptions } from "../environment.ts";
import { newLogPath } from "../jobs/output.ts";
import type { ProcessPlace } from "../jobs/types.ts";
import type { Child } from "./child.ts";
import { SUPERVISOR } from "./supervisor.ts";
import { quote } from "./words.ts";

/** A long-lived bash that runs one command at a time. Forking it costs a fraction of forking Node. */
export interface ResidentShell {
  readonly alive: boolean;
  /** Runs `setUp`, which is mostly that of the command before, and then the simple command `words`, both in a subshell. */
  run(
    setUp: string,
    words: string,
    options: Pick<ExecOptions, "onData" | "behind" | "signal" | "watch">,
  ): Promise<number>;
  close(): void;
}

/** How long a stopped command may take to end before its shell is given up. */
const STOP_LIMIT_MS = 5000;
/** After the closing mark: the exit code, the process group, the relay's number, and 0 if no process is left. */
const ENDING = /^(\d{3})(\d{10})(\d{10})(\d)/;
const ENDING_LENGTH = 24;

/** With a `place`, its commands can be watched, and what they print after they have returned goes to a log. */
export function residentShell(child: Child, place?: ProcessPlace): ResidentShell {
  const logs = place ? newLogPath() : "";
  let alive = true;
  let complaints = "";
  let lastSetUp: string | undefined;
  let current: { receive(chunk: Buffer): void; fail(error: Error): void } | undefined;

  child.stdout.on("data", (chunk: Buffer) => current?.receive(chunk));
  child.stderr.on("data", (chunk: Buffer) => {
    complaints = (complaints + chunk).slice(-2000);
  });
  child.exited.then((code) => {
    alive = false;
    // What a launcher says about its failure may arrive just after its exit.
    const report = (): void =>
      current?.fail(new Error(`The shell that runs commands ended with code ${code}. ${complaints}`.trim()));
    if (current) setTimeout(report, 50);
  });
  child.stdin.write(`rein_logs=${quote(logs)}${SUPERVISOR}`);

  /** Replacing the relay leaves an orphan for a moment, so it waits until the sandbox has looked for the command's own. */
  let mustFinish = false;
  function finish(): void {
    if (mustFinish) child.stdin.write("rein_finish\0");
    mustFinish = false;
  }

  function close(): void {
    finish();
    alive = false;
    child.stdin.end();
  }

  const run: ResidentShell["run"] = (setUp, words, { onData, behind, signal, watch }) =>
    new Promise((resolve, reject) => {
      const mark = `rein-${randomHex(14)}`;
      const trace = place && { ...place, mark, shell: child.pid };
      const release = (): unknown => child.stdin.write("&\0");
      let begun = false;
      let giveUp: NodeJS.Timeout | undefined;

      function stop(): void {
        // Before the first mark, nothing is listening for the request yet.
        if (begun) child.stdin.write("\0");
        giveUp ??= setTimeout(() => {
          close();
          child.kill();
          settle(() => resolve(137));
        }, STOP_LIMIT_MS);
      }
      function settle(conclude: () => void): void {
        current = undefined;
        clearTimeout(giveUp);
        signal?.removeEventListener("abort", stop);
        watch?.released.removeEventListener("abort", release);
        child.hold(false);
        conclude();
      }

      current = {
        fail: (error) => settle(() => reject(error)),
        receive: betweenMarks(mark, {
          onData(chunk) {
            onData(chunk);
            const caughtUp = behind?.();
            if (caughtUp) child.stdout.pause();
            caughtUp?.then(() => child.stdout.resume());
          },
          onBegin() {
            begun = true;
            if (signal?.aborted) stop();
            if (trace) watch?.onTrace(trace);
            watch?.released.addEventListener("abort", release);
          },
          onEnd(code, group, relay, leftNothing) {
            if (trace) watch?.onTrace({ ...trace, group, log: `${logs}-${relay}`, leftNothing });
            mustFinish = !leftNothing;
            if (mustFinish) setImmediate(finish);
            settle(() => resolve(code));
          },
        }),
      };
      finish();
      complaints = "";
      signal?.addEventListener("abort", stop);
      child.hold(true);
      // bash reads its input one byte at a time, so it is not told again what it knows.
      const news = setUp === lastSetUp ? "" : `rein_set_up() { ${setUp}\n}; `;
      lastSetUp = setUp;
      child.stdin.write(`${news}rein_run ${mark} ${words}\0`);
    });

  return {
    get alive() {
      return alive;
    },
    run,
    close,
  };
}

interface MarkListener {
  onBegin(): void;
  onData(chunk: Buffer): void;
  onEnd(code: number, group: number, relay: number, leftNothing: boolean): void;
}

/**
 * Picks a command's output out of `…MARK<output\x1eMARK>ending…`, wherever the chunks are cut. A search that starts with
 * so rare a byte is ten times quicker.
 */
export function betweenMarks(mark: string, { onBegin, onData, onEnd }: MarkListener): (chunk: Buffer) => void {
  const [opening, closing] = [Buffer.from(`${mark}<`), Buffer.from(`\x1e${mark}>`)];
  let held: Buffer = Buffer.alloc(0);
  let begun = false;
  return (chunk) => {
    held = held.length ? Buffer.concat([held, chunk]) : chunk;
    if (!begun) {
      const start = held.indexOf(opening);
      held = held.subarray(start < 0 ? -opening.length : start + opening.length);
      if (start < 0) return;
      begun = true;
      onBegin();
    }
    const found = held.indexOf(closing);
    const end = found < 0 ? held.length - unfinishedLength(held, closing) : found;
    if (end > 0) onData(held.subarray(0, end));
    held = held.subarray(end);
    if (held.length < closing.length + ENDING_LENGTH) return;
    const ending = held.toString("latin1", closing.length, closing.length + ENDING_LENGTH);
    const [, code = 1, group = 0, relay = 0, left = 1] = ENDING.exec(ending)?.map(Number) ?? [];
    onEnd(code, group, relay, !left);
  };
}

/** How many bytes at the end could be the start of the mark. */
function unfinishedLength(bytes: Buffer, mark: Buffer): number {
  let length = Math.min(bytes.length, mark.length - 1);
  while (length > 0 && !(bytes.at(-length) === mark[0] && bytes.subarray(-length).equals(mark.subarray(0, length))))
    length--;
  return length;
}
