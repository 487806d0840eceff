import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { colorToHex, colorToRgb } from "../../tui/color/color.ts";
import { Reports } from "../../tui/terminal/reports.ts";
import { KeybindingsManager } from "../keybindings.ts";
import { setRegisteredThemes, setTerminalColors, setTheme, stopThemeWatcher, theme } from "./active.ts";
import { builtInTheme } from "./built-in.ts";
import { loadThemeFromPath } from "./file.ts";
import { BACKGROUNDS, FALLBACKS, FOREGROUNDS } from "./tokens.ts";

const required = Object.keys({ ...FOREGROUNDS, ...BACKGROUNDS }).filter((token) => !(token in FALLBACKS));
const themeText = (colors = {}, rest = {}) =>
  JSON.stringify(
    { name: "mine", colors: { ...Object.fromEntries(required.map((token) => [token, ""])), ...colors }, ...rest },
    null,
    2,
  );

function save(text, name = "mine.json") {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

test("a theme file takes every form of colour, with comments, CRLF and a byte-order mark", () => {
  const colors = { accent: "brand", error: "#F00", muted: 244, success: "oklch(100% 0 0)", warning: "okhsl(0 0% 0%)" };
  const text = themeText(colors, { vars: { brand: "base", base: "#00aaff" } });
  const loaded = loadThemeFromPath(save(`\ufeff// mine\n${text}`.replaceAll("\n", "\r\n")), "truecolor");
  expect(Object.keys(colors).map((token) => colorToHex(loaded.colors[token]))).toEqual([
    "#00aaff",
    "#ff0000",
    "#808080",
    "#ffffff",
    "#000000",
  ]);
  expect(loaded.fg("scrollbarTrack", "x")).toBe("\x1b[38;5;244mx\x1b[39m");
  expect(loaded.fg("text", "x")).toBe("\x1b[39mx\x1b[39m");
});

test.each([
  [themeText({ accent: "nope" }), /accent: "nope" is not a colour/],
  [themeText({ accent: 300 }), /between 0 and 255/],
  [themeText({ accent: undefined }), /lacks accent/],
  [themeText({ acent: "" }), /no place for acent/],
  [themeText({ accent: "a" }, { vars: { a: "b", b: "a" } }), /a → b → a form a circle/],
  [themeText({}, { name: "a/b" }), /"name"/],
])("a faulty theme is refused with its file and the cause (%#)", (text, cause) => {
  const path = save(text);
  expect(() => loadThemeFromPath(path)).toThrow(cause);
  expect(() => loadThemeFromPath(path)).toThrow(path);
});

test.each(["dark", "light"])("text in the %s theme has a contrast of at least 4.5", (name) => {
  const { colors, background } = builtInTheme(name);
  const luminance = (color) =>
    Object.values(colorToRgb(color)).reduce(
      (sum, part, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((part / 255 + 0.055) / 1.055) ** 2.4,
      0.05,
    );
  for (const token of Object.keys(FOREGROUNDS).filter((role) => FOREGROUNDS[role] !== "line")) {
    const ratio = luminance(colors[token]) / luminance(background);
    expect(Math.max(ratio, 1 / ratio), token).toBeGreaterThanOrEqual(4.5);
  }
});

test("a pair of themes, and the system theme, follow what the terminal answers", () => {
  setTheme("light/dark");
  expect(theme.name).toBe("dark");
  const reports = new Reports();
  reports.askColors(setTerminalColors);
  expect(["\x1b]11;rgb:fdfd/f6f6/e3e3\x1b\\", "\x1b[?62c", "a"].map((data) => reports.take(data))).toEqual([
    true,
    true,
    false,
  ]);
  expect(theme.name).toBe("light");
  setTheme("system");
  expect([theme.appearance, colorToHex(theme.background)]).toEqual(["light", "#fdf6e3"]);
  expect(setTheme("absent").error).toMatch(/no theme named "absent".*dark/);
});

test("an edit to the active theme's file shows at once", async () => {
  const path = save(themeText({ accent: "#111111" }));
  setRegisteredThemes([loadThemeFromPath(path)]);
  setTheme("mine", true);
  writeFileSync(path, themeText({ accent: "#222222" }));
  await vi.waitFor(() => expect(colorToHex(theme.colors.accent)).toBe("#222222"), 20_000);
  stopThemeWatcher();
});

test("keybindings.json replaces defaults, and what cannot be used is named", () => {
  const text =
    '{ // mine\n"app.exit": "Ctrl+Q", "app.suspend": [], "app.clear": "ctlr+x", "app.exti": "f1", "other.open": "f2", }';
  const keys = KeybindingsManager.create(join(save(text, "keybindings.json"), ".."));
  const pressed = [
    ["\x11", "app.exit"],
    ["\x04", "app.exit"],
    ["\x1a", "app.suspend"],
    ["\x03", "app.clear"],
  ];
  expect(pressed.map(([data, action]) => keys.matches(data, action))).toEqual([true, false, false, true]);
  expect(keys.getLoadError()).toMatch(/"ctlr\+x" is not a key.*\n.*no action "app.exti"\.$/);
});
