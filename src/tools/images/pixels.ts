// Decoding, scaling and encoding, which hold their thread for as long as they take.
import type { PhotonImage } from "@silvia-odwyer/photon-node";
import type { ModelImageResizeOptions } from "../../protocol/model.ts";
import { detectSupportedImageMimeType } from "./mime.ts";
import { exifOrientation, upright } from "./orientation.ts";

export interface ResizedImage {
  /** Base64. */
  data: string;
  mimeType: string;
  originalWidth: number;
  originalHeight: number;
  width: number;
  height: number;
  wasResized: boolean;
}

type Photon = typeof import("@silvia-odwyer/photon-node");

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");

/** Gives `null` for bytes that are not a whole image. */
function withImage<T>(bytes: Uint8Array, use: (image: PhotonImage, photon: Photon) => T): T | null {
  const photon = require("@silvia-odwyer/photon-node") as Photon;
  let image: PhotonImage;
  try {
    image = photon.PhotonImage.new_from_byteslice(bytes);
  } catch {
    return null;
  }
  const orientation = exifOrientation(bytes);
  if (orientation > 1) {
    const { pixels, width, height } = upright(
      image.get_raw_pixels(),
      image.get_width(),
      image.get_height(),
      orientation,
    );
    image.free();
    image = new photon.PhotonImage(pixels, width, height);
  }
  try {
    return use(image, photon);
  } finally {
    image.free();
  }
}

function fit(
  bytes: Uint8Array,
  mimeType: string,
  { maxWidth = 2000, maxHeight = 2000, maxBytes = 4.5 * 1024 ** 2, jpegQuality = 80 }: ModelImageResizeOptions = {},
): ResizedImage | null {
  const fits = (encoded: Uint8Array): boolean => Math.ceil(encoded.length / 3) * 4 <= maxBytes;
  const type = detectSupportedImageMimeType(bytes) ?? mimeType;
  return withImage(bytes, (image, photon) => {
    const [originalWidth, originalHeight] = [image.get_width(), image.get_height()];
    const described = (encoded: Uint8Array, width: number, height: number): ResizedImage => ({
      data: base64(encoded),
      mimeType: detectSupportedImageMimeType(encoded) ?? type,
      originalWidth,
      originalHeight,
      width,
      height,
      wasResized: width !== originalWidth || height !== originalHeight,
    });
    let scale = Math.min(1, maxWidth / originalWidth, maxHeight / originalHeight);
    // No provider takes BMP.
    if (scale === 1 && fits(bytes) && type !== "image/bmp") return described(bytes, originalWidth, originalHeight);

    for (; Math.max(originalWidth, originalHeight) * scale >= 1; scale *= 0.7) {
      const width = Math.max(1, Math.round(originalWidth * scale));
      const height = Math.max(1, Math.round(originalHeight * scale));
      const smaller = photon.resize(image, width, height, photon.SamplingFilter.CatmullRom);
      // PNG keeps text sharp and transparency intact, but is far too large for photographs.
      const png = type === "image/jpeg" ? undefined : smaller.get_bytes();
      const encoded = png && fits(png) ? png : smaller.get_bytes_jpeg(jpegQuality);
      smaller.free();
      if (fits(encoded)) return described(encoded, width, height);
    }
    return null;
  });
}

function toPng(bytes: Uint8Array): string | null {
  return withImage(bytes, (image) => base64(image.get_bytes()));
}

export const IMAGE_JOBS = { fit, toPng };
