// The texts by which a known value is recognised.
import { SAMPLE_LENGTH } from "../../util/string-search.ts";
import type { Definition } from "./definitions.ts";
import { isOrdinary, isPlaceholder } from "./names.ts";

/** A text to look for. Its first `lead` characters, such as `NAME=`, are not part of the secret. */
export interface Needle {
  text: string;
  lead: number;
}

/** Bytes are searched as Latin-1, so text outside ASCII has two forms. */
const formsOf = (spelled: string, lead: number): Needle[] =>
  [...new Set([spelled, Buffer.from(spelled).toString("latin1")])]
    .filter((text) => text.length >= SAMPLE_LENGTH)
    .map((text) => ({ text, lead }));

export const needlesForValue = (value: string): Needle[] =>
  [...new Set([value, JSON.stringify(value).slice(1, -1), ...inAddresses(value)])].flatMap((text) => formsOf(text, 0));

/** An ordinary value is masked only after its name: as its file has it, and as shells print it. */
export function needlesForDefinition({ name, lead }: Definition, value: string): Needle[] {
  // A further line with spaces in it is JSON or prose, most of which is no secret.
  if (!isOrdinary(name, value) && (lead || !value.includes(" "))) return needlesForValue(value);
  if (!lead) return [];
  const printed = lead.startsWith(name) ? [`${name}=`, `${name}="`, `${name}='`] : [];
  return [lead, ...printed].flatMap((before) => formsOf(before + value, before.length));
}

/** `DB_PASSWORD=postgres` gives nothing away, and scripts are full of it. */
export const isTelling = ({ text, lead }: Needle): boolean => !lead || !isPlaceholder(text.slice(lead));

const isWordAt = (text: string, at: number): boolean => /\w/.test(text[at] ?? "");

/** Whether a needle that stands from `at` to `end` counts. One with a lead must not be part of a longer word. */
export const isSecretAt = (text: string, at: number, end: number, lead: number, withOrdinary: boolean): boolean =>
  !lead || (withOrdinary && !isWordAt(text, at - 1) && !isWordAt(text, end));

function inAddresses(value: string): string[] {
  try {
    return [encodeURIComponent(value), decodeURIComponent(value)].filter((text) => text.length >= 8);
  } catch {
    // A stray percent sign: the value was not taken from an address.
    return value.includes("%") ? [value.replace(/[ -,/:-@[-^`{-}]/g, encodeURIComponent)] : [];
  }
}
