import { Marked, Renderer } from "marked";
import { code } from "../code.ts";
import { escapeHtml, Html, html } from "../html.ts";

/** Longer texts stay plain: on some inputs Markdown takes quadratic time. */
const LONGEST_STYLED = 50_000;
const MOST_MARKS = 1_000;

const link = (href: string, label: Html): string =>
  (/^(https?:\/\/|mailto:)/i.test(href) ? html`<a href="${href}" target="_blank" rel="noreferrer">${label}</a>` : label)
    .markup;

/** HTML in the text is shown as text, and an image becomes a link, so opening the page fetches nothing. */
const parser = new Marked({
  breaks: true,
  // Without these two, marked passes on unescaped the text that follows a tag such as <code>.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    html: (token) => escapeHtml(token.text),
    code: (token) => code(token.text, token.lang?.split(/\s/)[0]).markup,
    // A wide table scrolls, also for someone who has only a keyboard.
    table(token) {
      return Renderer.prototype.table.call(this, token).replace("<table", '<table tabindex="0"');
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    image: (token) => link(token.href, html`${token.text || token.href}`),
    link(token) {
      return link(token.href, new Html(this.parser.parseInline(token.tokens)));
    },
  },
});

const isTooHard = (text: string): boolean =>
  text.length > LONGEST_STYLED || text.split("\n\n").some((paragraph) => paragraph.split(/[*_]/).length > MOST_MARKS);

/** Markup that is safe to insert. */
export function markdownHtml(text: string): string {
  try {
    if (!isTooHard(text)) return parser.parse(text, { async: false });
  } catch {
    // Nested too deeply. It stays as it was written, and the rest of the page goes on.
  }
  return html`<div class="plain">${text}</div>`.markup;
}

/** The start of a growing text that no later text can change: all but its last two blocks. */
export function settledPart(text: string): string {
  try {
    const tokens = isTooHard(text) ? [] : parser.lexer(text);
    const open = tokens.flatMap(({ type }, index) => (type === "space" ? [] : index)).at(-2) ?? 0;
    const settled = tokens.slice(0, open).reduce((start, { raw }) => start + raw, "");
    return text.startsWith(settled) ? settled : "";
  } catch {
    return "";
  }
}

export function styleMarkdown(root: ParentNode): void {
  for (const block of root.querySelectorAll(".markdown")) block.outerHTML = markdownHtml(block.textContent);
}
