import type { Model } from "../../protocol/model.ts";
import { messageOf } from "../../util/text.ts";
import { ProviderFailure } from "../failure.ts";
import type { Reply } from "../reply/reply.ts";
import type { ModelRequest } from "../request/request.ts";
import { DONE, END, type Wire } from "../wires/wire.ts";
import { chunkReader, pollEnded } from "./chunks.ts";
import { asClause, networkFailure, statusFailure } from "./errors.ts";
import { type HttpRequest, type HttpResponse, send } from "./http.ts";
import { sseFraming } from "./sse.ts";
import { type Watch, watch } from "./watch.ts";

/** Well above the longest real reply, which is some 50 MB of events. */
const MAX_REPLY_BYTES = 256 * 2 ** 20;
const MAX_ERROR_BYTES = 64 * 2 ** 10;
/** How long token counts may lag behind the stop reason, on a server that never ends its stream. */
const TRAILER_MS = 3000;
/** Waking up costs more than decoding a token, so a long reply that comes in small, quick pieces is read in batches. */
const BATCH = { afterReads: 64, belowBytes: 8192, everyMs: 25 };

let inFlight = 0;

/** One attempt: sends the request and feeds the response to `reply` until the model has stopped, or throws. */
export async function exchange(http: HttpRequest, wire: Wire, request: ModelRequest, reply: Reply): Promise<void> {
  const { model, options } = request;
  const guard = watch(model, options);
  let response: HttpResponse | undefined;
  inFlight++;
  try {
    let target: HttpRequest | undefined = http;
    for (let redirects = 0; target; redirects++) {
      await response?.release();
      const signed = wire.authorize && (await guard.race(wire.authorize(target, request)));
      const outgoing: HttpRequest = signed ? { ...target, headers: { ...target.headers, ...signed } } : target;
      response = await guard.race(send(outgoing, options, guard.onCancel));
      await callback("onResponse", options.onResponse)?.({ status: response.status, headers: response.headers }, model);
      if (response.status < 300) return await receive(response, wire, request, reply, guard);
      target = redirects < 5 ? redirected(target, response) : undefined;
      if (!target)
        throw statusFailure(model, response, await readErrorBody(response), outgoing.url, options.maxRetryDelayMs);
    }
  } catch (error) {
    // Once the model has stopped, the answer is whole, whatever becomes of the connection.
    if (reply.outcome && !(error instanceof ProviderFailure) && !options.signal?.aborted) return;
    throw guard.failure ?? (error instanceof ProviderFailure ? error : networkFailure(model, http.url, error));
  } finally {
    inFlight--;
    guard.stop();
    await response?.release();
  }
}

type Callback<Value> = (value: Value, model: Model) => void | Promise<void>;

/** What the caller's own code throws is no fault of the network, and another attempt would only pay for it again. */
function callback<Value>(name: string, given: Callback<Value> | undefined): Callback<Value> | undefined {
  if (!given) return undefined;
  return async (value, model) => {
    try {
      await given(value, model);
    } catch (error) {
      throw new ProviderFailure(`The ${name} callback failed: ${messageOf(error)}`);
    }
  };
}

/** Only a redirect within one origin is followed, since the key goes along. */
function redirected(http: HttpRequest, { status, headers }: HttpResponse): HttpRequest | undefined {
  if ((status !== 307 && status !== 308) || !headers.location) return undefined;
  const url = new URL(headers.location, http.url);
  return url.origin === http.url.origin ? { ...http, url } : undefined;
}

async function readErrorBody({ body }: HttpResponse): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_ERROR_BYTES) break;
    }
  } catch {
    // The status says more than the broken connection does.
  }
  return Buffer.concat(chunks).toString();
}

/** An event of a shape that the wire does not know is the server's fault, and is reported as such. */
function misfit(model: Model, event: unknown): ProviderFailure {
  const cause = `${model.provider} sent an event that does not fit ${model.api}: ${asClause(JSON.stringify(event), 200)}`;
  return new ProviderFailure(`${cause}. Check the provider's "api" setting.`);
}

async function receive(
  response: HttpResponse,
  wire: Wire,
  request: ModelRequest,
  reply: Reply,
  guard: Watch,
): Promise<void> {
  const { model, options } = request;
  const frame = wire.framing?.() ?? sseFraming(model);
  const decode = wire.decoder(reply, request);
  const observe = callback("onProviderStreamEvent", options.onProviderStreamEvent);

  async function take(chunk?: Buffer): Promise<void> {
    const before = reply.progress;
    for (const event of chunk ? frame(chunk) : [...frame(), END]) {
      if (event instanceof ProviderFailure) throw event;
      if (observe && event !== DONE && event !== END) await observe(event, model);
      try {
        decode(event);
      } catch (error) {
        throw error instanceof ProviderFailure ? error : misfit(model, event);
      }
      if (reply.complete) return;
    }
    if (reply.progress !== before) guard.progress(reply.outcome && TRAILER_MS);
  }

  const read = chunkReader(response.body);
  reply.start();
  // An observer hears of the first event only after the reply's reader has heard of its start.
  if (observe) await pollEnded();
  let size = 0;
  let reads = 0;
  let readAt = 0;
  for (let chunk = await read(); chunk; chunk = await read()) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) {
      throw new ProviderFailure(`${model.provider} sent a reply of over 256 MB. Check the server.`);
    }
    // Replies that arrive together go on in step, so that each part of a turn runs for all while its code is in the
    // processor's cache. With hundreds of sessions, that saves a quarter of the CPU time.
    if (inFlight > 1) await pollEnded();
    await take(chunk);
    if (reply.complete) return;
    const isQuick = Date.now() - readAt < BATCH.everyMs / 2;
    const isBatched = ++reads > BATCH.afterReads && chunk.length < BATCH.belowBytes && !reply.outcome;
    if (isBatched && isQuick) await response.rest?.(BATCH.everyMs);
    readAt = Date.now();
  }
  await take();
}
