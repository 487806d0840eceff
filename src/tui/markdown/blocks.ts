import type { MarkedToken, Token, Tokens } from "marked";
import { spaces, TAB, visibleWidth } from "../text/width.ts";
import { wrapTextWithAnsi } from "../text/wrap.ts";
import { inline } from "./inline.ts";
import { table } from "./table.ts";
import type { Look } from "./theme.ts";

export const languageOf = (token: Tokens.Code): string => /^\S*/.exec(token.lang ?? "")?.[0] ?? "";

export function highlighter(language: string, { theme }: Look): (code: string) => string[] {
  return (code) =>
    theme.highlightCode?.(code, language || undefined) ?? code.split("\n").map((line) => theme.codeBlock(line));
}

/** Nothing stands to the left of code, so that it can be copied as it is. */
export function codeRows(lines: string[], width: number, { theme }: Look): string[] {
  const indent = theme.codeBlockIndent ?? "  ";
  const room = width - visibleWidth(indent);
  return lines.flatMap((line) => wrapTextWithAnsi(line.replaceAll("\t", TAB), room).map((row) => indent + row));
}

export function codeEdges(language: string, width: number, { theme }: Look): [string, string] {
  return [theme.codeBlockBorder(`╭─ ${language}`.slice(0, width).trimEnd()), theme.codeBlockBorder("╰─")];
}

/** `number` is the item's place in a numbered list. */
export function markerOf(item: Tokens.ListItem, number: number | undefined, look: Look): string {
  const written = look.options.preserveOrderedListMarkers ? /\d+[.)]/.exec(item.raw)?.[0] : undefined;
  const box = item.task ? (item.checked ? " [x]" : " [ ]") : "";
  return `${number === undefined ? "•" : (written ?? `${number}.`)}${box} `;
}

export const itemRow = (marker: string, line: string, row: number, { theme }: Look): string =>
  row === 0 ? theme.listBullet(marker) + line : line && spaces(marker.length) + line;

export function listItem(item: Tokens.ListItem, number: number | undefined, width: number, look: Look): string[] {
  const marker = markerOf(item, number, look);
  const lines = blocks(item.tokens, width - marker.length, look, true);
  return (lines.length > 0 ? lines : [""]).map((line, row) => itemRow(marker, line, row, look));
}

export const quoted = (look: Look): Look => ({ ...look, prose: (text) => look.theme.quote(look.theme.italic(text)) });
export const quoteRow = (line: string, { theme }: Look): string => theme.quoteBorder("│ ") + line;

export function block(token: MarkedToken, width: number, look: Look): string[] {
  const { theme } = look;
  const wrap = (text: string): string[] => wrapTextWithAnsi(text.replaceAll("\t", TAB), width);
  switch (token.type) {
    case "heading": {
      const text = theme.bold(inline(token.tokens, look));
      if (token.depth >= 4) return wrap(look.prose(text));
      return wrap(theme.heading(token.depth === 1 ? theme.underline(text) : text));
    }
    case "paragraph":
    case "text":
      return wrap(look.prose(token.tokens ? inline(token.tokens, look) : token.text));
    case "code": {
      const [top, bottom] = codeEdges(languageOf(token), width, look);
      return [top, ...codeRows(highlighter(languageOf(token), look)(token.text), width, look), bottom];
    }
    case "list":
      return token.items.flatMap((item, index) =>
        listItem(item, token.ordered ? Number(token.start) + index : undefined, width, look),
      );
    case "blockquote":
      return blocks(token.tokens, width - 2, quoted(look)).map((line) => quoteRow(line, look));
    case "table":
      return table(token, width, look);
    case "hr":
      return [theme.hr("─".repeat(Math.max(1, width)))];
    case "space":
    case "def":
    case "checkbox":
      return [];
    default:
      return wrap(look.prose(token.raw.trimEnd()));
  }
}

/** Blocks stand a blank line apart; in a `tight` list item, only where the source has one. */
function blocks(tokens: Token[], width: number, look: Look, tight = false): string[] {
  let started = false;
  return tokens.flatMap((token, index) => {
    const lines = block(token as MarkedToken, Math.max(1, width), look);
    const gap = started && lines.length > 0 && (!tight || tokens[index - 1]?.type === "space");
    started ||= lines.length > 0;
    return gap ? ["", ...lines] : lines;
  });
}
