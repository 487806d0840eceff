import { okhslToRgb, oklchToOkhsl, oklchToRgb, rgbToOklch, type Triple } from "./oklab.ts";

export type RgbColor = Record<"r" | "g" | "b", number>;
export type OklchChannels = Record<"l" | "c" | "h", number>;
export type OkhslChannels = Record<"h" | "s" | "l", number>;
export type IndexedColor = Readonly<{ kind: "indexed"; index: number }>;
export type RgbColorValue = Readonly<{ kind: "rgb" } & RgbColor>;
export type OklchColorValue = Readonly<{ kind: "oklch" } & OklchChannels>;
export type Color = IndexedColor | RgbColorValue | OklchColorValue;
export type ColorMixSpace = "oklch" | "srgb";

function inRange(name: string, value: number, most: number): number {
  if (!(value >= 0 && value <= most)) throw new Error(`${name} must be between 0 and ${most}, not ${value}`);
  return value;
}

export function indexedColor(index: number): IndexedColor {
  if (!Number.isInteger(index)) throw new Error(`a colour index must be a whole number, not ${index}`);
  return { kind: "indexed", index: inRange("a colour index", index, 255) };
}

export function rgbColor(r: number, g: number, b: number): RgbColorValue {
  return { kind: "rgb", r: inRange("red", r, 255), g: inRange("green", g, 255), b: inRange("blue", b, 255) };
}

export function oklchColor(l: number, c: number, h: number): OklchColorValue {
  return { kind: "oklch", l: inRange("lightness", l, 1), c: inRange("chroma", c, 1), h: ((h % 360) + 360) % 360 };
}

export function okhslColor(h: number, s: number, l: number): RgbColorValue {
  return rgbColor(...okhslToRgb(h, inRange("saturation", s, 1), inRange("lightness", l, 1)));
}

/** Reads `#0af`, `#00aaff`, `oklch(62% 0.1 200)`, `okhsl(250 60% 55%)` or a palette index. */
export function parseColor(value: string | number): Color {
  if (typeof value === "number" || /^\d+$/.test(value)) return indexedColor(Number(value));
  const text = value.trim().toLowerCase();
  if (/^#([\da-f]{3}){1,2}$/.test(text)) {
    const packed = Number.parseInt(text.length === 4 ? text.slice(1).replace(/./g, "$&$&") : text.slice(1), 16);
    return rgbColor(packed >> 16, (packed >> 8) & 255, packed & 255);
  }
  const [, space, inside = ""] = /^(oklch|okhsl)\((.*)\)$/.exec(text) ?? [];
  const parts = inside.trim().split(/[\s,]+/);
  const numbers = parts.map((part) => Number(part.replace(/(%|deg)$/, "")) / (part.endsWith("%") ? 100 : 1));
  if (numbers.length !== 3 || numbers.some(Number.isNaN)) {
    throw new Error(`"${value}" is not a colour: write #rrggbb, oklch(L C H), okhsl(H S L) or a number up to 255`);
  }
  return (space === "oklch" ? oklchColor : okhslColor)(...(numbers as Triple));
}

/** xterm's palette: 16 named colours, a cube of 6 by 6 by 6, and 24 greys. */
function paletteRgb(index: number): Triple {
  if (index >= 232) return new Array(3).fill(8 + 10 * (index - 232)) as Triple;
  if (index >= 16) {
    const steps = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
    return steps.map((step) => step && 55 + 40 * step) as Triple;
  }
  if (index === 7 || index === 8) return new Array(3).fill(index === 7 ? 192 : 128) as Triple;
  return [1, 2, 4].map((bit) => (index & bit ? (index < 8 ? 128 : 255) : 0)) as Triple;
}

export function channels(color: Color): Triple {
  if (color.kind === "rgb") return [Math.round(color.r), Math.round(color.g), Math.round(color.b)];
  return color.kind === "indexed" ? paletteRgb(color.index) : oklchToRgb(color.l, color.c, color.h);
}

export function colorToRgb(color: Color): RgbColor {
  const [r, g, b] = channels(color);
  return { r, g, b };
}

export function colorToOklch(color: Color): OklchChannels {
  const [l, c, h] = color.kind === "oklch" ? [color.l, color.c, color.h] : rgbToOklch(...channels(color));
  return { l: Math.min(l, 1), c, h };
}

export function colorToOkhsl(color: Color): OkhslChannels {
  const [h, s, l] = oklchToOkhsl(...rgbToOklch(...channels(color)));
  return { h, s, l };
}

export function colorToHex(color: Color): string {
  return `#${Buffer.from(channels(color)).toString("hex")}`;
}

/** The colour that lies `amount`, from 0 to 1, of the way from `first` to `second`. */
export function mixColors(first: Color, second: Color, amount: number, space: ColorMixSpace = "oklch"): Color {
  inRange("the amount", amount, 1);
  const between = (from: number, to: number): number => from + (to - from) * amount;
  if (space === "srgb") {
    const [from, to] = [colorToRgb(first), colorToRgb(second)];
    return rgbColor(between(from.r, to.r), between(from.g, to.g), between(from.b, to.b));
  }
  const [from, to] = [colorToOklch(first), colorToOklch(second)];
  // A grey has no hue of its own, and takes the other's.
  const start = from.c < 1e-4 ? to.h : from.h;
  const turn = to.c < 1e-4 ? 0 : ((to.h - start + 540) % 360) - 180;
  return oklchColor(between(from.l, to.l), between(from.c, to.c), start + turn * amount);
}

/** The nearest of the 240 palette colours that are the same in every terminal. */
export function nearestIndex(color: Color): number {
  const rgb = channels(color);
  const [r, g, b] = rgb.map((part) => (part < 48 ? 0 : Math.max(1, Math.round((part - 55) / 40)))) as Triple;
  const cube = 16 + 36 * r + 6 * g + b;
  const grey = 232 + Math.min(23, Math.max(0, Math.round(((rgb[0] + rgb[1] + rgb[2]) / 3 - 8) / 10)));
  const distance = (index: number): number => Math.hypot(...paletteRgb(index).map((part, at) => part - (rgb[at] ?? 0)));
  // A tint says something, as in a diff, so only what is nearly grey becomes grey.
  const tinted = Math.max(...rgb) - Math.min(...rgb) > 24 && !(r === g && g === b);
  return tinted || distance(cube) <= distance(grey) ? cube : grey;
}
