// Text is written as it stands. The page's script styles it, which would take most of an export's time here.
import { type Html, html } from "./html.ts";

/** `language` is a name or a file extension. */
export function code(text: string, language = ""): Html {
  return html`<pre><code${!!language && html` data-language="${language}"`}>${text}</code></pre>`;
}

export const markdown = (text: string): Html => html`<div class="markdown">${text}</div>`;

export function diff(text: string): Html {
  const kinds: Record<string, string> = { "+": "added", "-": "removed" };
  const lines = text.split("\n").map((line) => html`<span class="${kinds[line.charAt(0)]}">${line}\n</span>`);
  return html`<pre class="diff">${lines}</pre>`;
}
