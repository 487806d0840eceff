import type { ExtensionContext, McpExposure, McpServerConfig } from "rein-agent";

export interface McpServerEntry {
  name: string;
  config: McpServerConfig;
  /** The file that defines the server, or the extension that registered it. */
  source: string;
  scope?: "global" | "project" | "extension";
  /** The project's file, where it changes how a global server is used. */
  override?: string;
}

export interface LoadedMcpConfig {
  servers: McpServerEntry[];
  autoEnableCodemode?: boolean;
  errors: string[];
  /** The project's file, if the project is trusted. It may not exist yet. */
  projectConfig?: string;
}

export type McpServerConfigPatch = { enabled?: boolean; exposure?: McpExposure };

/** Gives a `Transport` of the official MCP SDK. */
export type McpTransportFactory = (
  entry: McpServerEntry,
  cwd: string,
  authProvider: { token(): Promise<string | undefined> } | undefined,
) => object;

export interface McpExtensionOptions {
  /** Holds `mcp.json`, `mcp-auth.json` and `mcp.log`. By default, `~/.pi/agent`. */
  agentDir?: string;
  /** Takes the place of the `mcp.json` files. */
  loadConfig?: (ctx: ExtensionContext) => LoadedMcpConfig;
  /** Takes the place of saving what the user changes in `/mcp`. */
  updateConfig?: (entry: McpServerEntry, patch: McpServerConfigPatch) => void;
  createTransport?: McpTransportFactory;
  logPath?: string;
  /** Shows a sign-in page. By default, in the system's browser. */
  openUrl?: (url: string) => void;
  /** How long a prompt waits for a server whose `direct` tools are not known yet. By default, 10 seconds. */
  startupWaitMs?: number;
}

/** What a server's connection needs from the session or the command that opens it. */
export interface Surroundings extends Pick<McpExtensionOptions, "createTransport" | "logPath"> {
  cwd: string;
  agentDir: string;
  modelRegistry: ExtensionContext["modelRegistry"];
  /** The session's, which learns the server's secrets. */
  sandbox?: ExtensionContext["sandbox"];
}

export interface McpTool {
  name: string;
  description?: string;
  inputSchema: { properties?: Record<string, unknown> };
  outputSchema?: object;
  annotations?: Record<string, unknown>;
}

/** What a server offers. */
export type Catalogue = { tools: McpTool[]; instructions?: string; hasResources: boolean };
