import { fuzzyFilter } from "../text/fuzzy.ts";
import { FileIndex, type ListFiles } from "./file-index.ts";
import { completePath, walkFiles } from "./paths.ts";
import type {
  AutocompleteItem,
  AutocompleteProvider,
  AutocompleteSuggestions,
  CompletedText,
  CompletionRequest,
  SlashCommand,
} from "./provider.ts";

function pathItem(path: string, trigger: string): AutocompleteItem {
  const folder = path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
  const value = trigger + (path.includes(" ") ? `"${path}"` : path);
  return { value, label: path.slice(folder.length), ...(trigger && { trigger, description: folder || undefined }) };
}

function suggest(items: AutocompleteItem[] | null | undefined, prefix: string): AutocompleteSuggestions | null {
  return items?.length ? { items, prefix } : null;
}

/** Completes `/commands` and their arguments, `@files` by fuzzy search, and paths on Tab. */
export class CombinedAutocompleteProvider implements AutocompleteProvider {
  #commands: SlashCommand[] = [];
  readonly #base: string;
  readonly #files: FileIndex;

  /** Without a function that lists the files, the folder is walked. */
  constructor(
    commands: (SlashCommand | AutocompleteItem)[] | undefined,
    basePath: string,
    listFiles?: ListFiles | string | null,
  ) {
    this.setCommands(commands ?? []);
    this.#base = basePath;
    this.#files = new FileIndex(typeof listFiles === "function" ? listFiles : () => walkFiles(basePath));
  }

  setCommands(commands: (SlashCommand | AutocompleteItem)[]): void {
    this.#commands = commands.map((command) => ("name" in command ? command : { ...command, name: command.value }));
  }

  async getSuggestions(
    lines: string[],
    line: number,
    col: number,
    { signal, force, onEarly }: CompletionRequest,
  ): Promise<AutocompleteSuggestions | null> {
    const before = lines[line]?.slice(0, col) ?? "";
    const word = /(?:^|[\s=(])(@?"[^"]*|[^\s=(]*)$/.exec(before.slice(-1000))?.[1] ?? "";
    const path = word.replace(/^@?"?/, "");
    const offer = (paths: string[], trigger = "@"): AutocompleteSuggestions | null =>
      suggest(
        paths.map((hit) => pathItem(hit, trigger)),
        word,
      );
    if (word.startsWith("@")) {
      const outside = /^(~|\.\.?\/|\/)/.test(path);
      const found = outside ? [] : await this.#files.search(path, signal, (early) => onEarly?.(offer(early)));
      // What the project's list leaves out, such as an ignored file, can still be reached by its path.
      return offer(found.length > 0 ? found : completePath(path, this.#base));
    }
    const command = line === 0 ? await this.#completeCommand(before) : null;
    return command ?? (force ? offer(completePath(path, this.#base), "") : null);
  }

  applyCompletion(lines: string[], line: number, col: number, item: AutocompleteItem, prefix: string): CompletedText {
    const text = lines[line] ?? "";
    const head = text.slice(0, col - prefix.length);
    const isCommand = !head && prefix.startsWith("/") && this.#commands.some(({ name }) => name === item.value);
    const isFolder = /\/"?$/.test(item.value);
    const quoted = item.value.endsWith('"');
    const tail = text.slice(prefix.includes('"') && text[col] === '"' ? col + 1 : col);
    const inserted = isCommand
      ? `/${item.value} `
      : prefix.startsWith("@") && !isFolder
        ? `${item.value} `
        : item.value;
    // In a quoted folder the cursor stays inside the quotes, to go on from there.
    const cursorCol = head.length + inserted.length - (isFolder && quoted ? 1 : 0);
    return { lines: lines.with(line, head + inserted + tail), cursorLine: line, cursorCol };
  }

  shouldTriggerFileCompletion(lines: string[], line: number, col: number): boolean {
    return !/^\/[^\s/]*$/.test(lines[line]?.slice(0, col) ?? "");
  }

  async #completeCommand(before: string): Promise<AutocompleteSuggestions | null> {
    const [, name, typed] = /^\/([^\s/]*)(?: (.*))?$/.exec(before) ?? [];
    if (name === undefined) return null;
    if (typed !== undefined) {
      return suggest(
        await this.#commands.find((command) => command.name === name)?.getArgumentCompletions?.(typed),
        typed,
      );
    }
    const items = fuzzyFilter(this.#commands, name, (command) => command.name).map((command) => ({
      value: command.name,
      label: command.name,
      description: [command.argumentHint, command.description].filter(Boolean).join("  ") || undefined,
    }));
    return suggest(items, before);
  }
}
