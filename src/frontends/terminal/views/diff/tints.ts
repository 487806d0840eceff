import type { Theme } from "../../../../config/theme/theme.ts";
import { colorToOklch, indexedColor, oklchColor } from "../../../../tui/color/color.ts";
import { backgroundAnsi, foregroundAnsi } from "../../../../tui/color/style.ts";

export interface Tint {
  /** The codes for the background of a changed line, of a changed word in it, and of its number. */
  line: string;
  word: string;
  gutter: string;
  /** A definite colour for plain text, since the terminal's own may not suit the tint. */
  text: string;
}

/** Among 256 colours no dark tint is faint enough to read code on, so there only the gutter and the words get a hue. */
const INDEXED = { dark: { added: [235, 22], removed: [235, 52] }, light: { added: [194, 157], removed: [224, 217] } };

/** Backgrounds in the hues of the theme's diff colours, a fixed step in lightness away from the terminal's own. */
export function tintOf(theme: Theme, kind: "added" | "removed"): Tint {
  const mode = theme.getColorMode();
  const { l } = colorToOklch(theme.background);
  const { h } = colorToOklch(theme.colors[kind === "added" ? "toolDiffAdded" : "toolDiffRemoved"]);
  const base = Math.max(l, 0.18);
  const exact =
    l > 0.6
      ? [oklchColor(l - 0.04, 0.035, h), oklchColor(l - 0.12, 0.09, h)]
      : [oklchColor(base + 0.065, 0.04, h), oklchColor(base + 0.18, 0.09, h)];
  const colors = mode === "truecolor" ? exact : INDEXED[l > 0.6 ? "light" : "dark"][kind].map(indexedColor);
  const [line = "", word = ""] = colors.map((color) => backgroundAnsi(color, mode));
  return { line, word, gutter: mode === "truecolor" ? line : word, text: foregroundAnsi(theme.colors.text, mode) };
}
