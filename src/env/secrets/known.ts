import { isUtf8 } from "node:buffer";
import { SAMPLE_LENGTH, StringSearch, sampleOf } from "../../util/string-search.ts";
import { asText, lowBytes } from "./bytes.ts";
import { type Definition, definitionsIn, linesOf, urlPasswordsIn } from "./definitions.ts";
import type { Span } from "./formats.ts";
import { isSecretName, isSetting } from "./names.ts";
import { isSecretAt, type Needle, needlesForDefinition, needlesForValue } from "./needles.ts";
import type { RememberedSecrets } from "./remembered.ts";

/** The values that are known to be secrets. None is forgotten, since a removed key may still be valid. */
export class KnownSecrets {
  readonly #values = new Set<string>();
  /** The `lead` of each needle, by its text. */
  readonly #texts = new Map<string, number>();
  /** By their first sample. */
  readonly #groups = new Map<number, Needle[]>();
  /** The samples of their first one, two and three characters. */
  readonly #beginnings = new Set<number>();
  /** The needles of each definition, since the same files and variables are looked at again and again. */
  readonly #byDefinition = new Map<string, Needle[]>();
  #search: StringSearch | undefined;
  #longest = 0;
  /** Secrets that are searched for beside these. What they hold is not added, so that no text is searched for it twice. */
  beside: KnownSecrets | undefined;
  /** What the project's files defined in earlier runs. */
  remembered: RememberedSecrets | undefined;

  has(value: string): boolean {
    return this.#values.has(value) || this.#texts.has(value) || !!this.remembered?.hasFound(value);
  }

  /** A value that is masked wherever it stands, also as an address, JSON or base64 spells it. */
  addValue(value: string): void {
    if (!this.#texts.has(value)) for (const needle of needlesForValue(value)) this.#add(needle);
  }

  /** Gives the file's needles, old and new. */
  addFile(path: string, content: Uint8Array): Needle[] {
    const text = isUtf8(content) ? Buffer.from(content).toString() : asText(content).text;
    return this.#addDefinitions(text, definitionsIn(path, text));
  }

  addEnvironment(variables: NodeJS.ProcessEnv): void {
    for (const [name, whole = ""] of Object.entries(variables)) {
      const [lead, value] = [`${name}=`, whole.trim()];
      if (value.includes("://")) this.#addDefinitions(lead + value, urlPasswordsIn(lead + value));
      if (isSecretName(name) && !isSetting(value))
        this.#addDefinitions(value, linesOf(value, { name, lead, start: 0 }));
    }
  }

  #addDefinitions(text: string, definitions: Definition[]): Needle[] {
    return definitions.flatMap((definition) => {
      const value = text.slice(definition.start, definition.end);
      this.#values.add(value);
      const whole = `${definition.name}\n${definition.lead}\n${value}`;
      const old = this.#byDefinition.get(whole) ?? (this.beside ?? this).#byDefinition.get(whole);
      if (old) return old;
      const needles = needlesForDefinition(definition, value);
      for (const needle of needles) this.#add(needle);
      this.#byDefinition.set(whole, needles);
      return needles;
    });
  }

  #add(needle: Needle): void {
    const { text, lead } = needle;
    if (this.#texts.has(text) || (this.beside && this.beside.#texts.get(text) === lead)) return;
    this.#texts.set(text, lead);
    const group = sampleOf(text);
    this.#beginnings
      .add(group & 0xff)
      .add(group & 0xffff)
      .add(group & 0xffffff);
    if (!this.#groups.get(group)?.push(needle)) this.#groups.set(group, [needle]);
    this.#longest = Math.max(this.#longest, text.length);
    this.#search = undefined;
  }

  find(text: string, withOrdinary: boolean, bytes = lowBytes(text)): Span[] {
    const spans = this.remembered?.find(text, withOrdinary, bytes) ?? [];
    if (!this.#texts.size) return spans;
    this.#search ??= new StringSearch([...this.#texts.keys()]);
    const search = this.#search;
    for (let at = search.next(bytes, 0, text.length); at >= 0; at = search.next(bytes, at + 1, text.length)) {
      for (const needle of this.#groups.get(bytes.getInt32(at, true)) ?? []) {
        const end = at + needle.text.length;
        if (text.startsWith(needle.text, at) && isSecretAt(text, at, end, needle.lead, withOrdinary))
          spans.push({ start: at + needle.lead, end });
      }
    }
    return spans;
  }

  /** Where a value starts that more text could still complete, or else the text's length. */
  unfinished(text: string): number {
    const remembered = this.remembered?.unfinished(text) ?? text.length;
    const tail = text.slice(Math.max(0, text.length - this.#longest));
    for (let at = tail.lastIndexOf("\n") + 1; at < tail.length; at++) {
      const rest = tail.length - at;
      const isOpen =
        rest < SAMPLE_LENGTH
          ? this.#beginnings.has(sampleOf(tail, at))
          : this.#groups.get(sampleOf(tail, at))?.some((needle) => needle.text.startsWith(tail.slice(at)));
      if (isOpen) return Math.min(remembered, text.length - rest);
    }
    return remembered;
  }
}
