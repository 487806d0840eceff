import type { SessionReader } from "../../log/session-reader.ts";
import type { BranchSummaryEntry, SessionEntry } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { within } from "../../util/pause.ts";
import type { BranchSummaryChoices, SessionTreeEvent } from "../hooks/session-events.ts";
import type { CompactionHost } from "./host.ts";
import { withSummarizer } from "./session-summarizer.ts";
import { writeBranchSummary } from "./summaries.ts";

export interface NavigateOptions extends BranchSummaryChoices {
  /** Tell the model what happened on the branch that is left. */
  summarize?: boolean;
}

export interface NavigateResult {
  cancelled: boolean;
  aborted?: boolean;
  /** The prompt that was chosen, for the user to change and send again. */
  editorText?: string;
  summaryEntry?: BranchSummaryEntry;
}

export interface CollectEntriesResult {
  entries: SessionEntry[];
  commonAncestorId: string | null;
}

/** The entries that a move from one leaf to another leaves behind, oldest first. */
export function collectEntriesForBranchSummary(
  log: Pick<SessionReader, "getBranch">,
  oldLeafId: string | null,
  newLeafId: string | null,
): CollectEntriesResult {
  const [left = [], entered = []] = [oldLeafId, newLeafId].map((id) => (id === null ? [] : log.getBranch(id)));
  const shared = left.findLastIndex((entry, index) => entry.id === entered[index]?.id);
  return { entries: left.slice(shared + 1), commonAncestorId: left[shared]?.id ?? null };
}

/** Without this, the model takes the changes that a summary describes to be on disk. */
const FILES_WENT_BACK =
  "\n\nThe user had that path's changes to files taken back. Read a file before you rely on them.";

function promptIn(entry: SessionEntry): string | undefined {
  if (entry.type === "custom_message") return textOf(entry.content);
  return entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : undefined;
}

/** Continues after an entry or, if it is a prompt, from just before it. A failed summary leaves the leaf where it was. */
export async function navigateTree(
  host: CompactionHost,
  targetId: string,
  options: NavigateOptions,
  signal: AbortSignal,
  moved: (event: SessionTreeEvent) => void,
  filesGoBack: boolean,
): Promise<NavigateResult> {
  const { log, hooks } = host;
  const target = log.getEntry(targetId);
  if (!target) throw new Error(`Entry ${targetId} not found in this session.`);
  const oldLeafId = log.getLeafId();
  const editorText = promptIn(target);
  const destination = editorText === undefined ? targetId : target.parentId;
  if (destination === oldLeafId && editorText === undefined) return { cancelled: false };

  const { summarize = false, ...asked } = options;
  const { entries, commonAncestorId } = collectEntriesForBranchSummary(log, oldLeafId, destination);
  const preparation = {
    targetId,
    oldLeafId,
    commonAncestorId,
    entriesToSummarize: entries,
    userWantsSummary: summarize,
    ...asked,
  };
  const answer = await within(Infinity, hooks.emit({ type: "session_before_tree", preparation, signal }), signal);
  if (signal.aborted) return { cancelled: true, aborted: true };
  if (answer?.cancel) return { cancelled: true };
  const choices = {
    customInstructions: answer?.customInstructions ?? asked.customInstructions,
    replaceInstructions: answer?.replaceInstructions ?? asked.replaceInstructions,
  };
  let written =
    summarize && answer?.summary ? { ...answer.summary, summary: host.mask(answer.summary.summary) } : undefined;
  const fromExtension = written !== undefined;
  if (written && typeof written.summary !== "string") throw new Error("An extension returned a summary without text.");
  try {
    if (summarize)
      written ??= await withSummarizer(host, { source: "branchSummary" }, signal, (summarizer) =>
        writeBranchSummary(summarizer, entries, choices),
      );
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) return { cancelled: true, aborted: true };

  const note = filesGoBack ? FILES_WENT_BACK : "";
  if (written)
    log.branchWithSummary(destination, written.summary + note, written.details, fromExtension, written.usage);
  else if (destination === null) log.resetLeaf();
  else log.branch(destination);
  const summaryEntry = written && (log.getLeafEntry() as BranchSummaryEntry);
  const label = answer?.label ?? asked.label;
  if (label) log.appendLabelChange(summaryEntry?.id ?? targetId, label);
  host.contextChanged();
  moved({
    type: "session_tree",
    newLeafId: log.getLeafId(),
    oldLeafId,
    summaryEntry,
    fromExtension: written && fromExtension,
  });
  return { cancelled: false, editorText, summaryEntry };
}
