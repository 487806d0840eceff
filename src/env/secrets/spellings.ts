// How ordinary programs print a value: in JSON, in an address, or in base64.
import { isOrdinary } from "./names.ts";

/** A shorter text in an address or in base64 may stand somewhere by chance. */
const SHORTEST_ENCODED = 8;

/** The signs that each common encoder leaves as they are, beside `-`, `_` and `.`. */
const LEFT_IN_ADDRESSES = [
  "~", // RFC 3986: curl, jq, Go, PHP
  "~/", // Python
  "*", // forms, Java
  "~!'()*", // encodeURIComponent
  "~!#$&'()*+,/:;=?@", // encodeURI
  "~!$%&'()*+,", // a password, by the URL standard
  "~$&+,;=", // a password, by Go
];

function inAddresses(value: string): string[] {
  const escaped = (sign: string): string => Buffer.from(sign).toString("hex").toUpperCase().replace(/../g, "%$&");
  const forms = LEFT_IN_ADDRESSES.map((left) =>
    value.replace(/[^\w.-]/gu, (sign) => (left.includes(sign) ? sign : escaped(sign))),
  );
  const [strict = "", , form = ""] = forms;
  // Curl before 8 writes small letters.
  const plain = [strict, form, strict.replace(/%../g, (code) => code.toLowerCase())];
  return [...forms, ...plain.flatMap((text) => [text, text.replaceAll("%20", "+")])];
}

function inBase64(value: string): string[] {
  const bytes = Buffer.from(`  ${value}`);
  const alone = bytes.toString("base64", 2);
  const forms = [alone];
  // In a longer text, as after `user:`, it has one of three forms. It shares a character with the neighbour at each end.
  for (let before = 0; before < 3; before++) {
    const [start, end] = [(before * 4) / 3, ((bytes.length - 2 + before) * 4) / 3];
    forms.push(bytes.toString("base64", 2 - before).slice(Math.ceil(start), Math.floor(end)));
  }
  // The `base64` command breaks its lines.
  if (alone.length > 76) forms.push(...(forms[1]?.match(/.{1,76}/g) ?? []));
  return forms.flatMap((text) => (/[+/]/.test(text) ? [text, text.replaceAll("+", "-").replaceAll("/", "_")] : text));
}

/** A password that is defined within an address is sent without its escapes. Plain words stay readable. */
function unescaped(value: string): string {
  try {
    const plain = decodeURIComponent(value);
    return isOrdinary("PASSWORD", plain) ? value : plain;
  } catch {
    // A stray percent sign: the value was not taken from an address.
    return value;
  }
}

export function spellingsOf(value: string): Set<string> {
  const spellings = new Set([value, JSON.stringify(value).slice(1, -1)]);
  for (const plain of value.includes("%") ? [value, unescaped(value)] : [value]) {
    const addresses = /[^\w.-]/.test(plain) ? inAddresses(plain) : [];
    for (const text of [plain, ...addresses, ...inBase64(plain)])
      if (text.length >= SHORTEST_ENCODED) spellings.add(text);
  }
  return spellings;
}
