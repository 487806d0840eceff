import { Readable } from "node:stream";
import type { HttpRequest, HttpResponse, OnCancel } from "./http.ts";

/** A POST through the caller's own `fetch`. */
export async function postWithFetch(
  send: typeof fetch,
  request: HttpRequest,
  onCancel: OnCancel,
): Promise<HttpResponse> {
  const controller = new AbortController();
  onCancel(() => controller.abort());
  const text = Buffer.concat(request.body).toString();
  const init = { method: "POST", headers: request.headers, body: text, signal: controller.signal };
  const response = await send(request.url.href, init);
  const body = response.body ? Readable.fromWeb(response.body) : Readable.from([]);
  // The reader finds a failure in `errored`.
  body.on("error", () => {});
  const release = async (): Promise<void> => void body.destroy();
  onCancel(release);
  return { status: response.status, headers: Object.fromEntries(response.headers), body, release };
}
