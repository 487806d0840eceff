// Sign-in with a code that the user types on any device (RFC 8628).
import { setTimeout as sleep } from "node:timers/promises";
import type { ProviderAuthInteraction } from "../types.ts";
import type { OAuthClient } from "./clients.ts";
import { type Answer, OAuthError, post, requestToken } from "./exchange.ts";

export async function deviceSignIn(client: OAuthClient, interaction: ProviderAuthInteraction): Promise<Answer> {
  const { deviceUrl = "", clientId, scope } = client;
  const { signal } = interaction;
  const grant = await post(deviceUrl, { client_id: clientId, scope }, client, signal);
  const fields = { grant_type: "urn:ietf:params:oauth:grant-type:device_code", device_code: grant.device_code };
  const isPending = ({ code }: OAuthError): boolean => code === "authorization_pending";
  return waitForUser(grant, interaction, () => requestToken(client, fields, signal), isPending);
}

/** OpenAI's form of it ends in an authorization code, and reports waiting as 403 or 404. */
export async function codexDeviceSignIn(client: OAuthClient, interaction: ProviderAuthInteraction): Promise<Answer> {
  const { deviceUrl = "", clientId } = client;
  const { signal } = interaction;
  const { origin } = new URL(deviceUrl);
  const grant = await post(`${deviceUrl}/usercode`, { client_id: clientId }, { json: true }, signal);
  const fields = { device_auth_id: grant.device_auth_id, user_code: grant.user_code };
  const { authorization_code: code, code_verifier } = await waitForUser(
    { ...grant, verification_uri: `${origin}/codex/device` },
    interaction,
    () => post(`${deviceUrl}/token`, fields, { json: true }, signal),
    ({ status }) => status === 403 || status === 404,
  );
  const redirect_uri = `${origin}/deviceauth/callback`;
  return requestToken(client, { grant_type: "authorization_code", code, code_verifier, redirect_uri }, signal);
}

async function waitForUser(
  grant: Answer,
  { notify, signal }: ProviderAuthInteraction,
  poll: () => Promise<Answer>,
  isPending: (error: OAuthError) => boolean,
): Promise<Answer> {
  const verificationUri = grant.verification_uri_complete ?? grant.verification_uri;
  // Front ends hand this address to the system to open.
  if (!/^https?:\/\//.test(verificationUri)) throw new Error("The provider gave no web address to sign in at.");
  const expiresInSeconds = Number(grant.expires_in) || 900;
  let intervalSeconds = Number(grant.interval) || 5;
  notify({ type: "device_code", userCode: grant.user_code, verificationUri, intervalSeconds, expiresInSeconds });
  for (const deadline = Date.now() + expiresInSeconds * 1000; Date.now() < deadline; ) {
    await sleep(intervalSeconds * 1000, undefined, { signal });
    try {
      return await poll();
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      if (error.code === "slow_down") intervalSeconds += 5;
      else if (!isPending(error) && error.status < 500) throw error;
    }
  }
  throw new Error("The code ran out before it was entered. Start the sign-in again.");
}
