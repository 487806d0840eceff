import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isContextOverflow, isRetryableAssistantError } from "../../src/ai/failure.ts";
import { ROOT } from "../support/world.ts";
import { APIS, familyOf, provider, USAGE } from "./dialects.ts";
import { ORACLES, summary } from "./oracles.ts";
import { ask, blocks, KEY, modelAt } from "./server.ts";

const ANSWER = {
  thinking: "Zwei Städte, 两个城市.",
  text: 'Looking up "both" — now.\n',
  toolCalls: [
    { name: "weather", arguments: { city: "Zürich 🏔", days: [1, 2], exact: true } },
    { name: "clock", arguments: {} },
  ],
};

/** Asks with a `fetch` that hands over `bytes` cut at `cuts`, each piece only after the one before was read. */
function askInPieces(api, bytes, cuts) {
  const ends = [...new Set([...cuts, bytes.length])].filter(Boolean).sort((a, b) => a - b);
  const pieces = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
  async function pull(controller) {
    await new Promise(setImmediate);
    if (pieces.length) controller.enqueue(pieces.shift());
    else controller.close();
  }
  const fetch = async () => new Response(new ReadableStream({ pull }, { highWaterMark: 0 }));
  return ask(modelAt("http://mock.invalid", api), { fetch }).result();
}

/** Without what differs from run to run. */
function stable({ content, usage, stopReason }) {
  return { content: content.map((block) => ({ ...block, id: undefined })), usage, stopReason };
}

async function expectSameHoweverSplit(api, bytes, whole) {
  const cuts = fc.array(fc.nat(bytes.length), { minLength: 40, maxLength: 80 });
  const insideCharacters = [...bytes.keys()].filter((at) => bytes[at] >= 0x80 || bytes[at] === 0x0d).slice(0, 60);
  for (const sample of [insideCharacters, ...fc.sample(cuts, 2)]) {
    expect(stable(await askInPieces(api, bytes, sample))).toEqual(stable(whole));
  }
}

/** Every block starts, grows and ends, in that order, and the last event carries the message. */
async function expectOrderlyEvents(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  const message = await stream.result();
  expect(events.at(-1).message ?? events.at(-1).error).toBe(message);
  if (message.stopReason === "error") return message;
  expect(events[0].type).toBe("start");
  message.content.forEach((block, index) => {
    const kind = block.type.toLowerCase();
    const types = events.filter((event) => event.contentIndex === index).map((event) => event.type);
    expect(types.join(" ")).toMatch(new RegExp(`^${kind}_start( ${kind}_delta)* ${kind}_end$`));
  });
  return message;
}

