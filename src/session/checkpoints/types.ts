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
  /** Left alone: this session changed them, and then someone else did. */
  edited: string[];
  /** Left alone: they changed during a prompt, but perhaps not through its tools. */
  unsure: string[];
  /** What checkpoints do not hold, so that any change there stays. */
  leftOut: LeftOut[];
  /** What could not be written. */
  failed: LeftOut[];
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
  leftOut: LeftOut[];
}
