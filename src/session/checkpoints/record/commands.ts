// What changes while a command runs is the session's. A look before and after each one tells what that is.
import type { SessionManager } from "../../../log/session-manager.ts";
import { journalOf, recordIn, VERSION } from "../entry.ts";
import type { CommandLine, Journal, Line } from "../journal.ts";
import type { Workspace } from "../workspace.ts";
import { inGitTerms, markLaterChanges, markMovedIn, type Period } from "./attribute.ts";
import { Tree } from "./tree.ts";

const HEARTBEAT_MS = 100;

/** Touches the journal while a command runs. */
export function heartbeat(journal: Journal): NodeJS.Timeout {
  return setInterval(() => {
    try {
      journal.touch();
    } catch {
      // The store is gone, which the next line finds out.
    }
  }, HEARTBEAT_MS).unref();
}

/** The changes since the last look. `period` is when commands ran meanwhile, if any did. Without `to`, one still does. */
export async function look(tree: Tree, promptStart: number, ran?: { from: number; to?: number }): Promise<CommandLine> {
  const { root } = tree.workspace;
  const now = Date.now();
  const changes = await tree.sync();
  const period: Period | undefined = ran && { from: ran.from, to: ran.to ?? Date.now() };
  if (period) {
    markLaterChanges(root, changes, period);
    markMovedIn(root, changes, promptStart);
  } else for (const change of changes) change.by = "other";
  return { type: "command", from: now, to: now, ...period, changes: inGitTerms(tree, changes) };
}

/** Ends a journal whose process left a job running, or was killed in a command, which ran until its last sign of life. */
export async function recover(workspace: Workspace, journal: Journal, lines: Line[]): Promise<void> {
  const looks = lines.filter((line): line is CommandLine => line.type === "command" || line.type === "job");
  const last = looks.at(-1);
  if (!last?.snapshot) return;
  const tree = new Tree(workspace, journal.store);
  try {
    await tree.load(last.snapshot);
    const ran = last.type === "job" ? undefined : { from: last.to, to: journal.touchedAt + HEARTBEAT_MS * 1.5 };
    const line = { ...(await look(tree, looks[0]?.from ?? 0, ran)), type: last.type };
    journal.appendWhole(line);
    lines.push(line);
  } finally {
    tree.close();
  }
}

/** What a killed command changed must be known before anything else changes. Gives whether it is. */
export async function recoverLatest(log: SessionManager, workspace: Workspace): Promise<boolean> {
  const record = log
    .getEntriesOfType("custom")
    .map(recordIn)
    .findLast((record) => record?.step);
  try {
    const journal = record?.version === VERSION ? journalOf(workspace, record) : undefined;
    if (journal) await recover(workspace, journal, journal.read() ?? []);
    return true;
  } catch {
    // An undo that needs this journal tries again, and says what is wrong.
    return false;
  }
}
