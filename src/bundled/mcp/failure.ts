import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { messageOf } from "rein-agent";
import { SignInNeeded } from "./challenge.ts";
import type { McpServerEntry } from "./types.ts";

export const BROKEN_OFF = { code: -32000, message: "closed the connection before it answered." };

export const timeoutOf = ({ config }: McpServerEntry): number => Math.min((config.timeout ?? 60) * 1000, 2 ** 31 - 1);
export const statusOf = (error: unknown): number => (error instanceof SdkHttpError ? error.status : 0);
const isTimeout = (error: unknown): boolean => error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;

export function isTransient(error: unknown): boolean {
  const status = statusOf(error);
  const code = String((error as NodeJS.ErrnoException).code);
  return (
    status === 408 || status === 429 || status >= 500 || /^(ECONN(RESET|REFUSED)|ETIMEDOUT|EPIPE|EAI_AGAIN)$/.test(code)
  );
}

/** The rest of a sentence that starts with the server's name. */
export function describeFailure(entry: McpServerEntry, error: unknown): string {
  const { name, config } = entry;
  if (error instanceof SignInNeeded)
    return `needs a sign-in. The user can run /mcp login ${name}, or rein mcp login ${name}.`;
  if (error instanceof UnauthorizedError || statusOf(error) === 401) {
    const provider = "url" in config && config.auth?.provider;
    return `refused the credential (401). ${provider ? `Run /login ${provider}.` : `Check its entry in ${entry.source}.`}`;
  }
  if (isTimeout(error))
    return `did not answer within ${timeoutOf(entry) / 1000} s. Its timeout in mcp.json sets that limit.`;
  const detail = (messageOf(error) || String((error as NodeJS.ErrnoException).code)).slice(0, 2000);
  if (detail.endsWith(BROKEN_OFF.message)) return BROKEN_OFF.message;
  if (error instanceof ProtocolError) return `answered with an error: ${detail}`;
  return statusOf(error) ? `answered with HTTP ${statusOf(error)}: ${detail}` : `failed: ${detail}`;
}

/** A token that lacks a scope is put right by signing in again. */
export function asSignInNeeded(error: unknown): unknown {
  if (!(error instanceof InsufficientScopeError)) return error;
  const challenge = { scope: error.requiredScope, resourceMetadataUrl: error.resourceMetadataUrl };
  return Object.assign(new SignInNeeded(), { challenge });
}
