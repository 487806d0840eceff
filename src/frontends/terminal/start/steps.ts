import { referenceOf } from "../../../ai/models/match.ts";
import type { App } from "../app.ts";
import type { InteractiveModeOptions } from "../interactive-mode.ts";
import { greetNewcomer } from "./newcomer.ts";

type Step = (app: App, options: InteractiveModeOptions) => unknown;

/** What happens between the first frame and the first prompt, in order. A step that does not apply loads nothing. */
export const START_STEPS: Step[] = [
  warnOfMissingSandbox,
  async (app, { signIn }) => signIn && (await import("../commands/login.ts")).login(app, ""),
  nameFoundKey,
  greetNewcomer,
  warnOfExtraUsage,
];

function warnOfMissingSandbox(app: App): void {
  const { sandbox } = app.session;
  if (sandbox.label === "no sandbox") app.say(sandbox.problem ?? "", "warning");
}

/** Where nobody chose the model, the user should know whose key is about to pay. */
function nameFoundKey(app: App): void {
  const { model, modelRuntime, messages } = app.session;
  if (!model || messages.length > 0 || app.settings.get("defaultModel") || app.settings.get("quietStartup")) return;
  const { source, label = "a key" } = modelRuntime.getProviderAuthStatus(model.provider);
  if (source !== "environment") return;
  app.say(`Using ${referenceOf(model)} with ${label} from your environment. /setup offers other ways.`);
}

export function warnOfExtraUsage(app: App): void {
  const { model, modelRuntime } = app.session;
  if (model?.provider !== "anthropic" || !modelRuntime.isUsingSubscription("anthropic")) return;
  if (!app.settings.get("warnings.anthropicExtraUsage")) return;
  app.say("A Claude subscription bills Rein's use per token, as extra usage. /settings hides this.", "warning");
}
