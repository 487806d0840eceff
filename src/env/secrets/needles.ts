// The texts by which a known value is recognised.
import { SAMPLE_LENGTH } from "../../util/string-search.ts";
import type { Definition } from "./definitions.ts";
import { isOrdinary, isPlaceholder } from "./names.ts";
import { spellingsOf } from "./spellings.ts";

/** A text to look for. Its first `lead` characters, such as `NAME=`, are not part of the secret. */
export interface Needle {
  text: string;
  lead: number;
}

/** Bytes are searched as Latin-1, so text outside ASCII has two forms. */
function needlesFor(spellings: Iterable<string>, lead: number): Needle[] {
  const needles: Needle[] = [];
  for (const spelled of spellings) {
    const forms = /[^\0-\x7f]/.test(spelled) ? [spelled, Buffer.from(spelled).toString("latin1")] : [spelled];
    for (const text of forms) if (text.length >= SAMPLE_LENGTH) needles.push({ text, lead });
  }
  return needles;
}

export const needlesForValue = (value: string): Needle[] => needlesFor(spellingsOf(value), 0);

/** An ordinary value is masked only after its name: as its file has it, and as shells print it. */
export function needlesForDefinition({ name, lead }: Definition, value: string): Needle[] {
  // A further line with spaces in it is JSON or prose, most of which is no secret.
  if (!isOrdinary(name, value) && (lead || !value.includes(" "))) return needlesForValue(value);
  if (!lead) return [];
  const printed = lead.startsWith(name) ? [`${name}=`, `${name}="`, `${name}='`] : [];
  return [lead, ...printed].flatMap((before) => needlesFor([before + value], before.length));
}

/** `DB_PASSWORD=postgres` gives nothing away, and scripts are full of it. */
export const isTelling = ({ text, lead }: Needle): boolean => !lead || !isPlaceholder(text.slice(lead));

const isWordAt = (text: string, at: number): boolean => /\w/.test(text[at] ?? "");

/** Whether a needle that stands from `at` to `end` counts. One with a lead must not be part of a longer word. */
export const isSecretAt = (text: string, at: number, end: number, lead: number, withOrdinary: boolean): boolean =>
  !lead || (withOrdinary && !isWordAt(text, at - 1) && !isWordAt(text, end));
