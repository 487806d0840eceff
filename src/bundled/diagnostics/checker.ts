import type { ExtensionContext } from "rein-agent";
import { oneLine, within } from "rein-agent";
import { type LanguageServer, type Problem, startServer } from "./client.ts";

export interface Checker {
  name: string;
  /** Gives none where the server is not installed or has failed. */
  newProblems(path: string, before: string, after: string, ctx: ExtensionContext): Promise<Problem[]>;
  /** Says that files may have changed behind the server's back. */
  doubt(): void;
  stop(): Promise<void>;
}

const NOT_INSTALLED = 127;
const MOST_FAILURES = 3;
/** Far past the time limit of an edit: a server may need this long to load a large project, but not longer. */
const STUCK_MS = 60_000;

/** One language server, started at the first edit that it can check, and again if it ends. */
export function createChecker(name: string, command: string): Checker {
  let server: Promise<LanguageServer> | undefined;
  let failures = 0;
  let mayBeStale = false;
  let queue: Promise<unknown> = Promise.resolve();

  async function compare(path: string, before: string, after: string, ctx: ExtensionContext): Promise<Problem[]> {
    if (failures >= MOST_FAILURES) return [];
    if (!server) mayBeStale = false;
    server ??= startServer(command, ctx.environment, ctx.toolCwd);
    const { check, ended, watchesFiles, stop } = await server;
    const compared = async (): Promise<Problem[]> =>
      added(before ? await check(path, before) : [], await check(path, after));
    const answer = Promise.race([compared(), ended.then(() => undefined)]);
    const problems = await within(STUCK_MS, answer).catch(() => undefined);
    if (problems?.length && mayBeStale && !(await watchesFiles())) {
      // A package that was just installed is no missing module, so a new server has the last word.
      stop();
      server = undefined;
      return compare(path, before, after, ctx);
    }
    if (problems) return problems;

    // One that is ending by itself gets a moment to say why.
    const outcome = await within(200, ended);
    stop();
    if (!server) return [];
    server = undefined;
    failures++;
    if (outcome?.code === NOT_INSTALLED) failures = MOST_FAILURES;
    else ctx.ui.notify(`The language server ${name} failed. ${oneLine(outcome?.complaint ?? "")}`, "warning");
    return [];
  }

  return {
    name,
    newProblems(...args) {
      const result = queue.then(() => compare(...args));
      queue = result.catch(() => {});
      return result;
    },
    doubt() {
      mayBeStale = true;
    },
    async stop() {
      const running = server;
      [server, failures] = [undefined, MOST_FAILURES];
      (await running?.catch(() => undefined))?.stop();
    },
  };
}

/** Lines move with an edit, so a problem is known by its words. Of several alike, the later ones count as new. */
function added(before: Problem[], after: Problem[]): Problem[] {
  const key = ({ code, message }: Problem): string => `${code} ${message}`;
  const known = new Map<string, number>();
  for (const problem of before) known.set(key(problem), (known.get(key(problem)) ?? 0) + 1);
  return after.filter((problem) => {
    const left = known.get(key(problem)) ?? 0;
    known.set(key(problem), left - 1);
    return left <= 0;
  });
}
