import { cleanText } from "../../../tui/editor/buffer.ts";

/** Remembers the pasted texts that hold an `@`, so that a mention in one is not taken for the user's own. */
export class PasteRecord {
  readonly #texts: string[] = [];
  #firstUnsent = 0;

  note(text: string | undefined): void {
    if (text?.includes("@")) this.#texts.push(cleanText(text).trim());
  }

  /** The pastes in a message that is being sent: those since the last one, and older ones that it repeats. */
  takeFor(message: string): string[] {
    const pastes = this.#texts.filter((text, index) => index >= this.#firstUnsent || message.includes(text));
    this.#firstUnsent = this.#texts.length;
    return pastes;
  }
}
