/** The few colours that a built-in theme chooses. */
export type Swatch =
  | "text"
  | "muted"
  | "faint"
  | "line"
  | "red"
  | "orange"
  | "yellow"
  | "green"
  | "cyan"
  | "blue"
  | "purple"
  | "panel"
  | "selection"
  | "greenPanel"
  | "redPanel"
  | "purplePanel"
  | "yellowPanel";

/** Every foreground colour of a theme file, with the swatch that it takes in the built-in themes. */
export const FOREGROUNDS = {
  text: "text",
  muted: "muted",
  dim: "faint",
  accent: "cyan",
  success: "green",
  warning: "yellow",
  error: "red",
  border: "faint",
  borderMuted: "line",
  borderAccent: "cyan",
  scrollbarTrack: "line",
  scrollbarThumb: "muted",
  searchMatchText: "text",
  userMessageText: "text",
  customMessageText: "text",
  customMessageLabel: "purple",
  toolTitle: "text",
  toolOutput: "muted",
  toolDiffAdded: "green",
  toolDiffRemoved: "red",
  toolDiffContext: "muted",
  mdHeading: "cyan",
  mdListBullet: "cyan",
  mdHr: "line",
  mdLink: "blue",
  mdLinkUrl: "faint",
  mdCode: "orange",
  mdCodeBlock: "text",
  mdCodeBlockBorder: "faint",
  mdQuote: "muted",
  mdQuoteBorder: "faint",
  syntaxKeyword: "purple",
  syntaxType: "yellow",
  syntaxFunction: "blue",
  syntaxVariable: "cyan",
  syntaxString: "green",
  syntaxNumber: "orange",
  syntaxComment: "faint",
  syntaxOperator: "muted",
  syntaxPunctuation: "muted",
  bashMode: "orange",
  thinkingText: "muted",
  thinkingOff: "line",
  thinkingMinimal: "faint",
  thinkingLow: "blue",
  thinkingMedium: "cyan",
  thinkingHigh: "purple",
  thinkingXhigh: "yellow",
  thinkingMax: "red",
} as const satisfies Record<string, Swatch>;

export const BACKGROUNDS = {
  selectedBg: "selection",
  searchMatchBg: "yellowPanel",
  userMessageBg: "panel",
  customMessageBg: "purplePanel",
  toolPendingBg: "panel",
  toolSuccessBg: "greenPanel",
  toolErrorBg: "redPanel",
} as const satisfies Record<string, Swatch>;

export type ThemeColor = keyof typeof FOREGROUNDS;
export type ThemeBg = keyof typeof BACKGROUNDS;
export type ThemeToken = ThemeColor | ThemeBg;

/** The colours that a theme may leave out, and what stands in for each. */
export const FALLBACKS = {
  scrollbarTrack: "muted",
  scrollbarThumb: "text",
  searchMatchBg: "selectedBg",
  searchMatchText: "text",
  thinkingMax: "thinkingXhigh",
} as const satisfies Partial<Record<ThemeToken, ThemeToken>>;

/** A colour as `parseColor` reads it, or "" for the terminal's own. */
export type ColorValue = string | number;
export type ThemeValues<Token extends ThemeToken> = Record<Exclude<Token, keyof typeof FALLBACKS>, ColorValue> &
  Partial<Record<Token, ColorValue>>;
