import { Readable } from "node:stream";
import { send } from "./transport/http.ts";

/** `fetch` on Rein's own HTTP client, since Node's ignores HTTPS_PROXY. Its body is text, and it follows no redirect. */
export async function proxiedFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const { signal, method = "GET" } = init;
  signal?.throwIfAborted();
  let cancel = (): void => {};
  const abort = (): void => cancel();
  const release = (): void => signal?.removeEventListener("abort", abort);
  signal?.addEventListener("abort", abort);
  const request = {
    method,
    url: new URL(address),
    headers: { "user-agent": "rein", ...Object.fromEntries(new Headers(init.headers)) },
    body: [Buffer.from(String(init.body ?? ""))],
  };
  const onCancel = (next: () => void): void => {
    cancel = next;
  };
  const { status, headers, body } = await send(request, {}, onCancel).catch((error) => {
    release();
    throw signal?.aborted ? signal.reason : error;
  });
  body.on("close", release);
  const isEmpty = [204, 205, 304].includes(status);
  if (isEmpty) body.resume();
  return new Response(isEmpty ? null : (Readable.toWeb(body) as ReadableStream), { status, headers });
}
