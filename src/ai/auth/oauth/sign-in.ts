import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { updateJsonFile } from "../../../disk/json-update.ts";
import { dataDir } from "../../../disk/paths.ts";
import type { OAuthCredential, ProviderAuthInteraction } from "../types.ts";
import { approveInBrowser, type Challenge } from "./browser.ts";
import { type OAuthClient, OPENAI_REGISTRATION, oauthClient } from "./clients.ts";
import { codexDeviceSignIn, deviceSignIn } from "./device.ts";
import { type Answer, formOf, post, requestToken } from "./exchange.ts";

const NEVER = Number.MAX_SAFE_INTEGER;

export async function signIn(provider: string, interaction: ProviderAuthInteraction): Promise<OAuthCredential> {
  const client = oauthClient(provider);
  if (client.notice) interaction.notify({ type: "info", message: client.notice });
  if (!client.clientId) {
    throw new Error(
      `${provider} publishes no client id for other programs, and Rein does not borrow one. Use an API key, sign in ` +
        `with pi (Rein uses its tokens), or give yours: rein config set rein.oauth.${provider}.clientId=ID`,
    );
  }
  if (provider === "openrouter") return openRouterSignIn(client, interaction);
  if (client.clientId === OPENAI_REGISTRATION) return chatGptSignIn(client, interaction);
  if (await wantsDeviceCode(client, interaction)) {
    const flow = provider === "openai-codex" ? codexDeviceSignIn : deviceSignIn;
    return credentialOf(await flow(client, interaction), client);
  }
  const { grant, state } = await approve(client, {}, interaction);
  const fields = { grant_type: "authorization_code", ...grant, state: provider === "anthropic" ? state : undefined };
  return credentialOf(await requestToken(client, fields, interaction.signal), client);
}

export async function renew(provider: string, old: OAuthCredential, signal: AbortSignal): Promise<OAuthCredential> {
  if (typeof old.reinClientId !== "string") throw new Error("it was issued to another program, which must renew it.");
  if (!old.refresh) throw new Error("the provider gave no refresh token.");
  const client = { ...oauthClient(provider), clientId: old.reinClientId };
  const answer = await requestToken(client, { grant_type: "refresh_token", refresh_token: old.refresh }, signal);
  return { ...old, ...credentialOf({ refresh_token: old.refresh, ...answer }, client) };
}

async function wantsDeviceCode(client: OAuthClient, { prompt }: ProviderAuthInteraction): Promise<boolean> {
  if (!client.deviceUrl || !client.authorizeUrl) return Boolean(client.deviceUrl);
  const options = [
    { id: "browser", label: "In a browser" },
    { id: "device_code", label: "With a code, on any device" },
  ];
  return (await prompt({ type: "select", message: "How to sign in", options, default: "browser" })) === "device_code";
}

function approve(
  { authorizeUrl, redirectUri = "http://127.0.0.1:0/callback", clientId, scope, resource }: OAuthClient,
  extra: Record<string, string | undefined>,
  interaction: ProviderAuthInteraction,
): ReturnType<typeof approveInBrowser> {
  const fields = { response_type: "code", client_id: clientId, scope, resource, ...extra };
  const addressFor = (challenge: Challenge): string => `${authorizeUrl}?${formOf({ ...fields, ...challenge })}`;
  return approveInBrowser(redirectUri, addressFor, interaction);
}

/** Ends in an API key, which does not expire. The state travels in the callback's address. */
async function openRouterSignIn(client: OAuthClient, interaction: ProviderAuthInteraction): Promise<OAuthCredential> {
  const addressFor = ({ redirect_uri, state, ...challenge }: Challenge): string =>
    `${client.authorizeUrl}?${formOf({ callback_url: `${redirect_uri}?state=${state}`, ...challenge })}`;
  const { code, code_verifier } = (await approveInBrowser(client.redirectUri ?? "", addressFor, interaction)).grant;
  const fields = { code, code_verifier, code_challenge_method: "S256" };
  const { key } = await post(client.tokenUrl, fields, client, interaction.signal);
  return credentialOf({ access_token: key }, client);
}

/** OpenAI registers a client for this user during the sign-in, and wants a lasting id for this machine. */
async function chatGptSignIn(client: OAuthClient, interaction: ProviderAuthInteraction): Promise<OAuthCredential> {
  let hostId = `urn:uuid:${randomUUID()}`;
  await updateJsonFile(join(dataDir(), "host.json"), ({ id }) => {
    hostId = id ?? hostId;
    return Object.entries({ version: 1, id: hostId }).map(([key, value]) => [[key], value]);
  });
  const extra = { agent_name_hint: "Rein", ext_agent_host_id: hostId, nonce: randomUUID() };
  const { grant, returned } = await approve(client, extra, interaction);
  const clientId = returned.get("client_id");
  if (!clientId) throw new Error("The answer holds no client id. Start again, and paste the whole address.");
  const issued = { ...client, clientId };
  const answer = await requestToken(issued, { grant_type: "authorization_code", ...grant }, interaction.signal);
  const scopes = String(answer.scope ?? client.scope).split(" ");
  if (!scopes.includes("chatgpt.tokens.use.direct")) {
    throw new Error("This account did not grant the use of its ChatGPT plan, so nothing was saved.");
  }
  return { ...credentialOf(answer, issued), clientId, scopes };
}

function credentialOf(answer: Answer, client: OAuthClient): OAuthCredential {
  if (typeof answer.access_token !== "string") throw new Error(`${new URL(client.tokenUrl).host} sent no token.`);
  const lifetime = answer.expires_in ?? (answer.refresh_token ? 3600 : undefined);
  return {
    type: "oauth",
    access: answer.access_token,
    refresh: answer.refresh_token ?? "",
    expires: lifetime === undefined ? NEVER : Date.now() + Number(lifetime) * 1000,
    // Marks the token as Rein's own, and so as one that Rein may renew.
    reinClientId: client.clientId,
  };
}
