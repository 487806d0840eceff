import { colorToHex, colorToOklch, mixColors, oklchColor, parseColor, type RgbColor } from "../../tui/color/color.ts";
import type { TerminalColors } from "../../tui/contract.ts";
import { getTerminalColorMode } from "../../tui/terminal/capabilities.ts";
import { Theme, type ThemeAppearance, type ThemeOptions } from "./theme.ts";
import { BACKGROUNDS, type ColorValue, FOREGROUNDS, type Swatch, type ThemeColor } from "./tokens.ts";

type Palette = Record<Swatch, ColorValue>;

const PALETTES: Record<ThemeAppearance, Palette> = {
  dark: {
    text: "#dcdfe4",
    muted: "#a0a8b4",
    faint: "#7d8694",
    line: "#4a515e",
    red: "#f2777f",
    orange: "#f0a470",
    yellow: "#e6c573",
    green: "#8bcf8b",
    cyan: "#5cc8c2",
    blue: "#7ab4f5",
    purple: "#c5a0f2",
    panel: "#272b34",
    selection: "#2f4058",
    greenPanel: "#1d2e25",
    redPanel: "#382228",
    purplePanel: "#2b2739",
    yellowPanel: "#54471d",
  },
  light: {
    text: "#24292f",
    muted: "#525b66",
    faint: "#6b7480",
    line: "#b4bcc6",
    red: "#c22835",
    orange: "#a84c0a",
    yellow: "#856200",
    green: "#1b7733",
    cyan: "#08757a",
    blue: "#1560c4",
    purple: "#7a43c7",
    panel: "#eef0f4",
    selection: "#d5e4f7",
    greenPanel: "#e8f6eb",
    redPanel: "#fdecec",
    purplePanel: "#f3eefc",
    yellowPanel: "#fbeaa6",
  },
};

const ANSI_HUES = { red: 1, green: 2, yellow: 3, blue: 4, purple: 5, cyan: 6 };

/** For a terminal that tells nothing: its own colours, which are legible on whatever background it has. */
const UNKNOWN: Palette = {
  ...ANSI_HUES,
  orange: 3,
  text: "",
  muted: "",
  faint: "",
  line: "",
  panel: "",
  selection: "",
  greenPanel: "",
  redPanel: "",
  purplePanel: "",
  yellowPanel: "",
};

function fromPalette(palette: Palette, options: ThemeOptions): Theme {
  const fill = <Token extends string>(roles: Record<Token, Swatch>): Record<Token, ColorValue> =>
    Object.fromEntries(Object.entries<Swatch>(roles).map(([token, swatch]) => [token, palette[swatch]])) as any;
  return new Theme(fill(FOREGROUNDS), fill(BACKGROUNDS), getTerminalColorMode(), options);
}

/** The terminal's hues at our lightness, which keeps the contrast, on panels tinted from its real background. */
function fitted(base: Palette, background: RgbColor, ansi: RgbColor[] = []): Palette {
  const palette = { ...base };
  for (const [swatch, index] of Object.entries(ANSI_HUES) as [Swatch, number][]) {
    if (!ansi[index]) continue;
    const { c, h } = colorToOklch({ kind: "rgb", ...ansi[index] });
    palette[swatch] = colorToHex(oklchColor(colorToOklch(parseColor(base[swatch])).l, Math.min(c, 0.15), h));
  }
  const tint = (swatch: Swatch, amount: number): string =>
    colorToHex(mixColors({ kind: "rgb", ...background }, parseColor(palette[swatch]), amount, "srgb"));
  return {
    ...palette,
    text: "",
    muted: tint("text", 0.74),
    faint: tint("text", 0.6),
    line: tint("text", 0.3),
    panel: tint("text", 0.08),
    selection: tint("blue", 0.22),
    greenPanel: tint("green", 0.1),
    redPanel: tint("red", 0.12),
    purplePanel: tint("purple", 0.1),
    yellowPanel: tint("yellow", 0.3),
  };
}

export const BUILT_IN_THEMES = ["system", "dark", "light"];

export function builtInTheme(name: ThemeAppearance): Theme {
  return fromPalette(PALETTES[name], { name, appearance: name });
}

export function systemTheme(appearance: ThemeAppearance, { background, palette }: TerminalColors): Theme {
  const options = { name: "system", appearance };
  if (background) return fromPalette(fitted(PALETTES[appearance], background, palette), options);
  const tokens = Object.keys(FOREGROUNDS) as ThemeColor[];
  return fromPalette(UNKNOWN, {
    ...options,
    dim: tokens.filter((token) => /muted|faint|line/.test(FOREGROUNDS[token])),
  });
}
