import type { Theme } from "../../../../config/theme/theme.ts";
import { colorToOklch, indexedColor, oklchColor } from "../../../../tui/color/color.ts";
import { backgroundAnsi, foregroundAnsi } from "../../../../tui/color/style.ts";

export interface Tint {
  /** The codes for the background of a changed line, and of a changed word in it. */
  line: string;
  word: string;
  /** A definite colour for plain text, since the terminal's own may not suit the tint. */
  text: string;
}

/** Among 256 colours the nearest to a faint tint is a grey, so these are chosen by hand. */
const INDEXED = { dark: { added: [22, 28], removed: [52, 88] }, light: { added: [194, 157], removed: [224, 217] } };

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
  return { line, word, text: foregroundAnsi(theme.colors.text, mode) };
}
