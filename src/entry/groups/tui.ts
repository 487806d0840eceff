export {
  type Color,
  type ColorMixSpace,
  colorToHex,
  colorToOkhsl,
  colorToOklch,
  colorToRgb,
  type IndexedColor,
  indexedColor,
  mixColors,
  type OkhslChannels,
  type OklchChannels,
  type OklchColorValue,
  okhslColor,
  oklchColor,
  parseColor,
  type RgbColor,
  type RgbColorValue,
  rgbColor,
} from "../../tui/color/color.ts";
export { oklabToOkhslLightness } from "../../tui/color/oklab.ts";
export {
  backgroundAnsi,
  foregroundAnsi,
  styleText,
  styleTextWithAnsi,
  type TerminalColorMode,
  type TextAttributes,
  type TextStyle,
} from "../../tui/color/style.ts";
export * from "../../tui/complete/combined.ts";
export type * from "../../tui/complete/provider.ts";
export * from "../../tui/components/box.ts";
export { Container } from "../../tui/components/container.ts";
export * from "../../tui/components/image.ts";
export * from "../../tui/components/input.ts";
export * from "../../tui/components/loader.ts";
export * from "../../tui/components/mouse-region.ts";
export {
  ScrollView,
  type ScrollViewOptions,
  type ScrollViewScrollbar,
  type ScrollViewScrollToOptions,
} from "../../tui/components/scroll-view.ts";
export * from "../../tui/components/select-list.ts";
export * from "../../tui/components/settings-list.ts";
export {
  HStack,
  type StackChild,
  type StackEntry,
  type StackEntryOptions,
  type StackOptions,
  VStack,
} from "../../tui/components/stack.ts";
export * from "../../tui/components/text.ts";
export type * from "../../tui/contract.ts";
export { CURSOR_MARKER, isFocusable, renderFakeCursor } from "../../tui/contract.ts";
export type * from "../../tui/editor/contract.ts";
export * from "../../tui/editor/editor.ts";
export { type KeybindingDefinition, TUI_KEYBINDINGS } from "../../tui/input/bindings.ts";
export { Key, type KeyId } from "../../tui/input/key-id.ts";
export * from "../../tui/input/keybindings.ts";
export {
  decodeKittyPrintable,
  decodePrintableKey,
  isKeyRelease,
  isKeyRepeat,
  isKittyProtocolActive,
  matchesKey,
  parseKey,
  setKittyProtocolActive,
} from "../../tui/input/keys.ts";
export * from "../../tui/input/stdin-buffer.ts";
export type { KeyEventType } from "../../tui/input/strokes.ts";
export * from "../../tui/markdown/markdown.ts";
export type { DefaultTextStyle, MarkdownOptions, MarkdownTheme } from "../../tui/markdown/theme.ts";
export * from "../../tui/screen/alt-screen.ts";
export * from "../../tui/screen/main-screen.ts";
export type { WheelScrollLines } from "../../tui/screen/pointer.ts";
export * from "../../tui/terminal/capabilities.ts";
export {
  allocateImageId,
  type CellDimensions,
  calculateImageRows,
  deleteKittyImage,
  getCellDimensions,
  setCellDimensions,
} from "../../tui/terminal/image-protocols.ts";
export * from "../../tui/terminal/image-size.ts";
export { ProcessTerminal } from "../../tui/terminal/process-terminal.ts";
export { parseTerminalColorSchemeReport } from "../../tui/terminal/reports.ts";
export { hyperlink, replaceControlCharacters, stripTerminalSequences } from "../../tui/text/ansi.ts";
export { type FuzzyMatch, fuzzyFilter, fuzzyMatch } from "../../tui/text/fuzzy.ts";
export * from "../../tui/text/slice.ts";
export { visibleWidth } from "../../tui/text/width.ts";
export { wrapTextWithAnsi } from "../../tui/text/wrap.ts";
