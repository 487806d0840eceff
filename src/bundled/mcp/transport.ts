import { type AuthProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type McpHttpServerConfig, proxiedFetch, resolvePath, resolveValue } from "rein-agent";
import { usesOAuth } from "./credentials.ts";
import { BROKEN_OFF } from "./failure.ts";
import { storedSignIn } from "./oauth.ts";
import { maskGiven, namedArguments } from "./secrets.ts";
import { type ProcessTransport, processTransport } from "./stdio.ts";
import type { McpServerEntry, Surroundings } from "./types.ts";

/** Left to itself, the SDK waits out the whole timeout of a request whose stream has broken for good. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!("method" in message && "id" in message)) return super.send(message, options);
    // The SDK ignores this where the real answer has come.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: BROKEN_OFF });
    return super.send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? onRequestStreamEnd });
  }
}

async function resolveAll(values: Record<string, string> = {}, field: string): Promise<Record<string, string>> {
  const pairs = Object.entries(values).map(async ([key, value]) => [
    key,
    await resolveValue(value, process.env, `${field}.${key}`),
  ]);
  return Object.fromEntries(await Promise.all(pairs));
}

function authOf(name: string, config: McpHttpServerConfig, surroundings: Surroundings): AuthProvider | undefined {
  const provider = config.auth?.provider;
  if (provider) return { token: () => surroundings.modelRegistry.getApiKeyForProvider(provider) };
  return usesOAuth(config) ? storedSignIn({ name, config, agentDir: surroundings.agentDir }) : undefined;
}

export async function createTransport(entry: McpServerEntry, surroundings: Surroundings): Promise<ProcessTransport> {
  const { name, config } = entry;
  const { cwd, createTransport: custom } = surroundings;
  const authProvider = "url" in config ? authOf(name, config, surroundings) : undefined;
  if (custom) return custom(entry, cwd, authProvider) as ProcessTransport;
  if ("url" in config) {
    const requestInit = { headers: await resolveAll(config.headers, "headers") };
    const url = new URL(config.url);
    maskGiven(surroundings, [...Object.entries(requestInit.headers), ...url.searchParams]);
    const options = { authProvider, requestInit, fetch: proxiedFetch, onInsufficientScope: "throw" } as const;
    return new HttpTransport(url, options);
  }
  // A server that needs a provider's key is given it by name, in `env`.
  const inherited = { ...process.env };
  for (const variable of surroundings.modelRegistry.runtime.getSecrets().variables) delete inherited[variable];
  const withHome = (word: string): string => (/^~[\\/]/.test(word) ? resolvePath(word) : word);
  const env = await resolveAll(config.env, "env");
  maskGiven(surroundings, [...Object.entries(env), ...namedArguments(config.args ?? [])]);
  return processTransport({
    command: withHome(config.command),
    args: (config.args ?? []).map(withHome),
    cwd: resolvePath(config.cwd ?? ".", cwd),
    env: { ...inherited, ...env },
  });
}
