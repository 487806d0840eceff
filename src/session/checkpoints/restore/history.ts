// The log's journals are in the order of time, whatever their branch. To go back to an entry is to reverse all after it.

import { existsSync } from "node:fs";
import { isLockedElsewhere } from "../../../log/jsonl/lock.ts";
import type { SessionManager } from "../../../log/session-manager.ts";
import type { SessionEntry } from "../../../protocol/entries.ts";
import { journalOf, recordIn } from "../entry.ts";
import type { Batch, Journal } from "../journal.ts";
import { byPath } from "../paths.ts";
import type { Period } from "../record/attribute.ts";
import { recover } from "../record/commands.ts";
import { isContent, isSame, REASONS } from "../state.ts";
import type { CheckpointStore } from "../store.ts";
import type { LeftOut } from "../types.ts";
import type { Workspace } from "../workspace.ts";
import { yieldToOtherSessions } from "./other-sessions.ts";
import type { Step, StepBatch } from "./steps.ts";
import { readVersion1 } from "./version-1.ts";

export interface History {
  /** By path, its changes in the order of time. */
  paths: Map<string, Step[]>;
  leftOut: LeftOut[];
  since: number;
  /** When commands ran. A file that was written then and is not in `paths` has kept its content. */
  commands?: Period[];
}

export const withStore = (batch: Batch, store: CheckpointStore): StepBatch => ({
  ...batch,
  changes: batch.changes.map((change) => ({ ...change, via: batch.type, beforeIn: store, afterIn: store })),
});

export function entriesAfter(log: SessionManager, entryId?: string): SessionEntry[] {
  const all = log.getEntries();
  return all.slice(all.findIndex(({ id }) => id === entryId) + 1);
}

/** The checkpoints that the session made in other folders, before it moved to this one. */
export function madeElsewhere(log: SessionManager, workspace: Workspace): Set<SessionEntry> {
  const all = log.getEntries();
  const moved = all.findLastIndex((entry) => recordIn(entry)?.cause === "move");
  const isElsewhere = (entry: SessionEntry): boolean => {
    const record = recordIn(entry);
    const journal = record && journalOf(workspace, record);
    return !!journal && !existsSync(journal.store.folder);
  };
  return new Set(all.slice(0, moved + 1).filter(isElsewhere));
}

function acrossMove(later: SessionEntry[]): Error {
  const left = later.map(recordIn).find((record) => record?.cause === "move")?.left;
  const there =
    left && existsSync(left.cwd)
      ? `That prompt ran in ${left.cwd}. To take it back there, run "rein undo --session ${left.session}" in that folder.`
      : "The folder where that prompt ran is gone.";
  return new Error(
    `Undo does not reach across a move into or out of a worktree. ${there} Work that was merged goes back only with git.`,
  );
}

/** What the session did during some of its entries. */
export async function historyOf(log: SessionManager, workspace: Workspace, entries: SessionEntry[]): Promise<History> {
  const batches: StepBatch[] = [];
  for (const [index, entry] of entries.entries()) {
    const record = recordIn(entry);
    // A fork copies one branch, and with it restores whose other branch it lacks. Files that were asked for are the user's.
    if (!record || record.cause === "files" || (record.from && !log.getEntry(record.from))) continue;
    const journal = journalOf(workspace, record);
    if (record.error) throw new Error(`A prompt ran without a checkpoint: ${record.error}`);
    if (!journal) continue;
    const found =
      record.version === 1
        ? await readVersion1(workspace, journal, entries.slice(index))
        : await batchesIn(log, workspace, journal);
    if (!found) {
      if (madeElsewhere(log, workspace).has(entry)) throw acrossMove(entriesAfter(log, entry.id));
      throw new Error(`The checkpoint of ${entry.timestamp} has been pruned, or belongs to another folder or machine.`);
    }
    for (const batch of found) batches.push(withStore(batch, journal.store));
  }
  yieldToOtherSessions(log, workspace, batches);
  markOnlyForms(batches);

  const paths = new Map<string, Step[]>();
  for (const step of inOrder(batches).flatMap(({ changes }) => changes)) {
    const steps = paths.get(step.path);
    if (!steps) paths.set(step.path, [step]);
    // A look also finds what a write or a restore has recorded already.
    else if (step.by !== "other" || !isSame(steps.at(-1)?.after, step.after)) steps.push(step);
  }
  const commands = batches.filter(({ type }) => type === "command");
  return { paths, leftOut: batches.flatMap(({ leftOut }) => leftOut ?? []), since: batches[0]?.from ?? 0, commands };
}

