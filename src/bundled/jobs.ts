// Commands run through `ctx.environment`, so they are in the session's sandbox, or on its remote machine.
import { StringDecoder } from "node:string_decoder";
import {
  DEFAULT_MAX_BYTES,
  type ExtensionAPI,
  type ExtensionContext,
  StringEnum,
  Type,
  truncateTail,
} from "rein-agent";
import { stripTerminalSequences } from "rein-agent/tui";
import { oneLine, textResult, within } from "./support.ts";

interface Job {
  id: number;
  command: string;
  /** `running`, or how it ended. */
  state: string;
  /** The end of what it has printed since it was last read. */
  unread: string;
  stopper: AbortController;
  ended: Promise<void>;
}

const MOST_RUNNING = 20;
/** Long enough for a mistyped command to fail within the call that starts it. */
const FIRST_WAIT_SECONDS = 0.5;

const Parameters = Type.Object({
  action: StringEnum(["start", "read", "stop", "list"] as const),
  command: Type.Optional(Type.String()),
  id: Type.Optional(Type.Integer()),
  wait: Type.Optional(Type.Number({ description: "Seconds to wait for its end", minimum: 0, maximum: 600 })),
});

export default function jobs(rein: ExtensionAPI): void {
  const all: Job[] = [];
  const running = (): Job[] => all.filter(({ state }) => state === "running");
  const showCount = (ctx: ExtensionContext, count = running().length): void =>
    ctx.ui.setStatus("jobs", count ? `${count} ${count === 1 ? "job" : "jobs"}` : undefined);

  function start(command: string | undefined, ctx: ExtensionContext): Job {
    if (!command?.trim()) throw new Error("To start a job, give its command.");
    if (running().length >= MOST_RUNNING) throw new Error(`${MOST_RUNNING} jobs are running already. Stop one first.`);
    const { shellPath: shell, shellCommandPrefix: prefix = "" } = rein.getSettings();
    const stopper = new AbortController();
    const decoder = new StringDecoder();
    const onData = (chunk: Buffer): void => {
      job.unread += decoder.write(chunk);
      if (job.unread.length > 4 * DEFAULT_MAX_BYTES) job.unread = job.unread.slice(-2 * DEFAULT_MAX_BYTES);
    };
    // The `wait` keeps a command that ends in `&` a job that can be read and stopped.
    const script = `trap wait EXIT\n${prefix}\n${command}`;
    const ended = ctx.environment
      .exec(script, { cwd: ctx.toolCwd, shell, signal: stopper.signal, onData })
      .then((code) => (stopper.signal.aborted ? "stopped" : `exited with code ${code}`))
      .catch((error: Error) => `failed: ${error.message}`)
      .then((state) => {
        job.state = state;
        showCount(ctx);
      });
    const job: Job = { id: all.length + 1, command, state: "running", unread: "", stopper, ended };
    all.push(job);
    showCount(ctx);
    return job;
  }

  const list = (): string => all.map(headline).join("\n") || "There are no jobs.";

  rein.registerTool({
    name: "job",
    label: "Job",
    description:
      "Background commands, such as servers and long builds: start a command, read its new output by id, stop it, or list them.",
    parameters: Parameters,
    effect: "write",
    async execute(_callId, { action, command, id, wait }, signal, _onUpdate, ctx) {
      if (action === "list") return textResult(list());
      const job = action === "start" ? start(command, ctx) : all.find((job) => job.id === id);
      if (!job) throw new Error(`Give the id of a job.\n${list()}`);
      if (action === "stop") await stop(job);
      else await within(1000 * (wait ?? (action === "start" ? FIRST_WAIT_SECONDS : 0)), job.ended, signal);
      return textResult(`${headline(job)}\n${takeOutput(job)}`, { id: job.id, state: job.state });
    },
  });

  rein.registerCommand("jobs", {
    description: "List the background commands, and stop one",
    async handler(_args, ctx) {
      const choices = new Map(running().map((job) => [headline(job), job]));
      if (choices.size === 0) return ctx.ui.notify(list());
      const job = choices.get((await ctx.ui.select("Stop a job", [...choices.keys()])) ?? "");
      if (job) await stop(job);
    },
  });

  rein.on("session_shutdown", async () => void (await Promise.all(running().map(stop))));
}

const headline = ({ id, state, command }: Job): string => `Job ${id}, ${state}: ${oneLine(command).slice(0, 100)}`;

function stop({ stopper, ended }: Job): Promise<void> {
  stopper.abort();
  return ended;
}

function takeOutput(job: Job): string {
  const { content, truncated } = truncateTail(job.unread);
  job.unread = "";
  const text = stripTerminalSequences(content)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
  return (truncated ? "[Earlier output was dropped]\n" : "") + (text || "[No new output]");
}
