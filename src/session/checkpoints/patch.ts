import { generateUnifiedPatch } from "../../tools/files/diff.ts";
import { decode, encodingOf } from "../../tools/files/encoding.ts";
import type { Version } from "./history.ts";

/** A unified diff of one path, or a line that says why there is none. */
export function patchOf(path: string, ...versions: [Version, Version]): string {
  const [before, after] = versions.map(textIn);
  if (before === undefined || after === undefined) return `${path} is binary or too large to compare.\n`;
  if (before !== after) return generateUnifiedPatch(path, before, after);
  const [was, is] = versions.map(({ state }) => (state?.kind === "file" ? state.mode.toString(8) : undefined));
  return was && is && was !== is ? `${path} went from mode ${was} to ${is}.\n` : `${path} has no text that differs.\n`;
}

function textIn({ state, store }: Version): string | undefined {
  if (!state || state.kind === "folder") return "";
  if (state.kind === "unkept" || Number(state.ref.split(":").at(-1)) > 4 << 20) return undefined;
  const bytes = store.get(state.ref);
  const text = decode(bytes, encodingOf(bytes));
  if (state.kind === "link") return `link to ${text}\n`;
  return text.includes("\0") ? undefined : text;
}
