import type { ImageContent } from "../../protocol/messages.ts";
import type { AgentToolResult } from "../../protocol/tools.ts";
import type { Located } from "../files/locate.ts";
import type { ToolHost, ToolSettings } from "../host.ts";
import { formatSize } from "../truncate.ts";
import type { ReadToolDetails } from "../types.ts";
import { formatDimensionNote, resizeImage } from "./resize.ts";

const MAX_IMAGE_BYTES = 64 * 1024 ** 2;
const UNLIMITED = { maxWidth: Infinity, maxHeight: Infinity, maxBytes: Infinity };

/** An image as a provider will take it. Once in the conversation, a corrupt one would fail every later request. */
export async function prepareImage(
  name: string,
  bytes: Uint8Array,
  { autoResizeImages = true, resizeOptions }: ToolSettings = {},
): Promise<{ image: ImageContent; note?: string }> {
  const resized = await resizeImage(bytes, "", autoResizeImages ? resizeOptions : UNLIMITED);
  if (!resized) throw new Error(`${name} is a corrupt or unsupported image: it could not be decoded.`);
  return {
    image: { type: "image", data: resized.data, mimeType: resized.mimeType },
    note: formatDimensionNote(resized),
  };
}

export async function readImage(
  name: string,
  { path, info }: Located,
  host: ToolHost,
): Promise<AgentToolResult<ReadToolDetails | undefined>> {
  if (info.size > MAX_IMAGE_BYTES) {
    throw new Error(
      `${name} is too large an image (${formatSize(info.size)}; the limit is ${formatSize(MAX_IMAGE_BYTES)}).`,
    );
  }
  const settings = host.settings?.() ?? {};
  const { image, note } = await prepareImage(name, await host.environment.readFile(path), settings);
  const { imageUnsupportedByModel } = settings;
  const text = `${name} (${image.mimeType})${note ? `\n${note}` : ""}`;
  return {
    content: [{ type: "text", text }, image],
    structuredContent: { ...image, note: text },
    details: imageUnsupportedByModel ? { imageUnsupportedByModel } : undefined,
  };
}
