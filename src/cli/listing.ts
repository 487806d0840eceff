import { printable } from "../protocol/text.ts";

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

export function inColumns(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  const lines = rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return printable(lines.join("\n"));
}

export function printColumns(rows: string[][]): void {
  console.log(inColumns(rows));
}
