import { asTyped, isCommand } from "./values.ts";

/** A line of a shell or of a `.env` file. The name needs an underscore, since a key in base64 may end with `=`. */
const ASSIGNMENT = /^(?:(?:export|set)\s+|\$env:)?[A-Z][A-Z\d]*_[A-Z\d_]+\s*=\s*(?!=)(.+?);?$/;
const QUOTED = /^["'`“‘](.*)["'`”’]$/;

const unquoted = (text: string): string => (QUOTED.exec(text)?.[1] ?? text).trim();

/** The value to store for a key that was typed or pasted, alone or in its line. Errors never quote it. */
export function readPastedKey(pasted: string): string {
  const line = unquoted(pasted.replace(/\p{Cf}/gu, "").trim());
  const value = unquoted(ASSIGNMENT.exec(line)?.[1] ?? line);
  if (isCommand(value)) return value;
  const key = value.replace(/^Bearer\s+/i, "");
  if (/[^!-~]|["'`]/.test(key)) {
    throw new Error(
      "That is not a key: it holds a space, a quote or a character such as … or •. Nothing was saved. Paste the whole key, and nothing else.",
    );
  }
  return asTyped(key);
}
