import { Image } from "../../../../tui/components/image.ts";
import { getCapabilities } from "../../../../tui/terminal/capabilities.ts";
import { painter } from "../themes.ts";
import type { ShownResult } from "./call.ts";

/** Kitty's protocol takes no other format. */
async function pngForKitty(data: string, mimeType: string): Promise<string | undefined> {
  if (getCapabilities().images !== "kitty" || mimeType === "image/png") return undefined;
  const { convertToPng } = await import("../../../../tools/images/resize.ts");
  return (await convertToPng(data, mimeType).catch(() => null))?.data;
}

/** A result's images. One that has to be converted first is replaced in the list, and `changed` is called. */
export function picturesOf(
  result: ShownResult | undefined,
  { showImages, imageWidthCells }: { showImages?: boolean; imageWidthCells?: number },
  changed: () => void,
): Image[] {
  const imageOf = (data: string, type: string): Image =>
    new Image(data, type, { fallbackColor: painter("dim") }, { maxWidthCells: imageWidthCells });
  const found = result?.content.filter(({ type }) => type === "image") ?? [];
  const images = found.map(({ data = "", mimeType = "" }, index) => {
    if (showImages === false) return imageOf("", mimeType);
    void pngForKitty(data, mimeType).then((png) => {
      if (!png) return;
      images[index] = imageOf(png, "image/png");
      changed();
    });
    return imageOf(data, mimeType);
  });
  return images;
}
