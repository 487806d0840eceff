// Secrets that are recognised by their look, wherever they stand.
import { escapeRegExp } from "../../protocol/patterns.ts";
import { sampleOf } from "../../util/string-search.ts";
import { isGenerated, isPlaceholder, isReference, isSecretName, isSetting } from "./names.ts";

export interface Span {
  start: number;
  end: number;
}

/** No format is longer, so a stream never has to hold back more. */
export const LONGEST_SECRET = 16_384;
const LONGEST_PREFIX = 25;

/**
 * Prefixes, and what follows them, as in the rules of gitleaks and secretlint. Lengths are lower bounds, since
 * issuers lengthen their tokens. `SHORTEST_TOKEN` and `IN_TOKEN` must hold for each.
 */
const TOKENS: [prefixes: string, rest: RegExp][] = [
  ["ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ r8_ pnu_ lin_api_ ntn_ sbp_ rubygems_ whsec_", /[A-Za-z\d]{30,}/],
  ["github_pat_ glsa_ dop_v1_ doo_v1_ dor_v1_ sb_secret_ sntryu_ figd_ pscale_tkn_ pscale_pw_", /[\w-]{30,}/],
  ["glpat- gldt- glrt- glptt- glcbt- gloas-", /[\w-]{20,}(?:\.[\da-z]{2}\.[\da-z]{9}|\.[\da-z]{9})?/],
  ["sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- dckr_pat_ GOCSPX- pypi-AgE tskey- PMAK- NRAK-", /[\w-]{20,}/],
  ["sk- xai- pplx- vcp_ vck_ shpat_ shpca_ shppa_ shpss_", /(?=[A-Za-z]*\d|[a-z]*[A-Z])[A-Za-z\d]{20,}/],
  ["sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", /[A-Za-z\d]{16,}/],
  ["xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", /\d[A-Za-z\d-]{18,}/],
  ["hooks.slack.com/services/", /T\w+\/B\w+\/\w{20,}/],
  ["discord.com/api/webhooks/", /\d+\/[\w-]{60,}/],
  ["AKIA ASIA", /[A-Z\d]{16}(?![\w+/])/],
  ["AIza", /[\w-]{35}(?![\w+/-])/],
  ["ya29. hvs. hvb. dp.pt. dp.st. sha256~", /[\w-]{40}[\w.-]*\b/],
  ["SG.", /[\w-]{22}\.[\w-]{43}/],
  ["dapi", /[a-f\d]{32}(?:-\d)?/],
  ["AGE-SECRET-KEY-1", /[A-Z\d]{58}/],
  ["ops_eyJ glc_eyJ sntrys_eyJ ATATT3 ABSKQmVk AKCp8", /[\w+/=-]{60,}/],
  ["eyJ", /[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{16,}/],
];

/** Every prefix has at least three characters. */
const hashOfStart = (sample: number): number => Math.imul(sample << 8, 0x9e3779b1) >>> 18;

interface Compiled {
  /** Any prefix, at one place. */
  start: RegExp;
  /** By `hashOfStart`, whether one may stand there. */
  mayStart: Uint8Array;
  rests: Map<string, RegExp>;
  beginnings: Set<string>;
}

function compile(): Compiled {
  const rests = new Map(
    TOKENS.flatMap(([prefixes, rest]) => {
      const sticky = RegExp(rest, "y");
      return prefixes.split(" ").map((prefix) => [prefix, sticky] as const);
    }),
  );
  const prefixes = [...rests.keys()].sort((a, b) => b.length - a.length);
  const beginnings = new Set(prefixes.flatMap((prefix) => Array.from(prefix, (_, at) => prefix.slice(0, at + 1))));
  const mayStart = new Uint8Array(2 ** 14);
  for (const prefix of prefixes) mayStart[hashOfStart(sampleOf(prefix))] = 1;
  return { start: RegExp(prefixes.map(escapeRegExp).join("|"), "y"), mayStart, rests, beginnings };
}
let compiled: Compiled | undefined;

/** A token starts a word. An escape or a colour code before it does not count as part of that word. */
const startsWord = (text: string, at: number): boolean =>
  !/[A-Za-z\d]/.test(text[at - 1] ?? "") ||
  /(?:\\[nrt]|%[\dA-F]{2}|\[[\d;]*[mK])$/.test(text.slice(Math.max(0, at - 16), at));

/** Every token is a run of at least so many of these characters, and most of a text can be skipped for having none. */
const SHORTEST_TOKEN = 20;
const IN_TOKEN = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w.+/=~-]/.test(String.fromCharCode(code))));

