import "../entry/modules.ts";
import { resolvePath } from "../disk/paths.ts";
import { VERSION } from "../disk/version.ts";
import { thisProcess } from "../extensions/process.ts";
import { report, reportLostOutput } from "../frontends/output.ts";
import { messageOf } from "../util/text.ts";
import { parseArgs } from "./args.ts";
import { print } from "./modes/print.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

const NO_FOLDER = 'The current folder has been deleted. Go to another, or make it again: mkdir -p "$PWD" && cd "$PWD"';

/** Runs the command line and returns the exit code. */
export async function main(words: string[]): Promise<number> {
  try {
    return await dispatch(takeAgentDir(words));
  } catch (error) {
    const message = (error as NodeJS.ErrnoException)?.syscall === "uv_cwd" ? NO_FOLDER : messageOf(error);
    report(process.env.REIN_DEBUG && error instanceof Error ? String(error.stack) : message);
    return 1;
  }
}

async function dispatch(words: string[]): Promise<number> {
  thisProcess.isOwned = true;
  Object.assign(process.env, { AI_AGENT: "rein", PI_CODING_AGENT: "true" });
  const [first = "", ...rest] = words;
  const subcommand = Object.hasOwn(SUBCOMMANDS, first) ? SUBCOMMANDS[first] : undefined;
  if (subcommand?.brief && rest.some((word) => word === "--help" || word === "-h"))
    return printing(() => void process.stdout.write(`rein ${subcommand.usage}\n\n${subcommand.help}.\n`));
  if (subcommand) return printing(async () => (await subcommand.load()).run(rest));

  const args = parseArgs(first === "help" && !rest.length ? ["--help"] : words);
  thisProcess.hasBudget = Boolean(args.maxCost || args.maxTurns);
  if (args.offline) process.env.PI_OFFLINE = "1";
  if (args.version) return printing(() => void process.stdout.write(`${VERSION}\n`));
  if (args.help || args.export || args.listModels !== undefined)
    return (await import("./modes/inform.ts")).inform(args);
  // An editor signs in by running its usual command in a terminal, with this flag added.
  if (args.mode === "acp" && args.oauth) args.mode = undefined;
  if (args.mode === "rpc") return (await import("./modes/rpc.ts")).rpc(args);
  if (args.mode === "acp") return (await import("./modes/acp.ts")).acp(args);
  const wantsOutput = args.print || args.dumpRequest || args.outputSchema || (args.mode ?? "text") !== "text";
  if (!wantsOutput && process.stdout.isTTY && process.stdin.isTTY)
    return (await import("./modes/terminal.ts")).terminal(args);
  return print(args);
}

/** Fails a command whose output was lost, which `console.log` keeps quiet about. A server runs on all the same. */
async function printing(run: () => Promise<number> | undefined): Promise<number> {
  let failure: Error | undefined;
  process.stdout.on("error", (error) => {
    failure ??= error;
  });
  const exitCode = (await run()) ?? 0;
  return reportLostOutput(failure ?? process.stdout.errored) ? exitCode || 1 : exitCode;
}

/** `--agent-dir` holds for subcommands and child processes too, so it becomes the variable that they all read. */
function takeAgentDir(words: string[]): string[] {
  const at = words.findIndex((word) => word === "--" || /^--agent-dir(=|$)/.test(word));
  if (at < 0 || words[at] === "--") return words;
  const length = words[at] === "--agent-dir" ? 2 : 1;
  process.env.PI_CODING_AGENT_DIR = resolvePath(parseArgs(words.slice(at, at + length)).agentDir ?? "");
  return words.toSpliced(at, length);
}
