// What the session has changed, as a person would review it.
import { emptyFilePatch } from "../../../git/diff.ts";
import { generateUnifiedPatch } from "../../../tools/files/diff.ts";
import { decode, encodingOf } from "../../../tools/files/encoding.ts";
import { lastPrompt } from "../entry.ts";
import type { SavedCheckpoints } from "../host.ts";
import { byPath } from "../paths.ts";
import { isContent, REASONS, type State } from "../state.ts";
import type { WorkspaceDiff } from "../types.ts";
import { workspaceOf } from "../workspace.ts";
import { readAll, type Wanted } from "./contents.ts";
import { entriesAfter, historyOf, madeElsewhere, netChanges, othersChanges } from "./history.ts";
import { byOthers, changeOf, summarize } from "./plan.ts";
import type { Step } from "./steps.ts";

const MAX_TEXT_BYTES = 4 << 20;

export async function diff(host: SavedCheckpoints, scope: "session" | "prompt"): Promise<WorkspaceDiff> {
  const { log } = host;
  const workspace = workspaceOf(host);
  const since = scope === "prompt" ? lastPrompt(log, "show").id : undefined;
  const elsewhere = madeElsewhere(log, workspace);
  const entries = entriesAfter(log, since).filter((entry) => !elsewhere.has(entry));
  const history = await historyOf(log, workspace, entries);
  const isIgnored = ({ path }: Step): boolean =>
    isNoise(history.paths.get(path)?.filter(({ by }) => by !== "other") ?? []);
  const others = othersChanges(history).flatMap((step) => (isNoise([step]) ? [] : changeOf(step)));
  const changes = netChanges(history).filter((change) => changeOf(change).length);
  const shown = changes.filter((change) => !isIgnored(change));

  const texts = new Map<State, string>();
  const wanted = shown
    .flatMap(({ before, after, beforeIn, afterIn }) => [
      { state: before, store: beforeIn },
      { state: after, store: afterIn },
    ])
    .filter((item): item is Wanted => isContent(item.state) && item.state.size <= MAX_TEXT_BYTES);
  await readAll(workspace, wanted, ({ state }, parts) => {
    const bytes = Buffer.concat([...parts]);
    const text = decode(bytes, encodingOf(bytes));
    if (!text.includes("\0")) texts.set(state, state.kind === "link" ? `link to ${text}\n` : text);
  });
  return {
    files: shown.flatMap((step) => changeOf(step).map((file) => ({ ...file, patch: patchOf(step, texts) }))),
    ignored: changes.filter(isIgnored).flatMap(changeOf),
    leftOut: [
      ...summarize(workspace, history.leftOut).filter(({ reason }) => reason !== REASONS.generated),
      ...others.sort(byPath).map(({ path }) => byOthers(path)),
    ],
    ...(entriesAfter(log, since).length > entries.length && { hasMoved: true }),
  };
}

/** Whether git ignores the path, and only commands have changed it. */
function isNoise(steps: Step[]): boolean {
  const last = steps.flatMap(({ before, after }) => [before, after]).findLast((state) => state);
  const isIgnored = isContent(last) ? last.ignored : last?.kind === "unkept" && last.reason === REASONS.generated;
  return !!isIgnored && !steps.some(({ via }) => via === "write");
}

/** A unified diff of one path, or a line that says why there is none. */
function patchOf({ path, before, after }: Step, texts: Map<State, string>): string {
  const [old, now] = [before, after].map((state) => (!state || state.kind === "folder" ? "" : texts.get(state)));
  if (old === undefined || now === undefined) return `${path} is binary or too large to compare.\n`;
  if (old !== now) return generateUnifiedPatch(path, old, now);
  if (isContent(before) !== isContent(after)) return emptyFilePatch(path);
  const [was, is] = [before, after].map((state) => (state?.kind === "file" ? state.mode.toString(8) : undefined));
  return was && is && was !== is ? `${path} went from mode ${was} to ${is}.\n` : `${path} has no text that differs.\n`;
}
