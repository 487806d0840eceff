import type { Paint } from "../contract.ts";
import { getCapabilities } from "../terminal/capabilities.ts";
import {
  allocateImageId,
  calculateImageRows,
  getCellDimensions,
  type Picture,
  pictureLines,
} from "../terminal/image-protocols.ts";
import { getImageDimensions, getPngDimensions, type ImageDimensions } from "../terminal/image-size.ts";
import { replaceControlCharacters } from "../text/ansi.ts";
import { truncateToWidth } from "../text/slice.ts";
import { Cached } from "./cached.ts";

export interface ImageTheme {
  fallbackColor: Paint;
}

export interface ImageOptions {
  filename?: string;
  maxWidthCells?: number;
  maxHeightCells?: number;
  /** Kitty replaces an earlier picture that has the same id. */
  imageId?: number;
}

/** Turns a picture into a PNG, the one format that Kitty takes. */
export type ImageTranscoder = (base64: string, mimeType: string) => string | null;

let transcoder: ImageTranscoder | undefined;

export function setImageTranscoder(next: ImageTranscoder | undefined): void {
  transcoder = next;
}

export function imageFallback(mimeType: string, size?: ImageDimensions, filename?: string): string {
  const facts = [filename, mimeType, size && `${size.widthPx}×${size.heightPx}`];
  return replaceControlCharacters(`[Image: ${facts.filter(Boolean).join(", ")}]`);
}

/** A picture where the terminal can show one, and otherwise a line about it. */
export class Image extends Cached {
  readonly #source: { base64: string; mimeType: string; size?: ImageDimensions };
  readonly #theme: ImageTheme;
  readonly #options: ImageOptions;
  #picture?: Picture;

  constructor(base64: string, mimeType: string, theme: ImageTheme, options: ImageOptions = {}, size?: ImageDimensions) {
    super();
    this.#source = { base64, mimeType, size };
    this.#theme = theme;
    this.#options = options;
  }

  getImageId(): number | undefined {
    return this.#picture?.id ?? this.#options.imageId;
  }

  protected layOut(width: number): readonly string[] {
    const { mimeType, base64: original } = this.#source;
    const { filename, maxWidthCells = 60, maxHeightCells = 30 } = this.#options;
    const pixels = this.#source.size ?? getImageDimensions(original) ?? undefined;
    const protocol = getCapabilities().images;
    const usable = protocol !== "kitty" || getPngDimensions(original);
    const base64 = this.#picture?.base64 ?? (usable ? original : transcoder?.(original, mimeType));
    if (!protocol || !pixels || !base64) {
      return [this.#theme.fallbackColor(truncateToWidth(imageFallback(mimeType, pixels, filename), width, "…"))];
    }
    const natural = Math.ceil(pixels.widthPx / getCellDimensions().widthPx);
    let columns = Math.max(1, Math.min(width - 2, maxWidthCells, natural));
    while (columns > 1 && calculateImageRows(pixels, columns) > maxHeightCells) columns--;
    const rows = Math.min(maxHeightCells, calculateImageRows(pixels, columns));
    this.#picture = { id: this.getImageId() ?? allocateImageId(), protocol, base64, pixels, columns, rows };
    return pictureLines(this.#picture);
  }
}
