import { createInterface } from "node:readline/promises";
import { parseArgs as parseFlags } from "node:util";
import { forStdout } from "../../frontends/output.ts";
import { describeLeftOut, describeRestore, listed } from "../../frontends/restore-report.ts";
import { oneLine } from "../../protocol/text.ts";
import { createAgentSession } from "../../sdk/create.ts";
import { noResources } from "../../sdk/resources/none.ts";
import type { Checkpoints } from "../../session/checkpoints/checkpoints.ts";
import { parseArgs } from "../args.ts";
import { loadSettings } from "../start/services.ts";
import { chooseSession, sessionFolder } from "../start/session.ts";
import { finish, printJson, say } from "../stdout.ts";
import { HELP_FLAG, SWITCH, TEXT } from "../subcommand-flags.ts";

const HELP = `Usage: rein undo [options]

Takes back the last prompt of this folder's latest session: its files and its conversation.

  --redo                Take back an undo instead
  --dry-run             Show what would happen
  --force               Also put back files that someone has edited since
  --all                 The same, and files that someone else probably changed during the prompt
  --diff                Print what the session has changed, and change nothing
  --session ID|PATH     Another session
  --session-dir FOLDER  Where the sessions are
  --json                Print JSON`;

const OPTIONS = {
  ...HELP_FLAG,
  redo: SWITCH,
  "dry-run": SWITCH,
  force: { ...SWITCH, short: "f" },
  all: SWITCH,
  diff: SWITCH,
  json: SWITCH,
  session: TEXT,
  "session-dir": TEXT,
} as const;
type Flags = ReturnType<typeof parseFlags<{ options: typeof OPTIONS }>>["values"];

export async function run(words: string[]): Promise<number> {
  const { values: flags } = parseFlags({ args: words, options: OPTIONS });
  if (flags.help) return finish(HELP);
  const args = { ...parseArgs([]), continue: true, session: flags.session, sessionDir: flags["session-dir"] };
  const settingsManager = loadSettings(args, process.cwd());
  const sessionManager = await chooseSession(args, process.cwd(), sessionFolder(args, settingsManager));
  if (!sessionManager.getLeafId()) throw new Error("There is no saved session here, so there is nothing to undo.");
  const { session } = await createAgentSession({ sessionManager, settingsManager, resourceLoader: noResources() });
  try {
    return await (flags.diff ? printDiff : takeBack)(session.checkpoints, flags);
  } finally {
    await session.close();
  }
}

async function printDiff(checkpoints: Checkpoints, { json }: Flags): Promise<number> {
  const diff = await checkpoints.diff();
  const patch = diff.files.map((file) => file.patch).join("");
  if (json) printJson(diff);
  else process.stdout.write(forStdout(patch));
  if (!json && diff.leftOut.length) console.error(describeLeftOut(diff.leftOut).join("\n"));
  return 0;
}

async function takeBack(checkpoints: Checkpoints, flags: Flags): Promise<number> {
  const way = flags.redo ? "redo" : "undo";
  const dryRun = flags["dry-run"];
  let overwrite: "all" | "edited" | undefined = flags.all ? "all" : flags.force ? "edited" : undefined;
  if (!overwrite && !dryRun && process.stdin.isTTY && process.stderr.isTTY) {
    const { edited } = await checkpoints[way]({ dryRun: true });
    if (edited.length && (await confirmOverwrite(edited))) overwrite = "edited";
  }
  const result = await checkpoints[way]({ dryRun, overwrite });
  const prompt = oneLine(result.editorText ?? "", 200);
  const lines = describeRestore(result, dryRun);
  if (prompt) lines.unshift(`${dryRun ? "Would take" : "Took"} back: ${prompt}`);
  if (result.edited.length && !dryRun && !flags.redo) {
    lines.push('To put back the edited files too, run "rein undo --redo" and then "rein undo --force".');
  }
  if (flags.json) printJson(result);
  else say(lines.join("\n"));
  return result.failed.length ? 1 : 0;
}

async function confirmOverwrite(edited: string[]): Promise<boolean> {
  console.error(listed("Someone has edited these since:", edited, 200).join("\n"));
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await reader.question("Put them back too? [y/N] ").finally(() => reader.close());
  return /^y(es)?$/i.test(answer.trim());
}
