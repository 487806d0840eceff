// The programs and paths that a command or its output names.
import { isWithin } from "../../disk/folders.ts";
import { resolvePath } from "../../disk/paths.ts";
import { realOf } from "../links.ts";

const WORD = /[^\s'"‘’`:;,|&<>()=[\]]+/g;
const QUOTED = /["'‘`]([~./][^"'’`\n]* [^"'’`\n]*)["'’`]/g;
const MAX_WORDS = 200;
/** A longer word is data, such as Base64, and following it as a path would take a look at each of its parts. */
const MAX_PATH = 1024;

const SHELL_WORD = /(?:\\.|"[^"]*"|'[^']*'|[^\s"'\\;|&<>()=]+)+/g;
const SEPARATOR = /[ '"`:;,|&<>()=[\]]/g;
const PRIVATE_USE = 0xf0000;
const MAX_TRIES = 20;

/** Makes one word of a path, by moving its spaces and punctuation to characters that no text has. `wordsOf` reverses it. */
const joined = (path: string): string =>
  path.replace(SEPARATOR, (sign) => String.fromCodePoint(PRIVATE_USE + sign.charCodeAt(0)));
const restored = (word: string): string =>
  word.replace(/[\u{f0000}-\u{f007f}]/gu, (sign) => String.fromCharCode((sign.codePointAt(0) ?? 0) - PRIVATE_USE));

/** However the shell quotes or escapes them. A quoted script that only starts with a path is left as it is. */
const joinQuotedPaths = (command: string): string =>
  command.replace(SHELL_WORD, (word) => {
    const text = word.replace(/\\(.)|"([^"]*)"|'([^']*)'/g, "$1$2$3");
    return /^([~./]|\$\{?HOME)/.test(text) && !/[;|\n]|&&|\$\(|[ :][~/]/.test(text) ? joined(text) : word;
  });

/** The words of a line of output. Programs seldom quote a path, so it goes on over spaces as far as `isKnown` says. */
export function wordsInOutput(line: string, isKnown: (path: string) => boolean): string[] {
  let text = line.replaceAll("'\\''", "'");
  const starts = Array.from(text.matchAll(/(?<![\w.~/-])(~|\.\.)?\//g), ({ index }) => index).slice(-MAX_TRIES);
  for (const start of starts.reverse()) {
    const rest = text.slice(start, start + MAX_PATH);
    const first = rest.search(SEPARATOR);
    if (first < 0) continue;
    const ends = Array.from(rest.matchAll(/[\s/:,'"’`)]|\.?$/g), ({ index }) => index).filter((end) => end > first);
    const end = ends.slice(0, MAX_TRIES).findLast((at) => isKnown(restored(rest.slice(0, at))));
    if (end) text = text.slice(0, start) + joined(rest.slice(0, end)) + text.slice(start + end);
  }
  return wordsOf(text);
}

export const programsIn = (command: string): string[] =>
  Array.from(
    command.matchAll(/(?:^|[;&|(\n])[ \t]*(?:\w+=\S{0,1024} +|timeout +\w+ +|\.\/)*([\w-]+)/g),
    ([, name = ""]) => name,
  );

export function wordsOf(text: string): string[] {
  const plain = text.replace(/\$\{?HOME\}?/g, "~").replace(/\bfile:\/\/|\b[a-z]{2,8}:\/\/[^\s'"]*/g, " ");
  const spaced = Array.from(plain.matchAll(QUOTED), ([, path = ""]) => path);
  // A sentence may end with a path.
  const words =
    plain
      .replace(QUOTED, " ")
      .replace(/(?<=\w)\.(?=\s|$)/g, "")
      .match(WORD) ?? [];
  return [...spaced, ...words]
    .filter((word) => word.length <= MAX_PATH)
    .slice(-MAX_WORDS)
    .map(restored);
}

export const isPath = (word: string): boolean => /[/~]|^\./.test(word) && !/^(\/usr)?\/(s?bin|dev|proc)\//.test(word);

const HERE_DOCUMENT = /<<-?[ \t]*["'\\]?([\w.-]+)["']?/;

/** `<<` is also an operator, so it starts a here-document only where a later line ends one. */
function withoutHereDocuments(command: string): string {
  const lines = command.split("\n").map((line) => line.trim());
  const lastPlaces = new Map(lines.map((line, index) => [line, index]));
  const kept: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const [opening = "", mark] = HERE_DOCUMENT.exec(line) ?? [];
    const isOpening = mark !== undefined && (lastPlaces.get(mark) ?? 0) > index;
    kept.push(isOpening ? line.replace(opening, "") : line);
    if (isOpening) index = lines.indexOf(mark, index + 1);
  }
  return kept.join("\n");
}

const REDIRECTION = /\d?>+\s*("[^"]*"|\S+)/g;

/** The words that one simple command writes to, as far as its form tells. */
function writtenBy(step: string): string[] {
  const redirected = Array.from(step.matchAll(REDIRECTION), ([, target = ""]) => wordsOf(target)).flat();
  const [program, ...words] = wordsOf(step.replace(REDIRECTION, " ").replace(/<+\s*\S+/g, " "));
  const operands = words.filter((word) => !word.startsWith("-"));
  const hasFlag = (flag: RegExp): boolean => words.some((word) => flag.test(word));
  if (program === "tee") return [...redirected, ...operands];
  const writesLast =
    program === "sed" ? hasFlag(/^-(\w*|-)i/) : /^(cp|mv)$/.test(program ?? "") && !hasFlag(/^-(\w*|-)t/);
  return writesLast ? [...redirected, ...operands.slice(-1)] : redirected;
}

interface Mention {
  path: string;
  isWritten: boolean;
}

/** The paths that a command names, and the folders that it works in. The text of a here-document is not read. */
export function mentionsIn(command: string, cwd: string): { mentions: Mention[]; folders: string[] } {
  const [mentions, folders]: [Mention[], string[]] = [[], [cwd]];
  for (const step of joinQuotedPaths(withoutHereDocuments(command)).split(/&&|\|\||[;|\n(]/)) {
    const words = wordsOf(step);
    const at = folders[0] ?? cwd;
    if (words[0] === "cd") folders.unshift(resolvePath(words[1] ?? "~", at).slice(0, MAX_PATH));
    const written = writtenBy(step);
    const leadsOut = (word: string): boolean => !isWithin(realOf(resolvePath(word, at)), realOf(at));
    for (const word of words) {
      if (mentions.length >= MAX_WORDS) break;
      const isWritten = written.includes(word);
      if (/^[~/]|\.\./.test(word) ? isPath(word) : isWritten && leadsOut(word))
        mentions.push({ path: realOf(resolvePath(word, at)), isWritten });
    }
  }
  return { mentions, folders };
}
