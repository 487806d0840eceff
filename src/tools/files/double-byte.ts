// In Shift JIS, GBK and their like, a character's second byte may be an ASCII one such as `\` or `A`. Nothing tells such
// a file from Windows-1252 for certain, so an edit is refused if it would break a character in any that the file may be in.
import type { Edit } from "../types.ts";

const ENCODINGS = { shift_jis: "Shift JIS", gb18030: "GBK", big5: "Big5" };
/** A byte below this is a character of its own in all of them. */
const LOWEST_SECOND_BYTE = 0x30;
/** What a loose match takes for ASCII. */
const PUNCTUATION = /[‘’“”–—\u00a0]/g;

type Decoder = InstanceType<typeof TextDecoder>;
const decoders: Record<string, Decoder> = {};

function isValid(bytes: Uint8Array, encoding: string): boolean {
  try {
    decoders[encoding] ??= new TextDecoder(encoding, { fatal: true });
    decoders[encoding].decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** What an accent or a sign of Windows-1252 becomes in them: no character, or a single one that touches a Latin word. */
const MISREAD = /\ufffd|(?<=[a-z])[^\0-\x7f](?![^\0-\x7f])|(?<![^\0-\x7f])[^\0-\x7f](?=[a-z])/gi;
/** Fewer prove nothing. */
const LEAST_MISREAD = 3;

/** Whether a file may be in an encoding, perhaps with some damage. It is not if most of its characters are misread. */
function mayBeIn(file: Buffer, encoding: string): boolean {
  const text = new TextDecoder(encoding).decode(file);
  const misread = text.match(MISREAD)?.length ?? 0;
  return misread < LEAST_MISREAD || misread * 2 <= text.replace(/[\0-\x7f]+/g, "").length;
}

/** Throws if `before` is text in an encoding that the file may be in, and `after` is not. */
function refuseBroken(before: Buffer, after: Buffer, path: string, mayBe: (encoding: string) => boolean): void {
  const broken = Object.entries(ENCODINGS).find(([one]) => isValid(before, one) && !isValid(after, one) && mayBe(one));
  if (broken) throw brokenCharacter(path, broken[1]);
}

const brokenCharacter = (path: string, name: string): Error =>
  new Error(
    `${path} is not UTF-8. If it is ${name}, this edit would break a two-byte character. Nothing was changed. Quote whole words and keep their bytes as they are, or convert the file with iconv first.`,
  );

function refuseCut(bytes: Buffer, cut: number, path: string, mayBe: (encoding: string) => boolean): void {
  const isJoined = (at: number): boolean => (bytes[at] ?? 0) >= LOWEST_SECOND_BYTE;
  if (!isJoined(cut) || !bytes.subarray(Math.max(0, cut - 2), cut).some((byte) => byte >= 0x80)) return;
  let [from, to] = [cut, cut];
  while (isJoined(from - 1)) from--;
  while (isJoined(to)) to++;
  refuseBroken(bytes.subarray(from, to), bytes.subarray(from, cut), path, mayBe);
}

/** Throws for a match that starts or ends within a character, or took a part of one for a quote or a dash. */
export function matchChecker(bytes: Buffer, text: string, path: string): (range: [number, number], edit: Edit) => void {
  const count = (within: string): number => within.match(PUNCTUATION)?.length ?? 0;
  const verdicts: Record<string, boolean> = {};
  const mayBe = (encoding: string): boolean => (verdicts[encoding] ??= mayBeIn(bytes, encoding));
  return ([start, end], { oldText }) => {
    for (const cut of [start, end]) refuseCut(bytes, cut, path, mayBe);
    if (count(text.slice(start, end)) <= count(oldText)) return;
    const fitting = Object.entries(ENCODINGS).find(([one]) => mayBe(one) && isValid(bytes, one));
    if (fitting) throw brokenCharacter(path, fitting[1]);
  };
}

/** The same for a break within a match. An edit that brings characters of its own is taken to know the encoding. */
export function checkResult(before: Buffer, after: Buffer, edits: Edit[], path: string): void {
  const bringsMore = ({ oldText, newText }: Edit): boolean =>
    !!newText.match(/[^\0-\x7f]/g)?.some((character) => !oldText.includes(character));
  if (!edits.some(bringsMore)) refuseBroken(before, after, path, (one) => mayBeIn(before, one));
}