/** A journal goes on for as long as its prompt's jobs do, which may be past later prompts and restores. */
function inOrder(batches: StepBatch[]): StepBatch[] {
  const ordered = batches.filter(({ type }) => type !== "job");
  for (const batch of batches) {
    if (batch.type === "job") ordered.splice(ordered.findLastIndex(({ to }) => to <= batch.to) + 1, 0, batch);
  }
  return ordered;
}

/** For each path that the session has left different, the change from its first state to its last. */
export function netChanges({ paths }: History): Step[] {
  const changes = [...paths.values()].flatMap((all) => {
    const steps = all.filter(({ by }) => by !== "other");
    const [first, last] = [steps[0], steps.at(-1)];
    return first && last && !isSame(first.before, last.after)
      ? { ...first, after: last.after, afterIn: last.afterIn }
      : [];
  });
  return changes.sort(byPath);
}

/** The same for the paths that only someone else, or a background job, has changed. */
export function othersChanges({ paths }: Pick<History, "paths">): Step[] {
  return [...paths.values()].flatMap((all) => {
    const [first, last] = [all[0] as Step, all.at(-1) as Step];
    return all.some(({ by }) => by !== "other") || isSame(first.before, last.after)
      ? []
      : { ...last, before: first.before };
  });
}

async function batchesIn(log: SessionManager, workspace: Workspace, journal: Journal): Promise<Batch[] | undefined> {
  const lines = journal.read();
  // Where another process has the session, the command may still be running.
  if (lines && !isLockedElsewhere(log.getSessionFile() ?? "")) await recover(workspace, journal, lines);
  return lines?.filter((line) => "changes" in line);
}

/** Data of which there is no copy, and that has gone or shrunk. */
function isLoss({ before, after, by, repository }: Step): boolean {
  if (by || repository || before?.kind !== "unkept") return false;
  if (before.reason === REASONS.special || before.reason === REASONS.worktree) return false;
  const size = after?.kind === "unkept" || isContent(after) ? after.size : 0;
  return before.size === undefined || (size ?? 0) < before.size;
}

/**
 * `tar czf data.tgz data && rm -r data`: what a command made before such a loss may be all that is left. Tools can make
 * dependencies and build output again, so losing those casts doubt only on the files of the same command.
 */
function markOnlyForms(batches: StepBatch[]): void {
  const steps = batches.flatMap(({ changes }) => changes);
  if (!steps.some(isLoss)) return;
  const restorable = new Set<string>();
  const seen = new Set<string>();
  for (const { path, before } of steps) {
    if (!seen.has(path) && isContent(before)) restorable.add(before.hash);
    seen.add(path);
  }
  let laterLoss: string | undefined;
  for (const { type, changes } of batches.toReversed()) {
    if (type !== "command") continue;
    const losses = changes.filter(isLoss);
    laterLoss ??= losses.find(({ before }) => before?.kind === "unkept" && before.reason !== REASONS.generated)?.path;
    const lost = losses[0]?.path ?? laterLoss;
    for (const step of lost ? changes : []) {
      const { after, repository } = step;
      if (!repository && after?.kind === "file" && after.size && !restorable.has(after.hash)) step.mayHold = lost;
    }
  }
}
