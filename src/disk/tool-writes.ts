// When the model's tools could write in a folder. No command can forge the time of a file's last change, so this tells
// a change of theirs from one of the user's. Each process keeps a log for each folder, with lines of four kinds:
// `+TIME` and `-TIME` around a period, `!TIME PATH` for a file that is known to have changed in one, and `&PROCESS` for
// a job that keeps it open after its Rein has ended.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ancestors, inFolder } from "./folders.ts";
import { dataDir } from "./paths.ts";
import { identify, isRunning } from "./process-identity.ts";
import { readText } from "./text-file.ts";

export interface ToolWrites {
  periods: [from: number, to: number][];
  /** The last time that each was seen to have changed. */
  files: Map<string, number>;
}

/** The clock that stamps files runs a tick behind. */
export const CLOCK_TICK_MS = 12;
const MAX_LOGS = 200;

/** Where Rein keeps what it knows of the code in a folder. */
export const recordsOf = (folder: string): string => join(dataDir(), "project-code", folder.replace(":", ""));

const logsOf = (folder: string): string => inFolder(recordsOf(folder), ".periods");
export const STARTED_AT: number = Math.round(Date.now() - process.uptime() * 1000);

function append(folder: string, line: string): void {
  const path = inFolder(logsOf(folder), `${process.pid}-${STARTED_AT}`);
  if (!existsSync(path)) {
    mkdirSync(logsOf(folder), { recursive: true, mode: 0o700 });
    mergeOldLogs(folder);
  }
  appendFileSync(path, `${line}\n`);
}

/** A period begins a tick early, so it is one with any that ended within that tick. Till then, an end is held back here. */
const ends = new Map<string, number>();
let endsDue: NodeJS.Timeout | undefined;

function writeEnds(): void {
  for (const [folder, time] of ends) {
    ends.delete(folder);
    try {
      append(folder, `-${time}`);
    } catch {
      // The period stays open, which can only cause a question too many.
    }
  }
}

export function beginWrites(folder: string): void {
  const from = Date.now() - CLOCK_TICK_MS;
  if ((ends.get(folder) ?? 0) >= from && ends.delete(folder)) return;
  if (ends.has(folder)) writeEnds();
  append(folder, `+${from}`);
}

export function endWrites(folder: string): void {
  if (ends.has(folder)) writeEnds();
  ends.set(folder, Date.now() + 1);
  if (!endsDue) process.once("exit", writeEnds);
  endsDue = endsDue?.refresh() ?? setTimeout(writeEnds, CLOCK_TICK_MS).unref();
}

export const holdWrites = (folder: string, identity: string): void => append(folder, `&${identity}`);

/** A later change to the file then does not make it the user's. */
export const noteWritten = (folder: string, path: string, time: number): void =>
  append(folder, `!${Math.ceil(time)} ${JSON.stringify(path)}`);

/** Whether a log's process is running, or one of its jobs. */
function isAlive(folder: string, name: string): boolean {
  const jobs = readText(join(logsOf(folder), name))?.match(/(?<=^&).+/gm);
  return !!jobs?.some(isRunning) || identify(Number.parseInt(name, 10)) !== undefined;
}

function readLog(folder: string, name: string, writes: ToolWrites): void {
  const path = join(logsOf(folder), name);
  let [open, from] = [0, 0];
  for (const [, sign, time, file] of (readText(path) ?? "").matchAll(/^([-+!])(\d+)(?: (".*"))?\n/gm)) {
    if (file) writes.files.set(JSON.parse(file), Math.max(Number(time), writes.files.get(JSON.parse(file)) ?? 0));
    else if (sign === "+") from = open++ ? from : Number(time);
    else if (open && !--open) writes.periods.push([from, Number(time)]);
  }
  if (!open) return;
  const now = Date.now() + 1;
  writes.periods.push([from, now]);
  // Its process was killed, or its last job has ended, at some time before now.
  if (!isAlive(folder, name)) appendFileSync(path, `\n${`-${now}\n`.repeat(open)}`);
}

const namesIn = (folder: string): string[] => (existsSync(logsOf(folder)) ? readdirSync(logsOf(folder)) : []);

/** All that is recorded for a path and the folders above it. */
export function toolWritesAt(path: string): ToolWrites {
  writeEnds();
  const writes: ToolWrites = { periods: [], files: new Map() };
  for (const folder of ancestors(path)) for (const name of namesIn(folder)) readLog(folder, name, writes);
  return writes;
}

/** The older half becomes one period, which can only cause a question too many. */
function mergeOldLogs(folder: string): void {
  const names = namesIn(folder);
  if (names.length < MAX_LOGS) return;
  const startOf = (name: string): number => Number(name.split("-")[1]);
  const old = names
    .sort((a, b) => startOf(a) - startOf(b))
    .slice(0, MAX_LOGS / 2)
    .filter((name) => !isAlive(folder, name));
  const { periods, files }: ToolWrites = { periods: [], files: new Map() };
  for (const name of old) readLog(folder, name, { periods, files });
  const [from, to] = periods.reduce(([a, b], [c, d]) => [Math.min(a, c), Math.max(b, d)], periods[0] ?? [0, 0]);
  const noted = [...files].map(([path, time]) => `!${time} ${JSON.stringify(path)}\n`);
  appendFileSync(join(logsOf(folder), `merged-${to}`), `+${from}\n-${to}\n${noted.join("")}`);
  for (const name of old) if (name !== `merged-${to}`) rmSync(join(logsOf(folder), name), { force: true });
}