/** The first place, from `from` on, that could start a token, or -1. */
function possibleToken(bytes: DataView, from: number, mayStart: Uint8Array): number {
  const last = bytes.byteLength - SHORTEST_TOKEN;
  // The characters from `first` up to `checked` are all a token's.
  for (let first = from, checked = from; first <= last; ) {
    let at = first + SHORTEST_TOKEN - 1;
    while (at >= checked && IN_TOKEN[bytes.getUint8(at)] === 1) at--;
    const isRun = at < checked;
    if (isRun && mayStart[hashOfStart(bytes.getInt32(first, true))] === 1) return first;
    checked = first + SHORTEST_TOKEN;
    first = (isRun ? first : at) + 1;
  }
  return -1;
}

/** The prefix of a token that starts a word at this place. */
function prefixAt(text: string, at: number, { start }: Compiled): string | undefined {
  start.lastIndex = at;
  return start.test(text) && startsWord(text, at) ? text.slice(at, start.lastIndex) : undefined;
}

function findTokens(text: string, bytes: DataView, spans: Span[]): void {
  if (text.length < SHORTEST_TOKEN) return;
  compiled ??= compile();
  const { mayStart, rests } = compiled;
  for (let at = possibleToken(bytes, 0, mayStart); at >= 0; at = possibleToken(bytes, at + 1, mayStart)) {
    const prefix = prefixAt(text, at, compiled);
    if (!prefix) continue;
    const [rest, from] = [rests.get(prefix) as RegExp, at + prefix.length];
    rest.lastIndex = 0;
    const body = rest.exec(text.slice(from, from + LONGEST_SECRET))?.[0];
    if (!body) continue;
    const end = from + body.length;
    if (!/EXAMPLE|dummy|^[\d-]*(?:[xX0_/-]+|(?:your|YOUR)[_-].*)$/.test(body)) spans.push({ start: at, end });
    at = end - 1;
  }
}

