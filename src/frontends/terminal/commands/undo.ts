import { counted } from "../../../protocol/text.ts";
import type { RestoreOptions, RestoreReport, UndoResult } from "../../../session/checkpoints/types.ts";
import type { NavigateOptions, NavigateResult } from "../../../session/compaction/navigate.ts";
import { describeRestore, listed } from "../../restore-report.ts";
import type { App } from "../app.ts";
import { select } from "../dialogs/questions.ts";

export const undo = (app: App): Promise<void> =>
  move(app, (options) => app.session.checkpoints.undo(options), "Took back the last prompt. /redo brings it back.");

export const redo = (app: App): Promise<void> =>
  move(app, (options) => app.session.checkpoints.redo(options), "Brought the prompt back.");

async function move(app: App, run: (options: RestoreOptions) => Promise<UndoResult>, done: string): Promise<void> {
  app.outbox.stopRun();
  await app.session.waitForIdle();
  const options = await settleConflicts(app, await run({ dryRun: true }));
  const result = options && (await app.activity.during("Putting files back", run(options)));
  if (!result || result.cancelled) return app.say("Nothing was changed.");
  app.composer.giveBack(result.editorText ? [result.editorText] : []);
  app.say([done, ...describeRestore(result)].join("\n"), result.failed.length ? "warning" : "info");
}

/** Asks about files that hold someone else's work. `undefined` if the user cancels. */
async function settleConflicts(app: App, { edited, unsure }: RestoreReport): Promise<RestoreOptions | undefined> {
  if (!edited.length && !unsure.length) return {};
  const title = [
    ...listed("Someone has edited these since:", edited, 8),
    ...listed("These changed meanwhile, perhaps not through this session:", unsure, 8),
  ];
  const answers = new Map<string, RestoreOptions>([["Leave them alone, and put back the rest", {}]]);
  if (edited.length) answers.set("Put back the edited files too", { overwrite: "edited" });
  if (unsure.length) answers.set("Put back all of them", { overwrite: "all" });
  const answer = await select(app.screen, title.join("\n"), [...answers.keys()]);
  return answer === undefined ? undefined : answers.get(answer);
}

/** A move in the tree, which offers that point's files if they differ from those on disk. */
export async function moveInTree(app: App, entryId: string, navigation: NavigateOptions): Promise<NavigateResult> {
  const { session } = app;
  const wait = <Result>(work: Promise<Result>): Promise<Result> =>
    navigation.summarize ? app.activity.during("Summarising the branch", work) : work;
  const preview = session.checkpoints.whyOff
    ? undefined
    : await session.checkpoints.restore(entryId, { dryRun: true }).catch((error: Error) => error);
  if (preview instanceof Error) {
    const result = await wait(session.navigateTree(entryId, navigation));
    app.say(`The files stay as they are. ${preview.message}`, "warning");
    return result;
  }
  const differing = preview ? preview.restored.length + preview.edited.length : 0;
  const answers = ["Keep the files as they are", `Put back ${counted(differing, "file")}`];
  const answer = differing ? await select(app.screen, "The files were different at that point.", answers) : answers[0];
  if (answer === answers[0]) return wait(session.navigateTree(entryId, navigation));

  const options = answer && preview && (await settleConflicts(app, preview));
  if (!options) return { cancelled: true };
  const result = await wait(session.checkpoints.restore(entryId, { ...navigation, ...options }));
  if (!result.cancelled) app.say(describeRestore(result).join("\n"), result.failed.length ? "warning" : "info");
  return result;
}
