import { type Color, channels, nearestIndex } from "./color.ts";

export type TerminalColorMode = "256color" | "truecolor";

/** The SGR codes that open and close each attribute. */
const ATTRIBUTES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  inverse: [7, 27],
  strikethrough: [9, 29],
} as const;

export type TextAttributes = Partial<Record<keyof typeof ATTRIBUTES, boolean>>;

export interface TextStyle extends TextAttributes {
  fg?: Color;
  bg?: Color;
}

/** Styles text so that the style resumes after any styled piece inside it. */
export function paint(text: string, open: string, close: string): string {
  return open + (text.includes(close) ? text.replaceAll(close, close + open) : text) + close;
}

export function attribute(name: keyof TextAttributes, text: string): string {
  const [open, close] = ATTRIBUTES[name];
  return paint(text, `\x1b[${open}m`, `\x1b[${close}m`);
}

function colorCode(color: Color, mode: TerminalColorMode): string {
  if (color.kind === "indexed") return `5;${color.index}`;
  return mode === "truecolor" ? `2;${channels(color).join(";")}` : `5;${nearestIndex(color)}`;
}

export function foregroundAnsi(color: Color, mode: TerminalColorMode): string {
  return `\x1b[38;${colorCode(color, mode)}m`;
}

export function backgroundAnsi(color: Color, mode: TerminalColorMode): string {
  return `\x1b[48;${colorCode(color, mode)}m`;
}

export function styleTextWithAnsi(
  text: string,
  fg: string | undefined,
  bg: string | undefined,
  attributes: TextAttributes,
): string {
  let styled = text;
  for (const name of Object.keys(ATTRIBUTES) as (keyof TextAttributes)[]) {
    if (attributes[name]) styled = attribute(name, styled);
  }
  if (bg) styled = paint(styled, bg, "\x1b[49m");
  return fg ? paint(styled, fg, "\x1b[39m") : styled;
}

export function styleText(text: string, style: TextStyle, mode: TerminalColorMode): string {
  const { fg, bg } = style;
  return styleTextWithAnsi(text, fg && foregroundAnsi(fg, mode), bg && backgroundAnsi(bg, mode), style);
}
