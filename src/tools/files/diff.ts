import { type StructuredPatchHunk as Hunk, structuredPatch } from "diff";
import { countLines, countNewlines } from "../truncate.ts";
import type { EditToolDetails } from "../types.ts";
import { commonEnds } from "./text-view.ts";

export interface EditDiffResult {
  diff: string;
  firstChangedLine: number | undefined;
}

/** A stretch of the old text between two edits, and how far it has moved in the new. */
export interface Kept {
  start: number;
  end: number;
  shift: number;
}

const CONTEXT_LINES = 4;
/** Aligning lines takes time in the square of the changes. Past this many, a change is shown as one block. */
const MAX_ALIGNED_CHANGES = 1500;

/** Edits that are far apart are compared one at a time, so the lines between them cost nothing. */
export function describeChange(path: string, before: string, after: string, kept: Kept[]): EditToolDetails {
  const cuts = kept.flatMap(({ start, end, shift }) => {
    const margin = 2 * CONTEXT_LINES;
    const cut = linesOn(before, start, margin);
    return linesOn(before, cut, margin) < end ? { old: cut, now: cut + shift } : [];
  });
  const hunks: Hunk[] = [];
  let from = { old: 0, now: 0 };
  let [oldLines, newLines] = [0, 0];
  for (const to of [...cuts, { old: before.length, now: after.length }]) {
    const [old, now] = [before.slice(from.old, to.old), after.slice(from.now, to.now)];
    for (const hunk of hunksOf(old, now, CONTEXT_LINES)) hunks.push(moved(hunk, oldLines, newLines));
    oldLines += countLines(old);
    newLines += countLines(now);
    from = to;
  }
  return { ...numbered(hunks, oldLines, newLines), patch: unified(path, hunks) };
}

/** The start of the line that comes so many line ends after an offset. */
function linesOn(text: string, offset: number, lines: number): number {
  let at = offset;
  for (let line = 0; line < lines; line++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

function moved(hunk: Hunk, oldLines: number, newLines: number): Hunk {
  return { ...hunk, oldStart: hunk.oldStart + oldLines, newStart: hunk.newStart + newLines };
}

/** A diff for display, with line numbers. */
export function generateDiffString(before: string, after: string, contextLines = CONTEXT_LINES): EditDiffResult {
  return numbered(hunksOf(before, after, contextLines), countLines(before), countLines(after));
}

export function generateUnifiedPatch(
  path: string,
  before: string,
  after: string,
  contextLines = CONTEXT_LINES,
): string {
  return unified(path, hunksOf(before, after, contextLines));
}

/** Compares only the lines from the first change to the last, so a small edit of a large file is quick. */
function hunksOf(before: string, after: string, context: number): Hunk[] {
  const [head, tail] = commonEnds(before, after);
  let start = head;
  for (let line = 0; line <= context + 1; line++) start = start > 1 ? before.lastIndexOf("\n", start - 2) + 1 : 0;
  const end = linesOn(before, before.length - tail, context + 2);
  const old = before.slice(start, end);
  const now = after.slice(start, after.length - (before.length - end));
  const options = { context, maxEditLength: MAX_ALIGNED_CHANGES };
  const hunks = structuredPatch("", "", old, now, "", "", options)?.hunks ?? [oneBlock(old, now)];
  const skipped = countNewlines(before.slice(0, start));
  return hunks.map((hunk) => moved(hunk, skipped, skipped));
}

function oneBlock(old: string, now: string): Hunk {
  const signed = (sign: string, text: string): string[] => {
    const lines = text.split("\n").map((line) => sign + line);
    return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, "\\ No newline at end of file"];
  };
  const lines = [...signed("-", old), ...signed("+", now)];
  return { oldStart: 1, oldLines: countLines(old), newStart: 1, newLines: countLines(now), lines };
}

function unified(path: string, hunks: Hunk[]): string {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const body = hunks.map(
    (hunk) =>
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@\n${hunk.lines.join("\n")}\n`,
  );
  return `--- ${path}\n+++ ${path}\n${body.join("")}`;
}

function numbered(hunks: Hunk[], oldLines: number, newLines: number): EditDiffResult {
  const width = String(Math.max(oldLines, newLines)).length;
  const gap = `${" ".repeat(width + 2)}...`;
  const rows: string[] = [];
  let firstChangedLine: number | undefined;
  let oldLine = 1;
  for (const hunk of hunks) {
    if (hunk.oldStart > oldLine) rows.push(gap);
    oldLine = hunk.oldStart;
    let newLine = hunk.newStart;
    for (const line of hunk.lines) {
      const [sign] = line;
      if (sign === "\\") continue;
      if (sign !== " ") firstChangedLine ??= newLine;
      const number = String(sign === "+" ? newLine : oldLine).padStart(width);
      rows.push(`${sign}${number} ${line.slice(1).replace(/^\ufeff|\r$/g, "")}`);
      if (sign !== "+") oldLine++;
      if (sign !== "-") newLine++;
    }
  }
  if (hunks.length > 0 && oldLine <= oldLines) rows.push(gap);
  return { diff: rows.join("\n"), firstChangedLine };
}
