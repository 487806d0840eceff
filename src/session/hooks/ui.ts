import type { KeybindingsManager } from "../../config/keybindings.ts";
import type { Theme } from "../../config/theme/theme.ts";
import type { AutocompleteProvider } from "../../tui/complete/provider.ts";
import type { Component, OverlayHandle, OverlayOptions, TUI } from "../../tui/contract.ts";
import type { EditorComponent, EditorTheme } from "../../tui/editor/contract.ts";

export type BlockedKind = "permission" | "question" | "auth";

export interface ExtensionUIDialogOptions {
  signal?: AbortSignal;
  /** Milliseconds until the dialog closes unanswered. */
  timeout?: number;
  /** What the terminal is told that the program waits for. */
  blockedKind?: BlockedKind;
}

export interface CustomDialogOptions {
  overlay?: boolean;
  overlayOptions?: OverlayOptions | (() => OverlayOptions);
  onHandle?: (handle: OverlayHandle) => void;
  blocked?: { kind: BlockedKind; message: string };
}

export interface ReadonlyFooterDataProvider {
  /** `null` outside a repository, `"detached"` without a branch. */
  getGitBranch(): string | null;
  getExtensionStatuses(): ReadonlyMap<string, string>;
  getAvailableProviderCount(): number;
  onBranchChange(listener: () => void): () => void;
}

export type WidgetPlacement = "aboveEditor" | "belowEditor";
export type ExtensionWidgetOptions = { placement?: WidgetPlacement };
export type WorkingIndicatorOptions = { frames?: string[]; intervalMs?: number };
export type TerminalInputHandler = (data: string) => { consume?: boolean; data?: string } | undefined;
export type AutocompleteProviderFactory = (current: AutocompleteProvider) => AutocompleteProvider;
export type EditorFactory = (tui: TUI, theme: EditorTheme, keybindings: KeybindingsManager) => EditorComponent;
export type DisposableComponent = Component & { dispose?(): void };
export type ComponentFactory = (tui: TUI, theme: Theme) => DisposableComponent;
export type FooterFactory = (tui: TUI, theme: Theme, data: ReadonlyFooterDataProvider) => DisposableComponent;
export type DialogFactory<T> = (
  tui: TUI,
  theme: Theme,
  keybindings: KeybindingsManager,
  done: (result: T) => void,
) => DisposableComponent | Promise<DisposableComponent>;

/** What extensions know as `ctx.ui`. Each front end implements it; `undefined` restores a default or clears a key. */
export interface UiPort {
  select(title: string, options: string[], dialog?: ExtensionUIDialogOptions): Promise<string | undefined>;
  confirm(title: string, message: string, dialog?: ExtensionUIDialogOptions): Promise<boolean>;
  input(title: string, placeholder?: string, dialog?: ExtensionUIDialogOptions): Promise<string | undefined>;
  editor(title: string, prefill?: string): Promise<string | undefined>;
  custom<T>(factory: DialogFactory<T>, options?: CustomDialogOptions): Promise<T>;

  notify(message: string, type?: "info" | "warning" | "error"): void;
  setStatus(key: string, text: string | undefined): void;
  setTitle(title: string): void;
  setWidget(key: string, content: string[] | ComponentFactory | undefined, options?: ExtensionWidgetOptions): void;
  setHeader(factory: ComponentFactory | undefined): void;
  setFooter(factory: FooterFactory | undefined): void;
  setWorkingMessage(message?: string): void;
  setWorkingVisible(visible: boolean): void;
  setWorkingIndicator(options?: WorkingIndicatorOptions): void;
  setHiddenThinkingLabel(label?: string): void;
  getToolsExpanded(): boolean;
  setToolsExpanded(expanded: boolean): void;

  getEditorText(): string;
  setEditorText(text: string): void;
  pasteToEditor(text: string): void;
  getEditorComponent(): EditorFactory | undefined;
  setEditorComponent(factory: EditorFactory | undefined): void;
  addAutocompleteProvider(factory: AutocompleteProviderFactory): void;
  onTerminalInput(handler: TerminalInputHandler): () => void;

  readonly theme: Theme;
  getAllThemes(): { name: string; path: string | undefined }[];
  getTheme(name: string): Theme | undefined;
  setTheme(theme: string | Theme): { success: boolean; error?: string };
}

export type ExtensionUIContext = UiPort;
