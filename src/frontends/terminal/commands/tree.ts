import type { NavigateOptions } from "../../../session/compaction/navigate.ts";
import { formatCost } from "../../../util/figures.ts";
import { oneLine } from "../../../util/text.ts";
import { type Picker, type PickerKey, pick } from "../dialogs/picker.ts";
import { input, select } from "../dialogs/questions.ts";
import { TreeSelectorComponent } from "../dialogs/selectors.ts";
import { copyToClipboard } from "../views/clipboard.ts";
import { fg } from "../views/themes.ts";
import type { HostWith } from "./host.ts";
import { FILTERS, layOutTree, rowMaker, type TreeFilter, type TreeRow } from "./tree-rows.ts";
import { moveInTree } from "./undo.ts";

type Host = HostWith<"activity" | "composer" | "outbox">;

const FILTER_KEYS: Record<TreeFilter, string> = {
  default: "default",
  "no-tools": "noTools",
  "user-only": "userOnly",
  "labeled-only": "labeledOnly",
  all: "all",
};
const FILTER_NAMES = Object.keys(FILTER_KEYS) as TreeFilter[];
/** Deeper guides lose their start, so that the text keeps its room. */
const LONGEST_GUIDES = 16;

/** `/tree`. */
export async function navigate(app: Host, query: string): Promise<void> {
  const { session, settings } = app;
  if (!session.sessionManager.getLeafId() && session.sessionManager.getEntryCount() === 0)
    return app.say("This session has no messages yet.");
  const row = await chooseRow(app, query);
  if (!row) return;
  const { id } = row.node.entry;
  if (id === session.sessionManager.getLeafId() && row.kind !== "you") return app.say("You are at that point already.");
  const options = settings.get("branchSummary.skipPrompt") ? {} : await askForSummary(app);
  if (!options) return;

  app.outbox.stopRun();
  await session.waitForIdle();
  const result = await moveInTree(app, id, options);
  if (result.cancelled) return app.say("Stayed where you were.");
  app.composer.giveBack(result.editorText ? [result.editorText] : []);
  const cost = settings.get("notices.compactionCosts") && result.summaryEntry?.usage?.cost.total;
  app.say(`Moved in the tree. Every branch is kept.${cost ? ` The summary cost ${formatCost(cost)}.` : ""}`);
}

async function askForSummary({ screen }: Host): Promise<NavigateOptions | undefined> {
  const answers = ["No summary", "Summarise it", "Summarise it, with instructions"];
  const answer = await select(screen, "Tell the model about the branch that you leave?", answers);
  if (answer !== answers[2]) return answer ? { summarize: answer === answers[1] } : undefined;
  const customInstructions = await input(screen, "What should the summary keep?");
  return customInstructions === undefined ? undefined : { summarize: true, customInstructions };
}

function chooseRow({ screen, session, settings }: Host, query: string): Promise<TreeRow | undefined> {
  const log = session.sessionManager;
  const roots = log.getTree();
  const onPath = new Set(log.getBranch());
  const rowOf = rowMaker();
  const folded = new Set<TreeRow>();
  const view = { filter: settings.get("treeFilterMode"), labelTimes: false };
  let here: TreeRow | undefined;
  /** What the last search did not find, a longer one will not. */
  const ruledOut = new Set<TreeRow>();
  let searched = "";

  function items(query: string): TreeRow[] {
    const words = query.toLowerCase().match(/\S+/g) ?? [];
    if (!query.startsWith(searched)) ruledOut.clear();
    searched = query;
    function holds(row: TreeRow): boolean {
      if (ruledOut.has(row)) return false;
      const haystack = words.length > 0 ? `${row.kind} ${row.node.label ?? ""} ${row.text}`.toLowerCase() : "";
      if (!words.every((word) => haystack.includes(word))) ruledOut.add(row);
      return !ruledOut.has(row);
    }
    const rows = layOutTree(roots, rowOf, (row) => FILTERS[view.filter](row) && holds(row), query ? new Set() : folded);
    here ??= rows.findLast(({ node }) => onPath.has(node.entry));
    return rows;
  }

  function line(row: TreeRow): string {
    const { node, kind, color, text, guides } = row;
    const time = view.labelTimes ? ` ${node.labelTimestamp?.slice(0, 16).replace("T", " ")}` : "";
    const label = node.label ? fg("warning", `[${oneLine(node.label)}${time}] `) : "";
    const mark = folded.has(row) ? "⊞ " : onPath.has(node.entry) ? "• " : "  ";
    const words = kind === "tool" || kind === "setting" ? fg("dim", oneLine(text)) : oneLine(text);
    return `${fg("dim", guides.slice(-LONGEST_GUIDES))}${fg("accent", mark)}${label}${fg(color, oneLine(kind))} ${words}`;
  }

  async function relabel(row?: TreeRow): Promise<void> {
    const label = row && (await input(screen, "Label (empty removes it)", { value: row.node.label }))?.trim();
    if (!row || label === undefined) return;
    log.appendLabelChange(row.node.entry.id, label || undefined);
    Object.assign(row.node, { label, labelTimestamp: new Date().toISOString() });
  }

  function foldOrUp(row: TreeRow | undefined, picker: Picker<TreeRow>): void {
    if (!row) return;
    const above = picker.items[picker.items.indexOf(row) - 1];
    if (row.head === row && !folded.has(row) && row.node.children.length > 0) folded.add(row);
    else picker.moveTo((other) => other === (row.head === row ? above?.head : row.head));
  }

  function unfoldOrDown(row: TreeRow | undefined, picker: Picker<TreeRow>): void {
    if (!row || folded.delete(row)) return;
    const below = picker.items.slice(picker.items.indexOf(row) + 1);
    const next = below.find((other) => other.head === other) ?? below.at(-1);
    picker.moveTo((other) => other === next);
  }

  const setFilter = (filter: TreeFilter = "default"): void => {
    view.filter = filter;
  };
  const cycle = (step: number) => (): void =>
    setFilter(FILTER_NAMES.at((FILTER_NAMES.indexOf(view.filter) + step) % FILTER_NAMES.length));
  const keys: PickerKey<TreeRow>[] = [
    { action: "app.tree.filter.cycleForward", hint: "filter", run: cycle(1) },
    { action: "app.tree.filter.cycleBackward", run: cycle(-1) },
    ...FILTER_NAMES.map((name) => ({
      action: `app.tree.filter.${FILTER_KEYS[name]}`,
      run: () => setFilter(view.filter === name ? "default" : name),
    })),
    { action: "app.tree.foldOrUp", hint: "fold", run: foldOrUp },
    { action: "app.tree.unfoldOrDown", run: unfoldOrDown },
    { action: "app.tree.editLabel", hint: "label", when: (query) => !query, run: relabel },
    {
      action: "app.tree.toggleLabelTimestamp",
      when: (query) => !query,
      run: () => (view.labelTimes = !view.labelTimes),
    },
    { action: "app.message.copy", hint: "copy", run: (row) => row && copyToClipboard(row.text) },
  ];
  return pick(screen, {
    shownAs: TreeSelectorComponent,
    title: () => `Session tree ${fg("dim", view.filter === "default" ? "" : view.filter)}`,
    query,
    items,
    keys,
    cells: (row) => [line(row)],
    startAt: (row) => row === here,
  });
}
