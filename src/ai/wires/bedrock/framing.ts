import { EventStreamCodec } from "@smithy/core/event-streams";
import { tryJson } from "../../../protocol/json.ts";
import { ProviderFailure } from "../../failure.ts";
import { describeBody } from "../../transport/errors.ts";
import type { Framing } from "../wire.ts";

/** AWS's own bound on a frame. Text that is read as a length is always far above it. */
const MAX_FRAME_BYTES = 25 * 2 ** 20;

/** AWS's binary event stream. Each frame becomes `{ [its type]: its JSON }`, as in AWS's SDK. */
export function framing(): Framing {
  const codec = new EventStreamCodec(
    (bytes: Uint8Array) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  );
  let pending: Buffer[] = [];
  let size = 0;
  let needed = 4;

  function decode(frame: Buffer): unknown {
    try {
      const { headers, body } = codec.decode(frame);
      const payload = tryJson(Buffer.from(body).toString());
      if (headers[":message-type"]?.value === "event") return { [String(headers[":event-type"]?.value)]: payload };
      const type = (headers[":exception-type"] ?? headers[":error-code"])?.value;
      return { error: { type, message: payload?.message ?? headers[":error-message"]?.value } };
    } catch {
      return new ProviderFailure("Bedrock sent a damaged frame. Try again.", { retryable: true });
    }
  }

  return (chunk) => {
    if (!chunk) return [];
    pending.push(chunk);
    size += chunk.length;
    if (size < needed) return [];
    const events: unknown[] = [];
    let bytes = Buffer.concat(pending);
    for (;;) {
      needed = bytes.length < 4 ? 4 : Math.max(4, bytes.readUInt32BE(0));
      if (needed > MAX_FRAME_BYTES) {
        const message = `Bedrock answered with ${describeBody(bytes.toString())}, not a model's reply. Check its baseUrl.`;
        return [...events, new ProviderFailure(message)];
      }
      if (bytes.length < needed) break;
      events.push(decode(bytes.subarray(0, needed)));
      bytes = bytes.subarray(needed);
    }
    pending = [bytes];
    size = bytes.length;
    return events;
  };
}
