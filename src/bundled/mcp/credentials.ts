// mcp-auth.json, which pi reads and writes too.
import { join } from "node:path";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { type McpHttpServerConfig, type McpServerConfig, readJsonObject, updateJsonFile } from "rein-agent";
import { namespaceOf } from "./entry.ts";

/** A sign-in belongs to a server's name and address together. */
export type Account = { name: string; config: McpHttpServerConfig; agentDir: string };

export interface Credentials {
  clientInformation?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  tokensExpireAt?: number;
  discovery?: OAuthDiscoveryState;
}

export function usesOAuth(config: McpServerConfig): config is McpHttpServerConfig {
  return (
    "url" in config && !config.auth && !Object.keys(config.headers ?? {}).some((key) => /^authorization$/i.test(key))
  );
}

export const credentialsPath = ({ agentDir }: Account): string => join(agentDir, "mcp-auth.json");
const keyOf = ({ name, config }: Account): string => `${namespaceOf(name)}|${new URL(config.url).href}`;

export function readCredentials(account: Account): Credentials {
  return readJsonObject(credentialsPath(account))[keyOf(account)] ?? {};
}

/** `undefined` signs out. */
export function saveCredentials(account: Account, credentials: Credentials | undefined): Promise<void> {
  const state = credentials && { serverUrl: new URL(account.config.url).href, ...credentials };
  return updateJsonFile(credentialsPath(account), () => [[[keyOf(account)], state]], 0o600);
}
