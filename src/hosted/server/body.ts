import type { Context } from "hono";
import { isRecord } from "../../protocol/json.ts";
import { Refusal } from "../refusal.ts";
import type { Limits } from "./backend.ts";

export async function bodyOf({ req }: Context, { maxBodyBytes }: Limits): Promise<Record<string, unknown>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  function assertWithin(bytes: number): void {
    if (bytes > maxBodyBytes) throw new Refusal(413, `The body is over the limit of ${maxBodyBytes} bytes.`);
  }
  assertWithin(Number(req.header("content-length")));
  // Cancelling the body would close the connection before the refusal is sent.
  for await (const chunk of req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    assertWithin(size);
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  try {
    const body = JSON.parse(text.trim() || "{}");
    if (isRecord(body)) return body;
  } catch {
    // The parser's message would quote the body, which may hold a key.
  }
  throw new Refusal(400, "The body must be a JSON object.");
}
