import { printable } from "../../util/text.ts";
import { truncateLine } from "../truncate.ts";

/** Lines of the wanted text that are compared: one for each bit of a byte. */
const PROBES = 8;
const SHOWN_LINES = 30;
/** Characters before the likest part of a long line. */
const SHOWN_BEFORE = 150;

const pairAt = (line: string, at: number): number =>
  ((line.charCodeAt(at) & 0xff) << 8) | (line.charCodeAt(at + 1) & 0xff);
const comparable = (line: string): string => ` ${line.trim().slice(0, 300)} `;

/** The passage most like the wanted text, by the pairs of characters that their lines share, as part of an error. */
export function nearestPassage(text: string, wanted: string): string {
  if (text === "") return " The file is empty.";
  const wantedLines = wanted.replace(/^\n+/, "").trimEnd().split("\n");
  const lines = text.split("\n");
  const { best, column } =
    wantedLines.length > 1 ? { best: nearestLines(lines, wantedLines), column: 0 } : nearestPart(lines, wanted);
  const passage = lines.slice(best, best + Math.min(wantedLines.length, SHOWN_LINES));
  const onlyIndentation = passage.every((line, index) => line.trim() === wantedLines[index]?.trim());
  const fromColumn = (line: string): string =>
    column > SHOWN_BEFORE ? `... ${line.slice(column - SHOWN_BEFORE).toWellFormed()}` : line;
  const shown = printable(passage.map((line) => truncateLine(fromColumn(line)).text).join("\n"));
  return ` The nearest passage is at line ${best + 1}${onlyIndentation ? " and differs in indentation" : ""}:\n${shown}`;
}

/** A text of one line may be any part of a longer one, so a window of its length slides along each. */
function nearestPart(lines: string[], wanted: string): { best: number; column: number } {
  const probe = comparable(wanted);
  const width = probe.length - 1;
  // How many more of each pair the window could match.
  const lacking = new Int16Array(1 << 16);
  function change(line: string, at: number, by: number): number {
    const pair = pairAt(line, at);
    lacking[pair] = (lacking[pair] ?? 0) + by;
    return lacking[pair];
  }
  for (let at = 0; at < width; at++) change(probe, at, 1);
  let found = { best: 0, column: 0, score: 0 };
  for (const [best, whole] of lines.entries()) {
    const line = ` ${whole.trim()} `;
    const pairs = line.length - 1;
    // Less than one pair, so that it only decides a tie, for the shorter line.
    const brevity = 1 / line.length;
    for (let at = 0, shared = 0; at < pairs; at++) {
      if (at >= width && change(line, at - width, 1) > 0) shared--;
      if (change(line, at, -1) >= 0) shared++;
      if (shared + brevity > found.score) found = { best, column: at - width, score: shared + brevity };
    }
    for (let at = Math.max(0, pairs - width); at < pairs; at++) change(line, at, 1);
  }
  return found;
}

function nearestLines(lines: string[], wantedLines: string[]): number {
  const probes = wantedLines.slice(0, PROBES).map(comparable);
  const probesWithPair = new Uint8Array(1 << 16);
  for (const [index, probe] of probes.entries()) {
    for (let at = 0; at < probe.length - 1; at++) {
      const pair = pairAt(probe, at);
      probesWithPair[pair] = (probesWithPair[pair] ?? 0) | (1 << index);
    }
  }

  const scores = new Float32Array(lines.length);
  const shared = new Uint16Array(PROBES);
  for (const [number, whole] of lines.entries()) {
    const line = comparable(whole);
    shared.fill(0);
    for (let at = 0; at < line.length - 1; at++) {
      for (let bits = probesWithPair[pairAt(line, at)] ?? 0, index = 0; bits; bits >>= 1, index++) {
        shared[index] = (shared[index] ?? 0) + (bits & 1);
      }
    }
    for (const [index, probe] of probes.entries()) {
      const likeness = Math.min(shared[index] ?? 0, probe.length - 1) / Math.max(line.length, probe.length);
      const vote = (line === probe ? 1.5 : likeness) * Math.sqrt(probe.length);
      if (index <= number) scores[number - index] = (scores[number - index] ?? 0) + vote;
    }
  }

  return scores.indexOf(scores.reduce((a, b) => Math.max(a, b)));
}
