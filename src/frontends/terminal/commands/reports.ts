// Commands that only show something.

import { join } from "node:path";
import { packageDir } from "../../../disk/paths.ts";
import { readText } from "../../../disk/text-file.ts";
import { formatCost, formatCount } from "../../../protocol/figures.ts";
import { counted, oneLine, printable } from "../../../protocol/text.ts";
import type { App } from "../app.ts";
import { definitions, flow, shortPath } from "../format.ts";
import { keyText } from "../views/hints.ts";
import { NoteView } from "../views/messages/notes.ts";
import { bold, fg } from "../views/themes.ts";
import { allCommands } from "./find.ts";

type Rows = [term: string, meaning: string][];

const MAIN_KEYS = [
  "tui.input.newLine",
  "app.interrupt",
  "app.message.followUp",
  "app.message.dequeue",
  "app.tools.expand",
  "app.model.select",
  "app.exit",
];

/** Each section's actions, by the start of their ids. Those of a picker are shown in the picker. */
const KEY_SECTIONS = {
  Editing: /^tui\.(editor|input)\./,
  Scrolling: /^tui\.altScreen\./,
  Application: /^app\.(?!tree\.|models\.|thinking\.save|session\.(toggle|rename|delete))/,
};

function showSections(app: App, sections: Record<string, Rows>): void {
  const filled = Object.entries(sections).filter(([, rows]) => rows.length > 0);
  app.transcript.report((width) =>
    filled.flatMap(([title, rows], index) => [
      ...(index ? [""] : []),
      fg("accent", bold(title)),
      ...definitions(
        rows.map(([term, meaning]) => [term, fg("muted", meaning)]),
        width,
      ),
    ]),
  );
}

function keyRows({ screen: { keys } }: App, actions: string[]): Rows {
  const rows: Rows = actions.map((action) => [keyText(action), keys.getDefinition(action).description ?? action]);
  return rows.filter(([key]) => key);
}

/** In full where the screen has room for it. Otherwise the commands are only named, since their menu describes them. */
export function help(app: App): void {
  const commands = allCommands(app);
  const keys: Rows = [
    [keyText("tui.input.submit"), "Send, or steer while the model works"],
    ...keyRows(app, MAIN_KEYS),
    ["@", "Find a file"],
    ["!command", "Run it; with !! the model does not see it"],
  ];
  if (app.screen.tui.terminal.rows >= commands.length + keys.length + 10) {
    const rows: Rows = commands.map(({ name, argumentHint = "", description = "" }) => [
      oneLine(`/${name} ${argumentHint}`),
      oneLine(description, 100),
    ]);
    showSections(app, { Keys: keys, Commands: rows });
    return;
  }
  const names = commands.map(({ name }) => oneLine(`/${name}`));
  showSections(app, { Keys: keys });
  app.transcript.report((width) => [
    `${fg("accent", bold("Commands"))} ${fg("dim", "type / to read about them")}`,
    ...flow(names, "  ", width),
  ]);
}

export function hotkeys(app: App): void {
  const bound = app.screen.keys.getEffectiveConfig();
  const sections = Object.entries(KEY_SECTIONS).map(([title, pattern]) => {
    const actions = Object.keys(bound).filter((action) => pattern.test(action));
    return [title, keyRows(app, actions)];
  });
  const shortcuts = [...app.session.extensionRunner.getShortcuts(bound)];
  showSections(app, {
    ...Object.fromEntries(sections),
    Extensions: shortcuts.map(([key, { description, extensionPath }]) => [key, oneLine(description ?? extensionPath)]),
  });
}

export function sessionFacts(app: App): void {
  const { sessionName, model } = app.session;
  const { sessionFile, sessionId, tokens: used, cost, ...counts } = app.session.getSessionStats();
  const messages = `${counted(counts.userMessages, "prompt")}, ${counts.assistantMessages} from the model, ${counted(counts.toolCalls, "tool call")}`;
  const rows: Rows = [
    ["Name", oneLine(sessionName ?? "")],
    ["ID", oneLine(sessionId)],
    ["File", sessionFile ? shortPath(sessionFile) : "not saved"],
    ["Model", model ? oneLine(`${model.provider}/${model.id}`) : ""],
    ["Messages", messages],
    ["Tokens", `${formatCount(used.input)} in, ${formatCount(used.output)} out`],
    ["Cache", `${formatCount(used.cacheRead)} read, ${formatCount(used.cacheWrite)} written`],
    ["Cost", formatCost(cost)],
  ];
  showSections(app, { Session: rows.filter(([, value]) => value) });
}

export async function usage(app: App): Promise<void> {
  const [{ readCharges }, { usageReport }, { usageTable }] = await Promise.all([
    import("../../../log/usage/charges.ts"),
    import("../../../log/usage/report.ts"),
    import("../../../log/usage/table.ts"),
  ]);
  const log = app.session.sessionManager;
  await log.flush();
  const charges = await app.activity.during("Adding up", readCharges(log.getCustomSessionDir()));
  const report = usageReport(charges, Date.now() - 30 * 86_400_000);
  const paint = (line: string): string =>
    line.startsWith("By ") ? fg("dim", line) : line.replace(/[█-▏]+$/, (bar) => fg("accent", bar));
  app.transcript.report((width) => [
    fg("accent", bold("Usage in the last 30 days")),
    ...usageTable(report, width).map(paint),
  ]);
}

export function changelog(app: App): void {
  const path = join(packageDir(), "CHANGELOG.md");
  const text = readText(path);
  if (!text) throw new Error(`This installation has no changelog: ${printable(path)} is missing.`);
  const { make } = app.transcript;
  const note = { title: "Changelog", text: text.replace(/^# .*\s+/, ""), type: "custom", open: true } as const;
  app.transcript.add(new NoteView(note, [make.markdown, make.pad]));
}
