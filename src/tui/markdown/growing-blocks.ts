// A long block that grows at its end, read and laid out without going back over its start.
import type { MarkedToken, Token, Tokens } from "marked";
import { TAB } from "../text/width.ts";
import { wrapTextWithAnsi } from "../text/wrap.ts";
import { itemRow, markerOf, quoted, quoteRow } from "./blocks.ts";
import { inline } from "./inline.ts";
import { lex } from "./lex.ts";
import { table } from "./table.ts";
import type { Look } from "./theme.ts";

/** Takes the block's whole source so far. Gives its lines, or nothing once the source is more than that one block. */
export type Grow = (source: string) => string[] | undefined;

/** What holds some Markdown, which decides where blank lines go. */
export type Holder = "page" | "quote" | "item";
/** Starts a document for the inside of a quote or a list item. */
type Nest = (width: number, look: Look, holder: Holder) => { layOut(source: string): string[] };

/** So much of a paragraph's end stays open, for markup that has not been closed yet. */
const OPEN_CHARACTERS = 600;
/** Stands for the settled text, so that the rest is read as the middle of a line. */
const LEAD = "x";
/** Between a word and its space, or before a character of a script without spaces. */
const LAST_BREAK = /^.*\S(?=[ \n\u3000-\ud7ff])/s;

export function growerOf(
  { token, number }: { token: MarkedToken; number?: number },
  width: number,
  look: Look,
  finish: (line: string) => string,
  nest: Nest,
): Grow | undefined {
  if (token.raw.length < 2 * OPEN_CHARACTERS) return undefined;
  if (token.type === "paragraph") return growParagraph(width, look, finish);
  if (token.type === "table") return growTable(width, look, finish);
  if (token.type === "blockquote") {
    const rows = changedRows((line) => finish(quoteRow(line, look)));
    return growInside(0, /^ {0,3}> ?/, nest(width - 2, quoted(look), "quote"), rows);
  }
  const [lead, bullet] = /^( {0,3}\S+ {1,4})(?:\[[ xX]\] +)?(?=\S)/.exec(token.raw) ?? [];
  if (token.type !== "list_item" || !lead || !bullet) return undefined;
  const marker = markerOf(token, number, look);
  const rows = changedRows((line, row) => finish(itemRow(marker, line, row, look)));
  const indent = new RegExp(`^(?: {${bullet.length}}| *$)`);
  return growInside(lead.length, indent, nest(width - marker.length, look, "item"), rows);
}

/** Maps lines, and from then on only those that differ from the last time. */
function changedRows(map: (line: string, row: number) => string): (lines: string[]) => string[] {
  let before: { lines: string[]; mapped: string[] } = { lines: [], mapped: [] };
  return (lines) => {
    const mapped = lines.map((line, row) => (line === before.lines[row] && before.mapped[row]) || map(line, row));
    before = { lines, mapped };
    return mapped;
  };
}

/** Without its first `lead` characters and the `prefix` of each line, a quote or a list item is a document itself. */
function growInside(lead: number, prefix: RegExp, inside: ReturnType<Nest>, rows: (lines: string[]) => string[]): Grow {
  let [settled, offset] = ["", lead];
  return (source) => {
    const lines = source.slice(offset).split("\n");
    let open = "";
    for (const [index, line] of lines.entries()) {
      const isLast = index === lines.length - 1;
      const bare = (lead > 0 && offset === lead) || (isLast && !line);
      const skipped = bare ? 0 : prefix.exec(line)?.[0].length;
      // A link's definition reaches outside the block.
      if (skipped === undefined || /^[ >]*\[[^\]]+\]:/.test(line)) return undefined;
      open = line.slice(skipped);
      if (isLast) break;
      settled += `${open}\n`;
      offset += line.length + 1;
    }
    return rows(inside.layOut(settled + open));
  };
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
  const finished = changedRows(finish);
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
    return finished(lines);
  };
}
