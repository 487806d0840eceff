import { buildSessionProjection } from "../../log/context.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { CompactionResult } from "../../protocol/events.ts";
import type { Usage } from "../../protocol/messages.ts";
import { textOf } from "../../protocol/messages.ts";
import { quoteRequest, requestIn } from "./current-request.ts";
import { type FileLists, fileLists, fileOperations, formatFileLists } from "./files.ts";
import type { CompactionPreparation } from "./prepare.ts";
import { BRANCH_REQUEST, COMPACTION_REQUEST } from "./prompts.ts";
import { type Summarizer, summarize } from "./summarize.ts";
import { shorten } from "./transcript.ts";

export const withFocus = (request: string, instructions: string | undefined): string =>
  instructions ? `${request}\nThe user adds: ${instructions}` : request;

/** The characters that each part appended to a summary may take: a sixteenth of the window. */
const appendixLimit = ({ window }: Summarizer): number => Math.min(20_000, window / 4);

/** Without the log, a prompt cannot be told from a message that steered it. */
function splitRequest(preparation: CompactionPreparation): string | undefined {
  const { messagesToSummarize, turnPrefixMessages, isSplitTurn, previousSummary } = preparation;
  if (!isSplitTurn) return undefined;
  const prompt = [...messagesToSummarize, ...turnPrefixMessages].findLast((message) => message.role === "user");
  return prompt ? textOf(prompt.content) : requestIn(previousSummary);
}

/** The model's notes, then the request that is still being worked on, word for word, then the files. */
export async function writeCompaction(
  summarizer: Summarizer,
  preparation: CompactionPreparation,
  instructions?: string,
  request: string | undefined = splitRequest(preparation),
): Promise<CompactionResult<FileLists>> {
  const { messagesToSummarize, turnPrefixMessages, previousSummary, firstKeptEntryId, tokensBefore } = preparation;
  const messages = [...messagesToSummarize, ...turnPrefixMessages];
  const earlier = previousSummary?.replace(/\n\n<(read|modified)-files>\n[^<]*<\/\1-files>/g, "");
  const { text, usage } = await summarize(summarizer, messages, withFocus(COMPACTION_REQUEST, instructions), earlier);
  const limit = appendixLimit(summarizer);
  const quoted = request ? quoteRequest(shorten(request, limit)) : "";
  const details = fileLists(preparation.fileOps);
  return { summary: text + quoted + formatFileLists(details, limit), firstKeptEntryId, tokensBefore, usage, details };
}

/** Gives `undefined` where nothing was said on the branch. */
export async function writeBranchSummary(
  summarizer: Summarizer,
  entries: SessionEntry[],
  choices: { customInstructions?: string; replaceInstructions?: boolean },
): Promise<{ summary: string; usage: Usage; details: FileLists } | undefined> {
  const { customInstructions, replaceInstructions } = choices;
  // Where the branch was compacted, that summary stands for its start, and is not paid for a second time.
  const messages = buildSessionProjection(entries).messages.filter(({ role }) => role !== "system");
  if (messages.length === 0) return undefined;
  const request = (replaceInstructions && customInstructions) || withFocus(BRANCH_REQUEST, customInstructions);
  const { text, usage } = await summarize(summarizer, messages, request);
  const details = fileLists(fileOperations(entries, messages));
  return { summary: text + formatFileLists(details, appendixLimit(summarizer)), usage, details };
}
