import { refreshInBackground } from "../../../ai/models/daily-refresh.ts";
import { referenceOf } from "../../../ai/models/match.ts";
import { worktreeAt } from "../../../disk/worktrees.ts";
import type { HostWith } from "../commands/host.ts";
import { warnOfCredential } from "./credential.ts";
import { type FirstPrompts, greetNewcomer } from "./newcomer.ts";

type Host = HostWith<"options" | "activity" | "outbox" | "transcript" | "setUp" | "reload">;

type Step = (app: Host, options: { signIn?: boolean } & FirstPrompts) => unknown;

/** What happens between the first frame and the first prompt, in order. A step that does not apply loads nothing. */
export const START_STEPS: Step[] = [
  warnOfMissingSandbox,
  async (app, { signIn }) => signIn && (await import("../commands/login.ts")).login(app, ""),
  nameFoundKey,
  greetNewcomer,
  warnOfCredential,
  async (app) => worktreeAt(app.session.cwd) && (await import("../commands/worktree.ts")).setUp(app),
  (app) => refreshInBackground(app.session),
];

function warnOfMissingSandbox(app: Host): void {
  const { sandbox } = app.session;
  if (sandbox.label === "no sandbox") app.say(sandbox.problem ?? "", "warning");
}

/** Where nobody chose the model, the user should know whose key is about to pay. */
function nameFoundKey(app: Host): void {
  const { model, modelRuntime, messages } = app.session;
  if (!model || messages.length > 0 || app.settings.get("defaultModel") || app.settings.get("quietStartup")) return;
  const { source, label = "a key" } = modelRuntime.getProviderAuthStatus(model.provider);
  if (source !== "environment") return;
  app.say(`Using ${referenceOf(model)} with ${label} from your environment. /setup offers other ways.`);
}
