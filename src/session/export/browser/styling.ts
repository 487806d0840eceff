import hljs from "highlight.js/lib/common";
import { Marked } from "marked";
import { code } from "../code.ts";
import { escapeHtml, Html, html } from "../html.ts";

/** Longer texts stay plain: on some inputs grammars and Markdown take quadratic time. */
const LONGEST_STYLED = 50_000;
const MOST_MARKS = 1_000;

export function highlight(block: HTMLElement): void {
  const { language = "" } = block.dataset;
  const text = block.textContent;
  if (text.length > LONGEST_STYLED || /^[^\n]{2000}/m.test(text) || !hljs.getLanguage(language)) return;
  block.innerHTML = hljs.highlight(text, { language }).value;
}

const link = (href: string, label: Html): string =>
  (/^(https?:\/\/|mailto:)/i.test(href) ? html`<a href="${href}" rel="noreferrer">${label}</a>` : label).markup;

/** HTML in the text is shown as text, and an image becomes a link, so opening the page fetches nothing. */
const parser = new Marked({
  breaks: true,
  // Without these two, marked passes on unescaped the text that follows a tag such as <code>.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    html: (token) => escapeHtml(token.text),
    code: (token) => code(token.text, token.lang?.split(/\s/)[0]).markup,
    image: (token) => link(token.href, html`${token.text || token.href}`),
    link(token) {
      return link(token.href, new Html(this.parser.parseInline(token.tokens)));
    },
  },
});

export function renderMarkdown(block: Element): void {
  const text = block.textContent;
  const tangled = text.split("\n\n").some((paragraph) => paragraph.split(/[*_]/).length > MOST_MARKS);
  if (tangled || text.length > LONGEST_STYLED) return;
  try {
    block.outerHTML = parser.parse(text, { async: false });
  } catch {
    // Nested too deeply. It stays as it was written, and the rest of the page goes on.
  }
}
