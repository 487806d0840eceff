// A journal tells what one prompt, or one restore, did to the workspace. Each line is written ahead of what it enables.
import { appendFileSync, copyFileSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../disk/text-file.ts";
import { infoOf } from "../../env/look.ts";
import { tryJson } from "../../protocol/json.ts";
import { randomHex } from "../../util/uuid.ts";
import type { Change } from "./state.ts";
import { type CheckpointStore, PRIVATE, type Ref } from "./store.ts";
import type { LeftOut, RestoreReport } from "./types.ts";

/** Changes, and the time within which they were made. */
export interface Batch {
  /** `job` is what changed after the prompt, while a background job ran. */
  type: "command" | "job" | "write" | "restore";
  from: number;
  to: number;
  changes: Change[];
  leftOut?: LeftOut[];
}

export interface CommandLine extends Batch {
  type: "command" | "job";
  /** Present while a command or job goes on: the workspace at the end of this batch. */
  snapshot?: Ref;
}

export interface RestoreLine extends Batch {
  type: "restore";
  title: string;
  report: RestoreReport;
  /** The git folders that lack objects which the restored state names. */
  needObjects: string[];
}

export type Line =
  /** `parent` is the session whose command started this one. */
  | { type: "start"; version: number; workspace: string; parent?: string }
  | CommandLine
  | (Batch & { type: "write" })
  | RestoreLine
  /** Around a restore's work on the files. */
  | { type: "begin" | "end" };

export class Journal {
  readonly store: CheckpointStore;
  readonly id: string;
  readonly #path: string;
  #count = 0;

  constructor(store: CheckpointStore, id: string) {
    this.store = store;
    this.id = id;
    this.#path = join(store.folder, `${id}.jsonl`);
  }

  /** Content is written first, so a journal never refers to what a kill has lost. */
  append(line: Line, toDisk = false): void {
    this.store.flush(toDisk);
    this.#appendTo(this.#path, line, toDisk);
    this.#count++;
  }

  /** For the journal of a process that was killed. Half a line would pass for that one's last sign of life. */
  appendWhole(line: Line): void {
    this.store.flush();
    const copy = join(this.store.folder, `${randomHex(10)}.tmp`);
    copyFileSync(this.#path, copy);
    this.#appendTo(copy, line, true);
    renameSync(copy, this.#path);
    this.#count++;
  }

  #appendTo(path: string, line: Line, flush: boolean): void {
    appendFileSync(path, `\n${JSON.stringify({ n: this.#count, ...line })}\n`, { ...PRIVATE, flush });
  }

  /** `undefined` if it is gone. */
  read(): Line[] | undefined {
    const text = readText(this.#path);
    if (text === undefined) return undefined;
    // A line that is no JSON was cut off by a kill or a full disk. If a whole one is missing, the numbers tell.
    const lines: (Line & { n?: number })[] = text.split("\n").flatMap((line) => (line && tryJson(line)) || []);
    if (lines[0]?.type !== "start" || lines.some(({ n }, index) => (n ?? index) > index)) throw this.store.damaged();
    this.#count = lines.length;
    return lines;
  }

  /** A sign of life, by which the end of a killed command is known. */
  touch(): void {
    utimesSync(this.#path, new Date(), new Date());
  }

  get touchedAt(): number {
    return infoOf(this.#path)?.mtimeMs ?? 0;
  }
}
