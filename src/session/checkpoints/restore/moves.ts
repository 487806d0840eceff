// Undo, redo, a restoring move in the tree and bringing files back are one operation with different destinations.

import { resolve } from "node:path";
import { realPathOf } from "../../../env/local-paths.ts";
import { isPrompt } from "../../../protocol/entries.ts";
import { oneLine } from "../../../util/text.ts";
import type { NavigateOptions, NavigateResult } from "../../compaction/navigate.ts";
import { lastPrompt, recordIn } from "../entry.ts";
import type { CheckpointHost } from "../host.ts";
import type { RestoreOptions, RestoreReport, UndoResult } from "../types.ts";
import { pathInside, type Workspace, workspaceOf } from "../workspace.ts";
import { entriesAfter, type History, historyOf, withStore } from "./history.ts";
import { setAsideIn } from "./list.ts";
import { planRestore } from "./plan.ts";
import { carryOut, exclusively, finish, orNothingChanged, type Restore, unfinishedIn } from "./transaction.ts";

type Result = RestoreReport & NavigateResult;

export function undo(host: CheckpointHost, options: RestoreOptions): Promise<UndoResult> {
  return run(host, "undo", options, (workspace) => {
    const prompt = lastPrompt(host.log, "undo");
    const title = `undo of "${oneLine(prompt.text, 60)}"`;
    return { ...toEntry(host, workspace, prompt.id, prompt.id, options), title, editorText: prompt.text };
  });
}

export function redo(host: CheckpointHost, options: RestoreOptions): Promise<UndoResult> {
  const { log } = host;
  return run(host, "redo", options, (workspace) => {
    const entry = log.getBranch().findLast((entry) => isPrompt(entry) || recordIn(entry)?.cause === "undo");
    const from = entry && recordIn(entry)?.from;
    if (!from || !log.getEntry(from)) throw new Error("There is nothing to redo.");
    // Not the files at `from`, but those just before the undo: edits that it overwrote come back too.
    const entries = log.getEntries();
    const filesAt = entries[entries.findIndex(({ id }) => id === entry.id) - 1]?.id ?? from;
    return { ...toEntry(host, workspace, from, filesAt, options), title: "redo" };
  });
}

export function restoreTo(
  host: CheckpointHost,
  entryId: string,
  options: RestoreOptions & NavigateOptions,
): Promise<Result> {
  return run(host, "tree", options, (workspace) => {
    if (!host.log.getEntry(entryId)) throw new Error(`Entry ${entryId} not found in this session.`);
    return { ...toEntry(host, workspace, entryId, entryId, options), title: `move to ${entryId}` };
  });
}

/** What is asked for by name replaces what is there, which is set aside in its turn. */
export function bringBack(
  host: CheckpointHost,
  id: string,
  { paths = [], ...options }: RestoreOptions & { paths?: string[] },
): Promise<Result> {
  const { log, cwd } = host;
  if (log.getEntry(id) && !paths.length) return restoreTo(host, id, options);
  return run(host, "files", options, (workspace) => ({
    title: `bringing back ${id}`,
    async plan() {
      const history = log.getEntry(id)
        ? await historyOf(log, workspace, entriesAfter(log, id))
        : historyOfSetAside(workspace, id);
      if (paths.length)
        keepOnly(
          history,
          paths.map((path) => namedPath(workspace, cwd, path)),
          id,
        );
      // Branches move, and files that were not set aside go, only where nobody has changed them since.
      const isAskedFor = (path: string): boolean =>
        paths.length > 0 || !!history.paths.get(path)?.some(({ before, repository }) => before && !repository);
      return planRestore(workspace, history, (path) => (isAskedFor(path) ? "all" : options.overwrite), isAskedFor);
    },
  }));
}

function historyOfSetAside(workspace: Workspace, id: string): History {
  const found = setAsideIn(workspace).find(({ journal }) => journal.id === id);
  if (!found) throw new Error(`There is no checkpoint ${id}. "rein undo --list" shows them.`);
  const { changes, from } = withStore(found.line, found.journal.store);
  return { paths: new Map(changes.map((step) => [step.path, [step]])), leftOut: [], since: from };
}

function namedPath({ root }: Workspace, cwd: string, typed: string): string {
  const path = pathInside(root, resolve(realPathOf(cwd), typed)) ?? pathInside(root, realPathOf(resolve(cwd, typed)));
  if (path === undefined) throw new Error(`${typed} lies outside the workspace.`);
  return path;
}

function keepOnly(history: History, wanted: string[], id: string): void {
  const covers = (top: string, path: string): boolean =>
    top ? path === top || path.startsWith(`${top}/`) : !history.paths.get(path)?.[0]?.repository;
  const all = [...history.paths.keys()];
  const missing = wanted.find((top) => !all.some((path) => covers(top, path)));
  if (missing !== undefined) throw new Error(`${id} has no other version of ${missing || "any file"}.`);
  for (const path of all) if (!wanted.some((top) => covers(top, path))) history.paths.delete(path);
  history.leftOut = [];
}

/** The conversation goes to `entryId`, and the files become as they were when `filesAt` was written. */
function toEntry(
  host: CheckpointHost,
  workspace: Workspace,
  entryId: string,
  filesAt: string,
  { dryRun: _, overwrite, ...navigation }: RestoreOptions & NavigateOptions,
): Pick<Restore, "plan" | "navigate"> {
  const { log } = host;
  return {
    plan: async () =>
      planRestore(workspace, await historyOf(log, workspace, entriesAfter(log, filesAt)), () => overwrite),
    navigate: () => host.navigate(entryId, navigation),
  };
}

async function run(
  host: CheckpointHost,
  cause: Restore["cause"],
  { dryRun }: RestoreOptions,
  choose: (workspace: Workspace) => Omit<Restore, "cause"> & { editorText?: string },
): Promise<Result> {
  const workspace = workspaceOf(host);
  async function work(): Promise<Result> {
    const unfinished = await orNothingChanged(async () => unfinishedIn(host.log, workspace));
    // A full disk may have kept its entry from being saved.
    if (unfinished && !dryRun) await host.log.flush();
    if (unfinished && (cause === "undo" || (cause === "redo" && unfinished.cause === "redo"))) {
      const report = dryRun ? unfinished.line.report : await finish(workspace, unfinished);
      return { ...report, resumed: true, cancelled: false };
    }
    const { editorText, ...restore } = choose(workspace);
    if (dryRun) return { ...(await restore.plan()).report, cancelled: false, editorText };
    // Any other restore takes the place of one that cannot be finished.
    if (unfinished) {
      const { failed } = await finish(workspace, unfinished);
      if (failed.length) unfinished.journal.append({ type: "end" });
    }
    const result = await carryOut(host, workspace, { ...restore, cause });
    return editorText === undefined || result.cancelled ? result : { ...result, editorText };
  }
  return dryRun ? work() : exclusively(workspace, work);
}
