import type { CallToolResult, ReadResourceResult } from "@modelcontextprotocol/client";
import type { Content } from "../../protocol/messages.ts";
import { textOf } from "../../protocol/text.ts";
import type { AgentToolResult } from "../../protocol/tools.ts";
import { fitText, saveTemporary } from "./overflow.ts";

const TEXT_CHARACTERS = 20 * 1024;

const text = (value: string): Content => ({ type: "text", text: value });

function binary(data: string, mimeType = "application/octet-stream"): Content {
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return { type: "image", data, mimeType };
  const bytes = Buffer.from(data, "base64");
  if (/^text\/|[/+]json$/.test(mimeType)) return text(bytes.toString());
  return text(
    `[${mimeType}, ${bytes.length} bytes, saved as ${saveTemporary(bytes, /\/([a-z\d]{1,4})$/.exec(mimeType)?.[1] ?? "bin")}]`,
  );
}

export function resourceContent(resource: ReadResourceResult["contents"][number]): Content {
  return "text" in resource ? text(resource.text) : binary(resource.blob, resource.mimeType);
}

export function toolContent(server: string, { content = [], structuredContent }: CallToolResult): Content[] {
  if (content.length === 0 && structuredContent !== undefined) return [text(JSON.stringify(structuredContent))];
  return content.map((block) => {
    if (block.type === "text") return text(block.text);
    if (block.type === "resource") return resourceContent(block.resource);
    if (block.type !== "resource_link") return binary(block.data, block.mimeType);
    return text(`[Resource ${block.name}: read_mcp_resource reads ${block.uri} from the server ${server}]`);
  });
}

/** The model gets `content`, cut if it is long. Scripts get all of `whole`. */
export function resultOf(content: Content[], whole: object, details: object): AgentToolResult {
  const { text: shown, fullOutputPath } = fitText(textOf(content), TEXT_CHARACTERS);
  const fitted = fullOutputPath ? [text(shown), ...content.filter(({ type }) => type === "image")] : content;
  return {
    content: fitted.length ? fitted : [text("(no output)")],
    details: { ...details, ...(fullOutputPath && { fullOutputPath }) },
    structuredContent: whole as AgentToolResult["structuredContent"],
  };
}