describe.each(Object.keys(APIS))("%s", (api) => {
  const family = familyOf(api);
  const answerTo = async (reply) => ask((await provider(api, () => reply)).model).result();

  test("reads thinking, text, calls and usage as the vendor's SDK does", async () => {
    const { model, url, requests } = await provider(api, () => ANSWER);
    const message = await expectOrderlyEvents(ask(model));
    const calls = ANSWER.toolCalls.map((call) => [call.name, call.arguments]);
    expect(summary(message)).toEqual({ text: ANSWER.text, thinking: ANSWER.thinking, calls, tokens: 160 });
    expect(summary(message)).toEqual(await ORACLES[APIS[api]](url));
    expect(message).toMatchObject({ stopReason: "toolUse", api, model: model.id, usage: USAGE });
    expect(message.usage.cost.total).toBeCloseTo((100 * 2 + 40 * 0.2 + 20 * 10) / 1e6, 12);
    expect(new Set(blocks(message, "toolCall").map((call) => call.id)).size).toBe(2);
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
    expect(requests[0].path).not.toContain(KEY);
  });

  test("reads the same a byte at a time", async () => {
    const bytes = Buffer.from(family.frame(family.events(ANSWER)));
    expect(stable(await askInPieces(api, bytes, bytes.keys()))).toEqual(stable(await askInPieces(api, bytes, [])));
  });

  test("a stream cut anywhere is whole or a retryable error", async () => {
    const bytes = Buffer.from(family.frame(family.events(ANSWER)));
    const whole = await askInPieces(api, bytes, []);
    for (const length of [0, 2, ...fc.sample(fc.integer({ min: 1, max: bytes.length }), 40)]) {
      const message = await askInPieces(api, bytes.subarray(0, length), []);
      if (message.stopReason === "error") expect(isRetryableAssistantError(message), message.errorMessage).toBe(true);
      else expect(summary(message).calls).toEqual(summary(whole).calls);
    }
  });

  test("events with any field changed still end in one plain message", async () => {
    const events = family.events(ANSWER);
    const paths = (value, path) => [
      path,
      ...(Object(value) === value ? Object.keys(value).flatMap((key) => paths(value[key], [...path, key])) : []),
    ];
    const damage = fc.tuple(
      fc.constantFrom(...paths(events, []).filter((path) => path.length > 1)),
      fc.jsonValue({ maxDepth: 1 }),
    );
    const property = fc.asyncProperty(damage, async ([path, value]) => {
      const damaged = structuredClone(events);
      path.slice(0, -1).reduce((node, key) => node[key], damaged)[path.at(-1)] = value;
      const message = await askInPieces(api, Buffer.from(family.frame(damaged)), []);
      expect(message.errorMessage ?? "").not.toMatch(/connection/);
      expect(Number.isFinite(message.usage.cost.total)).toBe(true);
      for (const block of message.content) expect(typeof (block.text ?? block.thinking ?? block.name)).toBe("string");
    });
    await fc.assert(property, { numRuns: 80 });
  });

  test("reports the output limit", async () => {
    expect(await answerTo({ text: "cut sh", cut: true })).toMatchObject({ stopReason: "length" });
  });

  test("a refusal is an error that is not retried", async () => {
    const message = await answerTo(family.refusal);
    expect(message.errorMessage).toMatch(/^mock-\S+ declined to answer/);
    expect(isRetryableAssistantError(message)).toBe(false);
  });

  test("an error in mid-stream keeps what came, and is retried", async () => {
    const message = await answerTo([...family.events(ANSWER).slice(0, 5), ...family.error]);
    expect(message.errorMessage).toContain("The server is overloaded");
    expect(summary(message).thinking).toMatch(/^Zwei/);
    expect(isRetryableAssistantError(message)).toBe(true);
  });

  test("recognises a context overflow", async () => {
    const message = await answerTo({ status: 400, body: JSON.stringify({ error: { message: family.overflow } }) });
    expect([isContextOverflow(message), isRetryableAssistantError(message)]).toEqual([true, false]);
  });

  test("an HTML page is one line", async () => {
    const message = await answerTo({ bytes: "<!doctype html>\n<title>Sign in\nto Wi-Fi</title><p>…" });
    expect(message.errorMessage).toMatch(/^.*an HTML page titled "Sign in to Wi-Fi".*baseUrl.*$/);
  });
});

const RECORDINGS = join(process.env.REIN_TEST_STREAMS ?? join(ROOT, "../shared/streams"));
const manifest = existsSync(RECORDINGS) ? readFileSync(join(RECORDINGS, "MANIFEST.tsv"), "utf8") : "";
const recordings = manifest
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t").slice(0, 2))
  .filter(([file]) => file && !file.endsWith(".request.json"));

describe.skipIf(!manifest)("recordings of real providers", () => {
  test.each(manifest ? recordings : [["are absent"]])("%s", async (file, status) => {
    const [folder] = file.split("/");
    const api = Object.keys(APIS).find((name) => APIS[name] === folder);
    const raw = readFileSync(join(RECORDINGS, file));
    const lines = () => raw.toString().split("\n").filter(Boolean);
    const bytes = file.endsWith(".jsonl")
      ? Buffer.from(familyOf(api).frame(lines().map((line) => JSON.parse(line))))
      : raw;
    const { model, url } = await provider(api, () =>
      status === "200" ? { bytes } : { status: Number(status), body: raw },
    );
    const message = await expectOrderlyEvents(ask(model));
    const expected = await ORACLES[folder](url).catch((error) => error);

    if (file.includes("duplicate-message-start")) expect(summary(message).text).toBe("Hello, World!");
    else if (expected instanceof Error) {
      expect(message.stopReason, expected.stack).toBe("error");
      expect(message.errorMessage).toMatch(/^mock-[^\n{]{20,}$/);
    } else expect({ ...summary(message), error: message.errorMessage }).toEqual(expected);
    if (status === "200") await expectSameHoweverSplit(api, bytes, message);
    else expect(message.errorMessage).toContain(`answered ${status}`);
  });
});
