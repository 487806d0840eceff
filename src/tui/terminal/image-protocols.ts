// https://sw.kovidgoyal.net/kitty/graphics-protocol/ and https://iterm2.com/documentation-images.html
import type { ImageDimensions } from "./image-size.ts";

export type CellDimensions = ImageDimensions;

let cell: CellDimensions = { widthPx: 9, heightPx: 18 };

export function getCellDimensions(): CellDimensions {
  return cell;
}

export function setCellDimensions(dimensions: CellDimensions): void {
  cell = dimensions;
}

export function calculateImageRows(image: ImageDimensions, columns: number, cellSize: CellDimensions = cell): number {
  return Math.max(1, Math.ceil((image.heightPx * columns * cellSize.widthPx) / image.widthPx / cellSize.heightPx));
}

/** Random, so as not to meet the ids of other programs in the same terminal. */
export function allocateImageId(): number {
  return 1 + Math.floor(Math.random() * 0xfffffffe);
}

export function deleteKittyImage(id: number): string {
  return `\x1b_Ga=d,d=I,i=${id},q=2\x1b\\`;
}

export interface Picture {
  id: number;
  protocol: "kitty" | "iterm2";
  base64: string;
  pixels: ImageDimensions;
  columns: number;
  rows: number;
}

const pictures = new Map<number, WeakRef<Picture>>();
let serial = 0;
const PICTURE_ROW = /\x1b_picture;(\d+);(\d+)\x07/g;

/** Lines that stand for a picture, one marker a row. They scroll and are cut like text, for as long as it is kept. */
export function pictureLines(picture: Picture): string[] {
  pictures.set(++serial, new WeakRef(picture));
  return Array.from({ length: picture.rows }, (_, row) => `\x1b_picture;${serial};${row}\x07`);
}

const base64Only = (data: string): string => data.replace(/[^\w+/=]/g, "");

/** Turns the markers in lines into graphics as they are written. */
export class PicturePainter {
  readonly #uploaded = new Map<number, string>();

  /** `rowsAbove` is how far up the screen reaches: iTerm2 draws a whole picture from its last row, or none of it. */
  draw(line: string, rowsAbove: number): string {
    return this.#replace(line, (picture, row) => {
      const { id, columns, rows, pixels } = picture;
      if (picture.protocol === "iterm2") {
        if (row < rows - 1 || row > rowsAbove) return "";
        const file = `File=inline=1;width=${columns};height=${rows}:${base64Only(picture.base64)}`;
        return `\x1b7${row ? `\x1b[${row}A` : ""}\x1b]1337;${file}\x07\x1b8`;
      }
      const [top = 0, bottom = 0] = [row, row + 1].map((edge) => Math.floor((edge * pixels.heightPx) / rows));
      const strip = `y=${top},h=${Math.max(1, bottom - top)},c=${columns},r=1`;
      return `${this.#upload(picture)}\x1b_Ga=p,i=${id},p=${row + 1},${strip},C=1,q=2\x1b\\`;
    });
  }

  /** Kitty's pictures outlive the text under them, so those of a line that is drawn over are taken away by name. */
  erase(line: string): string {
    if (this.#uploaded.size === 0) return "";
    const markers = line.match(PICTURE_ROW)?.join("") ?? "";
    return this.#replace(markers, ({ id }, row) => `\x1b_Ga=d,d=i,i=${id},p=${row + 1},q=2\x1b\\`);
  }

  /** Frees every picture, before the screen is cleared or left. */
  release(): string {
    const ids = [...this.#uploaded.keys()];
    this.#uploaded.clear();
    return ids.map(deleteKittyImage).join("");
  }

  #replace(line: string, sequence: (picture: Picture, row: number) => string): string {
    if (!line.includes("\x1b_picture")) return line;
    return line.replace(PICTURE_ROW, (_, key, row) => {
      const picture = pictures.get(Number(key))?.deref();
      return picture ? sequence(picture, Number(row)) : "";
    });
  }

  #upload({ id, base64 }: Picture): string {
    if (this.#uploaded.get(id) === base64) return "";
    this.#uploaded.set(id, base64);
    const chunks = base64Only(base64).match(/.{1,4096}/g) ?? [];
    const keys = (index: number): string =>
      `${index ? "" : `a=t,f=100,i=${id},`}q=2,m=${index < chunks.length - 1 ? 1 : 0}`;
    return chunks.map((chunk, index) => `\x1b_G${keys(index)};${chunk}\x1b\\`).join("");
  }
}
