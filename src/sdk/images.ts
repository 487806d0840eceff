import type { ImageContent } from "../protocol/messages.ts";
import type { ToolHost } from "../tools/host.ts";
import { prepareImage } from "../tools/images/read-image.ts";

/** Checks and resizes a prompt's images. One that a provider refuses would fail every later request too. */
export function fitImages(images: ImageContent[], host: ToolHost): Promise<ImageContent[]> {
  return Promise.all(
    images.map(async ({ data }, index) => {
      const name = `Image ${index + 1} of the prompt`;
      if (typeof data !== "string")
        throw new Error(`${name} needs the form { type: "image", data: base64, mimeType }.`);
      return (await prepareImage(name, Buffer.from(data, "base64"), host.settings?.())).image;
    }),
  );
}
