import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { parseArgs as parseFlags } from "node:util";
import { canonical, isBelow } from "../../disk/folders.ts";
import { worktreesOf } from "../../disk/worktrees.ts";
import { forStdout } from "../../frontends/output.ts";
import { describeList, describeRestore, describeUnshown, listed } from "../../frontends/restore-report.ts";
import { SessionManager } from "../../log/session-manager.ts";
import { SessionBusyError } from "../../log/store.ts";
import { createAgentSession } from "../../sdk/create.ts";
import { noResources } from "../../sdk/resources/none.ts";
import type { Checkpoints } from "../../session/checkpoints/checkpoints.ts";
import { NoPromptError } from "../../session/checkpoints/entry.ts";
import { diff } from "../../session/checkpoints/restore/diff.ts";
import { list } from "../../session/checkpoints/restore/list.ts";
import type { RestoreOptions, UndoResult } from "../../session/checkpoints/types.ts";
import { oneLine } from "../../util/text.ts";
import { parseArgs } from "../args.ts";
import { loadSettings } from "../start/services.ts";
import { chooseSession, sessionFolder } from "../start/session.ts";
import { finish, printJson, say } from "../stdout.ts";
import { HELP_FLAG, SWITCH, TEXT } from "../subcommand-flags.ts";

const HELP = `Usage: rein undo [options]
       rein undo --restore ID [PATH...]

Takes back the last prompt of this folder's latest session: its files, git's state and its conversation.

  --redo                Take back an undo instead
  --dry-run             Show what would happen
  --force               Also put back files that someone has edited since
  --all                 The same, and files that someone else or a background job changed meanwhile
  --list                Show the checkpoints, and what each undo set aside
  --restore ID          Bring back one of those, or only the given paths of it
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
  list: SWITCH,
  restore: TEXT,
  json: SWITCH,
  session: TEXT,
  "session-dir": TEXT,
} as const;
type Flags = ReturnType<typeof parseFlags<{ options: typeof OPTIONS }>>["values"];
type Reader = Pick<Checkpoints, "diff" | "list">;

export async function run(words: string[]): Promise<number> {
  const { values: flags, positionals: paths } = parseFlags({ args: words, options: OPTIONS, allowPositionals: true });
  if (flags.help) return finish(HELP);
  if (paths.length && !flags.restore) throw new Error("Paths go with --restore ID. To see the ids, use --list.");
  const ways = (["redo", "diff", "list", "restore"] as const).filter((name) => flags[name] !== undefined);
  if (ways.length > 1) throw new Error(`--${ways[0]} and --${ways[1]} do not go together.`);
  if (flags.restore === "") throw new Error("--restore needs an id. To see them, use --list.");
  const args = { ...parseArgs([]), continue: true, session: flags.session, sessionDir: flags["session-dir"] };
  const settingsManager = loadSettings(args, process.cwd());
  const folder = sessionFolder(args, settingsManager);
  const sessionManager = await chooseSession(args, process.cwd(), folder);
  const isPlain = !flags.session && !flags.redo && !flags.list && !flags.diff && !flags.restore;
  const elsewhere = isPlain ? await worktreeHint(sessionManager, folder) : "";
  // What was set aside outlasts its session.
  if (!sessionManager.getLeafId() && !flags.list && !flags.restore) {
    throw new Error(`There is no saved session here. ${elsewhere || "Run this in the folder where you started Rein."}`);
  }
  if (elsewhere && !flags.json) console.error(elsewhere);
  const print = flags.diff ? printDiff : flags.list ? printList : undefined;
  try {
    sessionManager.claim();
  } catch (error) {
    if (!(error instanceof SessionBusyError)) throw error;
    if (!print) throw new Error("The session is in use by another Rein. Use /undo there, or close it first.");
    const saved = { cwd: sessionManager.getCwd(), log: sessionManager, settings: settingsManager };
    return print({ diff: () => diff(saved, "session"), list: () => list(saved) }, flags);
  }
  const { session } = await createAgentSession({ sessionManager, settingsManager, resourceLoader: noResources() });
  try {
    return await (print ?? takeBack)(session.checkpoints, flags, paths);
  } catch (error) {
    if (error instanceof NoPromptError) error.message += await earlierSessionHint(sessionManager, folder);
    throw error;
  } finally {
    await session.close();
  }
}

/** After `rein --worktree`, the user is back in the main checkout, whose latest session is an older one. */
async function worktreeHint(log: SessionManager, folder?: string): Promise<string> {
  const cwd = canonical(log.getCwd());
  const worktrees = worktreesOf(cwd);
  if (!existsSync(worktrees)) return "";
  const since = new Date(log.getLeafEntry()?.timestamp ?? 0);
  const all = await SessionManager.list(cwd, folder);
  const later = all.filter((one) => one.modified > since && isBelow(one.cwd, worktrees));
  const [last] = later.sort((a, b) => +b.modified - +a.modified);
  if (!last) return "";
  const how = existsSync(last.cwd) ? `For that, run "rein undo" in ${last.cwd}.` : "That worktree is gone.";
  return `This undo does not cover "${oneLine(last.firstMessage, 60)}", which ran last, in a worktree. ${how} Work that was merged goes back only with git.`;
}

/** Each `rein -p` has a session of its own, and undo never goes on to another unasked. */
async function earlierSessionHint(log: SessionManager, folder?: string): Promise<string> {
  const started = new Date(log.getHeader().timestamp);
  const earlier = (await SessionManager.list(log.getCwd(), folder)).filter(({ created }) => created < started);
  const [last] = earlier.sort((a, b) => +b.created - +a.created);
  if (!last) return "";
  return ` The session before began with "${oneLine(last.firstMessage, 60)}". For that, run "rein undo --session ${last.id}".`;
}

async function printDiff(checkpoints: Reader, { json }: Flags): Promise<number> {
  const diff = await checkpoints.diff();
  const patch = diff.files.map((file) => file.patch).join("");
  if (json) printJson(diff);
  else process.stdout.write(forStdout(patch));
  const notes = describeUnshown(diff);
  if (!json && notes.length) console.error(notes.join("\n"));
  return 0;
}

async function printList(checkpoints: Reader, { json }: Flags): Promise<number> {
  const list = await checkpoints.list();
  if (json) printJson(list);
  else say([...describeList(list), "", 'To bring one back: "rein undo --restore ID [PATH...]".'].join("\n"));
  return 0;
}

async function takeBack(checkpoints: Checkpoints, flags: Flags, paths: string[]): Promise<number> {
  const { redo, restore: id, "dry-run": dryRun } = flags;
  const run = (options: RestoreOptions): Promise<UndoResult> =>
    id ? checkpoints.bringBack(id, { ...options, paths }) : checkpoints[redo ? "redo" : "undo"](options);
  let overwrite: RestoreOptions["overwrite"] = flags.all ? "all" : flags.force ? "edited" : undefined;
  if (!overwrite && !dryRun && process.stdin.isTTY && process.stderr.isTTY) {
    const { edited, resumed } = await run({ dryRun: true });
    if (edited.length && !resumed && (await confirmOverwrite(edited))) overwrite = "edited";
  }
  const result = await run({ dryRun, overwrite });
  const prompt = oneLine(result.editorText ?? "", 200);
  const lines = describeRestore(result, dryRun);
  if (prompt) lines.unshift(`${dryRun ? "Would take" : "Took"} back: ${prompt}`);
  if (redo && !result.resumed) lines.unshift(`${dryRun ? "Would bring" : "Brought"} the prompt back.`);
  if (result.resumed) lines.unshift("The last undo was not finished, so this one goes on with it and no further back.");
  if (result.edited.length + result.unsure.length && !redo && !id) {
    const again = `"rein undo ${result.unsure.length ? "--all" : "--force"}"`;
    lines.push(`To put back what is left alone too, run ${dryRun ? "" : '"rein undo --redo" and then '}${again}.`);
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
