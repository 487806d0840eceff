import type { AutocompleteProvider } from "../complete/provider.ts";
import type { Component, Paint } from "../contract.ts";

export type SelectListTheme = Record<
  "selectedPrefix" | "selectedText" | "description" | "scrollInfo" | "noMatch",
  Paint
>;

export interface EditorTheme {
  borderColor: Paint;
  selectList: SelectListTheme;
}

/** What an application needs of an editor, so that an extension can bring its own. */
export interface EditorComponent extends Component {
  onSubmit?: (text: string, typedMentions?: string[]) => void;
  onChange?: (text: string) => void;
  borderColor?: Paint;
  handleInput(data: string): void;
  getText(): string;
  setText(text: string): void;
  /** The text with collapsed pastes written out. */
  getExpandedText?(): string;
  /** Each `@word` whose `@` the user typed. Only these grant access to a path. */
  getTypedMentions?(): string[];
  insertTextAtCursor?(text: string): void;
  addToHistory?(text: string): void;
  setPaddingX?(padding: number): void;
  setAutocompleteProvider?(provider: AutocompleteProvider): void;
  setAutocompleteMaxVisible?(rows: number): void;
}
