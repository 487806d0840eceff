import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createAgentSession, DefaultResourceLoader, defineTool } from "../../dist/index.js";
import { world } from "../support/world.ts";

/** A world, and `open(options)` for sessions in it that are closed when the test ends. */
export async function sdkWorld(script, options) {
  const place = await world(script, options);
  async function open({ extension, ...rest } = {}) {
    const { cwd, agentDir } = place;
    const resourceLoader = extension && new DefaultResourceLoader({ cwd, agentDir, extensionFactories: [extension] });
    await resourceLoader?.reload();
    const { session } = await createAgentSession({ cwd, agentDir, resourceLoader, ...rest });
    onTestFinished(() => session.close());
    return session;
  }
  return { ...place, open, path: (name) => join(place.cwd, name) };
}

export async function sdkSession(script, options, worldOptions) {
  const place = await sdkWorld(script, worldOptions);
  const session = await place.open(options);
  const events = [];
  session.subscribe((event) => events.push(event));
  return { ...place, session, events, ofType: (type) => events.filter((event) => event.type === type) };
}

export const text = (value) => ({ content: [{ type: "text", text: value }], details: undefined });

export const tool = (name, execute, more = {}) =>
  defineTool({ name, label: name, description: name, parameters: { type: "object" }, execute, ...more });

export const toolNames = (request) => (request.body.tools ?? []).map((declared) => declared.function.name);

/** What the model was told in a request, as `role: text`. */
export const said = (request) =>
  request.body.messages.slice(1).map(({ role, content }) => `${role}: ${typeof content === "string" ? content : ""}`);

export function gate() {
  const opened = {};
  opened.promise = new Promise((resolve) => {
    opened.open = resolve;
  });
  return opened;
}

/** A reply that never comes. */
export const silence = { raw() {} };

export const FAST_RETRY = { settings: { retry: { baseDelayMs: 1 } } };
