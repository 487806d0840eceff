import { lowBytes } from "./bytes.ts";
import { placesIn, uncoloured } from "./colours.ts";
import { definesSecrets, definitionsIn, isSourceFile } from "./definitions.ts";
import { findByFormat, type Span, unfinishedFormat } from "./formats.ts";
import { KnownSecrets } from "./known.ts";
import { firstMask, maskSpans } from "./mask.ts";
import { changedFiles } from "./sources.ts";

/** Finds secrets in one session's text: by their format, and by what the machine and the session know. */
export class SecretFinder {
  /** From the files that this session came across. */
  readonly #own = new KnownSecrets();
  readonly #watched = new Set<string>();
  readonly #learnChanged = changedFiles((path, bytes) => this.learnFile(path, bytes));
  /** Values that the model wrote itself. Masking them would only hide its own work from it. */
  readonly #authored = new Set<string>();
  readonly #machine: () => KnownSecrets;
  #known = [this.#own];

  constructor(machine: () => KnownSecrets) {
    this.#machine = machine;
  }

  /** Call before a search, to learn what has changed. */
  refresh(): void {
    this.#own.beside = this.#machine();
    this.#known = [this.#own.beside, this.#own];
    this.#learnChanged(this.#watched);
  }

  /** Follows a file of this machine from now on. It need not exist yet. */
  watch(path: string): void {
    this.#watched.add(path);
  }

  learnFile(path: string, content: Uint8Array): void {
    if (!definesSecrets(path)) return;
    const needles = this.#own.addFile(path, content);
    this.#own.beside?.remembered?.add(needles, false);
    this.#own.beside?.remembered?.save();
  }

  noteAuthored(value: string): void {
    if (!this.#known.some((known) => known.has(value))) this.#authored.add(value);
  }

  /** The secrets in a text, in order and apart. `path` names the file that it is from, and `isPart` says not all of it. */
  find(text: string, path = "", isPart = false): Span[] {
    const spans = this.#findAsWritten(text, path, isPart);
    const plain = uncoloured(text);
    const unseen = plain.length < text.length ? this.#findAsWritten(plain, path, true) : [];
    if (!unseen.length) return spans;
    const placeOf = placesIn(text);
    return joined(spans.concat(unseen.map(({ start, end }) => ({ start: placeOf(start), end: placeOf(end - 1) + 1 }))));
  }

  #findAsWritten(text: string, path: string, isPart: boolean): Span[] {
    const defined: Span[] = !isPart && definesSecrets(path) ? definitionsIn(path, text) : [];
    const withOrdinary = !isSourceFile(path);
    const bytes = lowBytes(text);
    const byValue = this.#known.map((known) => known.find(text, withOrdinary, bytes));
    const found = defined.concat(...byValue, findByFormat(text, bytes));
    return joined(
      found.filter(({ start, end }) => {
        const value = text.slice(start, end);
        return !(this.#authored.size && this.#authored.has(value)) && !firstMask(value);
      }),
    );
  }

  mask(text: string, path?: string, isPart?: boolean): string {
    return maskSpans(text, this.find(text, path, isPart));
  }

  /** Where a secret starts that more text could still complete, or else the text's length. */
  unfinished(text: string): number {
    const asWritten = this.#unfinishedAsWritten(text);
    const plain = uncoloured(text);
    const start = plain.length < text.length ? this.#unfinishedAsWritten(plain) : plain.length;
    return start < plain.length ? Math.min(asWritten, placesIn(text)(start)) : asWritten;
  }

  #unfinishedAsWritten(text: string): number {
    return Math.min(unfinishedFormat(text), ...this.#known.map((known) => known.unfinished(text)));
  }
}

/** The same stretches, in order and apart. */
export function joined(found: Span[]): Span[] {
  const spans: Span[] = [];
  for (const { start, end } of found.sort((a, b) => a.start - b.start)) {
    const last = spans.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else spans.push({ start, end });
  }
  return spans;
}
