// A job runs through `ctx.environment`, so it is in the session's sandbox, or on its remote machine.
import { StringDecoder } from "node:string_decoder";
import { DEFAULT_MAX_BYTES, type ExtensionContext, type Settings, truncateTail, within } from "rein-agent";
import { stripTerminalSequences } from "rein-agent/tui";
import { withoutControls } from "../support.ts";

export interface Job {
  id: number;
  command: string;
  /** `running`, or how it ended. */
  state: string;
  /** Waits for its end, for so long at most. */
  wait(ms: number, signal?: AbortSignal): Promise<unknown>;
  stop(): Promise<void>;
  /** The end of what it has printed since the last call. */
  takeOutput(): string | Promise<string>;
}

export async function startJob(command: string, ctx: ExtensionContext, settings: Settings): Promise<Job> {
  const stopper = new AbortController();
  const decoder = new StringDecoder();
  let unread = "";
  function onData(chunk: Buffer): void {
    unread += decoder.write(chunk);
    if (unread.length > 4 * DEFAULT_MAX_BYTES) unread = unread.slice(-2 * DEFAULT_MAX_BYTES);
  }

  // The `wait` keeps a command that ends in `&` a job that can be read and stopped.
  const script = `trap wait EXIT; ${settings.shellCommandPrefix ?? ""}\n${command}`;
  const how = { cwd: ctx.toolCwd, shell: settings.shellPath, signal: stopper.signal, job: command, onData };
  let exited!: Promise<number>;
  const id = await new Promise<number>((onJob, reject) => {
    exited = ctx.environment.exec(script, { ...how, onJob });
    exited.then(() => reject(new Error("These tools cannot run a job.")), reject);
  });
  const ended = exited
    .then((code) => (stopper.signal.aborted ? "stopped" : `exited with code ${code}`))
    .catch((error: Error) => `failed: ${error.message}`)
    .then((state) => {
      job.state = state;
    });

  const job: Job = {
    id,
    command,
    state: "running",
    wait: (ms, signal) => within(ms, ended, signal),
    stop() {
      stopper.abort();
      return ended;
    },
    takeOutput() {
      const { content, truncated } = truncateTail(unread);
      unread = "";
      const text = withoutControls(stripTerminalSequences(content).replace(/\r\n?/g, "\n"));
      return (truncated ? "[Earlier output was dropped]\n" : "") + (text || "[No new output]");
    },
  };
  return job;
}
