import type { AgentToolUpdateCallback } from "../protocol/tools.ts";
import type { ToolHost } from "./host.ts";
import type { TruncationResult } from "./truncate.ts";

export interface ToolCallContext {
  host: ToolHost;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback;
}

export interface Edit {
  oldText: string;
  newText: string;
  /** Replace every match, where otherwise there must be only one. */
  replaceAll?: boolean;
  /** The edit is a patch's hunk, and matches only whole lines. The next two fields narrow its place. */
  wholeLines?: boolean;
  /** Lines that come before it, such as those of a class and its method. */
  after?: string[];
  atEnd?: boolean;
}

export type ReadToolInput = { path: string; offset?: number; limit?: number };
export type WriteToolInput = { path: string; content: string };
/** Only where a text file was overwritten. */
export type WriteToolDetails = { diff: string; firstChangedLine: number | undefined } | undefined;
export type EditToolInput = { path: string; edits: Edit[] };
export type BashToolInput = { command: string; timeout?: number; unsandboxed?: boolean };
export type FindToolInput = { pattern: string; path?: string; limit?: number };
export type LsToolInput = { path?: string; limit?: number };
export type GrepToolInput = FindToolInput & {
  glob?: string;
  ignoreCase?: boolean;
  literal?: boolean;
  context?: number;
};

export interface ReadToolDetails {
  truncation?: TruncationResult;
  imageUnsupportedByModel?: string;
}

export interface EditToolDetails {
  /** With line numbers, for display. */
  diff: string;
  /** A unified patch. */
  patch: string;
  firstChangedLine?: number;
}

export interface BashToolDetails {
  /** The command is still running, so it has no exit code. */
  isInBackground?: boolean;
  truncation?: TruncationResult;
  fullOutputPath?: string;
  fullOutputError?: string;
}

export interface GrepToolDetails {
  truncation?: TruncationResult;
  matchLimitReached?: number;
  linesTruncated?: boolean;
}

export interface FindToolDetails {
  truncation?: TruncationResult;
  resultLimitReached?: number;
}

export interface LsToolDetails {
  truncation?: TruncationResult;
  entryLimitReached?: number;
}

export interface BashOperations {
  /** `timeout` is in seconds. A `null` exit code is a failure. */
  exec(
    command: string,
    cwd: string,
    options: { onData: (data: Buffer) => void; signal?: AbortSignal; timeout?: number; env?: NodeJS.ProcessEnv },
  ): Promise<{ exitCode: number | null }>;
}

export interface ExecuteBashOptions {
  /** Gets the output as it comes, without escape codes. */
  onChunk?: (chunk: string) => void;
  behind?(): Promise<void> | undefined;
  signal?: AbortSignal;
  /** Runs the command in place of the host's environment. */
  operations?: BashOperations;
}
