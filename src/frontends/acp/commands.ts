// Rein's own slash commands in an editor.
import { commandsOf } from "../../sdk/actions.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import type { RestoreOptions, UndoResult } from "../../session/checkpoints/types.ts";
import { oneLine } from "../../util/text.ts";
import { runCommand } from "../commands/table.ts";
import { describeList, describeRestore, restoreChoices } from "../restore-report.ts";
import type { Dialog, DialogAnswer } from "../rpc/ui.ts";
import { COMMANDS } from "../terminal/commands/table.ts";

interface Host {
  runtime: AgentSessionRuntime;
  say(markdown: string): void;
  ask(dialog: Dialog): Promise<DialogAnswer | undefined>;
}

type Handler = (host: Host, argument: string) => Promise<string>;

const HANDLERS: Record<string, Handler> = {
  async compact({ runtime }, focus) {
    await runCommand(runtime, "compact", { customInstructions: focus || undefined });
    return "Compacted.";
  },
  async reload({ runtime }) {
    await runCommand(runtime, "reload", {});
    return "Reloaded.";
  },
  async undo(host, argument) {
    const { checkpoints } = host.runtime.session;
    const [, id, path] = /^(\S+)\s*(.*)$/s.exec(argument) ?? [];
    if (id?.toLowerCase() === "list")
      return `${block(describeList(await checkpoints.list()))}To bring one back: /undo ID [PATH]`;
    if (id)
      return move(host, (how) => checkpoints.bringBack(id, { ...how, paths: path ? [path] : [] }), "Brought it back.");
    const done = "Took back the last prompt. It stays on your screen, but the model no longer sees it.";
    return move(host, (how) => checkpoints.undo(how), `${done} /redo brings it back.`);
  },
  redo: (host) => move(host, (how) => host.runtime.session.checkpoints.redo(how), "Brought the prompt back."),
};

/** File names come from the model, and must not be read as Markdown. */
const block = (lines: string[]): string => `\n\n${lines.map((line) => `    ${line}`).join("\n")}\n\n`;

async function move(host: Host, run: (how: RestoreOptions) => Promise<UndoResult>, done: string): Promise<string> {
  const preview = await run({ dryRun: true });
  const choices = new Map(restoreChoices(preview));
  let how: RestoreOptions | undefined = {};
  if (choices.size) {
    host.say(block(describeRestore(preview, true)));
    const title = preview.editorText ? `Take back "${oneLine(preview.editorText, 60)}"?` : "Change these files?";
    const answer = await host.ask({ method: "select", title, options: [...choices.keys()] });
    how = choices.get(String(answer?.value));
  }
  const result = how && (await run(how));
  if (!result || result.cancelled) return "Nothing was changed.";
  return (result.resumed ? "Finished the last undo." : done) + block(describeRestore(result));
}

/** The terminal's commands, but for those whose name the user has taken. */
function builtIn({ session }: AgentSessionRuntime): typeof COMMANDS {
  const added = new Set(commandsOf(session).map(({ name }) => name));
  return COMMANDS.filter(({ name }) => !added.has(name) || name === "compact" || name === "reload");
}

export function availableCommands(
  runtime: AgentSessionRuntime,
): { name: string; description: string; input: { hint: string } }[] {
  const own = builtIn(runtime).filter(({ name }) => HANDLERS[name]);
  return [
    ...own.map(({ name, description, argumentHint: hint = "" }) => ({ name, description, input: { hint } })),
    ...commandsOf(runtime.session).map(({ name, description = "" }) => ({ name, description, input: { hint: "" } })),
  ];
}

/** Tells whether `text` was one of Rein's commands. Those of the terminal alone are not for the model either. */
export async function runOwnCommand(host: Host, text: string): Promise<boolean> {
  const [, name, argument = ""] = /^\/(\S+)\s*(.*?)\s*$/s.exec(text) ?? [];
  if (!name || !builtIn(host.runtime).some((command) => command.name === name)) return false;
  const answer = await HANDLERS[name]?.(host, argument);
  host.say(answer ?? `/${name} works only in Rein's terminal, where \`rein -r\` finds this thread. Nothing was sent.`);
  return true;
}
