import { createCheck } from "../session/until/check.ts";
import type { Until } from "../session/until/options.ts";
import type { AgentSession } from "./agent-session.ts";

export const checkOf = (session: AgentSession, until: Until, signal?: AbortSignal): ReturnType<typeof createCheck> =>
  createCheck(until, { session: session.core, tools: session.toolHost, sandbox: session.sandbox }, signal);

/** Sets or drops the check of the prompts to come. Gives whether a prompt was running, which then follows it too. */
export async function changeUntil(session: AgentSession, until: Until | undefined): Promise<boolean> {
  const running = session.core.run?.task;
  const check = until === undefined ? undefined : await checkOf(session, until);
  session.tasks.until = until;
  if (!running || session.core.run?.task !== running) return false;
  running.check = check;
  return true;
}
