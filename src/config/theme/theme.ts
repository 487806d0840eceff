import type { ThinkingLevel } from "../../protocol/model.ts";
import { type Color, colorToOklch, mixColors, parseColor } from "../../tui/color/color.ts";
import {
  attribute,
  backgroundAnsi,
  foregroundAnsi,
  paint,
  styleTextWithAnsi,
  type TerminalColorMode,
  type TextAttributes,
} from "../../tui/color/style.ts";
import type { TerminalColors } from "../../tui/contract.ts";
import type { SourceInfo } from "../resources/types.ts";
import {
  BACKGROUNDS,
  type ColorValue,
  FALLBACKS,
  type ThemeBg,
  type ThemeColor,
  type ThemeToken,
  type ThemeValues,
} from "./tokens.ts";

export type ThemeAppearance = "dark" | "light";

export interface ThemeStyle extends TextAttributes {
  fg?: ThemeColor | Color;
  bg?: ThemeBg | Color;
}

export interface ThemeOptions {
  name?: string;
  sourcePath?: string;
  sourceInfo?: SourceInfo;
  appearance?: ThemeAppearance;
  /** Colours to draw faint. */
  dim?: readonly ThemeColor[];
  /** A theme file's `export`: the backgrounds of an exported page. */
  pageColors?: Record<string, ColorValue>;
}

const GUESSES = { dark: { fg: "#dcdfe4", bg: "#16181d" }, light: { fg: "#24292f", bg: "#ffffff" } };

/** Gives each role in the interface its colour. */
export class Theme {
  readonly name?: string;
  readonly sourcePath?: string;
  readonly pageColors: Record<string, ColorValue>;
  sourceInfo?: SourceInfo;
  /** What the terminal has told of its own colours, which stand for "" wherever a definite colour is needed. */
  terminalColors: TerminalColors = {};
  private readonly values: Record<string, ColorValue | undefined>;
  private readonly codes = new Map<string, string>();
  private readonly mode: TerminalColorMode;
  private readonly options: ThemeOptions;
  private concrete?: { terminal: TerminalColors; colors: Record<ThemeToken, Color> };

  constructor(
    foregrounds: ThemeValues<ThemeColor>,
    backgrounds: ThemeValues<ThemeBg>,
    mode: TerminalColorMode,
    options: ThemeOptions = {},
  ) {
    this.values = { ...foregrounds, ...backgrounds };
    for (const [token, other] of Object.entries(FALLBACKS)) this.values[token] ??= this.values[other];
    this.mode = mode;
    this.options = options;
    this.name = options.name;
    this.sourcePath = options.sourcePath;
    this.pageColors = options.pageColors ?? {};
    this.sourceInfo = options.sourceInfo;
  }

  /** The kind of background that the theme was made for. */
  get appearance(): ThemeAppearance {
    if (this.options.appearance) return this.options.appearance;
    const isLight = (value: ColorValue): boolean => colorToOklch(parseColor(value)).l > 0.6;
    const { userMessageBg, text } = this.values;
    const light = userMessageBg ? isLight(userMessageBg) : text ? !isLight(text) : false;
    return light ? "light" : "dark";
  }

  /** The colour behind everything: the terminal's, or a guess at it. */
  get background(): Color {
    const { background } = this.terminalColors;
    return background ? { kind: "rgb", ...background } : parseColor(GUESSES[this.appearance].bg);
  }

  /** A definite colour for every role, to compute with. */
  get colors(): Readonly<Record<ThemeToken, Color>> {
    if (this.concrete?.terminal === this.terminalColors) return this.concrete.colors;
    const { foreground } = this.terminalColors;
    const plain: Color = foreground ? { kind: "rgb", ...foreground } : parseColor(GUESSES[this.appearance].fg);
    const colors = {} as Record<ThemeToken, Color>;
    for (const [token, value = ""] of Object.entries(this.values)) {
      const color = value !== "" ? parseColor(value) : token in BACKGROUNDS ? this.background : plain;
      colors[token as ThemeToken] = this.isFaint(token) ? mixColors(color, this.background, 0.4, "srgb") : color;
    }
    this.concrete = { terminal: this.terminalColors, colors };
    return colors;
  }

  fg(color: ThemeColor, text: string): string {
    const colored = paint(text, this.code(color, false), "\x1b[39m");
    return this.isFaint(color) ? attribute("dim", colored) : colored;
  }

  bg(color: ThemeBg, text: string): string {
    return paint(text, this.code(color, true), "\x1b[49m");
  }

  style(text: string, style: ThemeStyle): string {
    const { fg, bg } = style;
    const front = typeof fg === "string" ? this.code(fg, false) : fg && foregroundAnsi(fg, this.mode);
    const back = typeof bg === "string" ? this.code(bg, true) : bg && backgroundAnsi(bg, this.mode);
    return styleTextWithAnsi(text, front, back, {
      ...style,
      dim: style.dim || (typeof fg === "string" && this.isFaint(fg)),
    });
  }

  bold(text: string): string {
    return attribute("bold", text);
  }

  italic(text: string): string {
    return attribute("italic", text);
  }

  underline(text: string): string {
    return attribute("underline", text);
  }

  inverse(text: string): string {
    return attribute("inverse", text);
  }

  strikethrough(text: string): string {
    return attribute("strikethrough", text);
  }

  getFgAnsi(color: ThemeColor): string {
    return this.code(color, false) + (this.isFaint(color) ? "\x1b[2m" : "");
  }

  getBgAnsi(color: ThemeBg): string {
    return this.code(color, true);
  }

  getColorMode(): TerminalColorMode {
    return this.mode;
  }

  getThinkingBorderColor(level: ThinkingLevel): (text: string) => string {
    const token = `thinking${level.charAt(0).toUpperCase()}${level.slice(1)}`;
    return (text) => this.fg(token in this.values ? (token as ThemeColor) : "thinkingOff", text);
  }

  getBashModeBorderColor(): (text: string) => string {
    return (text) => this.fg("bashMode", text);
  }

  private isFaint(token: string): boolean {
    return this.options.dim?.includes(token as ThemeColor) ?? false;
  }

  private code(token: string, background: boolean): string {
    const value = this.values[token];
    if (value === undefined || token in BACKGROUNDS !== background) {
      throw new Error(`A theme has no ${background ? "background" : "foreground"} colour named "${token}"`);
    }
    if (value === "") return background ? "\x1b[49m" : "\x1b[39m";
    const code = this.codes.get(token) ?? (background ? backgroundAnsi : foregroundAnsi)(parseColor(value), this.mode);
    this.codes.set(token, code);
    return code;
  }
}
