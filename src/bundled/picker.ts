// `/features`. The terminal loads it when it is typed, so it is not an extension, which every start would load.
import type { ExtensionCommandContext, ExtensionUIContext, SettingsManager } from "rein-agent";
import { DynamicBorder, getSettingsListTheme } from "rein-agent";
import { Container, SettingsList, Text } from "rein-agent/tui";
import { FEATURES } from "./features.ts";

type Switches = Map<string, boolean>;

/** `/features` opens the picker, and `/features todo -ask` needs none. `active` names those that are on. */
export async function chooseFeatures(
  args: string,
  ctx: ExtensionCommandContext,
  settings: SettingsManager,
  active: string[],
): Promise<void> {
  const words = args
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const changes: Switches = words.length
    ? new Map(words.map((word) => [word.replace(/^[+-]/, ""), !word.startsWith("-")]))
    : await pick(ctx.ui, active, "Features");
  const unknown = [...changes.keys()].find((name) => !Object.hasOwn(FEATURES, name));
  if (unknown !== undefined)
    throw new Error(`Rein has no feature "${unknown}". It has: ${Object.keys(FEATURES).join(", ")}.`);
  if (changes.size > 0) await save(changes, ctx, settings);
}

/** Shows the picker unless it has been shown, or features have been chosen in another way. */
export async function offerFeatures(
  ctx: ExtensionCommandContext,
  settings: SettingsManager,
  active: string[],
): Promise<void> {
  if (settings.getIn("global", "rein.features")) return;
  await save(await pick(ctx.ui, active, "Optional features. /features brings this list back."), ctx, settings);
}

async function save(changes: Switches, ctx: ExtensionCommandContext, settings: SettingsManager): Promise<void> {
  const updated = (list: string[] = []): string[] => [
    ...list.filter((entry) => !changes.has(entry.replace(/^[+-]/, "").toLowerCase())),
    ...[...changes].map(([name, on]) => (on ? name : `-${name}`)),
  ];
  settings.update("rein.features", updated, "global");
  await settings.save();
  if (changes.size === 0) return;
  await ctx.waitForIdle();
  await ctx.reload();
}

async function pick(ui: ExtensionUIContext, active: string[], title: string): Promise<Switches> {
  const changes: Switches = new Map();
  const width = Math.max(...Object.keys(FEATURES).map((name) => name.length));
  const items = Object.entries(FEATURES).map(([name, { summary, tokens }]) => ({
    id: name,
    label: `${name.padEnd(width)}  ${String(tokens).padStart(4)} tokens`,
    description: summary,
    currentValue: active.includes(name) ? "on" : "off",
    values: ["on", "off"],
  }));
  function change(name: string, value: string): void {
    if ((value === "on") === active.includes(name)) changes.delete(name);
    else changes.set(name, value === "on");
  }
  await ui.custom<void>((_tui, theme, _keys, done) => {
    const list = new SettingsList(items, items.length, getSettingsListTheme(), change, done);
    const view = new Container();
    view.addChild(new DynamicBorder());
    view.addChild(
      new Text(`${theme.bold(title)}\n${theme.fg("dim", "Each adds about this much to every request.")}`, 1, 0),
    );
    view.addChild(list);
    view.addChild(new DynamicBorder());
    return Object.assign(view, { handleInput: (data: string) => list.handleInput(data) });
  });
  return changes;
}
