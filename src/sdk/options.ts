// JavaScript has no compiler to catch a misspelt option, and a lost `sandbox`, `tools` or `budget` allows more than was meant.
import { nearestNames } from "../ai/models/names.ts";

export const SESSION_OPTIONS: readonly string[] = [
  ...["cwd", "agentDir", "projectTrusted", "isolated", "sandbox", "environment", "sessionStartEvent"],
  ...["model", "thinkingLevel", "scopedModels", "modelRuntime", "modelRegistry", "authStorage"],
  ...["tools", "noTools", "excludeTools", "customTools", "keepDiscoveredTools"],
  ...["settingsManager", "resourceLoader", "sessionManager", "store", "sessionId"],
];

/** What people look for in the wrong place, and the right one. */
const ELSEWHERE: [RegExp, string][] = [
  [/^(append)?systemPrompt$/i, "Give it to a DefaultResourceLoader, and pass that as resourceLoader."],
  [/^extension(s|Factories)$/, "Give extensionFactories to a DefaultResourceLoader, and pass that as resourceLoader."],
  [/^apiKey$/, "Call setRuntimeApiKey() on a ModelRuntime, and pass that as modelRuntime."],
  [/^(budget|max(Turns|Cost|TimeMs))$/, "Limits go to a prompt, as in prompt(text, { budget: { maxTurns: 10 } })."],
];

export function checkOptionNames(taker: string, options: object, known: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || known.includes(name)) continue;
    const advice = ELSEWHERE.find(([pattern]) => pattern.test(name))?.[1];
    throw new Error(`${taker} has no option "${name}". ${advice ?? `The nearest are ${nearestNames(name, known)}.`}`);
  }
}
