/** The `customType` of a step's entry in the log. */
export const CHECKPOINT_ENTRY = "rein.checkpoint";

export interface RestoreOptions {
  /** Report what would happen, and change neither files nor conversation. */
  dryRun?: boolean;
  /** Also replace the report's `edited` files, or with "all" its `unsure` ones too. */
  overwrite?: "edited" | "all";
}

/** Paths are relative to the workspace, with forward slashes. */
export interface FileChange {
  path: string;
  change: "created" | "changed" | "deleted";
}

export interface LeftOut {
  path: string;
  reason: string;
}

export interface RestoreReport {
  workspace: string;
  /** What the restore did to each file. */
  restored: FileChange[];
  /** What it put back of git's state, such as `HEAD`, `branch main`, `index` and `stash`. */
  git: string[];
  /** Someone else changed them after this session did, and that work stays. */
  edited: string[];
  /** Left alone: they changed during a prompt or a background job, but not during one of the session's tools. */
  unsure: string[];
  /** What checkpoints do not hold, so that any change there stays. */
  leftOut: LeftOut[];
  /** What could not be written. The next undo tries again. */
  failed: LeftOut[];
  /** The commands of background jobs, which may change files again. */
  running?: string[];
  /** The id under which `list` has what the restore removed or overwrote. */
  setAside?: string;
  /** This only finished an earlier restore, which had failed or been killed. */
  resumed?: boolean;
}

export interface UndoResult extends RestoreReport {
  /** An extension refused the move in the conversation, so nothing was changed. */
  cancelled: boolean;
  /** The prompt that was taken back. */
  editorText?: string;
}

export interface WorkspaceDiff {
  /** `patch` is a unified diff, or one line where there is no text to compare. */
  files: (FileChange & { patch: string })[];
  /** What commands did to files that git ignores. */
  ignored: FileChange[];
  leftOut: LeftOut[];
  /** Present if the session also changed files in another folder, before a move into or out of a worktree. */
  hasMoved?: true;
}

export interface ListedCheckpoint {
  /** For `bringBack`. */
  id: string;
  time: string;
  /** The prompt, or what kind of restore it was. */
  title: string;
  /** What the prompt changed, or what the restore removed or overwrote. */
  files: string[];
  git: string[];
  /** Why it cannot be brought back. */
  error?: string;
}

export interface CheckpointList {
  /** The workspace before each of this session's prompts that changed something, the newest first. */
  checkpoints: ListedCheckpoint[];
  /** What each restore of the last 30 days took away from this workspace, whatever its session. */
  setAside: ListedCheckpoint[];
}
