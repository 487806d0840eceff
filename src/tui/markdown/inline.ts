import type { MarkedToken, Token } from "marked";
import { getCapabilities } from "../terminal/capabilities.ts";
import { hyperlink } from "../text/ansi.ts";
import type { Look } from "./theme.ts";

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  "#39": "'",
  nbsp: "\u00a0",
};

function link(label: string, text: string, href: string, { theme }: Look): string {
  const styled = theme.link(theme.underline(label || href));
  const target = theme.resolveLink ? theme.resolveLink(href) : /^(https?|mailto|file):/i.test(href) ? href : undefined;
  const clickable = target && getCapabilities().hyperlinks;
  const evident = !text || href === text || href === `mailto:${text}` || href === `http://${text}`;
  const address = evident || (clickable && !theme.showLinkUrls) ? "" : theme.linkUrl(` (${href})`);
  return (clickable ? hyperlink(styled, target) : styled) + address;
}

function span(token: MarkedToken, look: Look): string {
  const { theme } = look;
  switch (token.type) {
    case "strong":
      return theme.bold(inline(token.tokens, look));
    case "em":
      return theme.italic(inline(token.tokens, look));
    case "del":
      // Single tildes mostly mean "about" or a home folder.
      return token.raw.startsWith("~~")
        ? theme.strikethrough(inline(token.tokens, look))
        : `~${inline(token.tokens, look)}~`;
    case "codespan":
      return theme.code(token.text);
    case "link":
    case "image":
      return link(inline(token.tokens, look), token.text, token.href, look);
    case "br":
      return "\n";
    case "checkbox":
      return "";
    case "escape":
      return look.options.preserveBackslashEscapes ? token.raw : token.text;
    case "text":
      return token.tokens
        ? inline(token.tokens, look)
        : token.raw.replace(/&(#?\w+);/g, (raw, name) => (Object.hasOwn(ENTITIES, name) && ENTITIES[name]) || raw);
    default:
      return /^<br ?\/?>$/i.test(token.raw) ? "\n" : token.raw;
  }
}

export function inline(tokens: Token[] | undefined, look: Look): string {
  return (tokens ?? []).map((token) => span(token as MarkedToken, look)).join("");
}
