import { basename } from "node:path";
import { entriesOf } from "../../../env/look.ts";
import type { SessionEntry } from "../../../protocol/entries.ts";
import { startsWork } from "../../../protocol/entries.ts";
import { messageOf } from "../../../util/text.ts";
import { promptText, recordIn } from "../entry.ts";
import type { SavedCheckpoints } from "../host.ts";
import { Journal } from "../journal.ts";
import { type Change, isContent } from "../state.ts";
import { startsOf, storeOf } from "../stores.ts";
import type { CheckpointList, ListedCheckpoint } from "../types.ts";
import { type Workspace, workspaceOf } from "../workspace.ts";
import { describeGit } from "./git-plan.ts";
import { historyOf, madeElsewhere, netChanges } from "./history.ts";
import { linesOf } from "./other-sessions.ts";
import { changeOf } from "./plan.ts";
import type { Prepared } from "./set-aside.ts";

/** The workspace's restores that got as far as changing something, the newest first. */
export function setAsideIn(workspace: Workspace): Prepared[] {
  return startsOf(workspace, "set-aside").flatMap((started) => {
    const store = storeOf(workspace, "set-aside", started);
    const name = entriesOf(store.folder).find(({ name }) => name.endsWith(".jsonl"))?.name ?? "";
    const journal = new Journal(store, basename(name, ".jsonl"));
    const lines = linesOf(journal);
    const line = lines.find((line) => line.type === "restore");
    return line && lines.some(({ type }) => type === "begin") ? [{ journal, line }] : [];
  });
}

export async function list(host: SavedCheckpoints): Promise<CheckpointList> {
  const { log } = host;
  const workspace = workspaceOf(host);
  const summary = (changes: Change[]): Pick<ListedCheckpoint, "files" | "git"> => ({
    files: changes.flatMap(changeOf).map(({ path }) => path),
    git: describeGit(workspace, changes),
  });

  const prompts: SessionEntry[][] = [];
  const elsewhere = madeElsewhere(log, workspace);
  for (const entry of log.getEntries()) {
    if (elsewhere.has(entry)) continue;
    if (startsWork(entry)) prompts.push([entry]);
    else if ((recordIn(entry)?.cause ?? "prompt") === "prompt") prompts.at(-1)?.push(entry);
  }
  const checkpoints: ListedCheckpoint[] = [];
  for (const entries of prompts.reverse()) {
    const [prompt] = entries as [SessionEntry];
    const listed = { id: prompt.id, time: prompt.timestamp, title: promptText(prompt) };
    try {
      const changed = summary(netChanges(await historyOf(log, workspace, entries)));
      if (changed.files.length || changed.git.length) checkpoints.push({ ...listed, ...changed });
    } catch (error) {
      checkpoints.push({ ...listed, files: [], git: [], error: messageOf(error) });
    }
  }
  const setAside = setAsideIn(workspace).flatMap(({ journal, line: { from, title, changes } }) => {
    const taken = summary(changes.filter(({ before, repository }) => (repository ? before : isContent(before))));
    return taken.files.length || taken.git.length
      ? { id: journal.id, time: new Date(from).toISOString(), title, ...taken }
      : [];
  });
  return { checkpoints, setAside };
}
