// A long paragraph or table that grows at its end, read and laid out without going back over its start.
import type { MarkedToken, Token, Tokens } from "marked";
import { TAB } from "../text/width.ts";
import { wrapTextWithAnsi } from "../text/wrap.ts";
import { inline } from "./inline.ts";
import { lex } from "./lex.ts";
import { table } from "./table.ts";
import type { Look } from "./theme.ts";

/** Takes the block's whole source so far. Gives its lines, or nothing once the source is more than that one block. */
export type Grow = (source: string) => string[] | undefined;

/** So much of a paragraph's end stays open, for markup that has not been closed yet. */
const OPEN_CHARACTERS = 600;
/** Stands for the settled text, so that the rest is read as the middle of a line. */
const LEAD = "x";
/** Between a word and its space, or before a character of a script without spaces. */
const LAST_BREAK = /^.*\S(?=[ \n\u3000-\ud7ff])/s;

export function growerOf(
  token: MarkedToken,
  width: number,
  look: Look,
  finish: (line: string) => string,
): Grow | undefined {
  if (token.raw.length < 2 * OPEN_CHARACTERS) return undefined;
  if (token.type === "paragraph") return growParagraph(width, look, finish);
  return token.type === "table" ? growTable(width, look, finish) : undefined;
}

function onlyBlock(source: string): MarkedToken | undefined {
  const blocks = lex(source).filter(({ type }) => type !== "space");
  return blocks.length === 1 ? blocks[0] : undefined;
}

/** The last place before `limit` that lies in plain text, outside all markup; 0 if there is none. */
function lastBreak(tokens: Token[], source: string, limit: number): number {
  let [at, found] = [0, 0];
  for (const { type, raw } of tokens) {
    if (at >= limit || !source.startsWith(raw, at)) break;
    const head = type === "text" && LAST_BREAK.exec(raw.slice(0, limit - at))?.[0];
    if (head) found = at + head.length;
    at += raw.length;
  }
  return found;
}

function growParagraph(width: number, look: Look, finish: (line: string) => string): Grow {
  const settled: string[] = [];
  let offset = 0;
  /** The last row of the settled text, which the rest goes on filling. */
  let unfilled = "";
  return (source) => {
    const lead = offset ? LEAD : "";
    const rest = lead + source.slice(offset);
    const token = onlyBlock(rest);
    if (token?.type !== "paragraph") return undefined;
    const rowsOf = (tokens?: Token[]): string[] =>
      wrapTextWithAnsi(unfilled + look.prose(inline(tokens, look).slice(lead.length)).replaceAll("\t", TAB), width);
    const lines = settled.concat(rowsOf(token.tokens).map(finish));
    const cut = rest.length > 2 * OPEN_CHARACTERS ? lastBreak(token.tokens, rest, rest.length - OPEN_CHARACTERS) : 0;
    const head = cut > lead.length ? onlyBlock(rest.slice(0, cut)) : undefined;
    if (head?.type === "paragraph") {
      const rows = rowsOf(head.tokens);
      unfilled = rows.pop() ?? "";
      for (const row of rows) settled.push(finish(row));
      offset += cut - lead.length;
    }
    return lines;
  };
}

function growTable(width: number, look: Look, finish: (line: string) => string): Grow {
  const settled: Tokens.TableCell[][] = [];
  let [head, offset] = ["", 0];
  let before: { lines: string[]; finished: string[] } = { lines: [], finished: [] };
  return (source) => {
    head ||= /^.*\n.*\n/.exec(source)?.[0] ?? "";
    offset ||= head.length;
    const token = onlyBlock(head + source.slice(offset));
    if (token?.type !== "table") return undefined;
    const lines = table({ ...token, rows: settled.concat(token.rows) }, width, look);
    // A row is one line. The last stays open, since it may be half written.
    for (const row of token.rows.slice(0, -1)) {
      settled.push(row);
      offset = source.indexOf("\n", offset) + 1;
    }
    const finished = lines.map((line, row) => (line === before.lines[row] && before.finished[row]) || finish(line));
    before = { lines, finished };
    return finished;
  };
}
