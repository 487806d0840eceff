// A file is checked as it was and as it is, so that the model hears only of what its edit broke.

import { extname, relative } from "node:path";
import { type ExtensionAPI, type ExtensionContext, oneLine, resolvePath, within } from "rein-agent";
import { type Checker, createChecker } from "./checker.ts";
import type { Problem } from "./client.ts";
import { SERVERS, type ServerConfig } from "./servers.ts";

const LARGEST_FILE = 1 << 20;
const MOST_SHOWN = 20;

export default function diagnostics(rein: ExtensionAPI): void {
  const checkers = new Map<string, Checker>();
  /** For each file that the current reply edits, its text before the next edit. */
  const before = new Map<string, string | undefined>();

  function checkersFor(path: string): Checker[] {
    const servers: Record<string, ServerConfig | false> = { ...SERVERS, ...rein.getSettings().rein?.languageServers };
    return Object.entries(servers).flatMap(([name, server]) => {
      if (server === false) return [];
      if (!Array.isArray(server?.files) || typeof server.command !== "string") {
        throw new Error(`rein.languageServers.${name} must be false, or have a list of "files" and a "command".`);
      }
      if (!server.files.includes(extname(path))) return [];
      if (!checkers.has(name)) checkers.set(name, createChecker(name, server.command));
      return checkers.get(name) ?? [];
    });
  }

  rein.on("tool_call", async (event, ctx) => {
    const path = editedPath(event, ctx);
    if (path) before.set(path, await textToCheck(path, ctx));
  });
  function doubt(): void {
    for (const checker of checkers.values()) checker.doubt();
  }
  // Between prompts, the user edits.
  rein.on("agent_end", () => {
    before.clear();
    doubt();
  });

  rein.on("tool_result", async (event, ctx) => {
    const path = editedPath(event, ctx);
    if (event.toolName !== "read" && (!path || !checkersFor(path).length)) doubt();
    if (!path || event.isError) return;
    const [old, text] = [before.get(path), await textToCheck(path, ctx)];
    if (old === undefined || text === undefined) return;
    before.set(path, text);

    const limit = rein.getSettings().rein?.diagnosticsTimeoutMs ?? 5000;
    const reports = checkersFor(path).map(async ({ name, newProblems }) => {
      const problems = await within(limit, newProblems(path, old, text, ctx), ctx.signal);
      if (!problems) return [`${name} gave no answer within ${limit / 1000} s, so this edit is unchecked.`];
      if (problems.length === 0) return [];
      const file = relative(ctx.toolCwd, path);
      const rows = problems.slice(0, MOST_SHOWN).map((problem) => describe(file, problem));
      const more = problems.length > MOST_SHOWN ? [`…and ${problems.length - MOST_SHOWN} more`] : [];
      return [`New problems, from ${name}:`, ...rows, ...more];
    });
    const report = (await Promise.all(reports)).flat().join("\n");
    // The terminal draws an edit as its diff alone.
    if (report && ctx.mode === "tui") ctx.ui.notify(report);
    return report ? { content: [...event.content, { type: "text", text: report }] } : undefined;
  });

  rein.on("session_shutdown", async () => void (await Promise.all([...checkers.values()].map(({ stop }) => stop()))));
}

function describe(file: string, { line, message, code }: Problem): string {
  return `${file}:${line}: ${oneLine(message, 500)}${code ? ` (${code})` : ""}`;
}

function editedPath(
  { toolName, input }: { toolName: string; input: object },
  { toolCwd }: ExtensionContext,
): string | undefined {
  if (toolName !== "edit" && toolName !== "write") return undefined;
  return "path" in input && typeof input.path === "string" ? resolvePath(input.path, toolCwd) : undefined;
}

/** A file that is not there yet is empty. One that cannot be checked has no text. */
async function textToCheck(path: string, { environment }: ExtensionContext): Promise<string | undefined> {
  try {
    const info = await environment.stat(path);
    if (!info) return "";
    if (info.kind !== "file" || info.size > LARGEST_FILE) return undefined;
    return new TextDecoder().decode(await environment.readFile(path));
  } catch {
    // The tool itself tells the model why the file cannot be had.
    return undefined;
  }
}
