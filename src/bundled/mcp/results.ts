import type { CallToolResult, ReadResourceResult } from "@modelcontextprotocol/client";
import { type AgentToolResult, type Content, type ExtensionContext, textOf } from "rein-agent";
import { fitText, saveTemporary } from "../overflow.ts";

/** Text, or bytes in base64. */
type Block = { type: "text"; text: string } | { type?: "image" | "audio"; data: string; mimeType?: string };

const TEXT_CHARACTERS = 20 * 1024;

const text = (value: string): { type: "text"; text: string } => ({ type: "text", text: value });

export function resourceBlock(resource: ReadResourceResult["contents"][number]): Block {
  return "text" in resource ? text(resource.text) : { data: resource.blob, mimeType: resource.mimeType };
}

export function toolBlocks(server: string, { content = [], structuredContent }: CallToolResult): Block[] {
  if (content.length === 0 && structuredContent !== undefined) return [text(JSON.stringify(structuredContent))];
  return content.map((block) => {
    if (block.type === "resource") return resourceBlock(block.resource);
    if (block.type !== "resource_link") return block;
    return text(`[Resource ${block.name}: read_mcp_resource reads ${block.uri} from the server ${server}]`);
  });
}

async function contentOf(ctx: ExtensionContext, block: Block): Promise<Content> {
  if (block.type === "text") return text(block.text);
  const { data, mimeType = "application/octet-stream" } = block;
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return { type: "image", data, mimeType };
  const bytes = Buffer.from(data, "base64");
  if (/^text\/|[/+]json$/.test(mimeType)) return text(bytes.toString());
  const path = await saveTemporary(ctx, bytes, /\/([a-z\d]{1,4})$/.exec(mimeType)?.[1] ?? "bin");
  return text(`[${mimeType}, ${bytes.length} bytes, saved as ${path}]`);
}

/** The model gets `blocks`, cut if they are long. Scripts get all of `whole`. */
export async function resultOf(
  ctx: ExtensionContext,
  blocks: Block[],
  whole: object,
  details: object,
): Promise<AgentToolResult> {
  const content = await Promise.all(blocks.map((block) => contentOf(ctx, block)));
  const allText = textOf(content);
  const { text: shown, fullOutputPath } = await fitText(ctx, allText, TEXT_CHARACTERS);
  const fitted = shown === allText ? content : [text(shown), ...content.filter(({ type }) => type === "image")];
  return {
    content: fitted.length ? fitted : [text("(no output)")],
    details: { ...details, ...(fullOutputPath && { fullOutputPath }) },
    structuredContent: whole as AgentToolResult["structuredContent"],
  };
}
