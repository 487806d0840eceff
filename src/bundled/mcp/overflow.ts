import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** A new private file in the temporary folder. */
export function saveTemporary(content: string | Uint8Array, extension: string): string {
  const name = `rein-${process.getBuiltinModule("node:crypto").randomUUID()}.${extension}`;
  const path = join(process.getBuiltinModule("node:os").tmpdir(), name);
  writeFileSync(path, content, { flag: "wx", mode: 0o600 });
  return path;
}

/** Text past `limit` characters keeps its start and end, and a file gets all of it. */
export function fitText(text: string, limit: number): { text: string; fullOutputPath?: string } {
  if (text.length <= limit) return { text };
  const fullOutputPath = saveTemporary(text, "txt");
  const half = Math.ceil(limit / 2);
  // A cut must not leave half of a surrogate pair, which providers refuse.
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(-half).replace(/^[\udc00-\udfff]/, "");
  const marker = `…${text.length - start.length - end.length} chars truncated…`;
  return { text: `${start}\n${marker}\n${end}\n[The whole text is in ${fullOutputPath}]`, fullOutputPath };
}
