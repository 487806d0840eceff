import { createRequire } from "node:module";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { jsonLines, ROOT } from "../support/world.ts";

export const example = (name) => join(ROOT, "examples/extensions", name);

/** The built package, which is also what extensions import. */
export const sdk = createRequire(import.meta.url)(join(ROOT, "dist/index.cjs"));

/** A session in the world's home and project, with extensions started. `ui` holds the methods that a test answers. */
export async function openSession(w, paths, { ui, flags = {}, ...loaderOptions } = {}) {
  vi.stubEnv("HOME", w.home);
  onTestFinished(() => vi.unstubAllEnvs());
  const services = await sdk.createAgentSessionServices({
    cwd: w.cwd,
    agentDir: w.agentDir,
    extensionFlagValues: new Map(Object.entries(flags)),
    resourceLoaderOptions: { additionalExtensionPaths: paths, ...loaderOptions },
  });
  const sessionManager = sdk.SessionManager.inMemory(w.cwd);
  const { session, extensionsResult } = await sdk.createAgentSessionFromServices({ services, sessionManager });
  onTestFinished(() => session.close());
  const errors = [...extensionsResult.errors];
  const bindings = ui && { mode: "rpc", uiContext: { theme: sdk.theme, ...ui } };
  await session.bindExtensions({ ...bindings, onError: (error) => errors.push(error) });
  return { session, errors };
}

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");

export const toolResults = (messages) => messages.filter(({ role }) => role === "toolResult").map(textOf);

/** The finished messages in the output of `--mode json`. */
export const messagesIn = (stdout) =>
  jsonLines(stdout).flatMap((event) => (event.type === "message_end" ? event.message : []));

export const toolsOffered = (request) => request.body.tools?.map((tool) => tool.function.name) ?? [];
