// Searches for many strings at once by sampling the text, as Wu and Manber do. An alternation in a regular expression
// slows down with each string that is added; this does not.
export const SAMPLE_LENGTH = 4;
/** One bit for each place in a string at which a sample may lie. */
const MOST_STRIDE = 16;

const hashOf = (sample: number): number => Math.imul(sample, 0x9e3779b1);

/** The low bytes of four characters as one number, which `getInt32(at, true)` gives for the same bytes. */
export function sampleOf(text: string, at = 0): number {
  let sample = 0;
  for (let next = Math.min(text.length, at + SAMPLE_LENGTH) - 1; next >= at; next--)
    sample = (sample << 8) | (text.charCodeAt(next) & 0xff);
  return sample;
}

/** Finds the low bytes of any of some strings. Each has at least four characters. */
export class StringSearch {
  readonly #stride: number;
  readonly #shift: number;
  /** By the hash of a sample, the places that it has in any string. */
  readonly #offsets: Uint16Array;
  readonly #byFirstSample = new Map<number, string[]>();

  constructor(strings: string[]) {
    // Samples lie so close together that even the shortest string holds a whole one.
    const stride = strings.reduce((most, { length }) => Math.min(most, length - SAMPLE_LENGTH + 1), MOST_STRIDE);
    // Few samples match by chance, and the table still fits the processor's cache.
    const shift = Math.max(10, Math.min(18, Math.clz32(strings.length * 256)));
    const offsets = new Uint16Array(2 ** (32 - shift));
    for (const one of strings) {
      let sample = sampleOf(one);
      if (!this.#byFirstSample.get(sample)?.push(one)) this.#byFirstSample.set(sample, [one]);
      for (let at = 0; at < stride; at++) {
        if (at) sample = (sample >>> 8) | (one.charCodeAt(at + SAMPLE_LENGTH - 1) << 24);
        (offsets[hashOf(sample) >>> shift] as number) |= 1 << at;
      }
    }
    this.#stride = stride;
    this.#shift = shift;
    this.#offsets = offsets;
  }

  /** Where the first of them starts that lies in `bytes` from `from` up to `end`, or -1. */
  next(bytes: DataView, from: number, end: number): number {
    const stride = this.#stride;
    const shift = this.#shift;
    const offsets = this.#offsets;
    const last = end - SAMPLE_LENGTH;
    for (let at = from + stride - 1; at <= last; ) {
      // Four samples at a time are three times as quick as one.
      for (; at + 3 * stride <= last; at += 4 * stride) {
        const bits =
          offsetsAt(bytes, at, offsets, shift) |
          offsetsAt(bytes, at + stride, offsets, shift) |
          offsetsAt(bytes, at + 2 * stride, offsets, shift) |
          offsetsAt(bytes, at + 3 * stride, offsets, shift);
        if (bits !== 0) break;
      }
      for (const until = Math.min(last, at + 3 * stride); at <= until; at += stride) {
        for (let bits = offsetsAt(bytes, at, offsets, shift); bits !== 0; ) {
          const offset = 31 - Math.clz32(bits);
          bits ^= 1 << offset;
          const start = at - offset;
          if (offsetsAt(bytes, start, offsets, shift) & 1 && this.#standsAt(bytes, start, end)) return start;
        }
      }
    }
    return -1;
  }

  #standsAt(bytes: DataView, start: number, end: number): boolean {
    for (const one of this.#byFirstSample.get(bytes.getInt32(start, true)) ?? []) {
      if (start + one.length > end) continue;
      let same = SAMPLE_LENGTH;
      while (same < one.length && bytes.getUint8(start + same) === (one.charCodeAt(same) & 0xff)) same++;
      if (same === one.length) return true;
    }
    return false;
  }
}

const offsetsAt = (bytes: DataView, at: number, offsets: Uint16Array, shift: number): number =>
  offsets[hashOf(bytes.getInt32(at, true)) >>> shift] as number;
