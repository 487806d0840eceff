// What a call that is still arriving would do to its file.
import { readFileSync, statSync } from "node:fs";
import { generateDiffString } from "../../../../tools/files/diff.ts";
import { decode, encodingOf, forDiff, looksBinary } from "../../../../tools/files/encoding.ts";
import { countNewlines } from "../../../../tools/truncate.ts";
import { safeLines } from "../output.ts";
import { textArgument } from "../tools/call.ts";
import { type DiffRow, parseDiff } from "./rows.ts";

const LARGEST_FILE = 2 * 1024 ** 2;
/** How far past the end of the new text its lines are looked for in the old. */
const LOOK_AHEAD_LINES = 60;

const compare = (before: string, after: string): DiffRow[] => parseDiff(generateDiffString(before, after).diff);

/** A file's text, "" if there is none yet, or undefined if it is nothing to show a diff against. */
export function readForDiff(path: string): string | undefined {
  try {
    const info = statSync(path, { throwIfNoEntry: false });
    if (!info) return "";
    if (!info.isFile() || info.size > LARGEST_FILE) return undefined;
    const bytes = readFileSync(path);
    const text = decode(bytes, encodingOf(bytes));
    return looksBinary(text) ? undefined : forDiff(text);
  } catch {
    // The tool will say why it cannot be read.
    return undefined;
  }
}

export function previewEdits(file: string | undefined, args: any): DiffRow[] {
  const given: any[] = Array.isArray(args.edits) ? args.edits : [args];
  const edits = given.flatMap((edit) =>
    typeof edit?.oldText === "string" && edit.oldText
      ? { from: forDiff(edit.oldText), to: forDiff(textArgument(edit.newText)) }
      : [],
  );
  const placed = edits.map((edit) => ({ ...edit, at: file?.indexOf(edit.from) ?? -1 }));
  if (file && placed.every(({ at }) => at >= 0)) {
    let edited = file;
    // From the end, so that the earlier places stay true.
    for (const { at, from, to } of placed.sort((a, b) => b.at - a.at)) {
      edited = edited.slice(0, at) + to + edited.slice(at + from.length);
    }
    return compare(file, edited);
  }
  // Without a place in the file there are no line numbers.
  const unplaced = edits.map(({ from, to }) =>
    compare(`${from}\n`, to && `${to}\n`).map(({ kind, text }) => ({ kind, text })),
  );
  return unplaced.flatMap((rows, index): DiffRow[] => (index ? [{ kind: "gap", text: "" }, ...rows] : rows));
}

export function previewWrite(file: string | undefined, content: string, complete: boolean): DiffRow[] {
  if (!file) {
    const lines = content ? safeLines(content.replace(/\r?\n$/, "")) : [];
    return lines.map((text, index) => ({ kind: "added", text, after: index + 1 }));
  }
  if (complete) return compare(file, forDiff(content));
  const arrived = forDiff(content.slice(0, content.lastIndexOf("\n") + 1));
  const old = file.split("\n", countNewlines(arrived) + LOOK_AHEAD_LINES).join("\n");
  const rows = compare(old, arrived);
  // Old lines past what has arrived are not removed, only not reached yet.
  const reached = rows.findLastIndex(({ kind }) => kind === "added" || kind === "same") + 1;
  const unreached = rows.findLastIndex(({ kind }) => kind === "same" || kind === "gap") + 1;
  const added = rows.slice(unreached, reached).filter(({ kind }) => kind === "added");
  return [
    ...rows.slice(0, unreached),
    ...rows.slice(unreached, unreached + added.length).filter(({ kind }) => kind === "removed"),
    ...added,
  ];
}
