import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
} from "@modelcontextprotocol/client";
import { proxiedFetch, resolveValue, withFileLock } from "rein-agent";
import { digest } from "./cache.ts";
import { type Challenge, SignInNeeded } from "./challenge.ts";
import { type Account, type Credentials, credentialsPath, readCredentials, saveCredentials } from "./credentials.ts";

const REQUEST_MS = 20_000;
const MOST_REDIRECTS = 5;
const RENEW_EARLY_MS = 30_000;

/** Follows redirects of documents, which are public, but sends a code or a token only where it was meant to go. */
export function authFetch(signal?: AbortSignal, limitMs = REQUEST_MS): typeof proxiedFetch {
  return async (address, init) => {
    // Not `AbortSignal.timeout`: Node 20 collects one that only `AbortSignal.any` holds, and it never fires.
    const late = new AbortController();
    setTimeout(() => late.abort(new Error(`No answer came within ${limitMs / 1000} s.`)), limitMs).unref();
    const limited = signal ? AbortSignal.any([late.signal, signal]) : late.signal;
    let url = new URL(address);
    for (let hops = 0; ; hops++) {
      const response = await proxiedFetch(url, { ...init, signal: limited });
      const location = response.headers.get("location");
      const mayFollow = !init?.body && init?.redirect !== "manual" && hops < MOST_REDIRECTS;
      if (!mayFollow || !location || Math.floor(response.status / 100) !== 3) return response;
      await response.body?.cancel();
      url = new URL(location, url);
    }
  };
}

/** The SDK's view of `held`, which it changes in place. `onPage` gets the address at which the user must approve. */
export async function oauthClient(
  { config: { oauth = {} } }: Account,
  held: Credentials,
  redirectUrl: string,
  onPage: (url: URL) => void,
): Promise<OAuthClientProvider> {
  const secret = oauth.clientSecret && (await resolveValue(oauth.clientSecret, process.env, "oauth.clientSecret"));
  const configured = oauth.clientId ? { client_id: oauth.clientId, client_secret: secret || undefined } : undefined;
  const keep = (changes: Credentials): void => void Object.assign(held, changes);
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: oauth.clientName ?? "Rein",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    clientInformation: () => configured ?? held.clientInformation,
    // A configured secret stays where the user put it.
    saveClientInformation: (clientInformation) => keep(configured ? {} : { clientInformation }),
    tokens: () => held.tokens,
    saveTokens: (tokens) =>
      keep({
        tokens: { scope: held.tokens?.scope, ...tokens },
        tokensExpireAt: tokens.expires_in && Date.now() + tokens.expires_in * 1000,
      }),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => keep({ discovery }),
    invalidateCredentials(scope) {
      if (scope === "client" || scope === "all") delete held.clientInformation;
      if (scope === "tokens" || scope === "all") delete held.tokens;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(value) {
      verifier = value;
    },
    redirectToAuthorization: onPage,
  };
}

/** Whether there is a better token than `stale` afterwards. A refresh token may work only once, hence the lock. */
function renew(account: Account, stale: string | undefined, challenge: Challenge = {}): Promise<boolean> {
  return withFileLock(`${credentialsPath(account)}.${digest(account.name).slice(0, 12)}`, async () => {
    const held = readCredentials(account);
    if (held.tokens && held.tokens.access_token !== stale) return true;
    if (!held.tokens?.refresh_token) return false;
    const client = await oauthClient(account, held, "http://127.0.0.1/callback", () => {});
    // Registering a client is part of signing in, which only the user starts.
    client.invalidateCredentials = () => void delete held.tokens;
    const result = await auth(client, { serverUrl: account.config.url, ...challenge, fetchFn: authFetch() });
    await saveCredentials(account, held);
    return result === "AUTHORIZED";
  });
}

/** Sends the stored token and renews it. It never opens a browser. */
export function storedSignIn(account: Account): AuthProvider {
  let sent: string | undefined;
  return {
    async token() {
      const { tokens, tokensExpireAt } = readCredentials(account);
      const margin = Math.min(RENEW_EARLY_MS, (tokens?.expires_in ?? Infinity) * 100);
      const isExpiring = tokens?.refresh_token && tokensExpireAt && tokensExpireAt - margin < Date.now();
      if (isExpiring) await renew(account, tokens.access_token).catch(() => {});
      sent = (isExpiring ? readCredentials(account).tokens : tokens)?.access_token;
      return sent;
    },
    async onUnauthorized({ response }) {
      const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
      const challenge = { resourceMetadataUrl, scope };
      if (!(await renew(account, sent, challenge))) throw Object.assign(new SignInNeeded(), { challenge });
    },
  };
}
