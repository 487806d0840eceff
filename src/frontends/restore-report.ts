// A restore in words, for the terminal and for `rein undo`.
import { counted, printable } from "../protocol/text.ts";
import type { LeftOut, RestoreReport } from "../session/checkpoints/types.ts";

const VERBS = { created: "brought back", changed: "restored", deleted: "removed" };

/** Names come from the model's commands, so they are kept to one harmless line each. */
export function listed(title: string, items: string[], limit = 20): string[] {
  if (!items.length) return [];
  const lines = items.slice(0, limit).map((item) => `  ${printable(item).replace(/\n/g, " ")}`);
  return [title, ...lines, ...(items.length > limit ? [`  and ${items.length - limit} more`] : [])];
}

const withReason = ({ path, reason }: LeftOut): string => `${path} (${reason})`;

export const describeLeftOut = (leftOut: LeftOut[]): string[] =>
  listed("Not in the checkpoint, so any change there stays:", leftOut.map(withReason), 10);

export function describeRestore(report: RestoreReport, isPreview = false): string[] {
  const { restored, edited, unsure, leftOut, failed } = report;
  const files = restored.map(({ path, change }) => `${VERBS[change].padEnd(12)}  ${path}`);
  const title = `${counted(files.length, "file")} ${isPreview ? "would be " : ""}put back:`;
  return [
    ...(files.length ? listed(title, files) : [isPreview ? "No file would change." : "No file was changed."]),
    ...listed("Could not be put back:", failed.map(withReason)),
    ...listed("Left alone, because someone has edited them since:", edited, 200),
    ...listed("Left alone, because someone else may have changed them:", unsure),
    ...describeLeftOut(leftOut),
  ];
}
