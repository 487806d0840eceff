import { tryJson } from "../../protocol/json.ts";
import type { Model } from "../../protocol/model.ts";
import { oneLine } from "../../util/text.ts";
import {
  ProviderFailure,
  soundsFiltered,
  soundsFinal,
  soundsLikeOverflow,
  soundsOutOfCredit,
  soundsTransient,
} from "../failure.ts";
import { rowOf } from "../models/providers.ts";

/** Someone else's words, fit to stand inside a sentence of Rein's. */
export function asClause(text: string, limit = 600): string {
  return oneLine(text, limit).replace(/\.$/, "");
}

/** The words in an error, in any of the shapes that providers and gateways use. */
function describe(value: any): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (Array.isArray(value)) return value.map(describe).join("; ");
  if (value.error && typeof value.error === "object") return describe(value.error);
  const words = describe(value.message ?? value.Message ?? value.error ?? value.detail) || JSON.stringify(value);
  const code = [value.code, value.status, value.type].find((name) => typeof name === "string" && name !== "error");
  const upstream = value.metadata?.raw;
  return [
    words,
    upstream && `: ${describe(tryJson(upstream) ?? upstream)}`,
    code && !words.includes(code) && ` (${code})`,
  ]
    .filter(Boolean)
    .join("");
}

export function describeBody(body: string): string {
  if (!/^\s*</.test(body)) return asClause(describe(tryJson(body) ?? body), 300) || "an empty body";
  const title = /<title[^>]{0,200}>([^<]{1,200})</i.exec(body)?.[1];
  return `an HTML page${title ? ` titled "${asClause(title)}"` : ""}`;
}

function remedy(model: Model, status: number, cause: string): string {
  if (status === 413 || (status !== 429 && soundsLikeOverflow(cause)))
    return "Compact the conversation, or start a new one.";
  if (status === 402 || soundsOutOfCredit(cause))
    return "Check the account's plan and balance, or use another provider.";
  if (status === 401 || status === 403 || /api.key/i.test(cause)) {
    return `Check the API key for ${model.provider}, or sign in again with /login.`;
  }
  if (soundsFiltered(cause)) return "Reword the request, or try another model.";
  if (status === 407) return "Put the proxy's user name and password in HTTPS_PROXY.";
  if (status === 404 || status === 405) return `Check the model id "${model.id}" and the provider's baseUrl.`;
  if (status >= 300 && status < 400) return "Check the provider's baseUrl.";
  return status === 429 || status >= 500 ? "Try again later, or use another model." : "";
}

/** The wait that a response asks for: `retry-after-ms`, `Retry-After` in seconds or as a date, or Google's RetryInfo. */
function askedWait(headers: Record<string, string>, body: string): number | undefined {
  const after = headers["retry-after"] || /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] || "none";
  const waits = [Number(headers["retry-after-ms"] || "none"), Number(after) * 1000, Date.parse(after) - Date.now()];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** 498 is Groq's word for a tier with no capacity left. */
const isTransient = (status: number): boolean =>
  [408, 409, 429, 498].includes(status) || (status >= 500 && status !== 501);

function isRejection(status: number, cause: string): boolean {
  if (soundsOutOfCredit(cause) || soundsLikeOverflow(cause) || /api.key/i.test(cause)) return false;
  return status === 400 || status === 422 || soundsFiltered(cause) || (status === 404 && /image/i.test(cause));
}

/** Shows a `/v1` that is missing, or an ending that is there twice. The address itself may hold a secret. */
function addedPath({ baseUrl }: Model, { origin, pathname }: URL): string {
  const [base, whole] = [baseUrl.trim().replace(/\/+$/, ""), origin + pathname];
  return base && whole.startsWith(`${base}/`) ? ` Rein adds ${whole.slice(base.length)} to that address.` : "";
}

export function statusFailure(
  model: Model,
  { status, headers }: { status: number; headers: Record<string, string> },
  body: string,
  url: URL,
  maxWaitMs = 60_000,
): ProviderFailure {
  const cause = status < 400 && headers.location ? `a redirect to ${asClause(headers.location)}` : describeBody(body);
  const heading = `${model.provider} answered ${status}: ${cause}.`;
  if (status === 400 && !body.trim() && rowOf(model)?.silentOverflow) {
    return new ProviderFailure(`${heading} ${remedy(model, 413, cause)}`, { retryable: false, status, overflow: true });
  }
  // A gateway may pass on its own trouble with a host as a 400.
  const transient = isTransient(status) || (status === 400 && /upstream (connect|request failed)/i.test(cause));
  // The words that tell a spent quota from a busy minute may come after the part that is shown.
  const retryable = transient && !soundsOutOfCredit(`${cause} ${body}`) && headers["x-should-retry"] !== "false";
  const retryAfterMs = retryable ? askedWait(headers, body) : undefined;
  if (retryAfterMs && maxWaitMs > 0 && retryAfterMs > maxWaitMs) {
    const wait = `It asks for a wait of ${Math.ceil(retryAfterMs / 1000)} s, over the limit of ${maxWaitMs / 1000} s.`;
    const advice = "Try again then, or raise retry.provider.maxRetryDelayMs.";
    return new ProviderFailure(`${heading} ${wait} ${advice}`, { retryable: false, status, retryAfterMs });
  }
  const details = { retryable, status, ...(retryAfterMs !== undefined && { retryAfterMs }) };
  if (!retryable && isRejection(status, cause)) Object.assign(details, { rejected: true });
  const path = status === 404 || status === 405 ? addedPath(model, url) : "";
  return new ProviderFailure(`${heading} ${remedy(model, status, cause)}${path}`.trim(), details);
}

/** An error that arrived as an event. The request had been accepted, so it is tried again unless it is known to be final. */
export function eventFailure(model: Model, error: any): ProviderFailure {
  const cause = asClause(describe(error));
  const code = Number(error?.code ?? error?.status_code);
  const status = code >= 400 && code < 600 ? code : 0;
  const isFinal = status ? !isTransient(status) : soundsFinal(cause);
  const retryable = (!isFinal || (!soundsFinal(cause) && soundsTransient(cause))) && !soundsOutOfCredit(cause);
  const rejected = !retryable && isRejection(status || (/invalid|validation/i.test(cause) ? 400 : 0), cause);
  const message = `${model.provider} reported an error: ${cause}. ${remedy(model, status, cause)}`;
  return new ProviderFailure(message.trim(), {
    retryable,
    ...(status > 0 && { status }),
    ...(rejected && { rejected }),
  });
}

/** A failure of the connection itself. A certificate that is not trusted stays so, however often it is tried. */
export function networkFailure(model: Model, url: URL, error: any): ProviderFailure {
  const cause = asClause(error?.cause?.message || error?.message || error?.code || String(error));
  const code = String(error?.code);
  if (/^ERR_INVALID_(CHAR|HTTP_TOKEN)$/.test(code)) {
    return new ProviderFailure(`The request to ${model.provider} was not sent: ${cause}. Check its key and headers.`);
  }
  const untrusted = /CERT|SIGNATURE/.test(code);
  const advice = untrusted
    ? "If you trust its issuer, name that certificate in NODE_EXTRA_CA_CERTS."
    : "Check the network, and that the server is running.";
  const message = `The connection to ${model.provider} at ${url.host} failed: ${cause}. ${advice}`;
  return new ProviderFailure(message, { retryable: !untrusted });
}
