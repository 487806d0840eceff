// What counts as a secret, and that cutting a stream changes nothing.
import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SecretFinder } from "../../src/env/secrets/finder.ts";
import { machineSecrets } from "../../src/env/secrets/machine.ts";
import { maskStream } from "../../src/env/secrets/stream.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { githubToken, keyLines, madeUp, privateKey, starred } from "./support.ts";

const VALUE = madeUp(24, 2);

function finderWith(variables = {}) {
  const finder = new SecretFinder(machineSecrets({ cwd: scratch(), variables, isIsolated: true }));
  finder.refresh();
  return finder;
}

/** What a new process knows in a project. */
function finderIn(cwd) {
  const finder = new SecretFinder(machineSecrets({ cwd, variables: {} }));
  finder.refresh();
  return finder;
}

/** `«value»` marks what must be masked. Everything else must stay. */
function expectMasked(finder, marked, path) {
  expect(starred(finder.mask(marked.replace(/[«»]/g, ""), path))).toBe(marked.replace(/«[^»]*»/g, "***"));
}

const jwt = ["ey", "J", madeUp(17, 3), ".ey", "J", madeUp(40, 4), ".", madeUp(43, 5)].join("");
const marked = keyLines.map((line) => `«${line}»`);

test.each([
  `token: "«${githubToken(1)}»",`,
  `\\n«${githubToken(1)}» \x1b[31m«${githubToken(2)}»\x1b[0m`,
  `«${["sk", "ant", "api03", madeUp(95)].join("-")}» «${["sk", "live", madeUp(24)].join("_")}»`,
  `id «${"AK"}IA${madeUp(16, 1, "ABCDEFG234567")}», not AKIA${"IOSFODNN7EXAMPLE"}`,
  `aws_secret_access_key = «${madeUp(40)}»`,
  `Cookie: session=«${jwt}»; Path=/`,
  `Authorization: Bearer «${VALUE}»`,
  `https://me:«p@ss:w0rd»@host/a@b redis://:«${VALUE}»@cache https://«${VALUE}»@git.invalid`,
  `GET /a?access_token=«${VALUE}»&b=1`,
  `+export DEPLOY_TOKEN="«${VALUE}»"`,
  `//registry.invalid/:_authToken=«${VALUE}»`,
  privateKey(marked),
  privateKey(marked).replaceAll("\n", "\r\n"),
  JSON.stringify({ private_key: privateKey(marked) }),
  privateKey(marked).replace(/^/gm, "keys/a.pem:12: "),
  privateKey(marked).replaceAll("\n", " "),
  privateKey(marked).split("\n").slice(0, 3).join("\n"),
])("by its format: %#", (text) => expectMasked(finderWith(), text));

test.each([
  "postgres://postgres:postgres@localhost https://user:password@example.com http://localhost:3000/@vite/client",
  ["`mysql://$", "{user}:$", "{password}@host` git@github.com:a/b ssh://git@host:22/a"].join(""),
  `API_KEY=process.env.KEY_2_B TOKEN=$(cat token1file2) SECRET_KEY=getSecret("a1b2c3d4e5f6") TOKEN_URL=${VALUE}`,
  `ghp_${"x".repeat(36)} sk-fading-circle-bounce-delay npm_config_fetch_retry_maxtimeout task-${VALUE}`,
  `if (pem.startsWith("${privateKey().split("\n")[0]}")) return parse(pem);\nconst a = b`,
  `integrity sha512-${madeUp(86)}== commit ${madeUp(40, 1, "0123456789abcdef")}`,
])("source code stays as it is: %#", (text) => expectMasked(finderWith(), text));

test.each([
  "export API_KEY = «abc def» # why\r\n# OLD_TOKEN=«old1»\n#Token: see the dashboard",
  `A_SECRET="«a\\"b #c»" # why\nB_SECRET='«$ecret»'\nC_SECRET=\`«c»\`\nD_SECRET=«"open»\nE_PASS=«a#b»`,
  'SIGNING_KEY="«one»\n«two»"\nPORT=1\napiKey: «yaml»\nPGPASSWORD=«pg»\nSECRET_KEY_BASE=«base»',
  ["API_KEY=\nA_KEY= # none\nB_KEY=$", "{OTHER}\nC_KEY=$OTHER\nD_KEY=./certs/a.pem\nUSE_TOKEN=true"].join(""),
  "TOKEN_URL=https://a/b\nTOKEN_TTL=3600\nSTRIPE_PUBLISHABLE_KEY=pk\nAUTHOR=me\nKEYBOARD=us\nMAX_TOKENS=4096",
  "DATABASE_URL=postgres://postgres:«postgres»@db/app\nQUEUE=amqp://me:«a/b#c»@mq",
])("in .env: %#", (text) => expectMasked(finderWith(), text, "/a/.env.local"));