const KEY_HEADER = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** Base64 that ends a line, also in a string of source code or JSON. */
const KEY_LINE =
  /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]+=*(?= *(?:[\r\n"'`]|\\+[rn]|-----|$))|(?<=\\n)[A-Za-z\d+/]+=*|(?<= )[A-Za-z\d+/]{60,}/g;

/** Each line is a secret of its own, so that line numbers and what a diff or a search puts before a line stay. */
function findPrivateKeys(text: string, spans: Span[]): void {
  for (const header of text.matchAll(KEY_HEADER)) {
    const from = header.index + header[0].length;
    const region = text.slice(from, from + LONGEST_SECRET);
    const next = region.indexOf("-----");
    let last: Span | undefined;
    for (const { 0: line, index } of (next < 0 ? region : region.slice(0, next)).matchAll(KEY_LINE)) {
      if (from + index - (last?.end ?? from) > 300) break;
      const isFull = line.length >= 40;
      if (!isFull && !last) continue;
      last = { start: from + index, end: from + index + line.length };
      if (isFull || region.startsWith("-----END", next)) spans.push(last);
      if (!isFull) break;
    }
  }
}

const USER_INFO = /:\/\/([^\0- "'`<>\\/:?#]{0,256})(?::([^\0- "'`<>\\/]{1,256}))?@(?=[\w[$])/dg;
/** People paste a password with a slash or a bracket into their own files unescaped. Digits before a slash are a port. */
const LOOSE_USER_INFO =
  /:\/\/([^\0- "'`/:?#]{0,256})(?::(?!\d*\/|\$\{[^}]*\}\/)([^\0- "'`]{1,256}?))?@(?=[\w[$][^\0- @/,]*(?![^\0- /,]))/dg;

/** `isDefinition`: in a file of secrets even `postgres` is a password. Elsewhere it is an example. */
export function findUrlPasswords(text: string, isDefinition: boolean, spans: Span[] = []): Span[] {
  if (!text.includes("@")) return spans;
  for (const { 1: user = "", 2: password, indices = [] } of text.matchAll(isDefinition ? LOOSE_USER_INFO : USER_INFO)) {
    const add = ([start, end]: [number, number] = [0, 0]): number => spans.push({ start, end });
    if (user.length >= 20 && /^[\w-]+$/.test(user) && isGenerated(user)) add(indices[1]);
    if (!password || isReference(password)) continue;
    const isExample =
      password.length < 4 || password === user || /[{}]|\(.*\)/.test(password) || isPlaceholder(password);
    if (isDefinition || !isExample) add(indices[2]);
  }
  return spans;
}

/** A variable as a shell or a listing of the environment has it, an address's parameter, npm's and AWS's settings. */
const NAME_BEFORE =
  /(?:(?:^|[\0- "'`:+#(-])([A-Z][A-Z\d_]*)=|[?&;]((?:access_|api_?)?(?:token|key)|[Pp]assword|client_secret|AccountKey)=|(?:\b_authToken|\b_password|\b_auth|aws_secret_access_key|aws_session_token) ?= ?|\bBearer )["']?$/;
/** Where such a name may end. Looking for the few likely endings first keeps ordinary text quick. */
const VALUE_START = /(?:=(?<=[A-Z\d]=|(?:[Kk]ey|oken|word|cret|auth) ?=) ?|Bearer )["']?(?=[\w+/~!@#%^*.=$-]{12})/g;
const VALUE = /^[^\0- "'`\\&;,<>()[\]{}]+/;

function followsSecretName(text: string, at: number): boolean {
  const match = NAME_BEFORE.exec(text.slice(Math.max(0, at - 100), at));
  return match !== null && (!match[1] || isSecretName(match[1]));
}

function findAssigned(text: string, spans: Span[]): void {
  let passed = 0;
  for (const match of text.matchAll(VALUE_START)) {
    const start = match.index + match[0].length;
    if (start < passed || !followsSecretName(text, start)) continue;
    const value = VALUE.exec(text.slice(start, start + LONGEST_SECRET))?.[0] ?? "";
    passed = start + value.length;
    if (/[([{]/.test(text[passed] ?? "")) continue;
    if (isGenerated(value) && !isReference(value) && !isSetting(value))
      spans.push({ start, end: start + value.length });
  }
}

/** `bytes` are the text's `lowBytes`. */
export function findByFormat(text: string, bytes: DataView): Span[] {
  const spans: Span[] = [];
  if (text.length < 12) return spans;
  findTokens(text, bytes, spans);
  // The search is quickest from a rare letter.
  if (text.includes("VATE KEY")) findPrivateKeys(text, spans);
  findUrlPasswords(text, false, spans);
  if (text.includes("=") || text.includes("Bearer ")) findAssigned(text, spans);
  return spans;
}

const WORD_ENDS = " \t\r\n\0\"'`";

/** Where a secret starts that more text could still complete, or else the text's length. */
export function unfinishedFormat(text: string): number {
  const floor = Math.max(0, text.length - LONGEST_SECRET);
  const tail = text.slice(floor);
  const header = tail.includes("BEGIN ") ? [...tail.matchAll(KEY_HEADER)].at(-1) : undefined;
  if (header && !tail.includes("-----END", header.index)) return floor + header.index;

  compiled ??= compile();
  let word = text.length;
  while (word > floor && !WORD_ENDS.includes(text[word - 1] as string)) word--;
  if (word === text.length) return word;
  const last = text.slice(word);
  const { beginnings } = compiled;
  let token = 0;
  while (token < last.length && !prefixAt(text, word + token, compiled)) token++;
  const value = [...last.matchAll(/^.|(?<==)./g)].find(({ index }) => followsSecretName(text, word + index))?.index;
  const address = /:\/\/[^/]*$/.exec(last)?.index;
  let prefix = Math.max(0, last.length - LONGEST_PREFIX);
  while (prefix < last.length && !(beginnings.has(last.slice(prefix)) && startsWord(text, word + prefix))) prefix++;
  return word + Math.min(prefix, token, value ?? prefix, address ?? prefix);
}
