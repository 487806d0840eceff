// The blocks of a transcript. Text is written as it stands, and a script in the browser styles it.
import { type Content, imagesIn } from "../../protocol/messages.ts";
import { type Html, html } from "./html.ts";

export const languageOf = (path: unknown): string => /\.(\w+)$/.exec(String(path ?? "").slice(-40))?.[1] ?? "";

/** Without a terminal's colours and links. */
export const plain = (text: string): string =>
  text.replace(/\x1b(\[[\d;:?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))/g, "");

/** `language` is a name or a file extension. */
export function code(text: string, language = ""): Html {
  return html`<pre><code${!!language && html` data-language="${language}"`}>${text}</code></pre>`;
}

export const markdown = (text: string): Html => html`<div class="markdown">${text}</div>`;
export const json = (value: unknown): Html => code(JSON.stringify(value, null, 2) ?? "", "json");

export const output = (text: string, language?: string): Html | false =>
  !!text && (language ? code(plain(text), language) : html`<pre class="output">${plain(text)}</pre>`);

export function diff(text: string, language: string): Html {
  const kinds: Record<string, string> = { "+": "added", "-": "removed" };
  const lines = text.split("\n").map((line) => {
    const [place = ""] = /^[-+ ] *\d+ /.exec(line) ?? [];
    return html`<span class="${kinds[line.charAt(0)]}"><i>${place}</i><span data-language="${language}">${line.slice(place.length)}\n</span></span>`;
  });
  return html`<pre class="diff">${lines}</pre>`;
}

export const fold = (title: unknown, body: unknown, kind = "", open = false): Html =>
  html`<details class="${kind}"${open && html` open`}><summary>${title}</summary><div class="body">${body}</div></details>`;

export function images(content: string | Content[]): Html[] {
  const blocks = imagesIn(content);
  return blocks.map(({ mimeType, data }) =>
    /^image\/(png|jpeg|gif|webp)$/.test(mimeType)
      ? html`<img alt="Attached image" src="data:${mimeType};base64,${data}">`
      : html`<p class="note">Attachment of type ${mimeType}</p>`,
  );
}
