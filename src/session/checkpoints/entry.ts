// What the session's log holds of a prompt's checkpoint or of a restore. The rest is in the store.

import type { SessionManager } from "../../log/session-manager.ts";
import { isPrompt, type SessionEntry, startsWork } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { randomHex } from "../../util/uuid.ts";
import { Journal } from "./journal.ts";
import type { CheckpointStore } from "./store.ts";
import { storeOf } from "./stores.ts";
import { CHECKPOINT_ENTRY } from "./types.ts";
import type { Workspace } from "./workspace.ts";

export const VERSION = 2;

export interface StepRecord {
  version: number;
  /** `files` is a restore that leaves the conversation where it is. With `move`, it goes on in another folder. */
  cause: "prompt" | "undo" | "redo" | "tree" | "files" | "move";
  /** For a restore, the entry at which the conversation stood. */
  from?: string;
  /** The journal. Absent where no file was to be changed. */
  step?: { store: number; id: string };
  /** For a move, the session that had the conversation until then. */
  left?: { cwd: string; session: string };
  /** Why the prompt's changes could not be kept. */
  error?: string;
}

export const promptText = (entry: SessionEntry | undefined): string =>
  entry?.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : "";

export class NoPromptError extends Error {}

/** `text` has the steering messages too, so that nothing typed is lost. */
export function lastPrompt(log: SessionManager, wish: string): { id: string; text: string } {
  const branch = log.getBranch();
  const typed = branch.slice(Math.max(0, branch.findLastIndex(startsWork))).filter(isPrompt);
  if (!typed[0]) throw new NoPromptError(`There is no prompt to ${wish}.`);
  return { id: typed[0].id, text: typed.map(promptText).join("\n\n") };
}

export function recordIn(entry: SessionEntry): StepRecord | undefined {
  return entry.type === "custom" && entry.customType === CHECKPOINT_ENTRY ? (entry.data as StepRecord) : undefined;
}

export function appendRecord(log: SessionManager, record: Omit<StepRecord, "version">): string {
  return log.appendCustomEntry(CHECKPOINT_ENTRY, { version: VERSION, ...record });
}

/** For the copy of a conversation that is made for another folder, such as a worktree. */
export function recordMove(log: SessionManager, original: SessionManager): void {
  const left = { cwd: original.getCwd(), session: original.getSessionId() };
  if (log.getEntries().some(recordIn)) appendRecord(log, { cause: "move", left });
}

export function startJournal({ root }: Workspace, store: CheckpointStore, id: string = randomHex(12)): Journal {
  const journal = new Journal(store, id);
  journal.append({ type: "start", version: VERSION, workspace: root, parent: process.env.PI_SESSION_ID });
  return journal;
}

export function journalOf(workspace: Workspace, { version, cause, step }: StepRecord): Journal | undefined {
  if (!(version <= VERSION)) throw new Error("This session has checkpoints of a newer Rein. Run `rein update`.");
  if (!step) return undefined;
  // A session file may come from anywhere, and these two become a path.
  if (!/^\d+ \w+$/.test(`${step.store} ${step.id}`)) throw new Error("A checkpoint's entry is damaged.");
  const area = cause === "prompt" || version === 1 ? "checkpoints" : "set-aside";
  return new Journal(storeOf(workspace, area, step.store), step.id);
}
