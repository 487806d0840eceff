import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

/** The protocol's own client, on a child process. `answers` handle the agent's requests, by method. */
export async function editor({ child, ...process }, { answers = {}, capabilities = {} } = {}) {
  const updates = [];
  const app = acp.client({ name: "test" }).onNotification("session/update", ({ params }) => {
    updates.push({ sessionId: params.sessionId, ...params.update });
  });
  for (const [method, answer] of Object.entries(answers)) app.onRequest(method, ({ params }) => answer(params));
  const input = Readable.toWeb(child.stdout).pipeThrough(new TextEncoderStream());
  const { agent } = app.connect(acp.ndJsonStream(Writable.toWeb(child.stdin), input));
  const initialized = await agent.request("initialize", { protocolVersion: 1, clientCapabilities: capabilities });
  const all = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  return {
    ...process,
    child,
    agent,
    initialized,
    updates,
    all,
    text: (kind = "agent_message_chunk") =>
      all(kind)
        .map(({ content }) => content.text)
        .join(""),
    open: (cwd, mcpServers = []) => agent.request("session/new", { cwd, mcpServers }),
    prompt: ({ sessionId }, text, ...more) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }, ...more] }),
  };
}
