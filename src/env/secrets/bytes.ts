import { declaredEncoding } from "../../disk/text-file.ts";

/**
 * A file as text to search, and the way back. Latin-1 has one character for each byte, so whatever is not replaced
 * comes back unchanged, in any encoding. Only UTF-16 has to be decoded.
 */
export function asText(content: Uint8Array): { text: string; isBinary: boolean; encode(text: string): Buffer } {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const encoding = bytes.length % 2 ? "utf-8" : declaredEncoding(bytes);
  if (encoding === "utf-8") {
    const isBinary = bytes.subarray(0, 1024).includes(0);
    return { text: bytes.toString("latin1"), isBinary, encode: (text) => Buffer.from(text, "latin1") };
  }
  const inOrder = (units: Buffer): Buffer => (encoding === "utf-16be" ? Buffer.from(units).swap16() : units);
  const encode = (text: string): Buffer => inOrder(Buffer.from(text, "utf16le"));
  return { text: inOrder(bytes).toString("utf16le"), isBinary: false, encode };
}

const MOST_REUSED_BYTES = 2 * 1024 ** 2;
let reused: Buffer | undefined;

function roomFor(length: number): Buffer {
  reused ??= Buffer.allocUnsafe(MOST_REUSED_BYTES);
  return length > reused.length ? Buffer.allocUnsafe(length) : reused;
}

/** A text and then some bytes, as Latin-1 in one piece. Joining two strings would leave twice the garbage. */
export function continued(text: string, more: Buffer): string {
  const bytes = roomFor(text.length + more.length);
  bytes.set(more, bytes.write(text, "latin1"));
  return bytes.toString("latin1", 0, text.length + more.length);
}

/**
 * The low byte of each character, valid until the next call. A loop over bytes is several times quicker than one over a
 * string, so searches look here for the few places that are worth a look in the text itself.
 */
export function lowBytes(text: string): DataView {
  const bytes = roomFor(text.length);
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.write(text, "latin1"));
}
