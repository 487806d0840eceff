// The toolkit's components take their colours as functions. These ask the active theme each time, so they follow a switch.
import { activeTheme } from "../../../config/theme/active.ts";
import type { ThemeColor } from "../../../config/theme/tokens.ts";
import { attribute } from "../../../tui/color/style.ts";
import type { SettingsListTheme } from "../../../tui/components/settings-list.ts";
import type { Paint } from "../../../tui/contract.ts";
import type { EditorTheme, SelectListTheme } from "../../../tui/editor/contract.ts";
import type { MarkdownTheme } from "../../../tui/markdown/theme.ts";
import { highlightCode } from "./code/highlight.ts";

export function fg(color: ThemeColor, text: string): string {
  return activeTheme().fg(color, text);
}

export function painter(color: ThemeColor): Paint {
  return (text) => fg(color, text);
}

export function bold(text: string): string {
  return attribute("bold", text);
}

export function getMarkdownTheme(): MarkdownTheme {
  return {
    heading: painter("mdHeading"),
    link: painter("mdLink"),
    linkUrl: painter("mdLinkUrl"),
    code: painter("mdCode"),
    codeBlock: painter("mdCodeBlock"),
    codeBlockBorder: painter("mdCodeBlockBorder"),
    quote: painter("mdQuote"),
    quoteBorder: painter("mdQuoteBorder"),
    hr: painter("mdHr"),
    listBullet: painter("mdListBullet"),
    bold,
    italic: (text) => attribute("italic", text),
    underline: (text) => attribute("underline", text),
    strikethrough: (text) => attribute("strikethrough", text),
    highlightCode,
  };
}

export function getSelectListTheme(): SelectListTheme {
  return {
    selectedPrefix: painter("accent"),
    selectedText: (text) => fg("accent", bold(text)),
    description: painter("muted"),
    scrollInfo: painter("dim"),
    noMatch: painter("muted"),
  };
}

export function getEditorTheme(): EditorTheme {
  return { borderColor: painter("borderMuted"), selectList: getSelectListTheme() };
}

export function getSettingsListTheme(): SettingsListTheme {
  return {
    label: (text, selected) => (selected ? fg("accent", bold(text)) : text),
    value: (text, selected) => fg(selected ? "accent" : "muted", text),
    description: painter("muted"),
    hint: painter("dim"),
    get cursor() {
      return fg("accent", "→ ");
    },
  };
}
