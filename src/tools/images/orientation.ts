const ORIENTATION_TAG = 0x0112;

/** How a camera says that its photograph is turned: 1 (upright) to 8. Decoding drops the tag, so it is applied first. */
export function exifOrientation(bytes: Uint8Array): number {
  const start = Buffer.from(bytes.subarray(0, 1 << 17));
  const header = start.indexOf("Exif\0\0");
  if (header < 0) return 1;
  try {
    const tiff = new DataView(start.buffer, start.byteOffset + header + 6, start.length - header - 6);
    const little = tiff.getUint8(0) === 0x49;
    const directory = tiff.getUint32(4, little);
    for (let index = 0; index < tiff.getUint16(directory, little); index++) {
      const entry = directory + 2 + index * 12;
      if (tiff.getUint16(entry, little) !== ORIENTATION_TAG) continue;
      const value = tiff.getUint16(entry + 8, little);
      return value <= 8 ? value : 1;
    }
  } catch {
    // Damaged metadata does not spoil the picture.
  }
  return 1;
}

export function upright(
  rgba: Uint8Array,
  oldWidth: number,
  oldHeight: number,
  orientation: number,
): { pixels: Uint8Array; width: number; height: number } {
  const transposed = orientation >= 5;
  const [width, height] = transposed ? [oldHeight, oldWidth] : [oldWidth, oldHeight];
  const mirrorX = [2, 3, 6, 7].includes(orientation);
  const mirrorY = [3, 4, 7, 8].includes(orientation);
  const source = new Uint32Array(rgba.buffer, rgba.byteOffset, width * height);
  const target = new Uint32Array(width * height);
  for (let y = 0; y < height; y++) {
    const row = mirrorY ? height - 1 - y : y;
    for (let x = 0; x < width; x++) {
      const column = mirrorX ? width - 1 - x : x;
      target[y * width + x] = source[transposed ? column * oldWidth + row : row * oldWidth + column] as number;
    }
  }
  return { pixels: new Uint8Array(target.buffer), width, height };
}
