import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, ROOT, world } from "../support/world.ts";

const node = (file, ...args) => ({ command: process.execPath, args: [file, ...args.map(String)] });
const reference = (name) => join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export const everything = (transport = "stdio") => node(reference("everything"), transport);
export const filesystem = (folder = ".") => node(reference("filesystem"), folder);
export const shop = (...args) => node(join(import.meta.dirname, "shop.cjs"), ...args);
export const stateless = (...args) => node(join(import.meta.dirname, "stateless.mjs"), ...args);
export const direct = (server, more) => ({ ...server, exposure: "direct", ...more });

export const script = (code) => call("codemode", { code });
export const toolsOf = (request) => (request.body.tools ?? []).map((tool) => tool.function.name);

export function isRunning(pid) {
  try {
    // In a container nothing may reap an orphan.
    return (
      process.kill(pid, 0) && !(existsSync("/proc/self") && /\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8")))
    );
  } catch {
    return false;
  }
}

/** A world with these servers, whose model makes the calls and then stops. `run` gives the calls' results too. */
export async function mcpWorld(mcpServers, calls = [], options = {}) {
  const agentFiles = { ...(mcpServers && { "mcp.json": { mcpServers } }), ...options.agentFiles };
  const step = ({ body }) => {
    const since = body.messages.slice(body.messages.findLastIndex(({ content }) => content === "go"));
    const next = calls[since.filter(({ role }) => role === "assistant").length];
    return (typeof next === "function" ? next() : next) ?? "Done.";
  };
  const place = await world(step, { ...options, agentFiles });
  async function run(args = [], launch = {}) {
    const done = await place.rein(["--mode", "json", ...args, "go"], launch);
    const events = done.stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    const results = events
      .filter(({ type, message }) => type === "message_end" && message.role === "toolResult")
      .map(({ message }) => ({ ...message, text: message.content.map(({ text }) => text ?? "").join("\n") }));
    return { ...done, events, results, texts: results.map(({ text }) => text) };
  }
  /** The shops that have been started so far. */
  const pids = () => (existsSync(join(place.cwd, "pids")) ? place.read("pids").trim().split("\n").map(Number) : []);
  return { ...place, run, pids };
}
