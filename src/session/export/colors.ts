import { builtInTheme } from "../../config/theme/built-in.ts";
import type { Theme } from "../../config/theme/theme.ts";
import { type Color, colorToHex, mixColors, parseColor } from "../../tui/color/color.ts";

/** A definite colour for each variable of the page's style sheet. */
function variablesOf({ colors, background, pageColors }: Theme): Record<string, Color> {
  const given = (name: string): Color | undefined => {
    const value = pageColors[name] ?? "";
    return value === "" ? undefined : parseColor(value);
  };
  const page = given("pageBg") ?? background;
  return {
    page,
    panel: given("cardBg") ?? mixColors(page, colors.text, 0.05, "srgb"),
    info: given("infoBg") ?? colors.customMessageBg,
    prompt: colors.userMessageBg,
    line: colors.borderMuted,
    text: colors.text,
    dim: colors.muted,
    blue: colors.accent,
    green: colors.toolDiffAdded,
    red: colors.toolDiffRemoved,
    amber: colors.warning,
    violet: colors.customMessageLabel,
    keyword: colors.syntaxKeyword,
    string: colors.syntaxString,
    function: colors.syntaxFunction,
    number: colors.syntaxNumber,
    comment: colors.syntaxComment,
  };
}

/**
 * The style that gives the page the colours of `setting`, a theme's name or a pair `light/dark`.
 * It is empty for `system`, whose page follows the reader's browser, and for a theme that is not to be found.
 */
export function themeStyle(setting: string, themes: readonly Theme[]): string {
  const find = (name: string): Theme | undefined =>
    themes.find((theme) => theme.name === name) ??
    (name === "dark" || name === "light" ? builtInTheme(name) : undefined);
  const [first = "", second = first] = setting.split("/").map((name) => name.trim());
  const [light, dark] = [find(first), find(second)];
  if (!light || !dark) return "";
  const onDark = variablesOf(dark);
  const variables = Object.entries(variablesOf(light)).map(
    ([name, color]) => `--${name}:light-dark(${colorToHex(color)},${colorToHex(onDark[name] ?? color)});`,
  );
  if (first !== second) return `:root{${variables.join("")}}`;
  return `:root{${variables.join("")}color-scheme:${light.appearance}}#scheme{display:none}`;
}
