import { commandsOf } from "../sdk/actions.ts";
import type { AgentSession } from "../sdk/agent-session.ts";

/** Sent as a prompt, `/undo` would have the model revert files by guesswork. `instead` names the real way. */
export function refuseTypedUndo(session: AgentSession, text: string, instead: (name: string) => string): void {
  const name = /^\/(undo|redo)(?:\s|$)/.exec(text)?.[1];
  if (!name || commandsOf(session).some((command) => command.name === name)) return;
  throw new Error(`/${name} is not a prompt, and was not sent to the model. ${instead(name)}`);
}
