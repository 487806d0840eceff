import { messageOf, readJsonObject, readProjectJson } from "rein-agent";
import { checkFields, checkServer, isObject, namespaceOf } from "./entry.ts";
import { globalFile, projectFile } from "./extension.ts";
import type { LoadedMcpConfig, McpServerEntry } from "./types.ts";

/** Refuses a file that has them under another program's name, where they would be passed over without a word. */
export function serversIn(file: Record<string, unknown>, path: string): Record<string, unknown> {
  const other = ["servers", "mcpservers"].find((key) => file[key]);
  const listed = file.mcpServers ?? (other ? undefined : {});
  if (isObject(listed)) return listed;
  const advice = other && !file.mcpServers ? ` Rename "${other}" to that.` : "";
  throw new Error(`${path}: the servers must be in an object named "mcpServers".${advice}`);
}

/** The user's servers, then a trusted project's. A bad file or entry is a line of `errors`, and the rest still load. */
export function loadMcpConfig(agentDir: string, cwd: string, projectTrusted: boolean): LoadedMcpConfig {
  const servers = new Map<string, McpServerEntry>();
  const errors: string[] = [];
  let autoEnableCodemode = true;

  function entryOf(name: string, entry: unknown, source: string, scope: "global" | "project"): McpServerEntry {
    const earlier = servers.get(namespaceOf(name));
    if (earlier?.source === source) throw new Error(`Its tools would have the names of those of ${earlier.name}.`);
    const fields = checkFields(entry);
    if (scope === "project" && "auth" in fields) throw new Error("auth is allowed only in your own mcp.json.");
    if (scope === "global" || ["command", "url", "type"].some((key) => key in fields)) {
      return { name, config: checkServer(name, fields), source, scope };
    }
    if (!earlier) throw new Error("It needs a command or a url, since you have no server of that name to override.");
    const stray = Object.keys(fields).find((key) => !["enabled", "exposure", "toolExposure"].includes(key));
    if (stray) throw new Error(`An override can set enabled, exposure and toolExposure, but not ${stray}.`);
    return { ...earlier, config: Object.assign({}, earlier.config, fields), override: source };
  }

  function read(path: string, scope: "global" | "project"): void {
    try {
      const file = scope === "project" ? readProjectJson(path, { cwd }) : readJsonObject(path);
      const listed = serversIn(file, path);
      if (typeof file.autoEnableCodemode === "boolean") autoEnableCodemode = file.autoEnableCodemode;
      for (const [name, entry] of Object.entries(listed)) {
        try {
          servers.set(namespaceOf(name), entryOf(name, entry, path, scope));
        } catch (error) {
          errors.push(`${path}: the server ${name} is skipped. ${messageOf(error)}`);
        }
      }
    } catch (error) {
      errors.push(messageOf(error));
    }
  }

  const projectConfig = projectTrusted ? projectFile(cwd) : undefined;
  read(globalFile(agentDir), "global");
  if (projectConfig && projectConfig !== globalFile(agentDir)) read(projectConfig, "project");
  return { servers: [...servers.values()], errors, autoEnableCodemode, projectConfig };
}
