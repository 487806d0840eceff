// JavaScript has no compiler to catch a misspelt option, and a lost `sandbox`, `tools` or `budget` allows more than was meant.
import { refuseUnknown } from "../ai/models/options.ts";

export const SESSION_OPTIONS: readonly string[] = [
  ...["cwd", "agentDir", "projectTrusted", "isolated", "sandbox", "environment", "sessionStartEvent"],
  ...["model", "thinkingLevel", "scopedModels", "modelRuntime", "modelRegistry", "authStorage"],
  ...["tools", "noTools", "excludeTools", "customTools", "keepDiscoveredTools"],
  ...["settingsManager", "resourceLoader", "sessionManager", "store", "sessionId"],
  // Comes along when a program spreads its services into the options.
  "diagnostics",
];

export const LOADER_OPTIONS: readonly string[] = [
  ...["cwd", "agentDir", "settingsManager", "projectTrust", "eventBus", "packageCommandOutput", "onPackageProgress"],
  ...["additionalExtensionPaths", "additionalSkillPaths", "additionalPromptTemplatePaths", "additionalThemePaths"],
  ...["extensionFactories", "disabledBuiltinExtensions", "systemPrompt", "appendSystemPrompt"],
  ...["noExtensions", "noSkills", "noPromptTemplates", "noThemes", "noContextFiles"],
  ...["extensionsOverride", "skillsOverride", "promptsOverride", "themesOverride", "agentsFilesOverride"],
  ...["systemPromptOverride", "appendSystemPromptOverride"],
];

const ELSEWHERE: [RegExp, string][] = [
  [/^(append)?systemPrompt$/i, "Give it to a DefaultResourceLoader, and pass that as resourceLoader."],
  [/^extension(s|Factories)$/, "Give extensionFactories to a DefaultResourceLoader, and pass that as resourceLoader."],
  [/^apiKey$/, "Call setRuntimeApiKey() on a ModelRuntime, and pass that as modelRuntime."],
  [/^(budget|max(Turns|Cost|TimeMs))$/, "Limits go to a prompt, as in prompt(text, { budget: { maxTurns: 10 } })."],
];

export function checkOptionNames(taker: string, options: object, known: readonly string[]): void {
  refuseUnknown(taker, options, known, ELSEWHERE);
}

export function checkListener(listener: unknown): void {
  if (typeof listener !== "function")
    throw new Error("subscribe() and on() take one function, which hears every event. Look at event.type in it.");
}