test("a variable's value is masked in each spelling, and an ordinary one only after its name", () => {
  const password = 'p@ss "w0rd"/é';
  const finder = finderWith({ A_PASSWORD: password, B_PASSWORD: "postgres", SORT_KEY: "created_at_timestamp" });
  expectMasked(finder, `«${password}» «${encodeURIComponent(password)}» "«${JSON.stringify(password).slice(1, -1)}»"`);
  expectMasked(finder, 'B_PASSWORD="«postgres»" B_PASSWORD=postgresql postgres created_at_timestamp');
});

test("names of files and lookup keys stay readable in source code, and a stock password is not remembered", () => {
  const readable = {
    SSL_KEY: "certs/server.key",
    GOOGLE_APPLICATION_CREDENTIALS: "shop-4f3a9c1b.json",
    PRIMARY_KEY: "customerId",
    CACHE_KEY: "user_profile_v2",
    TOKEN_STORAGE_KEY: "acme_access_token",
    AUTH_COOKIE: "__Host-session",
  };
  const finder = finderWith({ ...readable, COSMOS_PRIMARY_KEY: VALUE, ADMIN_KEY: "correctHorse" });
  expectMasked(finder, `${Object.values(readable).join(" ")} «${VALUE}» «correctHorse» CACHE_KEY=«user_profile_v2»`);

  const cwd = scratch({ ".env": "DB_PASSWORD=postgres\nPIN_PASSWORD=hunter2" });
  machineSecrets({ cwd, variables: {} })();
  writeFiles(cwd, { ".env": "" });
  expectMasked(finderIn(cwd), "DB_PASSWORD=postgres PIN_PASSWORD=«hunter2» npm test");
});

test("a stream is masked as its whole text is, wherever it is cut, and masking twice changes nothing", () => {
  const [long, overlapping] = ["abcabc1abd-long", "1abd-longer-é"];
  const finder = finderWith({ A_KEY: long, B_KEY: overlapping, DB_PASSWORD: "postgres" });
  const secrets = [long, overlapping, githubToken(1), jwt, privateKey(), "DB_PASSWORD=postgres"];
  const inContext = [`https://me:${VALUE}@host`, `MY_TOKEN="${VALUE}"`, `Bearer ${VALUE}`, `a?token=${VALUE}`];
  const word = fc.constantFrom(...secrets, ...inContext, "abcabc1abd-longer-é", "abcabc", "ghp_", "é", "postgres");
  const text = fc.array(fc.tuple(word, fc.constantFrom(" ", "\n", "\r\n", '", "')), { maxLength: 8 });
  const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
  fc.assert(
    fc.property(text, sizes, (parts, cuts) => {
      const [bytes, chunks] = [Buffer.from(parts.flat().join("")), []];
      const stream = maskStream(finder, (chunk) => chunks.push(chunk));
      for (let [at, turn] = [0, 0]; at < bytes.length; turn++) {
        const end = at + cuts[turn % cuts.length];
        stream.write(bytes.subarray(at, end));
        at = end;
      }
      stream.end();
      const streamed = String(Buffer.concat(chunks));
      expect(starred(streamed)).toBe(starred(finder.mask(String(bytes))));
      expect([...secrets, VALUE, ...keyLines].filter((secret) => streamed.includes(secret))).toEqual([]);
      expect(finder.mask(streamed)).toBe(streamed);
    }),
    { seed: 17, numRuns: 500 },
  );
});

test("a value from an earlier run is masked in a stream, and a flood of newer ones does not grow its file for ever", () => {
  const cwd = scratch({ ".env": `API_KEY=${VALUE}` });
  function nextRun(dotenv) {
    machineSecrets({ cwd, variables: {} })();
    writeFiles(cwd, { ".env": dotenv });
    return finderIn(cwd);
  }
  const finder = nextRun("");
  expectMasked(finder, `«${VALUE}»`);
  // The model's writing it must not unmask it.
  finder.noteAuthored(VALUE);
  for (let cut = 1; cut < VALUE.length; cut++) {
    let passed = "";
    const stream = maskStream(finder, (chunk) => (passed += chunk));
    for (const part of [`is ${VALUE.slice(0, cut)}`, `${VALUE.slice(cut)}. Go on? `]) stream.write(Buffer.from(part));
    expect(starred(passed)).toBe("is ***. Go on? ");
  }
  const values = Array.from({ length: 2600 }, (_, at) => madeUp(24, 100 + at));
  nextRun(values.map((value, at) => `KEY${at}=${value}`).join("\n"));
  expectMasked(nextRun(""), `${VALUE} «${values[1000]}» «${values.at(-1)}»`);
});

