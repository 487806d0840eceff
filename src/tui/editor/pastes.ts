const MOST_LINES = 10;
const MOST_CHARACTERS = 1000;
const MARKER = /\[paste #\d+ (?:\+\d+ lines|\d+ chars)\]/g;

/** Large pastes, each kept behind a short marker in the text. */
export class Pastes {
  // They outlive the prompt, because a marker can come back through a cut, an undo or a saved draft.
  readonly #texts = new Map<string, string>();

  /** What to put in the text for a paste. */
  collapse(text: string): string {
    const lines = text.split("\n").length;
    if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return text;
    const marker = `[paste #${this.#texts.size + 1} ${lines > MOST_LINES ? `+${lines} lines` : `${text.length} chars`}]`;
    this.#texts.set(marker, text);
    return marker;
  }

  expand(text: string): string {
    return text.replace(MARKER, (marker) => this.#texts.get(marker) ?? marker);
  }

  spans(text: string): [number, number][] {
    if (this.#texts.size === 0) return [];
    const known = [...text.matchAll(MARKER)].filter(([marker]) => this.#texts.has(marker));
    return known.map((match) => [match.index, match.index + match[0].length]);
  }
}
