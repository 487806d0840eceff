import { SettingsStore } from "./store.ts";
import type { Effective, SettingName, SettingValue } from "./table.ts";

/** pi's `getX()` and `setX(value)` methods that do no more than read and write one setting. */
const ACCESSORS = {
  AutocompleteMaxVisible: "autocompleteMaxVisible",
  BlockImages: "images.blockImages",
  BranchSummarySkipPrompt: "branchSummary.skipPrompt",
  CacheWarmingMode: "cacheWarming",
  ClearOnShrink: "terminal.clearOnShrink",
  CodeBlockIndent: "markdown.codeBlockIndent",
  CollapseChangelog: "collapseChangelog",
  CompactionEnabled: "compaction.enabled",
  DefaultModel: "defaultModel",
  DefaultProjectTrust: "defaultProjectTrust",
  DefaultProvider: "defaultProvider",
  DefaultThinkingLevel: "defaultThinkingLevel",
  DoubleEscapeAction: "doubleEscapeAction",
  EditorPaddingX: "editorPaddingX",
  EnableAnalytics: "enableAnalytics",
  EnabledModels: "enabledModels",
  EnableSkillCommands: "enableSkillCommands",
  ExtensionPaths: "extensions",
  FollowUpMode: "followUpMode",
  FullscreenCopyOnSelect: "fullscreenCopyOnSelect",
  FullscreenExitOutput: "fullscreenExitOutput",
  FullscreenScrollbar: "fullscreenScrollbar",
  FullscreenWheelScrollLines: "fullscreenWheelScrollLines",
  HideThinkingBlock: "hideThinkingBlock",
  HttpIdleTimeoutMs: "httpIdleTimeoutMs",
  ImageAutoResize: "images.autoResize",
  ImageWidthCells: "terminal.imageWidthCells",
  LastChangelogVersion: "lastChangelogVersion",
  MermaidRenderingMode: "markdown.mermaid",
  NpmCommand: "npmCommand",
  OutputPad: "outputPad",
  Packages: "packages",
  PromptTemplatePaths: "prompts",
  QuietStartup: "quietStartup",
  RetryEnabled: "retry.enabled",
  SessionShareDestination: "sessionShareDestination",
  ShellCommandPrefix: "shellCommandPrefix",
  ShellPath: "shellPath",
  ShowHardwareCursor: "showHardwareCursor",
  ShowImages: "terminal.showImages",
  ShowLinkUrls: "markdown.showLinkUrls",
  ShowTerminalProgress: "terminal.showTerminalProgress",
  SkillPaths: "skills",
  SteeringMode: "steeringMode",
  Theme: "theme",
  ThemePaths: "themes",
  ThemeSetting: "theme",
  TrackingId: "trackingId",
  Transport: "transport",
  TreeFilterMode: "treeFilterMode",
  TuiMode: "tuiMode",
} as const satisfies Record<string, SettingName>;

/** Those that also have a `setProjectX(value)`. */
const PROJECT_LISTS = ["Packages", "ExtensionPaths", "SkillPaths", "PromptTemplatePaths", "ThemePaths"] as const;

type Names = typeof ACCESSORS;
/** `SettingsManager` does more for these than read the setting. */
type OwnGetter =
  "ClearOnShrink" | "DefaultModel" | "DefaultProvider" | "HttpIdleTimeoutMs" | "ShellPath" | "ShowHardwareCursor";
type Setter<N extends SettingName> = (value: SettingValue<N> | undefined) => void;
type Accessors = { [X in Exclude<keyof Names, OwnGetter> as `get${X}`]: () => Effective<Names[X]> } & {
  [X in keyof Names as `set${X}`]: Setter<Names[X]>;
} & { [X in (typeof PROJECT_LISTS)[number] as `setProject${X}`]: Setter<Names[X]> };

/** The store, with those methods. */
export function withAccessors(): new (
  ...args: ConstructorParameters<typeof SettingsStore>
) => SettingsStore & Accessors {
  class Extended extends SettingsStore {}
  // V8 copies a prototype's layout for each method that is added to it, so this becomes one only when it is whole.
  const methods: Record<string, (this: SettingsStore, value: any) => unknown> = Object.create(null);
  for (const [suffix, name] of Object.entries(ACCESSORS)) {
    methods[`get${suffix}`] = function () {
      return this.get(name);
    };
    methods[`set${suffix}`] = function (value) {
      this.set(name, value);
    };
  }
  for (const suffix of PROJECT_LISTS) {
    methods[`setProject${suffix}`] = function (value) {
      this.set(ACCESSORS[suffix], value, "project");
    };
  }
  Object.setPrototypeOf(Extended.prototype, Object.setPrototypeOf(methods, SettingsStore.prototype));
  return Extended as never;
}
