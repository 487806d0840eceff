import type { KeyId } from "./key-id.ts";

export interface KeybindingDefinition {
  defaultKeys: KeyId | KeyId[];
  description?: string;
}

export function bind(description: string, ...defaultKeys: KeyId[]): KeybindingDefinition {
  return { defaultKeys, description };
}

export const TUI_KEYBINDINGS = {
  "tui.editor.cursorUp": bind("Up a line, or to an earlier prompt", "up"),
  "tui.editor.cursorDown": bind("Down a line, or to a later prompt", "down"),
  "tui.editor.historyPrevious": bind("Earlier prompt"),
  "tui.editor.historyNext": bind("Later prompt"),
  "tui.editor.cursorLeft": bind("Back a character", "left", "ctrl+b"),
  "tui.editor.cursorRight": bind("On a character", "right", "ctrl+f"),
  "tui.editor.cursorWordLeft": bind("Back a word", "alt+left", "ctrl+left", "alt+b"),
  "tui.editor.cursorWordRight": bind("On a word", "alt+right", "ctrl+right", "alt+f"),
  "tui.editor.cursorLineStart": bind("Start of the line", "home", "ctrl+a"),
  "tui.editor.cursorLineEnd": bind("End of the line", "end", "ctrl+e"),
  "tui.editor.jumpForward": bind("On to the character typed next", "ctrl+]"),
  "tui.editor.jumpBackward": bind("Back to the character typed next", "ctrl+alt+]"),
  "tui.editor.pageUp": bind("Up a page", "pageUp", "ctrl+pageUp"),
  "tui.editor.pageDown": bind("Down a page", "pageDown", "ctrl+pageDown"),
  "tui.editor.deleteCharBackward": bind("Erase the character before", "backspace", "shift+backspace"),
  "tui.editor.deleteCharForward": bind("Erase the character after", "delete", "shift+delete", "ctrl+d"),
  "tui.editor.deleteWordBackward": bind("Cut the word before", "ctrl+w", "alt+backspace"),
  "tui.editor.deleteWordForward": bind("Cut the word after", "alt+d", "alt+delete"),
  "tui.editor.deleteToLineStart": bind("Cut to the start of the line", "ctrl+u"),
  "tui.editor.deleteToLineEnd": bind("Cut to the end of the line", "ctrl+k"),
  "tui.editor.yank": bind("Put back what was cut", "ctrl+y"),
  "tui.editor.yankPop": bind("Swap it for an earlier cut", "alt+y"),
  "tui.editor.undo": bind("Undo", "ctrl+-"),
  "tui.input.newLine": bind("New line", "shift+enter", "ctrl+j"),
  "tui.input.submit": bind("Send", "enter"),
  "tui.input.tab": bind("Complete", "tab"),
  "tui.input.copy": bind("Copy", "ctrl+c"),
  "tui.select.up": bind("Item above", "up"),
  "tui.select.down": bind("Item below", "down"),
  "tui.select.pageUp": bind("A page of items up", "pageUp"),
  "tui.select.pageDown": bind("A page of items down", "pageDown"),
  "tui.select.confirm": bind("Choose", "enter"),
  "tui.select.cancel": bind("Close the list", "escape", "ctrl+c"),
  "tui.altScreen.pageUp": bind("Scroll a page up", "pageUp"),
  "tui.altScreen.pageDown": bind("Scroll a page down", "pageDown"),
  "tui.altScreen.halfPageUp": bind("Scroll half a page up"),
  "tui.altScreen.halfPageDown": bind("Scroll half a page down"),
  "tui.altScreen.lineUp": bind("Scroll a line up"),
  "tui.altScreen.lineDown": bind("Scroll a line down"),
  "tui.altScreen.previousPrompt": bind("Scroll to the prompt before", "ctrl+shift+up", "ctrl+up"),
  "tui.altScreen.nextPrompt": bind("Scroll to the prompt after", "ctrl+shift+down", "ctrl+down"),
  "tui.altScreen.top": bind("Scroll to the start", "ctrl+home"),
  "tui.altScreen.bottom": bind("Scroll to the end", "ctrl+end"),
  "tui.altScreen.search": bind("Search the transcript", "ctrl+shift+f"),
  "tui.altScreen.searchNext": bind("Next match", "enter", "ctrl+g"),
  "tui.altScreen.searchPrevious": bind("Match before", "shift+enter", "ctrl+shift+g"),
  "tui.altScreen.searchClose": bind("Close the search", "escape"),
};
