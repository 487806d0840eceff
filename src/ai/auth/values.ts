// Keys and header values in models.json and auth.json: a literal, text with `$VARIABLE` in it, or `!command`.
import { runProgram } from "../../disk/programs.ts";
import type { Variables } from "./types.ts";

const REFERENCE = /\$(?:([$!])|\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;
const COMMAND_TIMEOUT_MS = 30_000;

export const isCommand = (value: string): boolean => value.startsWith("!");

/** Text that `resolveValue` gives back as it is. */
export const asLiteral = (text: string): string => text.replaceAll("$", "$$$$").replace(/^!/, "$$!");

/** A key as the user typed it. A `$` in the middle of one is only a character, unless it opens `${NAME}`. */
export const asTyped = (text: string): string => (/^[$!]|\$\{/.test(text) ? text : asLiteral(text));

export function variablesIn(value: string): string[] {
  if (isCommand(value) || !value.includes("$")) return [];
  return [...value.matchAll(REFERENCE)].flatMap((match) => match[2] ?? match[3] ?? []);
}

export function missingVariable(value: string, env: Variables): string | undefined {
  return variablesIn(value).find((name) => !env[name]);
}

export function interpolate(value: string, env: Variables): string {
  return value.replace(REFERENCE, (_, escaped, braced, bare) => escaped ?? env[braced ?? bare] ?? "");
}

/** `what` names the value in errors, which never quote it: it may hold a secret. */
export async function resolveValue(value: string, env: Variables, what: string): Promise<string> {
  if (isCommand(value)) return runCommand(value.slice(1), env, what);
  const missing = missingVariable(value, env);
  if (missing) throw new Error(`${what} needs the variable ${missing}, which is not set.`);
  return interpolate(value, env).trim();
}

async function runCommand(command: string, env: Variables, what: string): Promise<string> {
  const failure = (cause: string): Error =>
    new Error(`${what} comes from a command, which ${cause}. Run the command yourself to see why.`);
  const printed = await runProgram([command], { env, shell: true, timeout: COMMAND_TIMEOUT_MS }).catch((error) => {
    throw failure(error.killed ? "took too long" : `exited with code ${error.code}`);
  });
  if (!printed) throw failure("printed nothing");
  return printed;
}
