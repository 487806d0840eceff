export type McpExposure = "codemode" | "deferred" | "direct" | "hidden";

interface McpServerOptions {
  enabled?: boolean;
  description?: string;
  timeout?: number;
  exposure?: McpExposure;
  toolExposure?: Record<string, McpExposure>;
}

export interface McpStdioServerConfig extends McpServerOptions {
  type?: "stdio";
  command: string;
  args?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

export interface McpHttpServerConfig extends McpServerOptions {
  type?: "http" | "streamable-http";
  url: string;
  headers?: Record<string, string>;
  oauth?: Record<string, unknown>;
}

/** One entry of `mcpServers` in `mcp.json`. */
export type McpServerConfig = McpStdioServerConfig | McpHttpServerConfig;

export type RegisteredMcpServer = { name: string; config: McpServerConfig; extensionPath: string };