test("a stream masks UTF-16 of either byte order with the usual masks, wherever it is cut", () => {
  const finder = finderWith({ A_KEY: VALUE });
  const text = `${VALUE} ✓ ${githubToken(1)}\r\nMY_TOKEN=${madeUp(20, 9)}\r\n${privateKey()}\nnot a secret ${VALUE}`;
  const withoutNuls = (bytes) => bytes.toString("latin1").replaceAll("\0", "");
  for (const inOrder of [(bytes) => bytes, (bytes) => bytes.swap16()]) {
    const encode = (some) => inOrder(Buffer.from(some, "utf16le"));
    for (const size of [1, 2, 3, 7, 64, 10_000]) {
      const [bytes, chunks] = [encode(text), []];
      const stream = maskStream(finder, (chunk) => chunks.push(chunk));
      for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
      stream.end();
      expect(withoutNuls(Buffer.concat(chunks))).toBe(withoutNuls(encode(finder.mask(text))));
    }
  }
});

test("a secret is masked with colour codes inside it, wherever the stream is cut", () => {
  const finder = finderWith({ A_KEY: VALUE });
  const uncoloured = (text) => text.replace(/\x1b\[[\d;]*[mK]/g, "");
  const plain = `a ${VALUE} b ${githubToken(1)}\nMY_TOKEN=${madeUp(20, 9)} c\n`;
  const property = fc.property(
    fc.nat(plain.length),
    fc.nat(9),
    fc.integer({ min: 1, max: 200 }),
    (at, length, size) => {
      const match = `\x1b[01;31m\x1b[K${plain.slice(at, at + length)}\x1b[m\x1b[K`;
      const [text, chunks] = [plain.slice(0, at) + match + plain.slice(at + length), []];
      const stream = maskStream(finder, (chunk) => chunks.push(chunk));
      for (let from = 0; from < text.length; from += size) stream.write(Buffer.from(text.slice(from, from + size)));
      stream.end();
      expect(uncoloured(String(Buffer.concat(chunks)))).toBe(finder.mask(plain));
      expect(starred(uncoloured(finder.mask(text)))).toBe(starred(finder.mask(plain)));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

test("a stream holds back no prompt or progress that cannot start a secret", () => {
  const chunks = [];
  const stream = maskStream(finderWith({ A_KEY: VALUE }), (chunk) => chunks.push(String(chunk)));
  const pieces = ["Continue? ", "....", " 50%\r", "ready"];
  for (const piece of pieces) stream.write(Buffer.from(piece));
  expect(chunks).toEqual(pieces);
});

test("a stream changes no byte but a secret's, whatever stands around one", () => {
  const finder = finderWith({ A_KEY: VALUE });
  const bytes = fc.uint8Array({ maxLength: 6 }).map((some) => Buffer.from(some).toString("latin1"));
  const starts = fc.constantFrom(
    "ghp_",
    "sk-",
    "://",
    "a:b",
    "@",
    "MY_TOKEN=",
    "Bearer ",
    "\x1b[0m",
    "-----",
    '"',
    " ",
  );
  const piece = fc.oneof(bytes, starts, fc.constantFrom(VALUE, githubToken(1), jwt, privateKey(), madeUp(20, 9)));
  const property = fc.property(fc.array(piece), fc.integer({ min: 1, max: 70 }), (pieces, size) => {
    const [text, chunks] = [pieces.join(""), []];
    const stream = maskStream(finder, (chunk) => chunks.push(chunk));
    for (let at = 0; at < text.length; at += size) stream.write(Buffer.from(text.slice(at, at + size), "latin1"));
    stream.end();
    const streamed = Buffer.concat(chunks).toString("latin1");
    const stars = (masked) => starred(masked).replace(/(\*\*\*)+/g, "***");
    expect(stars(streamed)).toBe(stars(finder.mask(text)));
  });
  fc.assert(property, { numRuns: 3000 });
});

test.each(["a", "sk-"])("a stream takes what follows %s in a long word for no token, wherever it is cut", (start) => {
  const [finder, text] = [finderWith(), `${start}${jwt}${madeUp(20, 9)}-----BEGIN `];
  for (let at = 1; at < text.length; at++) {
    const chunks = [];
    const stream = maskStream(finder, (chunk) => chunks.push(chunk));
    for (const part of [text.slice(0, at), text.slice(at)]) stream.write(Buffer.from(part));
    stream.end();
    expect(starred(chunks.join("")).replace(/(\*\*\*)+/g, "***")).toBe(starred(finder.mask(text)));
  }
});

test("a key of zeros, and plain words that an address escapes, are masked only where they are defined", () => {
  const [hex, base64] = ["0".repeat(32), Buffer.alloc(32).toString("base64")];
  const finder = finderWith({ A_KEY: hex, B_KEY: base64, DB_URL: "pg://app:read%20only@db" });
  expectMasked(finder, `index ${"0".repeat(40)}, Qk0A${base64}, read only, A_KEY=«${hex}» pg://app:«read%20only»@db`);
});

test("nothing is left of a secret that Node reads from a .env file", () => {
  const finder = finderWith();
  const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(""));
  const one = fc.constantFrom;
  const filler = fc.array(one(" ", "=", "#", "'", '"', "`", "\\", "é", ";", ":", "$", "\n"), { maxLength: 2 });
  const value = joined(
    one("Zq1"),
    filler.map((all) => all.join("")),
    one("Zq2"),
  );
  const written = fc.tuple(one("", '"', "'", "`"), value).map(([mark, text]) => mark + text + mark);
  const line = joined(one("", "export ", "  "), one("A_KEY=", "A_KEY = "), written, one("", " ", " # why", "#why"));
  const text = joined(one("", "\ufeff", "PORT=1\n", "# it's\n"), line, one("", "\n", "\r\n", "\nB='b'\n"));
  const property = fc.property(text, (file) => {
    const secrets = parseEnv(file.replace("\ufeff", "")).A_KEY?.match(/Zq\d/g) ?? [];
    expect(secrets.filter((secret) => finder.mask(file, "/a/.env").includes(secret))).toEqual([]);
  });
  fc.assert(property, { numRuns: 3000 });
});

test("a secret is found at any distance from the last, among characters whose low bytes are a token's", () => {
  const finder = finderWith({ A_KEY: VALUE });
  for (let gap = 0; gap < 45; gap++) {
    const between = ` ${"šh.p_-".repeat(8).slice(0, gap)}.`;
    expectMasked(finder, [githubToken(1), VALUE, githubToken(2)].map((secret) => `${between}«${secret}»`).join(""));
  }
});

test("moved values stay masked when their project is renamed, put on another disk, or cloned again", () => {
  const at = (name) => join(home, name);
  const home = scratch({ "a/.env": `API_KEY=${VALUE}`, "b/.env": `API_KEY=${madeUp(24, 7)}`, "other/x": "" });
  for (const name of ["a", "b"]) {
    finderIn(at(name));
    rmSync(at(`${name}/.env`));
  }
  rmSync(at("b"), { recursive: true });
  renameSync(at("a"), at("b"));
  expectMasked(finderIn(at("b")), `«${VALUE}» «${madeUp(24, 7)}»`);

  writeFiles(at("b"), { ".git/logs/HEAD": `clone: from ${home}\n` });
  finderIn(at("b"));
  cpSync(at("b"), at("c"), { recursive: true });
  expectMasked(finderIn(at("c")), `«${VALUE}»`);

  renameSync(at("c"), at("old"));
  writeFiles(at("c"), { ".git/logs/HEAD": `clone: again from ${home}\n` });
  expectMasked(finderIn(at("c")), `«${VALUE}»`);
  expectMasked(finderIn(at("other")), VALUE);
});

test("a value is masked as each common encoder writes it in an address", () => {
  const password = "p@ss w0rd/!~*$=é+";
  const address = new URL("https://host");
  address.password = password;
  const spellings = [
    address.password,
    encodeURI(password),
    String(new URLSearchParams({ "": password })).slice(1),
    "p%40ss%20w0rd/%21~%2A%24%3D%C3%A9%2B",
    "p%40ss+w0rd%2F%21~%2A%24%3D%C3%A9%2B",
    "p%40ss+w0rd%2f%21~%2a%24%3d%c3%a9%2b",
    "p%40ss%20w0rd%2F%21~%2A$=%C3%A9+",
  ];
  expectMasked(finderWith({ A_PASSWORD: password }), spellings.map((text) => `«${text}»`).join(" "));
});

test("no more than a few bits at each end of a value show in base64, whatever stands around it", () => {
  const around = fc.string({ maxLength: 7 });
  const value = fc.string({ minLength: 6, maxLength: 80, unit: fc.constantFrom(..."aB3?>~é/") });
  const property = fc.property(
    around,
    value,
    around,
    fc.constantFrom("base64", "base64url"),
    (before, some, after, kind) => {
      const secret = `k9${some}`;
      const [finder, bytes] = [finderWith({ A_KEY: secret }), Buffer.from(before + secret + after)];
      const [head, tail] = starred(finder.mask(bytes.toString(kind))).split("***");
      expect(Math.floor((head.length * 3) / 4)).toBeLessThanOrEqual(before.length);
      expect(Math.floor((tail.replaceAll("=", "").length * 3) / 4)).toBeLessThanOrEqual(after.length + 1);
      expectMasked(finder, `«${Buffer.from(secret).toString("base64")}»`);
    },
  );
  fc.assert(property, { numRuns: 300 });
});
