import { isSecretName } from "../../env/secrets/names.ts";
import { type Mask, maskAdded, textsIn } from "./mask-added.ts";

/** Where the wires have the conversation and the tools' schemas. A tool's arguments may have any name. */
const READ_BY_MODEL = new Set(["messages", "input", "contents", "properties"]);

/** Call it before handlers see a request's body, which they may edit in place. Gives what masks their additions. */
export function maskForPayload(original: unknown, mask: Mask): (edited: unknown) => unknown {
  const given = [...textsIn(original)];
  return (edited) => withUnread(maskAdded(edited, given, mask), edited, true);
}

/** A field such as `api_key`, or a remote tool's address and headers. */
const isForProvider = (name: string, within: string): boolean =>
  isSecretName(name) || /(?:^|_)url$/.test(name) || within === "headers";

const MEDIA = /^(?:data:)?(?:(?:image|audio|video)\/|application\/pdf)/;

/** Media, an address that the provider fetches them from, or signed reasoning. With a mask in one, the request fails. */
function isOpaque(part: any, name: string, within: string): boolean {
  if (/^(?:image_url|file_url|fileUri|thought_signature)$/.test(name)) return true;
  if (name === "url") return within === "image_url" || part.type === "url";
  if (name === "file_data") return MEDIA.test(part[name]);
  if (name === "bytes") return within === "source";
  if (name === "data" && (within === "input_audio" || MEDIA.test(part.media_type ?? part.mime_type))) return true;
  return /^(?:signature|encrypted_content|data)$/.test(name) && /thinking|reasoning/i.test(`${part.type} ${within}`);
}

/** Puts back what no model reads as text. */
function withUnread(masked: any, edited: any, isSetting: boolean, within = ""): unknown {
  if (masked === edited || typeof masked !== "object") return masked;
  for (const name of Object.keys(masked).filter((one) => one in edited)) {
    if (typeof edited[name] !== "string")
      masked[name] = withUnread(masked[name], edited[name], isSetting && !READ_BY_MODEL.has(name), name);
    else if (isOpaque(edited, name, within) || (isSetting && isForProvider(name, within))) masked[name] = edited[name];
  }
  return masked;
}
