import { BUILTIN_PREFIX } from "../config/resources/discover.ts";
import type { ExtensionSource, InlineExtension } from "./types/loaded.ts";

/** `index` names an extension that is a bare function. */
export function inlineSource(inline: InlineExtension, index: number): ExtensionSource {
  if (typeof inline === "function") return { path: `<inline:${index + 1}>`, factory: inline };
  const { name, builtin, factory, hidden = builtin, replaceable } = inline;
  return { path: builtin ? BUILTIN_PREFIX + name : `<inline:${name}>`, factory, hidden, replaceable };
}
