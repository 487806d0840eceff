import { safeLines } from "../output.ts";

/** A line of a diff, with its numbers in the old and the new file. A gap stands for unchanged lines left out. */
export interface DiffRow {
  kind: "same" | "removed" | "added" | "gap";
  text: string;
  before?: number;
  after?: number;
}

/** Reads the `diff` of an edit's details: a sign, a line number, a space and the line. */
export function parseDiff(diff: string): DiffRow[] {
  let shift = 0;
  const rows = safeLines(diff).map((line): DiffRow => {
    const [, sign, digits, text = ""] = /^([-+ ]) *(\d+)(?: (.*))?$/s.exec(line) ?? [];
    const number = Number(digits);
    if (!sign) return { kind: "gap", text: "" };
    if (sign === " ") return { kind: "same", text, before: number, after: number + shift };
    shift += sign === "+" ? 1 : -1;
    return sign === "+" ? { kind: "added", text, after: number } : { kind: "removed", text, before: number };
  });
  const isLine = ({ kind }: DiffRow): boolean => kind !== "gap";
  return rows.slice(rows.findIndex(isLine), rows.findLastIndex(isLine) + 1);
}

export function isChange({ kind }: DiffRow): boolean {
  return kind === "removed" || kind === "added";
}

/** Cuts rows into runs, wherever `keyOf` changes. */
export function runsOf<Row>(rows: Row[], keyOf: (row: Row) => unknown): Row[][] {
  const runs: Row[][] = [];
  let last: unknown;
  for (const row of rows) {
    if (runs.length === 0 || keyOf(row) !== last) runs.push([]);
    runs.at(-1)?.push(row);
    last = keyOf(row);
  }
  return runs;
}

/** Reads the hunks of one file's unified patch. */
export function parsePatch(patch: string): DiffRow[] {
  let at: { before: number; after: number } | undefined;
  return safeLines(patch).flatMap((line): DiffRow | [] => {
    const [, before, after] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    if (before) {
      const isFirst = !at;
      at = { before: Number(before), after: Number(after) };
      return isFirst ? [] : { kind: "gap", text: "" };
    }
    if (!at) return [];
    const text = line.slice(1);
    if (line[0] === "-") return { kind: "removed", text, before: at.before++ };
    if (line[0] === "+") return { kind: "added", text, after: at.after++ };
    return line[0] === " " ? { kind: "same", text, before: at.before++, after: at.after++ } : [];
  });
}
