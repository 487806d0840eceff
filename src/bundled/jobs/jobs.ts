import {
  type ExtensionAPI,
  type ExtensionContext,
  oneLine,
  type ReadonlySessionManager,
  StringEnum,
  Type,
} from "rein-agent";
import { Text } from "rein-agent/tui";
import { callTitle, textResult } from "../support.ts";
import { type Job, startJob } from "./job.ts";
import { leftRunning } from "./left-running.ts";

const MOST_RUNNING = 20;
/** Long enough for a mistyped command to fail within the call that starts it. */
const FIRST_WAIT_SECONDS = 0.5;

const Parameters = Type.Object({
  action: StringEnum(["start", "read", "stop", "list"] as const),
  command: Type.Optional(Type.String()),
  id: Type.Optional(Type.Integer()),
  wait: Type.Optional(Type.Number({ description: "Seconds to wait for its end", minimum: 0, maximum: 600 })),
});

/** A reload makes a new instance of this extension, which takes over the jobs of the old. */
const handedOver = new WeakMap<ReadonlySessionManager, Job[]>();

export default function jobs(rein: ExtensionAPI): void {
  let all: Job[] = [];
  const running = (): Job[] => all.filter(({ state }) => state === "running");

  /** The same jobs that the user sees, under the same ids. */
  async function everyJob({ sandbox: { jobs } }: ExtensionContext): Promise<Job[]> {
    const others = (await jobs.list()).filter(({ id }) => !all.some((job) => job.id === id));
    return [...all, ...others.map((one) => leftRunning(one, jobs))].sort((a, b) => a.id - b.id);
  }

  async function start(command: string | undefined, ctx: ExtensionContext): Promise<Job> {
    if (!command?.trim()) throw new Error("To start a job, give its command.");
    if (running().length >= MOST_RUNNING) throw new Error(`${MOST_RUNNING} jobs are running already. Stop one first.`);
    const job = await startJob(command, ctx, rein.getSettings());
    all.push(job);
    return job;
  }

  rein.registerTool({
    name: "job",
    label: "Job",
    description:
      "Background commands, such as servers and long builds: start a command, read its new output by id, stop it, or list them.",
    parameters: Parameters,
    effect: "write",
    async execute(_callId, { action, command, id, wait }, signal, _onUpdate, ctx) {
      const known = action === "start" ? [] : await everyJob(ctx);
      const list = known.map(headline).join("\n") || "There are no jobs.";
      if (action === "list") return textResult(list);
      const job = action === "start" ? await start(command, ctx) : known.find((job) => job.id === id);
      if (!job) throw new Error(`Give the id of a job.\n${list}`);
      if (action === "stop") await job.stop();
      else await job.wait(1000 * (wait ?? (action === "start" ? FIRST_WAIT_SECONDS : 0)), signal);
      return textResult(`${headline(job)}\n${await job.takeOutput()}`, { id: job.id, state: job.state });
    },
    renderCall: ({ action, command, id }, theme) =>
      new Text(callTitle(theme, "job", [action, command ?? id].join(" ")), 0, 0),
  });

  rein.on("session_start", ({ reason }, ctx) => {
    if (reason === "reload") all = handedOver.get(ctx.sessionManager) ?? [];
    handedOver.set(ctx.sessionManager, all);
  });
}

const headline = ({ id, state, command }: Job): string => `Job ${id}, ${state}: ${oneLine(command, 100)}`;
