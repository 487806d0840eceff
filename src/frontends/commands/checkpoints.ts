import { flag, oneOf, optional, text } from "../../protocol/fields.ts";
import { NoPromptError } from "../../session/checkpoints/entry.ts";
import type { WorkspaceDiff } from "../../session/checkpoints/types.ts";
import { machineCommand } from "./row.ts";

export const RESTORE_FIELDS = {
  dryRun: optional(flag("Only report what would happen")),
  overwrite: optional(oneOf(["edited", "all"], "Also replace the edited files, or the unsure ones too")),
};

/** A branch that has no prompt yet has no changes by its last one. */
export function noChangesWithoutPrompt(error: unknown): WorkspaceDiff {
  if (error instanceof NoPromptError) return { files: [], ignored: [], leftOut: [] };
  throw error;
}

export const checkpointCommands = {
  undo: machineCommand(
    "Take back the last prompt and its files",
    RESTORE_FIELDS,
    ({ dryRun, overwrite }, { session }) => session.checkpoints.undo({ dryRun, overwrite }),
  ),
  redo: machineCommand("Take back an undo", RESTORE_FIELDS, ({ dryRun, overwrite }, { session }) =>
    session.checkpoints.redo({ dryRun, overwrite }),
  ),
  restore: machineCommand(
    "Go on from another entry, with the files as they were there",
    { entryId: text("Where to go"), ...RESTORE_FIELDS },
    ({ entryId, dryRun, overwrite }, { session }) => session.checkpoints.restore(entryId, { dryRun, overwrite }),
  ),
  list_checkpoints: machineCommand("The checkpoints, and what each undo set aside", {}, (_, { session }) =>
    session.checkpoints.list(),
  ),
  bring_back: machineCommand(
    "Bring back a checkpoint or what an undo set aside, or one path of it",
    { checkpointId: text("An id from list_checkpoints"), path: optional(text("A file or folder")), ...RESTORE_FIELDS },
    ({ checkpointId, path, dryRun, overwrite }, { session }) =>
      session.checkpoints.bringBack(checkpointId, { paths: path ? [path] : [], dryRun, overwrite }),
  ),
  get_diff: machineCommand(
    "What the agent has changed in the workspace",
    { scope: optional(oneOf(["session", "prompt"], "By default the whole session, else the last prompt")) },
    ({ scope }, { session }) => session.checkpoints.diff(scope).catch(noChangesWithoutPrompt),
  ),
};
