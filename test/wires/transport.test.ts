import { once } from "node:events";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createAssistantMessageEventStream } from "../../src/ai/event-stream.ts";
import { isRetryableAssistantError, retryAfterMs } from "../../src/ai/failure.ts";
import { streamModel } from "../../src/ai/stream.ts";
import { textOf } from "../../src/protocol/messages.ts";
import { bypassesProxy } from "../../src/util/no-proxy.ts";
import { FAMILIES, sse } from "./dialects.ts";
import { ask, KEY, modelAt, serve, user } from "./server.ts";

const chat = FAMILIES["openai-chat"];
const HELLO = chat.frame(chat.events({ text: "hello" }));
const delta = (content, finish_reason) => sse([{ choices: [{ delta: { content }, finish_reason }] }]);

async function chatServer(answer = (_, response) => response.end(HELLO)) {
  const server = await serve(answer);
  const model = modelAt(server.url, "openai-completions", { provider: "acme" });
  return { ...server, model, reply: (options) => ask(model, options).result() };
}

test("requests share a connection", async () => {
  const { reply, requests } = await chatServer();
  for (let round = 0; round < 3; round++) await reply();
  expect(new Set(requests.map((request) => request.socket)).size).toBe(1);
});

test("a reply in many quick pieces arrives whole, and its connection serves the next", async () => {
  const words = Array.from({ length: 200 }, (_, index) => `${index} `);
  const { reply, requests } = await chatServer(async ({ index }, response) => {
    if (index > 0) return response.end(HELLO);
    for (const word of words) {
      response.write(delta(word));
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
    response.end(HELLO);
  });
  expect(textOf((await reply()).content)).toBe(`${words.join("")}hello`);
  expect(textOf((await reply()).content)).toBe("hello");
  expect(requests[1].socket).toBe(requests[0].socket);
});

test("a 404 shows what is added to baseUrl", async () => {
  const { url } = await serve((_, response) => response.writeHead(404).end());
  const { errorMessage } = await ask(modelAt(`${url}/chat/completions`, "openai-completions")).result();
  expect(errorMessage).toContain("Rein adds /chat/completions to that address.");
});

test("a pooled connection that the server drops is replaced unseen", async () => {
  const { reply } = await chatServer(({ index, socket }, response) =>
    index === 1 ? socket.destroy() : response.end(HELLO),
  );
  await reply();
  expect(textOf((await reply()).content)).toBe("hello");
});

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("reads %s replies and errors", async (encoding, compress) => {
  const { reply } = await chatServer(({ index }, response) => {
    response
      .writeHead(index ? 400 : 200, { "content-encoding": encoding })
      .end(compress(index ? '{"error":"too odd"}' : HELLO));
  });
  expect(textOf((await reply()).content)).toBe("hello");
  expect((await reply()).errorMessage).toBe("acme answered 400: too odd.");
});

test.each([false, true])("an abort keeps the text so far and closes the connection (gzip: %s)", async (zipped) => {
  const { model, requests } = await chatServer((_, response) => {
    if (!zipped) return response.write(delta("so far"));
    const gzip = createGzip();
    gzip.pipe(response.writeHead(200, { "content-encoding": "gzip" }));
    gzip.write(delta("so far"));
    gzip.flush();
  });
  const controller = new AbortController();
  const stream = ask(model, { signal: controller.signal });
  for await (const event of stream) if (event.type === "text_delta") controller.abort();
  expect(await stream.result()).toMatchObject({ stopReason: "aborted", content: [{ text: "so far" }] });
  await expect.poll(() => requests[0].socket.destroyed).toBe(true);
});

test("an abort ends a wait for headers, a wait to retry, and a request not yet sent", async () => {
  for (const answer of [() => {}, (response) => response.writeHead(429, { "retry-after": "50" }).end()]) {
    const controller = new AbortController();
    const { reply, requests } = await chatServer((_, response) => (answer(response) ? undefined : controller.abort()));
    const options = {
      signal: controller.signal,
      maxRetries: 3,
      onResponse: () => void setImmediate(() => controller.abort()),
    };
    expect((await reply(options)).stopReason).toBe("aborted");
    expect((await reply(options)).stopReason).toBe("aborted");
    expect(requests).toHaveLength(1);
  }
});

test.each([
  ["silence", ""],
  ["comments", ": ping\n\n"],
  ["empty deltas", delta("")],
])("%s count as idle", async (_, keepAlive) => {
  const { reply } = await chatServer((_, response) => {
    const timer = keepAlive && setInterval(() => response.write(keepAlive), 5);
    response.on("close", () => clearInterval(timer));
  });
  const message = await reply({ timeoutMs: 60 });
  expect(message.errorMessage).toMatch(/^acme timed out/);
  expect(isRetryableAssistantError(message)).toBe(true);
});

test.each([
  ["resets the connection", (response) => response.write(delta("whole", "stop"), () => response.destroy())],
  ["goes silent", (response) => response.write(delta("whole", "stop"))],
])("a reply that has stopped stands if the server then %s", async (_, answer) => {
  const { reply } = await chatServer((_, response) => answer(response));
  expect(await reply({ timeoutMs: 1500 })).toMatchObject({ stopReason: "stop", content: [{ text: "whole" }] });
});

test.each([
  [{ "retry-after": "7" }, "", 7000],
  [{ "retry-after": "7", "retry-after-ms": "250" }, "", 250],
  [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, "", 0],
  [{ "retry-after": "soon" }, "", undefined],
  [{}, '{"error":{"message":"Slow down","details":[{"retryDelay": "1.5s"}]}}', 1500],
])("reads the wait in %j %s", async (headers, body, wait) => {
  const message = await (await chatServer((_, response) => response.writeHead(429, headers).end(body))).reply();
  expect([isRetryableAssistantError(message), retryAfterMs(message)]).toEqual([true, wait]);
});

test("retries what may pass, as often as it is told, and reports every response", async () => {
  const { reply } = await chatServer(({ index }, response) => response.writeHead([503, 200, 400][index]).end(HELLO));
  const statuses = [];
  const options = { maxRetries: 2, onResponse: ({ status }) => void statuses.push(status) };
  expect([(await reply(options)).stopReason, (await reply(options)).stopReason]).toEqual(["stop", "error"]);
  expect(statuses).toEqual([503, 200, 400]);
});

test("a spent account is not retried", async () => {
  const body = JSON.stringify({ error: { message: "You exceeded your current quota", code: "insufficient_quota" } });
  const message = await (await chatServer((_, response) => response.writeHead(429).end(body))).reply();
  expect(message.errorMessage).toMatch(/balance/);
  expect(isRetryableAssistantError(message)).toBe(false);
});

test("an error repeats neither the key nor escape codes", async () => {
  const body = JSON.stringify({ error: { message: `Bad key\n${KEY} \x1b[2J` } });
  const message = await (await chatServer((_, response) => response.writeHead(401).end(body))).reply();
  expect(message.errorMessage).toMatch(/^acme answered 401: Bad key \[key\] ␛\[2J\. Check the API key/);
});

test("a server that is not there is named", async () => {
  const { reply, server, port } = await chatServer();
  await once(server.close(), "close");
  const message = await reply();
  expect(message.errorMessage).toContain(`acme at 127.0.0.1:${port} failed`);
  expect(isRetryableAssistantError(message)).toBe(true);
});

test("a redirect is followed within one origin only", async () => {
  const other = await chatServer();
  const { reply } = await chatServer(({ index }, response) => {
    if (index === 1) response.end(HELLO);
    else response.writeHead(307, { location: index ? other.url : "/moved" }).end();
  });
  expect((await reply()).stopReason).toBe("stop");
  expect((await reply()).errorMessage).toContain(`a redirect to ${other.url}`);
  expect(other.requests).toEqual([]);
});

test("takes one JSON document from a server that does not stream", async () => {
  const body = JSON.stringify({ choices: [{ message: { content: "at once" }, finish_reason: "stop" }] }, null, 2);
  expect(textOf((await (await chatServer((_, response) => response.end(body))).reply()).content)).toBe("at once");
});

test("a damaged event is an error, not a gap in the answer", async () => {
  const { reply } = await chatServer((_, response) => response.end(`${delta("a")}data: {"choi\n\n${HELLO}`));
  expect((await reply()).errorMessage).toContain("not valid JSON");
});

test("HTTP_PROXY carries the request, unless it is for this machine", async () => {
  const [target, proxy] = [await chatServer(), await chatServer()];
  const env = { HTTP_PROXY: `http://me:secret@127.0.0.1:${proxy.port}` };
  const remote = { ...target.model, baseUrl: "http://model.invalid" };
  await ask(remote, { env }).result();
  await ask(remote, { env }).result();
  await target.reply({ env });
  expect(proxy.requests.map((request) => request.path)).toEqual(Array(2).fill("http://model.invalid/chat/completions"));
  expect(proxy.requests[1].headers["proxy-authorization"]).toBe(`Basic ${btoa("me:secret")}`);
  expect(proxy.requests[1].body.model).toBe("mock");
  expect(target.requests).toHaveLength(1);
});

test.each([
  ["https://api.example.com", ".example.com", true],
  ["https://api.example.com", "other.org,EXAMPLE.com:443", true],
  ["https://api.example.com", "example.com:8443", false],
  ["https://notexample.com", "example.com", false],
  ["https://example.com", "*", true],
  ["https://example.com", "", false],
  ["http://10.1.2.3:8000", "10.0.0.0/8", true],
  ["http://[::1]:8000", "localhost ::1", true],
])("%s with NO_PROXY=%s", (url, noProxy, direct) => {
  expect(bypassesProxy(new URL(url), noProxy)).toBe(direct);
});

test("hooks see the payload and the events, and an edit lasts for one request", async () => {
  const { model, requests } = await chatServer();
  const messages = [user("hi")];
  const seen = [];
  function onPayload(payload) {
    payload.messages[0].content = "edited";
  }
  const headers = { Authorization: null, "X-Team": "a" };
  await ask(
    model,
    { onPayload, headers, onProviderStreamEvent: (event) => void seen.push(event) },
    { messages },
  ).result();
  await ask(model, {}, { messages }).result();
  expect(
    requests.map(({ body, headers }) => [body.messages[0].content, headers.authorization, headers["x-team"]]),
  ).toEqual([
    ["edited", undefined, "a"],
    ["hi", `Bearer ${KEY}`, undefined],
  ]);
  expect(seen).toEqual(chat.events({ text: "hello" }));
});

test("a custom wire serves only the caller that brings it, and its faults become errors", async () => {
  const model = modelAt("", "telepathy");
  const { reply } = await chatServer();
  const message = await reply();
  const run = (wire) =>
    streamModel(model, { systemPrompt: "S", messages: [] }, {}, wire && new Map([["telepathy", wire]])).result();
  function working(_, context) {
    const stream = createAssistantMessageEventStream();
    stream.push({
      type: "done",
      reason: "stop",
      message: { ...message, content: [{ type: "text", text: context.messages[0].content }] },
    });
    return stream;
  }
  function silent() {
    const stream = createAssistantMessageEventStream();
    stream.end();
    return stream;
  }
  expect(textOf((await run(working)).content)).toBe("S");
  expect((await run(() => Promise.reject(new Error("no signal")))).errorMessage).toBe("no signal");
  expect((await run(silent)).errorMessage).toContain("without a final message");
  expect((await run()).errorMessage).toContain('the API "telepathy"');
});

test.each(["onResponse", "onProviderStreamEvent"])("a throwing %s is named, and not retried", async (name) => {
  let requests = 0;
  const { reply } = await chatServer((_, response) => {
    requests++;
    response.end(HELLO);
  });
  const message = await reply({ maxRetries: 1, [name]: () => Promise.reject(new Error("the log is unavailable")) });
  expect(message.errorMessage).toBe(`The ${name} callback failed: the log is unavailable`);
  expect([isRetryableAssistantError(message), requests]).toEqual([false, 1]);
});
