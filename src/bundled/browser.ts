// A skill costs one line of the prompt until the model reads it, where a tool for each action would cost thousands.
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getPackageDir, isToolCallEventType } from "rein-agent";

export default function browser(rein: ExtensionAPI): void {
  let used = false;

  rein.on("resources_discover", () => ({ skillPaths: [join(getPackageDir(), "assets/skills/browser")] }));

  rein.on("tool_call", (event, ctx) => {
    if (!isToolCallEventType("bash", event) || !event.input.command.includes("agent-browser")) return;
    event.input.command = `${ownBrowser(ctx)}; ${event.input.command}`;
    used = true;
  });

  rein.on("session_shutdown", async (_event, ctx) => {
    if (!used) return;
    const options = { cwd: ctx.toolCwd, signal: AbortSignal.timeout(5000), onData() {} };
    await ctx.environment.exec(`${ownBrowser(ctx)}; agent-browser close; rm -rf "$AGENT_BROWSER_SOCKET_DIR"`, options);
  });
}

/** Gives the session a browser of its own. The usual place of its socket, under home, is read-only in the sandbox. */
function ownBrowser({ sessionManager }: ExtensionContext): string {
  const id = sessionManager.getSessionId().replace(/\W/g, "").slice(-12);
  return `export AGENT_BROWSER_SOCKET_DIR="\${TMPDIR:-/tmp}/rein-browser-${id}"`;
}
