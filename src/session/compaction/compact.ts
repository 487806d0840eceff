import type { CompactionEntry } from "../../protocol/entries.ts";
import type { CompactionReason, CompactionResult } from "../../protocol/events.ts";
import type { Model } from "../../protocol/model.ts";
import { getCurrentTools } from "../../protocol/system.ts";
import { within } from "../../util/pause.ts";
import { messageOf } from "../../util/text.ts";
import { droppedRequest } from "./current-request.ts";
import { chooseCut, cutPoints, startsTurn } from "./cut.ts";
import type { CompactionHost } from "./host.ts";
import { type CompactionPreparation, conversationOf, fitLastStep, prepareAt, type Trim } from "./prepare.ts";
import { withSummarizer } from "./session-summarizer.ts";
import { writeCompaction } from "./summaries.ts";
import { hasBoundThinking, withoutThinking } from "./thinking.ts";
import { estimateAll, fitSettings, measureContext, systemTokensOf } from "./tokens.ts";

interface Plan {
  preparation: CompactionPreparation | undefined;
  trims: Trim[];
}

function plan(host: CompactionHost, model: Model, reason: CompactionReason): Plan {
  const { entries, messages } = host.log.conversation();
  const [estimate, { tokens }, system] = [estimateAll(messages), measureContext(host.log), systemTokensOf(messages)];
  // Everything below is in estimated tokens, so the window shrinks by as much as estimates have proved too low.
  const stated = model.contextWindow * Math.min(1, Math.max(0.25, estimate / (tokens || 1)));
  // After an overflow the one sure thing is that the present context is too large.
  const window = reason === "overflow" ? Math.min(stated, estimate) : stated;
  const settings = fitSettings(host.settings.getCompactionSettings(model), model.contextWindow, system);
  const room = Math.max(1_000, (window - system) / 2);
  const keep = Math.min(settings.keepRecentTokens, (window - system) / 3);
  const lastStep = fitLastStep(
    entries,
    room,
    getCurrentTools(messages).some(({ name }) => name === "read"),
  );
  if (lastStep === "summarise") return { preparation: prepareAt(entries, entries.length, settings, tokens), trims: [] };
  const saved = lastStep.reduce((sum, trim) => sum + trim.savedTokens, 0);
  if (reason === "threshold" && saved > 0 && tokens - saved <= model.contextWindow - settings.reserveTokens) {
    return { preparation: undefined, trims: lastStep };
  }
  const items = conversationOf(entries);
  const cuts = [chooseCut(items, keep, keep * 1.5)];
  // With less in the context than is usually kept, a user who asks, or a provider that refuses, gets the last turn kept.
  if (reason !== "threshold") cuts.push(cutPoints(items).findLast((point) => startsTurn(items[point] ?? [])) ?? 0);
  return { preparation: cuts.map((cut) => prepareAt(entries, cut, settings, tokens)).find(Boolean), trims: lastStep };
}

function trim(host: CompactionHost, trims: Trim[]): void {
  for (const { entryId, content } of trims) host.log.appendContextEdit(entryId, { content });
}

function dropBoundThinking({ log }: CompactionHost, firstKeptId: string): void {
  const { entries } = log.conversation();
  const kept = entries.slice(
    Math.max(
      0,
      entries.findIndex(({ sourceEntry }) => sourceEntry.id === firstKeptId),
    ),
  );
  for (const {
    sourceEntry,
    messages: [message],
  } of kept)
    if (message?.role === "assistant" && hasBoundThinking(message))
      log.appendContextEdit(sourceEntry.id, { content: withoutThinking(message.content) });
}

/** An extension's compaction is held to the same promises as the built-in one. */
function check(host: CompactionHost, { summary, firstKeptEntryId }: CompactionResult): void {
  if (typeof summary !== "string" || !summary.trim()) throw new Error("An extension returned an empty summary.");
  if (firstKeptEntryId && !host.log.getBranch().some((entry) => entry.id === firstKeptEntryId)) {
    throw new Error(`An extension asked to keep entry ${firstKeptEntryId}, which is not on this branch.`);
  }
}

