import { countNewlines } from "../truncate.ts";
import type { Edit } from "../types.ts";
import type { Kept } from "./diff.ts";
import { withControlsOf } from "./encoding.ts";
import { hunkFinder, type Span } from "./hunks.ts";
import { nearestPassage } from "./nearest.ts";
import { commonEnds, loosened, type View, without } from "./text-view.ts";

const toLF = (text: string): string => text.replaceAll("\r\n", "\n");

/** Applies all the edits or throws. Each is matched against the original, and nothing outside a match changes. */
export function applyEdits(
  original: string,
  edits: Edit[],
  path: string,
  onMatch?: (range: [start: number, end: number], edit: Edit) => void,
): { text: string; kept: Kept[]; count: number } {
  const lf = without(original, /^\ufeff|\r(?=\n)/g);
  let loose: View | undefined;
  let findHunk: ReturnType<typeof hunkFinder> | undefined;

  function spansOf(edit: Edit, name: string): Span[] {
    const [wanted, text] = [toLF(edit.oldText), toLF(edit.newText)];
    if (edit.wholeLines) {
      findHunk ??= hunkFinder(lf.text, path);
      return findHunk({ ...edit, oldText: wanted, newText: text }, name);
    }
    if (wanted === "") throw new Error(`${name} is empty. Quote the text to replace, or use write for a whole file.`);
    const find = edit.replaceAll ? everyMatch : (within: string, part: string) => onlyMatch(within, part, name, path);
    const exact = find(lf.text, wanted);
    if (exact.length) return exact.map((start) => ({ start, end: start + wanted.length, text }));

    loose ??= loosened(lf.text);
    const { before, after } = loose;
    const similar = loosened(wanted).text;
    const places = find(loose.text, similar);
    if (!places.length)
      throw new Error(`${name} was not found in ${path}. Nothing was changed.${nearestPassage(lf.text, wanted)}`);
    return places.map((at) => {
      const [start, end] = [after(at), before(at + similar.length)];
      return { start, end, text: withControlsOf(lf.text.slice(start, end), text) };
    });
  }

  let count = 0;
  const replacements = edits.flatMap((edit, index) => {
    const name = edits.length > 1 ? `edits[${index}].oldText` : "oldText";
    const spans = spansOf(edit, name);
    if (onMatch) for (const { start, end } of spans) onMatch([lf.before(start), lf.before(end)], edit);
    count += edit.replaceAll ? spans.length : 1;
    return spans.map((span) => ({ name, ...span }));
  });

  replacements.sort((a, b) => a.start - b.start || a.end - b.end);
  let result = "";
  let copied = 0;
  const kept: Kept[] = [];
  const lastNewline = original.lastIndexOf("\n");
  let newline = -1;
  for (const [index, replacement] of replacements.entries()) {
    const previous = replacements[index - 1];
    if (previous && previous.end > replacement.start) {
      throw new Error(`${previous.name} and ${replacement.name} overlap in ${path}. Merge them into one edit.`);
    }
    // What the old and the new text share keeps its own line ends, however mixed.
    const { start, end, text } = replacement;
    const [head, tail] = commonEnds(lf.text.slice(start, end), text);
    const place = (offset: number): number => Math.max(lf.before(offset), original.startsWith("\ufeff") ? 1 : 0);
    const [from, to] = [place(start + head), place(end - tail)];
    const between = original.slice(copied, from);
    if (previous && between.includes("\n")) kept.push({ start: copied, end: from, shift: result.length - copied });
    // Searched once for each line, since a minified file may have all its matches on one.
    if (newline < to && newline < lastNewline) newline = to > lastNewline ? lastNewline : original.indexOf("\n", to);
    const lineEnd = original[newline - 1] === "\r" ? "\r\n" : "\n";
    result += between + withLineEnds(text.slice(head, text.length - tail), original.slice(from, to), lineEnd);
    copied = to;
  }
  result += original.slice(copied);
  if (result === original)
    throw new Error(`The edit changes nothing in ${path}: newText equals the text that is there.`);
  return { text: result, kept, count };
}

function everyMatch(text: string, wanted: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) places.push(at);
  return places;
}

/** Where the text occurs, if it does. Throws if there are several places. */
function onlyMatch(text: string, wanted: string, name: string, path: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0 && places.length < 6; at = text.indexOf(wanted, at + 1)) places.push(at);
  if (places.length < 2) return places;
  const lines = places.map((at, index) => (index < 5 ? countNewlines(text.slice(0, at)) + 1 : "…")).join(", ");
  throw new Error(
    `${name} occurs more than once in ${path} (lines ${lines}). Add the text around it to make it unique, or set replaceAll.`,
  );
}

/** Gives new lines the ends of the lines that they replace, and any further ones that of the line where they land. */
function withLineEnds(text: string, replaced: string, nearest: string): string {
  if (!text.includes("\n")) return text;
  const ends = replaced.match(/\r?\n/g) ?? [];
  let index = 0;
  return text.replaceAll("\n", () => ends[index++] ?? nearest);
}
