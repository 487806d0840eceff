import { resolvePath } from "../../../disk/paths.ts";
import { MissingSessionCwdError } from "../../../log/siblings.ts";
import { messageOf, oneLine } from "../../../util/text.ts";
import { runCommand } from "../../commands/table.ts";
import { pick } from "../dialogs/picker.ts";
import { UserMessageSelectorComponent } from "../dialogs/selectors.ts";
import { chooseSavedSession, offerCopyHere } from "../dialogs/sessions.ts";
import type { HostWith } from "./host.ts";

type Host = HostWith<"runtime" | "composer" | "outbox">;

/** A path as it is typed or dropped on the terminal. */
export function typedPath({ session }: Host, typed: string): string {
  return resolvePath(typed.replace(/^(["'])(.*)\1$/, "$2"), session.cwd);
}

export async function startNew(app: Host): Promise<void> {
  app.outbox.stopRun();
  if (!(await runCommand(app.runtime, "new_session", {})).cancelled) app.say("Started a new session.");
}

export async function resume(app: Host, query: string): Promise<void> {
  const { cwd, sessionFile: current, sessionManager } = app.session;
  const folder = sessionManager.getCustomSessionDir();
  const renameCurrent = (name: string): void => app.session.setSessionName(name);
  const path = await chooseSavedSession(app.screen, { cwd, folder, current, query, renameCurrent });
  if (path && path !== current)
    await open(app, path, () => runCommand(app.runtime, "switch_session", { sessionPath: path }));
}

export async function importSession(app: Host, typed: string): Promise<void> {
  if (!typed) throw new Error("Say which file to import: /import session.jsonl");
  const path = typedPath(app, typed);
  await open(app, path, () => app.runtime.importFromJsonl(path));
}

async function open(app: Host, path: string, replace: () => Promise<{ cancelled: boolean }>): Promise<void> {
  app.outbox.stopRun();
  const { cancelled } = await replace().catch(async (error) => {
    if (!(error instanceof MissingSessionCwdError)) throw error;
    if (!(await offerCopyHere(app.screen, error))) return { cancelled: true };
    return app.runtime.importFromJsonl(path, app.session.cwd);
  });
  if (!cancelled) app.say("Resumed the session.");
}

export async function fork(app: Host): Promise<void> {
  const items = app.session.getUserMessagesForForking();
  if (items.length === 0) return app.say("There is no prompt to fork from yet.");
  const chosen = await pick(app.screen, {
    shownAs: UserMessageSelectorComponent,
    title: "Fork before which prompt?",
    items,
    cells: ({ text }) => [oneLine(text)],
    startAt: (item) => item === items.at(-1),
  });
  if (!chosen) return;
  app.outbox.stopRun();
  const { cancelled, text = "" } = await runCommand(app.runtime, "fork", chosen);
  if (cancelled) return;
  app.composer.giveBack([text]);
  app.say("Forked into a new session. The files stay as they are.");
}

export async function clone(app: Host): Promise<void> {
  app.outbox.stopRun();
  if (!(await runCommand(app.runtime, "clone", {})).cancelled) app.say("Cloned into a new session.");
}

export function rename(app: Host, name: string): void {
  if (name) app.session.setSessionName(name);
  const { sessionName } = app.session;
  app.say(sessionName ? `Session name: ${sessionName}` : "This session has no name. Give it one: /name a few words");
}

export async function compact(app: Host, instructions: string): Promise<void> {
  const { session } = app;
  let isReported = false;
  const unsubscribe = session.subscribe((event) => {
    isReported ||= event.type === "compaction_end" && (event.aborted || event.errorMessage !== undefined);
  });
  app.outbox.stopRun();
  await session
    .compact(instructions || undefined)
    .catch((error) => isReported || app.say(messageOf(error), "warning"))
    .finally(unsubscribe);
}
