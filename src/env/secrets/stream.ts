import { continued } from "./bytes.ts";
import { uncoloured } from "./colours.ts";
import { joined, type SecretFinder } from "./finder.ts";
import { LONGEST_SECRET } from "./formats.ts";
import { maskSpans } from "./mask.ts";
import { findInUtf16, lettersOf, unfinishedUtf16 } from "./utf16.ts";

/** Enough of what has passed to see the name before a value, or the start of a private key's header. */
const CONTEXT_LENGTH = 128;
const NOTHING = Buffer.alloc(0);

/** A value has its usual mask however it is printed. */
const valueIn = (written: string): string => uncoloured(lettersOf(written));

export interface MaskedStream {
  write(chunk: Uint8Array): void;
  end(): void;
}

/** Masks bytes as they come, wherever they are cut. It holds back only an ending that could be part of a secret. */
export function maskStream(finder: SecretFinder, onData: (chunk: Buffer) => void): MaskedStream {
  let kept = "";
  /** How much of `kept` is only context. */
  let passed = 0;

  function pass(chunk: Buffer, isLast: boolean): void {
    const text = continued(kept, chunk);
    let spans = finder.find(text);
    let cut = isLast ? text.length : finder.unfinished(text);
    if (text.includes("\0")) {
      spans = joined(spans.concat(findInUtf16(finder, text)));
      if (!isLast) cut = Math.min(cut, unfinishedUtf16(finder, text));
    }
    const parted = spans.find(({ start, end }) => start < cut && cut < end);
    if (parted) cut = text.length - parted.start > 2 * LONGEST_SECRET ? parted.end : parted.start;
    cut = Math.max(cut, passed);
    const isUnchanged = !spans.length && passed === kept.length;
    const ready = isUnchanged
      ? chunk.subarray(0, cut - passed)
      : Buffer.from(cut > passed ? maskSpans(text, spans, passed, cut, valueIn) : "", "latin1");
    // The middle of a secret, or of a word, must not look like the start of a token.
    const edge = Math.max(0, cut - CONTEXT_LENGTH);
    const from =
      spans.find(({ start, end }) => start < edge && edge < end && end - start < LONGEST_SECRET)?.start ?? edge;
    const wordSoFar = from === edge && /[A-Za-z\d]/.test(text[from - 1] ?? "") ? "0" : "";
    passed = wordSoFar.length + cut - from;
    // A slice would keep the whole text in memory.
    kept = continued(wordSoFar + text.slice(from), NOTHING);
    if (ready.length) onData(ready);
  }

  return {
    write: (chunk) => pass(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length), false),
    end() {
      if (kept.length > passed) pass(NOTHING, true);
    },
  };
}
