// Most commands only look, and need neither a checkpoint nor the network. Whatever is not plainly one of them gets both.
import { existsSync } from "node:fs";
import type { ExecOptions } from "../environment.ts";

const QUOTED = /\\.|'[^']*'|"(?:[^"\\$`]|\\.)*"/g;
const NO_FILE = /(?<=\s)(2>&1|2?> ?\/dev\/null)(?=[\s|;&]|$)/g;
/** No redirection, expansion, comment or group. */
const PLAIN = /^[\w\s./*=:,~@%^+|;&-]+$/;
const LOOKS =
  /^(ls|cat|head|tail|nl|wc|cut|pwd|cd|which|echo|true|grep|rg|find|git (status|log|diff|show|blame|ls-files))( |$)/;
/** A sed script can write and run programs, so only one that prints numbered lines counts, with no further option. */
const LINE_NUMBERS = /^('(?:[\d,$]+p;?)+'|"(?:[\d,]+p;?)+")$/;
const PRINTS_LINES = /^sed -n [\d,]+p( [\w./@+][\w./@+-]*)*$/;
/** The options by which one of those programs writes, or runs another. */
const ACTS = /(^|\s)(-(delete|exec|ok|fprint|fls)|--(out|pre|hostname-bin|ext-diff))/;
/** A file may be named like such an option. */
const GLOB_AS_OPTION = /^(find|rg|git)( .*)? (-\S*|%*)\*/;
const SYSTEM_FOLDER = /^(\/usr)?\/s?bin$/;

const bareOf = (command: string): string =>
  command.replace(QUOTED, (quoted) => (LINE_NUMBERS.test(quoted) ? "1p" : "%")).replace(NO_FILE, "");
const partsOf = (bare: string): string[] => bare.split(/[|;&\n]+/).map((part) => part.trim());

export function onlyReads(command: string): boolean {
  const bare = bareOf(command);
  if (!PLAIN.test(bare) || ACTS.test(command.replace(/['"\\]/g, ""))) return false;
  return partsOf(bare).every((part) => (LOOKS.test(part) && !GLOB_AS_OPTION.test(part)) || PRINTS_LINES.test(part));
}

/**
 * Only the system's own programs are known not to connect. Elsewhere on the PATH, `rg` may be a shim that downloads it.
 * Git may fetch what a partial clone lacks, and a function or a shell's start-up file may do anything.
 */
export function makesNoConnection(command: string, { env, shell }: Pick<ExecOptions, "env" | "shell"> = {}): boolean {
  if (shell || !onlyReads(command)) return false;
  const variable = (name: string): string | undefined => env?.[name] ?? process.env[name];
  const others = (variable("PATH") ?? "").split(":").filter((folder) => !SYSTEM_FOLDER.test(folder));
  if (variable("BASH_ENV") || others.some((folder) => !folder.startsWith("/"))) return false;
  const isReplaced = (name: string): unknown =>
    variable(`BASH_FUNC_${name}%%`) || others.some((folder) => existsSync(`${folder}/${name}`));
  const programs = partsOf(bareOf(command)).map((part) => part.split(" ")[0] as string);
  return !programs.some((name) => name === "git" || isReplaced(name));
}
