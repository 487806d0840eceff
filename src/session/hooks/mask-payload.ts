import { isSecretName } from "../../env/secrets/names.ts";
import { type Mask, maskAdded, textsIn } from "./mask-added.ts";

/** Where the wires have the conversation. A tool's arguments in it may have any name. */
const CONVERSATION = new Set(["messages", "input", "contents"]);

/** Call it before handlers see a request's body, which they may edit in place. Gives what masks their additions. */
export function maskForPayload(original: unknown, mask: Mask): (edited: unknown) => unknown {
  const given = [...textsIn(original)];
  return (edited) => withCredentials(maskAdded(edited, given, mask), edited);
}

/** A field such as `api_key` or `authorization_token` is for the provider, and no model reads it. */
function withCredentials(masked: any, edited: any): unknown {
  if (masked === edited || typeof masked !== "object") return masked;
  for (const name of Object.keys(masked)) {
    if (CONVERSATION.has(name) || !(name in edited)) continue;
    const isCredential = typeof edited[name] === "string" && isSecretName(name);
    masked[name] = isCredential ? edited[name] : withCredentials(masked[name], edited[name]);
  }
  return masked;
}
