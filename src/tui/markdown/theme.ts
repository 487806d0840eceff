import type { Paint } from "../contract.ts";

type Element =
  | "heading"
  | "link"
  | "linkUrl"
  | "code"
  | "codeBlock"
  | "codeBlockBorder"
  | "quote"
  | "quoteBorder"
  | "hr"
  | "listBullet";

export interface MarkdownTheme extends Record<Element | "bold" | "italic" | "strikethrough" | "underline", Paint> {
  /** One styled line for each line of the code. */
  highlightCode?: (code: string, language?: string) => string[];
  codeBlockIndent?: string;
  /** The address that a link opens, if any. */
  resolveLink?: (href: string) => string | undefined;
  /** Writes addresses out even where links can be clicked. */
  showLinkUrls?: boolean;
}

export interface DefaultTextStyle {
  color?: Paint;
  bgColor?: Paint;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  strikethrough?: boolean;
}

export interface MarkdownOptions {
  preserveOrderedListMarkers?: boolean;
  preserveBackslashEscapes?: boolean;
  /** Rewrites the source before it is read. */
  transform?: (markdown: string, availableWidth: number) => string;
}

/** All that decides how a piece of Markdown looks. */
export interface Look {
  theme: MarkdownTheme;
  options: MarkdownOptions;
  /** The style of ordinary text. */
  prose: Paint;
}
