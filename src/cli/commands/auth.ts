import { parseArgs } from "node:util";
import { overridingKey, remainingKey } from "../../ai/auth/in-force.ts";
import { oauthClient, signInOverview } from "../../ai/auth/oauth/clients.ts";
import { removeProjectKey } from "../../ai/auth/save-key.ts";
import { nearestNames } from "../../ai/models/names.ts";
import { missingCredential } from "../../ai/models/request.ts";
import { resolveCliModel } from "../../ai/models/resolve.ts";
import { ModelRuntime } from "../../ai/models/runtime.ts";
import { report } from "../../frontends/output.ts";
import { messageOf } from "../../util/text.ts";
import { MILLISECONDS } from "../flags.ts";
import { plainInteraction } from "../sign-in.ts";
import { finish } from "../stdout.ts";
import { HELP_FLAG, SWITCH, TEXT } from "../subcommand-flags.ts";

const USAGE = `Usage:
  rein auth                      Show which providers have a credential
  rein auth login PROVIDER       Sign in with an account, or store a key
      [--api-key]                  Store a key; it is asked for, or read from a pipe
      [--no-browser]               Use a device code, or paste the answer back
  rein auth logout PROVIDER      Remove the stored credential
  rein auth check TARGET         Print ready (exit 0), not_ready (1) or invalid (2)
      [--json] [--credentials] [--no-refresh]
  rein auth print-api-key TARGET
  rein auth print-bearer-token TARGET [--min-expiry 30m]

TARGET is --provider NAME, --model PATTERN, or both.`;

const OPTIONS = {
  provider: TEXT,
  model: TEXT,
  "min-expiry": TEXT,
  "api-key": SWITCH,
  "no-browser": SWITCH,
  "no-refresh": SWITCH,
  credentials: SWITCH,
  json: SWITCH,
  ...HELP_FLAG,
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];
type Action = (runtime: ModelRuntime, flags: Flags) => Promise<number>;

const ACTIONS: Record<string, Action> = {
  status,
  login,
  logout,
  check,
  "print-api-key": (runtime, flags) => printSecret(runtime, flags, "key"),
  "print-bearer-token": (runtime, flags) => printSecret(runtime, flags, "token"),
};

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [name = "status", provider = values.provider, ...extra] = positionals;
  if (values.help || name === "help") return finish(`${USAGE}\n\n${signInOverview()}`);
  const action = Object.hasOwn(ACTIONS, name) && ACTIONS[name];
  // Extra words are not repeated: one of them may be a key.
  if (!action || extra.length > 0) throw new Error(`That is not a form of \`rein auth\`.\n${USAGE}`);
  const runtime = await ModelRuntime.create({ cwd: process.cwd() });
  const known = runtime.directory.ids().find((id) => id === provider?.toLowerCase());
  return action(runtime, { ...values, provider: known ?? provider });
}

/** What was typed is not repeated: it may be a key. */
const noSuchProvider = (runtime: ModelRuntime, typed: string): string =>
  `There is no provider of that name. The nearest are ${nearestNames(typed, runtime.directory.ids())}.`;

async function status(runtime: ModelRuntime): Promise<number> {
  const problems = runtime.getError();
  if (problems) report(problems);
  const configured = runtime.directory.ids().filter((id) => runtime.getProviderAuthStatus(id).configured);
  const lines = configured.map((id) => `${id.padEnd(24)} ${originOf(runtime, id)}`);
  const list = lines.join("\n") || "No provider has a credential.";
  return finish(`${list}\n\nAdd one with \`rein auth login PROVIDER\`.\n${signInOverview()}`);
}

function originOf(runtime: ModelRuntime, provider: string): string {
  if (runtime.isUsingOAuth(provider)) return "signed in";
  const { source, label } = runtime.getProviderAuthStatus(provider);
  if (source !== "stored") return label ?? "models.json";
  return runtime.keyring.projectKeys[provider] ? "key for this project" : "stored key";
}

