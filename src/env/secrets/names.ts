// Which variables hold secrets, and which values are too common to be masked wherever they stand.

const anyOf = (words: string): string => `(?:${words.trim().replace(/\s+/g, "|")})`;

const SECRET_WORD = RegExp(
  `(?:PASSWORD|PASSWD|PASSPHRASE|SECRETS?|TOKEN|(?:API|ACCESS|PRIVATE|SECRET)KEY)\\d*(?:_|$)|_(?:AUTH|PWD|PW)$|` +
    `(?:^|_)${anyOf("KEYS? PASS PAT SALT PEPPER CREDENTIALS? AUTHORIZATION COOKIE MNEMONIC")}\\d*(?:_|$)`,
);
/** `TOKEN_URL` and `KEY_FILE` speak of a secret without holding one. */
const ABOUT_A_SECRET = RegExp(
  `_${anyOf(`
    URL URI ENDPOINT HOST PORT DOMAIN FILE PATH DIR STORE ID NAME USER USERNAME TYPE HEADER PREFIX FORMAT ALG ALGORITHM
    TTL EXPIRY EXPIRES EXPIRES_IN EXPIRATION LIFETIME TIMEOUT AGE SECONDS MINUTES HOURS DAYS MS LENGTH SIZE LIMIT COUNT
    ROUNDS ENABLED REQUIRED PROVIDER BACKEND HELPER COMMAND CMD REGION VERSION ISSUER AUDIENCE SCOPE MODE ARN`)}$|` +
    "(?:PUBLIC|PUBLISHABLE)_KEY|^GIT_CONFIG_KEY_",
);

export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[.-]/g, "_");
  return SECRET_WORD.test(words.toUpperCase()) && !ABOUT_A_SECRET.test(words.toUpperCase());
}

/** A switch, a small number or a path, which hides nothing under any name. */
export const isSetting = (value: string): boolean =>
  /^(?:true|false|yes|no|on|off|null|none|\d{0,3})$/i.test(value) ||
  /^(?:[~.]{1,2}\/|[A-Z]:\\|\/[a-z]+\/|\/Users\/)[\w .@/\\-]*$/.test(value);

/** `$NAME`, `${…}`, `$(…)`, `{{…}}`, `%NAME%`, `<…>` and `***` stand for a value that is somewhere else. */
export const isReference = (value: string): boolean =>
  /^(?:\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)$|[$#%]?\{.*\}$|\$[{(]|%\w+%$|%[sdv]$|<.*>$|\[\w+\]$|[*.]+$)/.test(value) &&
  !value.startsWith('{"');

const STOCK_WORDS = RegExp(
  `^${anyOf(`
    password passwd pass pwd pw secret token key api access auth jwt app db user name admin root guest postgres mysql redis
    test testing dev development local prod production default example sample dummy fake foo bar baz abc xyz my your the
    some super very change changeme replace me this it in with here goes not a x oauth basic 123456 1234 123 [\\W_]`)}+$`,
  "i",
);

/** Most real keys have a digit that no stock word has, and the long pattern takes a millisecond to compile. */
const OTHER_DIGIT = /[07-9]|(?<!1)2|(?<!2)3|(?<!3)4|(?<!4)5|(?<!5)6/;

/** What manuals and templates put in a secret's place: `your-api-key`, `changeme`, `password123`, or zeros, also in base64. */
export const isPlaceholder = (value: string): boolean =>
  /EXAMPLE|[xX]{6}|^(?:your|YOUR)[_-]|\.\.\.|^(?:0+|A+=*)$/.test(value) ||
  (value.length <= 48 && !OTHER_DIGIT.test(value) && STOCK_WORDS.test(value));

/** A key that looks something up, or a cookie's name. Some services call a real secret so, but theirs is not made of words. */
const LOOKUP_NAME = RegExp(
  `(?:^|_)(?:${anyOf("CACHE SORT PARTITION PRIMARY FOREIGN RANGE ROUTING QUEUE REDIS STORAGE OBJECT S3 PROJECT")}_KEY|COOKIE)$`,
  "i",
);
const IDENTIFIER_PART = /^(?:[A-Z]?[a-z]{2,}(?:[A-Z][a-z]+)*|[A-Z]+|v?\d{0,4})$/;
const FILE_NAME = /^[\w./-]+\.(?:json|pem|crt|p8|p12|pfx|jks)$|^[\w.-]+\/[\w./-]+\.(?:key|txt)$/;

/** Whether source code may well hold the same text by chance. */
export function isOrdinary(name: string, value: string): boolean {
  if (value.length < 8 || /^\d{0,11}$/.test(value) || isPlaceholder(value)) return true;
  if (FILE_NAME.test(value)) return true;
  if (LOOKUP_NAME.test(name) && value.split(/[_.:/-]/).every((part) => IDENTIFIER_PART.test(part))) return true;
  const isWords = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[ _.:-](?:[A-Z]?[a-z]+|[A-Z]+))*$/.test(value);
  // Under a name such as SORT_KEY, words are an identifier. Under PASSWORD, enough of them are a passphrase.
  return isWords && (value.length < 16 || !/PASS|SECRET|TOKEN|API_?KEY|MNEMONIC/i.test(name));
}

/** Whether a value looks generated, so that it is no word, number or name from source code. */
export const isGenerated = (value: string): boolean =>
  value.length >= 12 && /[a-z]/i.test(value) && /[a-z]\d+[a-z]|\d[a-z]+\d|\d{6}/i.test(value) && !isPlaceholder(value);
