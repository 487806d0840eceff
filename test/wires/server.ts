import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { streamModel } from "../../src/ai/stream.ts";

/** A loopback server for one test. `answer(request, response)` writes the response. */
export async function serve(answer, create = createServer) {
  const requests = [];
  const server = create(async (incoming, response) => {
    const text = (await buffer(incoming)).toString();
    const request = {
      index: requests.length,
      path: incoming.url,
      headers: incoming.headers,
      socket: incoming.socket,
      text,
      get body() {
        return JSON.parse(text);
      },
    };
    requests.push(request);
    await answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { server, port, url: `http://127.0.0.1:${port}`, requests };
}

export const modelAt = (baseUrl, api, fields) => ({
  provider: `mock-${api}`,
  id: "mock",
  name: "Mock",
  api,
  baseUrl,
  reasoning: true,
  input: ["text", "image"],
  contextWindow: 200_000,
  maxTokens: 32_000,
  cost: { input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5 },
  ...fields,
});

export const user = (content) => ({ role: "user", content, timestamp: 0 });

export const resultOf = (call, content, isError = false) => ({
  role: "toolResult",
  toolCallId: call.id,
  toolName: call.name,
  content: typeof content === "string" ? [{ type: "text", text: content }] : content,
  isError,
  timestamp: 0,
});

export const blocks = (message, type) => message.content.filter((block) => block.type === type);

export const KEY = "mock-key-0123456789";

export function ask(model, options, context) {
  return streamModel(model, { messages: [user("hi")], ...context }, { apiKey: KEY, ...options });
}
