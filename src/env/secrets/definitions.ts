// Files that define secrets as variables: `.env` and its like, and a shell's start-up files.
import { findUrlPasswords, type Span } from "./formats.ts";
import { isOrdinary, isReference, isSecretName, isSetting } from "./names.ts";

export interface Definition extends Span {
  name: string;
  /** What stands before the value, from its name on. */
  lead: string;
}

const SOURCE_CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|php|java|kt|cs|c|cpp|h|swift|exs?|sql|mdx?|rst|ya?ml)$/i;
const TEMPLATE = /[._-](?:example|sample|template|tmpl|tpl|dist|schema)\b[^\\/]*$/i;
const SHELL_FILE =
  /(?:^|[\\/])(?:\.(?:envrc|bashrc|bash_[a-z]+|z?profile|zshrc|zshenv|zlogin|kshrc|exports|secrets)\b[^\\/]*|\.(?:bashrc|zshrc|profile)\.d[\\/][^\\/]+|fish[\\/](?:conf\.d[\\/])?[^\\/]+\.fish)$/;

/** An ordinary value in such a file is not the secret, even after the same name. */
export const isSourceFile = (path: string): boolean => SOURCE_CODE.test(path) || TEMPLATE.test(path);

export const isEnvFile = (name: string): boolean =>
  /^\.env(?:rc)?(?![a-z])|\.env$|^\.(?:dev\.vars|flaskenv)$/i.test(name) &&
  (!SOURCE_CODE.test(name) || /^\.env.*\.ya?ml$/.test(name));

export const definesSecrets = (path: string): boolean =>
  SHELL_FILE.test(path) || isEnvFile(path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1));

export const isEnvTemplate = (path: string): boolean => definesSecrets(path) && TEMPLATE.test(path);

/** Also in a comment, where an old key is often kept. YAML's colon, and the space of fish and csh, count too. */
const NAME =
  /(?<![\w.$?&{/-])(?=[A-Za-z_])(?:([A-Za-z_][\w.-]*)[ \t]*=|(?<=^[ \t]*)([A-Za-z_][\w.-]*):(?= )|(?<=\b(?:set(?: +-[\w-]+)*|setenv) +)([A-Za-z_]\w*) )[ \t]*/gm;
const QUOTED = /^(?:"(?:\\[\s\S]|[^"\\])*"|'[^']*'|`[^`]*`)(?=[ \t]*(?:[#;\r\n]|$)| )/;

/** A value of several lines is a secret for each line, so that line numbers stay. */
export function linesOf(value: string, { name, lead, start }: Omit<Definition, "end">): Definition[] {
  return [...value.matchAll(/[^\r\n]+/g)]
    .filter(([line]) => !/^-----[A-Z ]+-----$/.test(line))
    .map(({ 0: line, index }) => ({
      name,
      lead: index ? "" : lead,
      start: start + index,
      end: start + index + line.length,
    }));
}

export function definitionsIn(path: string, text: string): Definition[] {
  const isShell = SHELL_FILE.test(path);
  const found: Definition[] = [];
  let passed = 0;
  for (const match of text.matchAll(NAME)) {
    const name = match[1] ?? match[2] ?? match[3] ?? "";
    if (match.index < passed || !isSecretName(name)) continue;
    let start = match.index + match[0].length;
    const rest = text.slice(start, start + 65_536);
    const quoted = QUOTED.exec(rest)?.[0];
    const bare = (isShell ? /^[^\0- ;]*/ : /^[^\r\n]*/).exec(rest)?.[0] ?? "";
    const isComment = bare.startsWith("#") && /[ \t]$/.test(match[0]);
    const value = quoted?.slice(1, -1) ?? (isComment ? "" : bare.replace(/[ \t]#.*/, "").replace(/[ \t]+$/, ""));
    const isComputed = rest[0] !== "'" && (isReference(value) || (isShell && /^[`(]/.test(rest)));
    if (isComputed || isSetting(value)) continue;
    if (quoted) start++;
    passed = start + value.length;
    found.push(...linesOf(value, { name, lead: text.slice(match.index, start), start }));
  }
  found.push(...urlPasswordsIn(text));
  // A template's values are there to be read, unless someone left a real one in it.
  return TEMPLATE.test(path) ? found.filter(({ start, end }) => !isOrdinary("", text.slice(start, end))) : found;
}

/** The lead is the whole definition up to the password, since source code is full of `postgres:postgres@`. */
export function urlPasswordsIn(text: string): Definition[] {
  return findUrlPasswords(text, true).map((span) => {
    const lead = /[^\0- ]*$/.exec(text.slice(Math.max(0, span.start - 200), span.start))?.[0] ?? "";
    return { ...span, name: "PASSWORD", lead };
  });
}
