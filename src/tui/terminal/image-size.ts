export interface ImageDimensions {
  widthPx: number;
  heightPx: number;
}

type Reader = (base64: string) => ImageDimensions | null;

function reader(signature: string, read: (bytes: Buffer) => [number, number], length = 64): Reader {
  return (base64) => {
    const bytes = Buffer.from(base64.slice(0, length), "base64");
    if (!bytes.toString("latin1", 0, 16).includes(signature)) return null;
    try {
      const [widthPx, heightPx] = read(bytes);
      return widthPx && heightPx ? { widthPx, heightPx } : null;
    } catch {
      // The file ends before it gives its size.
      return null;
    }
  };
}

function jpegSize(bytes: Buffer): [number, number] {
  for (let at = 2; ; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes.readUInt8(at + 1);
    if (marker >= 0xc0 && marker <= 0xc2) return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
  }
}

function webpSize(bytes: Buffer): [number, number] {
  const kind = bytes.toString("latin1", 12, 16);
  if (kind === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (kind === "VP8 ") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const packed = bytes.readUInt32LE(21);
  return [(packed & 0x3fff) + 1, ((packed >> 14) & 0x3fff) + 1];
}

export const getPngDimensions = reader("\x89PNG", (bytes) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]);
export const getGifDimensions = reader("GIF8", (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)]);
export const getJpegDimensions = reader("\xff\xd8", jpegSize, Number.POSITIVE_INFINITY);
export const getWebpDimensions = reader("WEBP", webpSize);

/** The bytes decide, whatever type was claimed for them. */
export function getImageDimensions(base64: string, _mimeType?: string): ImageDimensions | null {
  return getPngDimensions(base64) ?? getGifDimensions(base64) ?? getWebpDimensions(base64) ?? getJpegDimensions(base64);
}