async function login(runtime: ModelRuntime, flags: Flags): Promise<number> {
  const { provider = "", "api-key": wantsKey, "no-browser": noBrowser } = flags;
  const ids = runtime.directory.ids();
  const methods = runtime.getProvider(provider)?.auth;
  if (!provider) throw new Error(`Name a provider: ${ids.join(", ")}.\n${signInOverview()}`);
  if (!methods) throw new Error(`${noSuchProvider(runtime, provider)} Name only the provider: the key is asked for.`);
  if (wantsKey && noBrowser) throw new Error("--api-key and --no-browser do not go together.");

  const lacksClient = methods.oauth && !oauthClient(provider).clientId;
  const usesAccount = methods.oauth && !wantsKey && (!lacksClient || !methods.apiKey || noBrowser);
  const interaction = plainInteraction(!noBrowser);
  try {
    if (methods.oauth && !wantsKey) interaction.notify({ type: "info", message: signInOverview() });
    await runtime.login(provider, usesAccount ? "oauth" : "api_key", interaction);
  } finally {
    interaction.close();
  }
  const overriding = overridingKey(runtime, provider);
  if (overriding) report(overriding);
  return finish(usesAccount ? `Signed in to ${provider}.` : `Saved the key for ${provider}.`);
}

async function logout(runtime: ModelRuntime, { provider }: Flags): Promise<number> {
  if (!provider) throw new Error("Name the provider: rein auth logout PROVIDER");
  // A key for this project hides the stored one, so it goes first, and alone.
  if (await removeProjectKey(provider, process.cwd())) return finish(`Removed this project's key for ${provider}.`);
  const wasStored = await runtime.keyring.store.read(provider);
  // An extension's provider is not listed here, and may have a credential all the same.
  if (!wasStored && !runtime.directory.has(provider)) return finish(noSuchProvider(runtime, provider));
  await runtime.logout(provider);
  const remaining = remainingKey(runtime, provider);
  if (remaining) report(remaining);
  return finish(wasStored ? `Removed the credential for ${provider}.` : `Nothing is stored for ${provider}.`);
}

function targetOf(modelRuntime: ModelRuntime, { provider, model }: Flags): string {
  if (!model && provider) return provider;
  const found = resolveCliModel({ cliProvider: provider, cliModel: model, modelRuntime });
  if (!found.model) throw new Error(found.error ?? "Give --provider NAME or --model PATTERN.");
  return found.model.provider;
}

async function check(runtime: ModelRuntime, flags: Flags): Promise<number> {
  let { provider } = flags;
  const answer = (status: string, exitCode: number, more: Record<string, string | undefined>): number =>
    finish(flags.json ? JSON.stringify({ status, provider, ...more }) : (more.credentials ?? status), exitCode);
  try {
    provider = targetOf(runtime, flags);
    if (!runtime.directory.has(provider)) return answer("not_ready", 1, { reason: "provider_not_found" });
    const stored = runtime.keyring.current(provider);
    const asStored = flags["no-refresh"] && stored?.type === "oauth" ? { apiKey: stored.access } : undefined;
    const auth = asStored ?? (await runtime.getAuth(provider))?.auth;
    const problems = !auth && runtime.getError();
    if (problems) throw new Error(problems);
    if (!auth) return answer("not_ready", 1, { reason: "credentials_not_configured" });
    const credentials = flags.credentials ? auth.apiKey : undefined;
    return answer("ready", 0, { authType: stored?.type ?? "api_key", credentials });
  } catch (error) {
    report(messageOf(error));
    return answer("invalid", 2, { reason: "invalid_state" });
  }
}

async function printSecret(runtime: ModelRuntime, flags: Flags, kind: "key" | "token"): Promise<number> {
  const provider = targetOf(runtime, flags);
  if (runtime.hasConfiguredAuth(provider) && runtime.isUsingOAuth(provider) !== (kind === "token")) {
    const [has, other] = kind === "key" ? ["a sign-in", "print-bearer-token"] : ["no sign-in", "print-api-key"];
    throw new Error(`"${provider}" has ${has}. Use \`rein auth ${other}\`.`);
  }
  const minOAuthValidityMs = flags["min-expiry"] === undefined ? undefined : milliseconds(flags["min-expiry"]);
  const secret = (await runtime.getAuth(provider, { minOAuthValidityMs }))?.auth.apiKey;
  if (!secret && !runtime.directory.has(provider)) throw new Error(noSuchProvider(runtime, provider));
  if (!secret) throw missingCredential(runtime, provider);
  return finish(secret);
}

function milliseconds(duration: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/i.exec(duration) ?? [];
  const factor = MILLISECONDS[unit.toLowerCase()];
  if (!factor) throw new Error(`--min-expiry takes a time such as 90s, 30m or 2h, not "${duration}".`);
  return Number(amount) * factor;
}
