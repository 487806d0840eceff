// The ways to sign in to a provider, from whichever of its layers defines them.
import { displayName, type Layers } from "../models/compose.ts";
import type { ExtensionOAuthConfig } from "../models/types.ts";
import type { Keyring } from "./keyring.ts";
import type {
  ApiKeyCredential,
  AuthInteraction,
  OAuthAuth,
  OAuthLoginCallbacks,
  ProviderAuth,
  ProviderEnv,
} from "./types.ts";

export function signInMethods(keyring: Keyring, layers: Layers): ProviderAuth {
  const oauth = oauthMethod(layers);
  if (layers.native) return { apiKey: layers.native.auth.apiKey, oauth };
  if (layers.row?.keys.length === 0) return { oauth };
  return {
    oauth,
    apiKey: {
      name: `${displayName(layers)} API key`,
      login: (interaction) => askForKey(layers, interaction),
      resolve: ({ credential, signal }) => keyring.resolve(layers, { apiKey: credential?.key, signal }),
    },
  };
}

export function oauthMethod({ id, row, native, extension }: Layers): OAuthAuth | undefined {
  if (extension?.oauth) return fromExtension(extension.oauth);
  if (native || !row?.signIn) return native?.auth.oauth;
  const load = () => import("./oauth/sign-in.ts");
  return {
    name: row.signIn,
    isSubscription: id !== "openrouter",
    login: async (interaction) => (await load()).signIn(id, interaction),
    refresh: async (credential, signal) => (await load()).renew(id, credential, signal),
    toAuth: async ({ access }) => ({
      apiKey: access,
      headers: row.keyHeaders?.(access, "OAuth"),
      baseUrl: row.addressOfToken?.(access),
    }),
  };
}

function fromExtension(config: ExtensionOAuthConfig): OAuthAuth {
  return {
    name: config.name,
    isSubscription: config.isSubscription,
    login: async (interaction) => ({ ...(await config.login(callbacksOf(interaction))), type: "oauth" }),
    refresh: async (credential, signal) => ({ ...(await config.refreshToken(credential, signal)), type: "oauth" }),
    toAuth: async (credential) => ({ apiKey: config.getApiKey(credential) }),
  };
}

function callbacksOf(interaction: AuthInteraction): OAuthLoginCallbacks {
  return {
    signal: interaction.signal,
    onAuth: (info) => interaction.notify({ ...info, type: "auth_url" }),
    onDeviceCode: (info) => interaction.notify({ ...info, type: "device_code" }),
    onProgress: (message) => interaction.notify({ type: "progress", message }),
    onPrompt: (prompt) => interaction.prompt({ ...prompt, type: "text" }),
    onSelect: (prompt) => interaction.prompt({ ...prompt, type: "select" }),
    onManualCodeInput: () => interaction.prompt({ type: "manual_code", message: "Paste the code" }),
  };
}

/** Asks for the key, and for any part of the provider's address that differs from account to account. */
async function askForKey(layers: Layers, interaction: AuthInteraction): Promise<ApiKeyCredential> {
  const typed = await interaction.prompt({ type: "secret", message: `API key for ${displayName(layers)}` });
  const key = (await import("./pasted-key.ts")).readPastedKey(typed);
  if (!key && !layers.row?.selfHosted) throw new Error("No key was entered, so nothing was saved.");
  const env: ProviderEnv = {};
  for (const name of layers.row?.asks ?? layers.row?.baseUrl.match(/(?<=\{)\w+/g) ?? []) {
    const value = (await interaction.prompt({ type: "text", message: `${name} (empty: from the environment)` })).trim();
    if (value) env[name] = value;
  }
  return Object.keys(env).length > 0 ? { type: "api_key", key, env } : { type: "api_key", key };
}
