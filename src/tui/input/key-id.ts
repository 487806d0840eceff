type Characters<Text extends string> = Text extends `${infer First}${infer Rest}` ? First | Characters<Rest> : never;

const NAMED = {
  ampersand: "&",
  asterisk: "*",
  at: "@",
  backslash: "\\",
  backspace: "backspace",
  backtick: "`",
  caret: "^",
  clear: "clear",
  colon: ":",
  comma: ",",
  delete: "delete",
  dollar: "$",
  down: "down",
  end: "end",
  enter: "enter",
  equals: "=",
  esc: "esc",
  escape: "escape",
  exclamation: "!",
  f1: "f1",
  f2: "f2",
  f3: "f3",
  f4: "f4",
  f5: "f5",
  f6: "f6",
  f7: "f7",
  f8: "f8",
  f9: "f9",
  f10: "f10",
  f11: "f11",
  f12: "f12",
  greaterthan: ">",
  hash: "#",
  home: "home",
  hyphen: "-",
  insert: "insert",
  left: "left",
  leftbrace: "{",
  leftbracket: "[",
  leftparen: "(",
  lessthan: "<",
  pageDown: "pageDown",
  pageUp: "pageUp",
  percent: "%",
  period: ".",
  pipe: "|",
  plus: "+",
  question: "?",
  quote: "'",
  return: "return",
  right: "right",
  rightbrace: "}",
  rightbracket: "]",
  rightparen: ")",
  semicolon: ";",
  slash: "/",
  space: "space",
  tab: "tab",
  tilde: "~",
  underscore: "_",
  up: "up",
} as const;

type BaseKey = Characters<"abcdefghijklmnopqrstuvwxyz"> | Characters<"0123456789"> | (typeof NAMED)[keyof typeof NAMED];
type Modifier = "ctrl" | "shift" | "alt" | "super";
type Prefix<Left extends Modifier = Modifier> = "" | { [Next in Left]: `${Next}+${Prefix<Exclude<Left, Next>>}` }[Left];

/** A key with its modifiers in any order, such as `ctrl+shift+p`. */
export type KeyId = `${Prefix}${BaseKey}`;

function held<Held extends string>(modifiers: Held): <Base extends BaseKey>(key: Base) => `${Held}+${Base}` {
  return (key) => `${modifiers}+${key}`;
}

/** Spells key ids: `Key.escape`, `Key.ctrl("c")`. */
export const Key = {
  ...NAMED,
  ctrl: held("ctrl"),
  shift: held("shift"),
  alt: held("alt"),
  super: held("super"),
  ctrlShift: held("ctrl+shift"),
  shiftCtrl: held("shift+ctrl"),
  ctrlAlt: held("ctrl+alt"),
  altCtrl: held("alt+ctrl"),
  shiftAlt: held("shift+alt"),
  altShift: held("alt+shift"),
  ctrlSuper: held("ctrl+super"),
  superCtrl: held("super+ctrl"),
  shiftSuper: held("shift+super"),
  superShift: held("super+shift"),
  altSuper: held("alt+super"),
  superAlt: held("super+alt"),
  ctrlShiftAlt: held("ctrl+shift+alt"),
  ctrlShiftSuper: held("ctrl+shift+super"),
};

export function isKeyName(name: string): boolean {
  return name.length === 1 || Object.values(NAMED).some((known) => known.toLowerCase() === name);
}
