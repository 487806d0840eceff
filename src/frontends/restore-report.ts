// A restore in words, for the terminal and for `rein undo`.

import type {
  CheckpointList,
  LeftOut,
  ListedCheckpoint,
  RestoreOptions,
  RestoreReport,
  WorkspaceDiff,
} from "../session/checkpoints/types.ts";
import { counted, oneLine, printable } from "../util/text.ts";

const VERBS = { created: "brought back", changed: "restored", deleted: "removed" };

/** Names come from the model's commands, so they are kept to one harmless line each. */
export function listed(title: string, items: string[], limit = 20): string[] {
  if (!items.length) return [];
  const lines = items.slice(0, limit).map((item) => `  ${printable(item).replace(/\n/g, " ")}`);
  return [title, ...lines, ...(items.length > limit ? [`  and ${items.length - limit} more`] : [])];
}

const withReason = ({ path, reason }: LeftOut): string => `${path} (${reason})`;

const describeLeftOut = (leftOut: LeftOut[], limit = 50): string[] =>
  listed("Left out, so any change there stays:", leftOut.map(withReason), limit);

export const CHANGED_ELSEWHERE =
  "What the session changed before it moved into or out of a worktree is not shown. Merged work is in git's log.";

/** What a diff's patches do not show. */
export const describeUnshown = ({ ignored, leftOut, hasMoved }: WorkspaceDiff): string[] => [
  ...listed(
    "Also changed, and ignored by git:",
    ignored.map(({ path }) => path),
    10,
  ),
  ...describeLeftOut(leftOut),
  ...(hasMoved ? [CHANGED_ELSEWHERE] : []),
];

export function describeRestore(report: RestoreReport, isPreview = false, limit = 50): string[] {
  const { restored, git, edited, unsure, leftOut, failed, running = [] } = report;
  const files = restored.map(({ path, change }) => `${VERBS[change].padEnd(12)}  ${path}`);
  const would = isPreview ? "would be " : "";
  const changed = new Set(restored.map(({ path }) => path));
  const [partly, untouched] = [true, false].map((isChanged) =>
    edited.filter((path) => changed.has(path) === isChanged),
  );
  const done = [
    ...(files.length
      ? listed(`${counted(files.length, "file")} ${would}put back:`, files, limit)
      : [isPreview ? "No file would change." : "No file was changed."]),
    ...listed(`Git's state ${would}put back:`, git, limit),
  ];
  const exceptions = [
    ...listed("Could not be put back. Undo again to finish:", failed.map(withReason)),
    ...listed("Only as far back as someone else's edit:", partly ?? [], limit),
    ...listed("Left alone, because someone has edited them since:", untouched ?? [], limit),
    ...listed("Left alone, because someone else or a background job changed them:", unsure, limit),
    ...listed(
      "Still running in the background, and may change files again:",
      running.map((command) => oneLine(command, 80)),
      limit,
    ),
  ];
  // A dialog shows its first lines, and it asks about the exceptions.
  return [...(isPreview ? [...exceptions, ...done] : [...done, ...exceptions]), ...describeLeftOut(leftOut, limit)];
}

/** The ways to go on after a preview. There are none where no file would change. */
export function restoreChoices({ restored, git, edited, unsure, resumed }: RestoreReport): [string, RestoreOptions][] {
  const hasConflicts = !resumed && edited.length + unsure.length > 0;
  if (!hasConflicts) return restored.length || git.length ? [["Put them back", {}]] : [];
  const choices: [string, RestoreOptions][] = [["Put back this session's changes only", {}]];
  if (edited.length) choices.push(["Put back the edited files too", { overwrite: "edited" }]);
  if (unsure.length) choices.push(["Put back all of them", { overwrite: "all" }]);
  return choices;
}

export function describeList({ checkpoints, setAside }: CheckpointList): string[] {
  const rows = (items: ListedCheckpoint[]): string[] =>
    items.flatMap(({ id, time, title, files, git, error }) => {
      const when = new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
      const names = [...git.map((name) => `git: ${name}`), ...files];
      return listed(`${id}  ${when}  ${oneLine(title, 80)}`, error ? [error] : names, 10).map((line) => `  ${line}`);
    });
  return [
    checkpoints.length ? "Checkpoints, each from before its prompt:" : "This session has no checkpoints.",
    ...rows(checkpoints),
    ...(setAside.length ? ["Set aside, for 30 days:", ...rows(setAside)] : []),
  ];
}
