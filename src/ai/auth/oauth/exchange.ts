import { requestJson } from "../../plain-request.ts";
import type { OAuthClient } from "./clients.ts";

export type Answer = Record<string, any>;

export class OAuthError extends Error {
  readonly code: string;
  readonly status: number;

  constructor(url: string, status: number, { error, error_description: description }: Answer) {
    const code = String(error?.code ?? error?.type ?? error ?? status);
    const detail = description ?? error?.message;
    super(`${new URL(url).host} answered ${code}${detail ? ` (${detail})` : ""}.`);
    this.code = code;
    this.status = status;
  }
}

export function formOf(fields: Record<string, string | undefined>): URLSearchParams {
  return new URLSearchParams(Object.entries(fields).filter((field): field is [string, string] => Boolean(field[1])));
}

export async function post(
  url: string,
  fields: Record<string, string | undefined>,
  { json }: Pick<OAuthClient, "json">,
  signal: AbortSignal,
): Promise<Answer> {
  const headers = { "content-type": json ? "application/json" : "application/x-www-form-urlencoded" };
  const body = json ? JSON.stringify(fields) : formOf(fields).toString();
  const { status, value } = await requestJson(url, { method: "POST", headers, body, signal });
  // GitHub reports errors with status 200.
  if (status >= 300 || !value || value.error) throw new OAuthError(url, status, value ?? {});
  return value;
}

export function requestToken(
  client: OAuthClient,
  fields: Record<string, string | undefined>,
  signal: AbortSignal,
): Promise<Answer> {
  return post(client.tokenUrl, { client_id: client.clientId, resource: client.resource, ...fields }, client, signal);
}
