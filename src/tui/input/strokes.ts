// Keys arrive in three dialects: legacy bytes, xterm's modifyOtherKeys, and https://sw.kovidgoyal.net/kitty/keyboard-protocol/

export type KeyEventType = "press" | "repeat" | "release";

export interface Stroke {
  /** What the bytes may mean, likeliest first: legacy terminals send the same byte for Tab and Ctrl+I. */
  ids: string[];
  event: KeyEventType;
  text?: string;
}

export const MODIFIERS: Record<string, number> = { shift: 1, ctrl: 4, alt: 2, super: 8 };
const [SHIFT, ALT, CTRL] = [1, 2, 4];
const CAPS_LOCK = 64;
const LOCKS = CAPS_LOCK | 128;

const BY_LETTER: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  E: "clear",
  F: "end",
  H: "home",
  P: "f1",
  Q: "f2",
  R: "f3",
  S: "f4",
  M: "enter",
};
const BY_NUMBER: Record<string, string> = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageUp",
  6: "pageDown",
  7: "home",
  8: "end",
  11: "f1",
  12: "f2",
  13: "f3",
  14: "f4",
  15: "f5",
  17: "f6",
  18: "f7",
  19: "f8",
  20: "f9",
  21: "f10",
  23: "f11",
  24: "f12",
};
const BY_CODE: Record<number, string> = {
  8: "backspace",
  9: "tab",
  13: "enter",
  27: "escape",
  32: "space",
  127: "backspace",
};
const KEYPAD_START = 57399;
const KEYPAD = [
  ..."0123456789./*-+",
  "enter",
  "=",
  ",",
  "left",
  "right",
  "up",
  "down",
  "pageUp",
  "pageDown",
  "home",
  "end",
  "insert",
  "delete",
];

export function spell(modifiers: number, name: string): string {
  let prefix = "";
  for (const [modifier, bit] of Object.entries(MODIFIERS)) if (modifiers & bit) prefix += `${modifier}+`;
  return prefix + name;
}

function character(code: number | undefined): string | undefined {
  const isText =
    code && code >= 32 && code <= 0x10ffff && !(code >= 127 && code < 160) && !(code >= 0xd800 && code <= 0xf8ff);
  return isText ? String.fromCodePoint(code) : undefined;
}

function coded([code = 0, shifted, base]: number[], state: number, event: KeyEventType): Stroke {
  const modifiers = state & ~LOCKS;
  const name = BY_CODE[code] ?? KEYPAD[code - KEYPAD_START] ?? character(code);
  if (!name || modifiers > 15) return { ids: [], event };
  // On a Cyrillic layout, say, Ctrl+С is the key that is C on a Latin one.
  const latin = code > 127 && code < KEYPAD_START ? character(base) : undefined;
  const ids = [spell(modifiers, latin ?? (name.length === 1 ? name.toLowerCase() : name))];
  const plain = name === "space" ? " " : [...name].length === 1 ? name : undefined;
  const capital = state & (SHIFT | CAPS_LOCK) ? plain?.toUpperCase() : plain;
  const typed = (modifiers & SHIFT ? character(shifted) : undefined) ?? capital;
  if (modifiers & SHIFT && typed && /[^\w ]|_/.test(typed)) ids.push(spell(modifiers & ~SHIFT, typed));
  return { ids, event, text: modifiers & ~SHIFT ? undefined : typed };
}

function legacy(byte: string, alt: number, kitty: boolean): string[] {
  const code = byte.charCodeAt(0);
  const names: [number, string][] = [];
  if (code === 10) names.push([kitty ? SHIFT : 0, "enter"]);
  if (code === 8 && process.env.WT_SESSION) names.push([CTRL, "backspace"]);
  else if (BY_CODE[code]) names.push([0, BY_CODE[code]]);
  if (code === 0) names.push([CTRL, "space"]);
  else if (code === 31) names.push([CTRL, "-"], [CTRL, "_"]);
  else if (code < 32) names.push([CTRL, String.fromCharCode(code + 64).toLowerCase()]);
  else if (code > 32 && code < 127) names.push([/[A-Z]/.test(byte) ? SHIFT : 0, byte.toLowerCase()]);
  return names.map(([modifiers, name]) => spell(modifiers | alt, name));
}

export function decodeStroke(data: string, kitty: boolean): Stroke {
  const press = (...ids: string[]): Stroke => ({ ids, event: "press" });
  if (data.length === 1) return press(...legacy(data, 0, kitty));
  if (data[0] !== "\x1b" || data.length > 64) return press();
  // Terminals that speak Kitty's protocol send this only when the user has mapped Shift+Enter to it.
  if (data === "\x1b\r" && kitty) return press("shift+enter");
  // macOS terminals send these two for Option with an arrow.
  if (data === "\x1bb" || data === "\x1bf") return press(data === "\x1bb" ? "alt+left" : "alt+right", `alt+${data[1]}`);
  if (data.length === 2) return press(...legacy(data.charAt(1), ALT, kitty));
  if (data === "\x1b[Z") return press("shift+tab");

  const [, escaped, parameters = "", final = ""] = /^(\x1b)?\x1b[[O]([\d:;]*)([A-Za-z~^$])$/.exec(data) ?? [];
  const [keys = [], [mask, kind] = [], [other] = []] = parameters.split(";").map((part) => part.split(":").map(Number));
  const state = ((mask || 1) - 1) | (escaped ? ALT : 0);
  const event = kind === 3 ? "release" : kind === 2 ? "repeat" : "press";
  if (final === "u") return coded(keys, state, event);
  if (final === "~" && keys[0] === 27) return coded([other ?? 0], state, event);
  const name = "~^$".includes(final) ? BY_NUMBER[keys[0] ?? 0] : BY_LETTER[final];
  const rxvt = final === "^" ? CTRL : final === "$" ? SHIFT : 0;
  return { ids: name ? [spell((state & ~LOCKS) | rxvt, name)] : [], event };
}