/** Moves a boundary that would part a result from its call back to the call. */
function safeBoundary(host: CompactionHost, id: string): string {
  const { entries } = host.log.conversation();
  const items = conversationOf(entries);
  const at = entries.findIndex((entry) => entry.sourceEntry.id === id);
  const points = cutPoints(items);
  const next = items.findIndex((messages, index) => index >= at && messages.length > 0);
  if (at < 0 || next < 0 || points.includes(next)) return id;
  return entries[points.findLast((point) => point <= at) ?? at]?.sourceEntry.id ?? id;
}

export type CompactionOutcome =
  { kind: "compacted"; result: CompactionResult } | { kind: "trimmed" | "nothing" } | { kind: "failed"; error: Error };

/** One compaction, with its events and hooks. The log changes only once a summary is in hand. */
export async function compactSession(
  host: CompactionHost,
  model: Model,
  reason: CompactionReason,
  signal: AbortSignal,
  customInstructions?: string,
): Promise<CompactionOutcome> {
  const { log, hooks } = host;
  const { preparation, trims } = plan(host, model, reason);
  if (!preparation && reason !== "manual") {
    trim(host, trims);
    if (trims.length > 0) host.contextChanged();
    return { kind: trims.length > 0 ? "trimmed" : "nothing" };
  }
  const cause = { reason, willRetry: reason === "overflow" };
  let [fromExtension, cancelled] = [false, false];
  let result: CompactionResult;
  host.emit({ type: "compaction_start", reason });
  try {
    if (!preparation) {
      throw new Error(
        log.getLeafEntry()?.type === "compaction"
          ? "Already compacted."
          : "Nothing to compact: the session is too short.",
      );
    }
    const answer = hooks.has("session_before_compact")
      ? await within(
          Infinity,
          hooks.emit({
            type: "session_before_compact",
            ...cause,
            preparation,
            branchEntries: log.getBranch(),
            customInstructions,
            signal,
          }),
          signal,
        )
      : undefined;
    signal.throwIfAborted();
    cancelled = !!answer?.cancel;
    if (cancelled) throw new Error("Compaction cancelled");
    fromExtension = !!answer?.compaction;
    if (answer?.compaction) check(host, answer.compaction);
    const request = droppedRequest(
      log.conversation().entries,
      preparation.firstKeptEntryId,
      preparation.previousSummary,
    );
    result = answer?.compaction
      ? { ...answer.compaction, summary: host.mask(answer.compaction.summary) }
      : await withSummarizer(host, { source: "compaction", reason }, signal, (summarizer) =>
          writeCompaction(summarizer, preparation, customInstructions, request),
        );
    signal.throwIfAborted();
  } catch (error) {
    const aborted = cancelled || signal.aborted;
    const errorMessage = aborted ? undefined : `Compaction failed: ${messageOf(error)}`;
    host.emit({ type: "compaction_end", reason, result: undefined, aborted, willRetry: false, errorMessage });
    await hooks.emit({ type: "session_compact_failed", ...cause, errorMessage, aborted, fromExtension });
    return { kind: "failed", error: new Error(aborted ? "Compaction cancelled" : messageOf(error), { cause: error }) };
  }
  const boundary = result.firstKeptEntryId ? safeBoundary(host, result.firstKeptEntryId) : null;
  trim(host, trims);
  if (boundary) dropBoundThinking(host, boundary);
  const id = log.appendCompaction(
    result.summary,
    boundary,
    result.tokensBefore,
    result.details,
    fromExtension,
    result.usage,
  );
  const compactionEntry = log.getEntry(id) as CompactionEntry;
  host.contextChanged();
  result = {
    ...result,
    firstKeptEntryId: compactionEntry.firstKeptEntryId,
    estimatedTokensAfter: measureContext(log).tokens,
  };
  await hooks.emit({ type: "session_compact", ...cause, compactionEntry, fromExtension });
  host.emit({ type: "compaction_end", ...cause, result, aborted: false });
  return { kind: "compacted", result };
}
