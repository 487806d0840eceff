import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { auth, type OAuthDiscoveryState } from "@modelcontextprotocol/client";
import { type AuthInteraction, approveInBrowser, type Challenge } from "rein-agent";
import { untilAborted } from "../support.ts";
import { type Account, type Credentials, readCredentials, saveCredentials, usesOAuth } from "./credentials.ts";
import { authFetch, oauthClient } from "./oauth.ts";
import type { Server } from "./server.ts";

export const SIGN_IN_SECONDS = 300;

function accountOf({ entry: { name, config }, surroundings: { agentDir } }: Server): Account {
  if (usesOAuth(config)) return { name, config, agentDir };
  throw new Error(
    `The MCP server ${name} has no sign-in: that needs a url, with neither auth nor an Authorization header.`,
  );
}

/** Whether there was a sign-in to delete. */
export async function signOut(server: Server): Promise<boolean> {
  const account = accountOf(server);
  const wasSignedIn = Object.keys(readCredentials(account)).length > 0;
  await server.stop();
  if (wasSignedIn) await saveCredentials(account, undefined);
  server.forget();
  return wasSignedIn;
}

async function configuredDiscovery(url: string, signal: AbortSignal): Promise<OAuthDiscoveryState> {
  const response = await authFetch(signal)(url);
  const metadata: any = await response.json().catch(() => undefined);
  if (!metadata?.issuer) throw new Error(`${url} does not describe an authorization server (HTTP ${response.status}).`);
  return { authorizationServerUrl: metadata.issuer, authorizationServerMetadata: metadata };
}

/** A client registers with its address before anything listens there. */
async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** Signs in through the browser, and connects. What was stored stays until the new tokens have arrived. */
export async function signIn(
  server: Server,
  interaction: AuthInteraction,
  seconds: number = SIGN_IN_SECONDS,
): Promise<void> {
  const account = accountOf(server);
  const { url: serverUrl, oauth = {} } = account.config;
  const finished = new AbortController();
  const late = new Error(`The sign-in to ${server.name} was not finished within ${seconds} s.`);
  const timer = setTimeout(() => finished.abort(late), seconds * 1000);
  const signal = AbortSignal.any([finished.signal, ...(interaction.signal ? [interaction.signal] : [])]);
  try {
    // The server's refusal says where to sign in, and for what.
    if (!server.challenge) await untilAborted(server.start(), signal);
    const redirect = new URL(oauth.callbackUrl ?? "http://127.0.0.1/callback");
    redirect.port ||= String(oauth.callbackPort ?? (await freePort()));

    const stored = readCredentials(account);
    const held: Credentials = {};
    const registered = (stored.clientInformation as { redirect_uris?: string[] } | undefined)?.redirect_uris;
    if (registered?.includes(redirect.href)) held.clientInformation = stored.clientInformation;
    if (oauth.authServerMetadataUrl) held.discovery = await configuredDiscovery(oauth.authServerMetadataUrl, signal);
    let page = redirect;
    const client = await oauthClient(account, held, redirect.href, (url) => {
      page = url;
    });
    const { scope: asked, resourceMetadataUrl } = server.challenge ?? {};
    const scopes = [oauth.scope, asked && stored.tokens?.scope, asked].flatMap((list) => list?.match(/\S+/g) ?? []);
    const request = {
      serverUrl,
      resourceMetadataUrl,
      scope: [...new Set(scopes)].join(" "),
      fetchFn: authFetch(signal),
    };
    await auth(client, request);

    function addressFor({ state, code_challenge }: Challenge): string {
      page.searchParams.set("state", state);
      page.searchParams.set("code_challenge", code_challenge);
      return page.href;
    }
    const { grant, returned } = await approveInBrowser(redirect.href, addressFor, { ...interaction, signal });
    await client.saveCodeVerifier(grant.code_verifier);
    await auth(client, { ...request, authorizationCode: grant.code, iss: returned.get("iss") ?? undefined });
    if (held.tokens) held.tokens.scope ??= request.scope || undefined;
    await saveCredentials(account, held);
  } finally {
    clearTimeout(timer);
    finished.abort();
  }
  await server.stop();
  await server.connect();
}
