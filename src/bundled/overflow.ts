import type { ExtensionContext } from "rein-agent";

/** A new private file in the temporary folder that the tools see. */
export function saveTemporary(
  { environment }: ExtensionContext,
  content: Uint8Array,
  extension: string,
): Promise<string> {
  return environment.writeTemporary(
    `rein-${process.getBuiltinModule("node:crypto").randomUUID()}.${extension}`,
    content,
  );
}

/** Text past `limit` characters keeps its start and end, and a file gets all of it. */
export async function fitText(
  ctx: ExtensionContext,
  whole: string,
  limit: number,
): Promise<{ text: string; fullOutputPath?: string }> {
  if (whole.length <= limit) return { text: whole };
  // A key that is cut in two, or is in the file, would escape the masking of results.
  const text = ctx.sandbox.mask(whole);
  const fullOutputPath = await saveTemporary(ctx, Buffer.from(text), "txt").catch(() => undefined);
  const half = Math.ceil(limit / 2);
  // A cut must not leave half of a surrogate pair, which providers refuse.
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(Math.max(half, text.length - half)).replace(/^[\udc00-\udfff]/, "");
  const marker = `…${text.length - start.length - end.length} chars truncated…`;
  const note = fullOutputPath ? `The whole text is in ${fullOutputPath}` : "The whole text could not be saved";
  return { text: `${start}\n${marker}\n${end}\n[${note}]`, fullOutputPath };
}
