import { createParser } from "eventsource-parser";
import { tryJson } from "../../protocol/json.ts";
import type { Model } from "../../protocol/model.ts";
import { ProviderFailure } from "../failure.ts";
import { DONE, type Framing } from "../wires/wire.ts";
import { asClause, describeBody } from "./errors.ts";

/** Server-sent events with JSON in them. A body without any is taken as one JSON document, or reported. */
export function sseFraming(model: Model): Framing {
  const decoder = new (process.getBuiltinModule("node:string_decoder").StringDecoder)();
  let events: unknown[] = [];
  /** The body so far, until it proves to be an event stream. */
  let head: string | undefined = "";
  let ended = false;
  const parser = createParser({
    onEvent({ event: name, data }) {
      head = undefined;
      const event = data === "[DONE]" ? DONE : tryJson(data);
      if (name === "error") events.push(event?.error ? event : { type: "error", error: event ?? data });
      else if (typeof event === "object" && event) events.push(event);
      // Skipping a damaged event would silently drop part of the answer. Other text is some server's keep-alive.
      else if (data.startsWith("{") && !ended) {
        const message = `${model.provider} sent an event that is not valid JSON: ${asClause(data, 100)}. Try again.`;
        events.push(new ProviderFailure(message, { retryable: true }));
      }
    },
  });

  return (chunk) => {
    events = [];
    ended = !chunk;
    let text = chunk ? decoder.write(chunk) : `${decoder.end()}\n\n`;
    if (head === "") text = text.replace(/^\ufeff/, "");
    if (head !== undefined) head += text;
    parser.feed(text);
    if (chunk || !head?.trim() || /^\s*(:|data:|event:|[a-z]{1,5}\s*$)/.test(head)) return events;
    const document = tryJson(head);
    if (document?.choices || document?.candidates || document?.error) return [document];
    const cause = `${model.provider} answered with ${/^\s*</.test(head) ? "" : "other text, "}${describeBody(head)}`;
    throw new ProviderFailure(
      `${cause}, not a model's reply. Check its baseUrl, and whether a proxy wants you to sign in.`,
    );
  };
}
