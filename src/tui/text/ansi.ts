/** One escape sequence: CSI, or a string (OSC, APC, DCS) up to its terminator. */
export const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_P^X][^\x07\x1b]*(?:\x07|\x1b\\))/g;
const SEQUENCE_HERE = new RegExp(SEQUENCE.source, "y");
const LINK = /^\x1b\]8;[^;]*;([^\x07\x1b]*)/;
export const LINK_END = "\x1b]8;;\x07";

/** Where the sequence that starts at `index` ends; `index` itself if none starts there. */
export function sequenceEnd(text: string, index: number): number {
  if (text.charCodeAt(index) !== 27) return index;
  SEQUENCE_HERE.lastIndex = index;
  return SEQUENCE_HERE.test(text) ? SEQUENCE_HERE.lastIndex : index;
}

export function stripTerminalSequences(text: string): string {
  return text.includes("\x1b") ? text.replace(SEQUENCE, "") : text;
}

export function replaceControlCharacters(text: string): string {
  return text.replace(/[\0-\x1f\x7f-\x9f]+/g, " ");
}

export function hyperlink(text: string, url: string): string {
  return `\x1b]8;;${url.replace(/[\0- \x7f-\x9f]/g, encodeURIComponent)}\x07${text}${LINK_END}`;
}

/** Asks the terminal to put a text on the clipboard (OSC 52). */
export function copyRequest(text: string): string {
  return `\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`;
}

/** The codes of an SGR sequence, with each colour's numbers kept together. */
export function sgrCodes(sequence: string): string[] {
  return sequence.slice(2, -1).match(/[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+/g) ?? ["0"];
}

/** The code that ends the style which `code` starts; 39 and 49 for all colours. */
export function closerOf(code: string): number {
  const first = Number.parseInt(code, 10);
  if (first === 1) return 22;
  if (first > 0 && first < 10) return 20 + first;
  if (first >= 90) return first >= 100 ? 49 : 39;
  return first >= 30 && first < 60 ? first - (first % 10) + 9 : first;
}

/** The styles and the link that are open at some point of a text. */
export class OpenStyles {
  link = "";
  readonly #byCloser = new Map<number, string>();

  read(text: string): this {
    for (const sequence of text.match(SEQUENCE) ?? []) {
      const url = LINK.exec(sequence)?.[1];
      if (url !== undefined) this.link = url;
      else if (sequence.endsWith("m")) for (const code of sgrCodes(sequence)) this.#apply(code);
    }
    return this;
  }

  get opening(): string {
    const styles = [...this.#byCloser.values()].map((code) => `\x1b[${code}m`).join("");
    return this.link ? `${styles}\x1b]8;;${this.link}\x07` : styles;
  }

  get closing(): string {
    return [...this.#byCloser.keys()].map((code) => `\x1b[${code}m`).join("") + (this.link ? LINK_END : "");
  }

  #apply(code: string): void {
    const closer = closerOf(code);
    if (closer === 0) this.#byCloser.clear();
    else if (closer === Number(code)) this.#byCloser.delete(closer);
    else this.#byCloser.set(closer, code);
  }
}

/** Makes each line stand alone: it opens what the line before left open, and closes it again. */
export function carryStyles(lines: string[]): string[] {
  const open = new OpenStyles();
  return lines.map((line) => open.opening + line + open.read(line).closing);
}
