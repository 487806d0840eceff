import type { Environment } from "../environment.ts";
import { filesNamedIn, maskedExec } from "./commands.ts";
import { type FileSecrets, restored, withMaskedFiles } from "./files.ts";
import { SecretFinder } from "./finder.ts";
import type { KnownSecrets } from "./known.ts";
import { firstMask, maskData, STANDS_FOR_A_SECRET } from "./mask.ts";

/** Keeps a session's secrets from its model and its log. */
export interface Secrets {
  /** A copy of a text or of JSON data with secrets masked, or the same value if it holds none. `path` is the file that it shows. */
  mask<Value>(value: Value, path?: string): Value;
  /** The same for an export: also with masking off, and also for what the user or the model wrote. */
  maskForExport<Value>(value: Value): Value;
  /** Masks the `<file name="…">` blocks of a prompt. What the user typed is meant for the model, and stays. */
  maskAttachments(prompt: string): string;
  /** A value that is to be masked wherever it stands. */
  add(value: string): void;
  /** Those of the variables that would be masked if they were in the environment. */
  addVariables(variables: Record<string, string>): void;
  /** Learns from the files of secrets that a command of the user's names. Call it first, since the command may move them. */
  watchCommand(command: string, cwd: string): void;
  /** Throws if a call's arguments hold a mask, which the tool would store or send in place of the value. */
  refuseMasks(input: unknown): void;
  /** For everything in the session: commands' output is masked, and no mask is stored. Files read as they are. */
  wrap(environment: Environment): Environment;
  /** For the model's tools: files read with masks too. */
  maskFiles(environment: Environment): Environment;
}

export interface SecretsHost {
  /** Asked before each search. */
  known(): KnownSecrets;
  isOn(): boolean;
  /** Whether the tools' files may be other than this machine's. */
  isElsewhere?: boolean;
}

export function sessionSecrets({ known, isOn, isElsewhere = false }: SecretsHost): Secrets {
  const finder = new SecretFinder(known);
  const files: FileSecrets = { finder, shown: new Map(), isOn };
  function maskWith<Value>(one: SecretFinder, value: Value, path?: string): Value {
    one.refresh();
    // A result holds its text twice: for the model, and for programs.
    const done = new Map<string, string>();
    return maskData(
      value,
      (text) => done.get(text) ?? (done.set(text, one.mask(text, path, true)).get(text) as string),
    );
  }
  return {
    mask: (value, path) => (isOn() ? maskWith(finder, value, path) : value),
    maskForExport: (value) => maskWith(new SecretFinder(known), value),
    maskAttachments(prompt) {
      if (!isOn() || !prompt.includes('<file name="')) return prompt;
      finder.refresh();
      const blocks = splitAttachments(prompt);
      for (const { path, text } of blocks) if (path) finder.learnFile(path, Buffer.from(text));
      return blocks.map(({ path, text }) => (path ? finder.mask(text, path) : text)).join("");
    },
    add: (value) => known().addValue(value),
    addVariables: (variables) => known().addEnvironment(variables),
    watchCommand(command, cwd) {
      if (!isElsewhere) for (const path of filesNamedIn(command, cwd)) finder.watch(path);
      if (isOn()) finder.refresh();
    },
    refuseMasks(input) {
      const mask = isOn() && firstMask(JSON.stringify(input) ?? "");
      if (mask) throw new Error(`The call was not made. ${mask} ${STANDS_FOR_A_SECRET}. Use its variable or its file.`);
    },
    wrap(inner) {
      const exec = maskedExec(inner, finder, isElsewhere);
      return {
        ...inner,
        exec: (command, options) => (isOn() ? exec(command, options) : inner.exec(command, options)),
        writeFile: async (path, content) => inner.writeFile(path, await restored(inner, files, path, content)),
      };
    },
    maskFiles: (inner) => withMaskedFiles(inner, files),
  };
}

/** A file's own text may hold these tags, so a block lasts until the next, and the last to the last closing tag. */
function splitAttachments(prompt: string): { path?: string; text: string }[] {
  return prompt.split(/(?=<file name="(?:(?!<file name=")[^\n])+?">\n)/).flatMap((part, index, all) => {
    const [opening, path] = /^<file name="([^\n]+?)">\n/.exec(part) ?? [];
    if (!opening) return { text: part };
    const closing = index === all.length - 1 ? part.lastIndexOf("\n</file>") : -1;
    const end = closing < 0 ? part.length : Math.max(opening.length, closing);
    return [{ text: opening }, { path, text: part.slice(opening.length, end) }, { text: part.slice(end) }];
  });
}
