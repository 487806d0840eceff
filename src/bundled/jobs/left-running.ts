// The session's other jobs: what commands have left running, and commands that the user sent to the background.
import { type ExtensionContext, truncateTail, within } from "rein-agent";
import type { Job } from "./job.ts";

type Jobs = ExtensionContext["sandbox"]["jobs"];
type Listed = Awaited<ReturnType<Jobs["list"]>>[number];

const stateOf = ({ state, exitCode }: Listed): string =>
  state === "ended" && exitCode !== undefined ? `exited with code ${exitCode}` : state;

export function leftRunning(listed: Listed, jobs: Jobs): Job {
  const { id, command } = listed;
  async function hasEnded(): Promise<boolean> {
    const now = (await jobs.list()).find((one) => one.id === id);
    job.state = now ? stateOf(now) : "ended";
    return job.state !== "running";
  }
  const job: Job = {
    id,
    command,
    state: stateOf(listed),
    async wait(ms, signal) {
      let unsubscribe = (): void => {};
      const ended = new Promise<void>((resolve, reject) => {
        const look = (): void => void hasEnded().then((has) => has && resolve(), reject);
        unsubscribe = jobs.onChange(() => queueMicrotask(look));
        look();
      });
      await within(ms, ended, signal).finally(unsubscribe);
    },
    async stop() {
      await jobs.stop(id, { byModel: true });
      await hasEnded();
    },
    takeOutput: async () => truncateTail(await jobs.output(id)).content || "[No output]",
  };
  return job;
}
