import { VERSION } from "../../disk/version.ts";
import type { ModelAuth } from "./types.ts";

/** How a built-in provider takes an OAuth access token. */
export function tokenAuth(provider: string, token: string): ModelAuth {
  if (provider === "anthropic") return { apiKey: token, headers: bearerOnly(token) };
  if (provider !== "github-copilot") return { apiKey: token };
  // A Copilot session token names the host that serves its plan.
  const host = /(?:^|;)proxy-ep=proxy\.([\w.-]+)/.exec(token)?.[1];
  return { apiKey: token, headers: { "editor-version": `Rein/${VERSION}` }, baseUrl: host && `https://api.${host}` };
}

export const bearerOnly = (token: string): ModelAuth["headers"] => ({
  authorization: `Bearer ${token}`,
  "x-api-key": null,
});
