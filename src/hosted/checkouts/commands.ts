// The commands that a session with a repository has in place of those that look at a local folder.

import { noChangesWithoutPrompt, RESTORE_FIELDS } from "../../frontends/commands/checkpoints.ts";
import type { CommandRow } from "../../frontends/commands/row.ts";
import { COMMANDS } from "../../frontends/commands/table.ts";
import { changedFiles, patchesOf } from "../../git/diff.ts";
import type { SessionManager } from "../../log/session-manager.ts";
import { isPrompt, type SessionEntry } from "../../protocol/entries.ts";
import { field, optional, text } from "../../protocol/fields.ts";
import { lastPrompt } from "../../session/checkpoints/entry.ts";
import type { RestoreOptions, UndoResult, WorkspaceDiff } from "../../session/checkpoints/types.ts";
import { type HostedRuntime, hostedCommand } from "../sessions/runtime.ts";
import type { HostedHeader } from "../types.ts";
import { openArchive, storeObjects } from "./archive.ts";
import * as states from "./state.ts";
import { withUploads } from "./uploads.ts";

const stateNow = (log: SessionManager): states.LoggedState => states.lastState(log.getHeader(), log.getEntries());

function assertUnchanged(log: SessionManager, entryId: string | undefined): void {
  if (stateNow(log).entryId !== entryId) throw new Error("The session's files changed meanwhile. Try again.");
}

const stateBefore = (log: SessionManager, entryId: string): states.CheckoutState =>
  states.stateBefore(log.getHeader(), log.getEntries(), entryId);

async function diff({ host, session }: HostedRuntime, scope?: string): Promise<WorkspaceDiff> {
  const log = session.sessionManager;
  const archive = await openArchive(host, log.getHeader());
  const to = await archive.published(states.assertSaved(stateNow(log)));
  const from =
    scope === "prompt"
      ? await archive.published(stateBefore(log, lastPrompt(log, "show").id))
      : states.sourceOf(log.getHeader()).base;
  const files = session.sandbox.mask(await patchesOf(archive.git, from, to));
  return { files, ignored: [], leftOut: [] };
}

interface Move extends RestoreOptions {
  to: states.CheckoutState;
  /** The entry that is taken back. What the user has uploaded after it stays. */
  since: string;
  /** Where the conversation goes. */
  leafId: string;
}

/** Only the log changes here. The files follow when the next run starts, on whichever worker. */
async function move(runtime: HostedRuntime, { to, since, leafId, dryRun, overwrite }: Move): Promise<UndoResult> {
  const { host, session } = runtime;
  const log = session.sessionManager;
  const [now, later] = [stateNow(log), states.statesAfter(log.getEntries(), since)];
  const archive = await openArchive(host, log.getHeader());
  const taken = states.stateIn(log.getEntry(since) as SessionEntry);
  const { state, edited } = await withUploads(archive, to, [...(taken ? [taken] : []), ...later], !!overwrite);
  const restored = await changedFiles(archive.git, now.tree, state.tree);
  const git = now.head === state.head && now.branch === state.branch ? [] : ["HEAD"];
  const files = session.sandbox.mask({ restored, edited });
  const report = { workspace: states.CHECKOUT_PATH, ...files, git, unsure: [], leftOut: [], failed: [] };
  if (dryRun) return { ...report, cancelled: false };
  if (state.tree !== to.tree) await storeObjects(host, log.getSessionId(), archive, state, now);
  runtime.assertIdle();
  assertUnchanged(log, now.entryId);
  const { cancelled } = await session.navigateTree(leafId);
  if (!cancelled) log.appendCustomEntry(states.CHECKOUT_ENTRY, state);
  await log.flush();
  return { ...report, cancelled };
}

export const checkoutCommands: Record<string, CommandRow> = {
  get_diff: {
    ...COMMANDS.get_diff,
    touchesMachine: false,
    run: ({ scope }, { runtime }) => diff(runtime as HostedRuntime, scope).catch(noChangesWithoutPrompt),
  },
  get_files: {
    ...COMMANDS.get_files,
    async run(values, context) {
      const log = context.session.sessionManager;
      const header: HostedHeader = log.getHeader();
      const { sandbox } = context.session;
      if (!header.hosted?.source) return sandbox.mask(await COMMANDS.get_files.run(values, context));
      const archive = await openArchive((context.runtime as HostedRuntime).host, header);
      const paths = (await archive.files(stateNow(log).tree)).map(({ path }) => path);
      const { FileIndex } = await import("../../tui/complete/file-index.ts");
      const files = await new FileIndex(async () => paths).search(values.query, new AbortController().signal);
      return { files: sandbox.mask(files) };
    },
  },
  undo: hostedCommand(COMMANDS.undo.description, RESTORE_FIELDS, async (options, runtime) => {
    const log = runtime.session.sessionManager;
    const undone = { leafId: String(log.getLeafId()), state: states.plainState(stateNow(log)) };
    const { id, text } = lastPrompt(log, "undo");
    const to = { ...states.plainState(stateBefore(log, id)), undone };
    return { ...(await move(runtime, { ...options, to, since: id, leafId: id })), editorText: text };
  }),
  redo: hostedCommand(COMMANDS.redo.description, RESTORE_FIELDS, async (options, runtime) => {
    const branch = runtime.session.sessionManager.getBranch();
    const last = branch.findLast((entry) => isPrompt(entry) || states.stateIn(entry)?.undone);
    const undone = last && states.stateIn(last)?.undone;
    if (!undone) throw new Error("There is nothing to redo.");
    return move(runtime, { ...options, to: undone.state, since: last.id, leafId: undone.leafId });
  }),
};

/** For the routes that upload and push. No user can send it. */
export const setCheckout: CommandRow = hostedCommand(
  "Replace the checkout's state, unless it has changed",
  {
    state: field<states.CheckoutState>("The new one", { type: "object" }),
    after: optional(text("The last one's entry")),
  },
  async ({ state, after }, runtime) => {
    const log = runtime.session.sessionManager;
    runtime.assertIdle();
    assertUnchanged(log, after);
    log.appendCustomEntry(states.CHECKOUT_ENTRY, state);
    await log.flush();
  },
);
