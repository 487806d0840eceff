export interface AutocompleteItem {
  value: string;
  label: string;
  description?: string;
  /** The start of `value` that only opened the list, and is left out of the text. */
  trigger?: string;
}

export interface AutocompleteSuggestions {
  items: AutocompleteItem[];
  /** The text before the cursor that an item replaces. */
  prefix: string;
}

export interface SlashCommand {
  name: string;
  description?: string;
  argumentHint?: string;
  getArgumentCompletions?(typed: string): AutocompleteItem[] | null | Promise<AutocompleteItem[] | null>;
}

export interface CompletionRequest {
  signal: AbortSignal;
  /** The user asked, with Tab. */
  force?: boolean;
  /** Shows what a slow search has found so far. */
  onEarly?(suggestions: AutocompleteSuggestions | null): void;
}

export interface CompletedText {
  lines: string[];
  cursorLine: number;
  cursorCol: number;
}

export interface AutocompleteProvider {
  /** Besides `/`, `@` and `#`, the characters that open the list at the start of a word. */
  triggerCharacters?: string[];
  getSuggestions(
    lines: string[],
    line: number,
    col: number,
    request: CompletionRequest,
  ): Promise<AutocompleteSuggestions | null>;
  applyCompletion(lines: string[], line: number, col: number, item: AutocompleteItem, prefix: string): CompletedText;
  shouldTriggerFileCompletion?(lines: string[], line: number, col: number): boolean;
}
