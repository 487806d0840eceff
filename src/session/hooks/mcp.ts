export type McpExposure = "codemode" | "deferred" | "direct" | "hidden";

interface McpServerOptions {
  enabled?: boolean;
  description?: string;
  /** Seconds for each request. */
  timeout?: number;
  protocol?: "auto" | "2026-07-28";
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
  oauth?: McpOAuthConfig;
  /** Sends the credential of a model provider, in place of a sign-in. */
  auth?: { provider: string };
}

export interface McpOAuthConfig {
  clientId?: string;
  clientSecret?: string;
  clientName?: string;
  clientRegistration?: "auto" | "dcr" | "cimd";
  callbackPort?: number;
  callbackUrl?: string;
  scope?: string;
  authServerMetadataUrl?: string;
}

/** One entry of `mcpServers` in `mcp.json`. */
export type McpServerConfig = McpStdioServerConfig | McpHttpServerConfig;

export type RegisteredMcpServer = { name: string; config: McpServerConfig; extensionPath: string };
