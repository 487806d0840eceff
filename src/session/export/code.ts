import type { Marked } from "marked";
import { printable } from "../../protocol/text.ts";
import { escapeHtml, Html, html } from "./html.ts";

/** The library's own declarations would bring the browser's globals into the whole program. */
interface Highlighter {
  getLanguage(name: string): object | undefined;
  highlight(text: string, options: { language: string }): { value: string };
}

/** Longer texts stay plain: on some inputs grammars and Markdown take quadratic time. */
const LONGEST_STYLED = 50_000;
const MOST_MARKS = 1_000;

/** `language` is a name or a file extension. */
export function code(text: string, language = ""): Html {
  const hljs = require("highlight.js/lib/common") as Highlighter;
  const styled = text.length <= LONGEST_STYLED && !/^[^\n]{2000}/m.test(text) && hljs.getLanguage(language);
  return html`<pre><code>${styled ? new Html(hljs.highlight(printable(text), { language }).value) : text}</code></pre>`;
}

export function diff(text: string): Html {
  const kinds: Record<string, string> = { "+": "added", "-": "removed" };
  const lines = text.split("\n").map((line) => html`<span class="${kinds[line.charAt(0)]}">${line}\n</span>`);
  return html`<pre class="diff">${lines}</pre>`;
}

const link = (href: string, label: Html): string =>
  (/^(https?:\/\/|mailto:)/i.test(href) ? html`<a href="${href}" rel="noreferrer">${label}</a>` : label).markup;

/** HTML in the text is shown as text, and an image becomes a link, so opening the page fetches nothing. */
export function markdown(text: string): Html {
  const tangled = text.split("\n\n").some((paragraph) => paragraph.split(/[*_]/).length > MOST_MARKS);
  if (tangled || text.length > LONGEST_STYLED) return code(text);
  parser ??= createParser();
  return new Html(parser.parse(printable(text), { async: false }));
}

let parser: Marked | undefined;

function createParser(): Marked {
  const { Marked } = require("marked") as typeof import("marked");
  return new Marked({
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
}
