// Tells the model the branch, the changed files and the last commits before each prompt.
// It sends a message, and only when something changed: an edit of the system prompt would void the provider's cache.
import type { ExtensionAPI } from "rein-agent";

const MAX_LINES = 40;

export default function (rein: ExtensionAPI): void {
  async function git(...args: string[]): Promise<string> {
    // This runs outside the sandbox, so git is told not to start a file monitor or a signing program.
    const safe = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks"];
    const { stdout, code } = await rein.exec("git", [...safe, ...args], { timeout: 5000 });
    const lines = code === 0 ? stdout.trimEnd().split("\n") : [];
    if (lines.length > MAX_LINES) lines.splice(MAX_LINES, Infinity, `… and ${lines.length - MAX_LINES} more`);
    return lines.join("\n");
  }

  rein.on("before_agent_start", async (_event, ctx) => {
    const [status, log] = await Promise.all([git("status", "--short", "--branch"), git("log", "--oneline", "-5")]);
    if (!status) return;
    const content = `<git>\n${status}\n\nLast commits:\n${log || "none"}\n</git>`;
    const last = ctx.sessionManager
      .buildContextEntries()
      .findLast((entry) => entry.type === "custom_message" && entry.customType === "git-context");
    if (last?.type === "custom_message" && last.content === content) return;
    return { message: { customType: "git-context", content, display: false } };
  });
}
