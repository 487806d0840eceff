// A server may echo what it was given, in a result or in its last words.
import type { Surroundings } from "./types.ts";

export type NamedValue = [name: string, value: string];

/** The values of `--name=value`, `NAME=value` and `--name value`. */
export function namedArguments(args: string[]): NamedValue[] {
  return args.flatMap((word, index): NamedValue[] => {
    const [, name, value] = /^-*([\w.-]+)=(.+)$/s.exec(word) ?? [];
    if (name && value) return [[name, value]];
    const next = args[index + 1];
    return word.startsWith("--") && next && !next.startsWith("-") ? [[word.slice(2), next]] : [];
  });
}

export function maskGiven({ sandbox }: Surroundings, given: NamedValue[]): void {
  for (const [name, value] of given) sandbox?.maskVariables({ [name]: value.replace(/^(Bearer|Basic|Token) +/i, "") });
}
