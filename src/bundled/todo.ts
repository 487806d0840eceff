// The list is stored in the session's own entries, so it follows the branch and outlives a reload or a restart.

import {
  type ExtensionAPI,
  type ExtensionContext,
  oneLine,
  type Static,
  StringEnum,
  type Theme,
  Type,
  textOf,
} from "rein-agent";
import { Text } from "rein-agent/tui";
import { callTitle, lastStored, textResult } from "./support.ts";

const Item = Type.Object({ text: Type.String(), status: StringEnum(["pending", "doing", "done"] as const) });
type Item = Static<typeof Item>;
const List = Type.Object({ items: Type.Array(Item) });
type List = Static<typeof List>;

const ENTRY = "rein.todo";
const WIDGET_ROWS = 6;
const LOOK = { pending: ["○", "muted"], doing: ["●", "accent"], done: ["✓", "dim"] } as const;

export default function todo(rein: ExtensionAPI): void {
  rein.registerTool<typeof List, List>({
    name: "todo",
    label: "Todo",
    description:
      "Set the list of steps that the user watches. For tasks of several steps; send the whole list whenever a step starts or ends.",
    parameters: List,
    effect: "read",
    async execute(_id, { items }, _signal, _onUpdate, ctx) {
      rein.appendEntry(ENTRY, { version: 1, items });
      show(ctx, items);
      return textResult(progress(items), { items });
    },
    renderCall: (_args, theme) => new Text(callTitle(theme, "todo"), 0, 0),
    renderResult({ details, content }, { expanded }, theme) {
      const summary = theme.fg("muted", textOf(content));
      const rows = expanded ? (details?.items ?? []).map((item) => row(item, theme)) : [];
      return new Text([summary, ...rows].join("\n"), 0, 0);
    },
  });

  rein.on("session_start", (_event, ctx) => show(ctx, stored(ctx)));
  rein.on("session_tree", (_event, ctx) => show(ctx, stored(ctx)));

  // A summary may leave the list out, so the model is given it again.
  rein.on("session_compact", (_event, ctx) => {
    const items = stored(ctx);
    if (items.every(isDone)) return;
    const content = `The todo list is now: ${JSON.stringify(items)}`;
    rein.sendMessage({ customType: ENTRY, content, display: false }, { triggerTurn: false });
  });
}

const stored = (ctx: ExtensionContext): Item[] => lastStored<List>(ctx, ENTRY)?.items ?? [];

/** The widget starts at the last finished step, so that a long list scrolls as the work goes on. */
function show({ ui, hasUI }: ExtensionContext, items: Item[]): void {
  if (!hasUI) return;
  const first = Math.max(0, Math.min(items.findIndex((item) => !isDone(item)) - 1, items.length - WIDGET_ROWS));
  const rows = items.slice(first, first + WIDGET_ROWS).map((item) => row(item, ui.theme));
  ui.setWidget("todo", items.every(isDone) ? undefined : [ui.theme.fg("muted", progress(items)), ...rows]);
}

const isDone = (item: Item): boolean => item.status === "done";
const progress = (items: Item[]): string => `${items.filter(isDone).length} of ${items.length} done`;

function row({ text, status }: Item, theme: Theme): string {
  const [mark, color] = LOOK[status];
  return theme.fg(color, `${mark} ${oneLine(text)}`);
}
