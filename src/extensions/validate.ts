// Extensions are not type-checked, so a registration that could never work is refused where it is made.

import { isRecord } from "../protocol/json.ts";
import type { McpServerConfig } from "../session/hooks/mcp.ts";
import type { FlagOptions } from "./types/api.ts";
import type { AnyToolDefinition } from "./types/tool.ts";

export function checkFunction(value: unknown, owner: string, role: string): void {
  if (typeof value !== "function") throw new Error(`${owner} needs a function as its ${role}`);
}

export function checkName(name: unknown, kind: string): void {
  if (typeof name !== "string" || !name) throw new Error(`A ${kind} needs a name, as a string`);
}

export function checkTool(tool: AnyToolDefinition): void {
  checkName(tool?.name, "tool");
  if (!isRecord(tool.parameters)) {
    throw new Error(`The tool ${tool.name} needs a schema as its parameters, such as Type.Object({})`);
  }
  checkParameters(tool);
  checkFunction(tool.execute, `The tool ${tool.name}`, "execute");
}

/** A Zod object would pass for a JSON Schema without properties, and the model would call the tool with none. */
export function checkParameters({ name, parameters }: { name: string; parameters?: object }): void {
  if ("~standard" in Object(parameters) && !("$schema" in Object(parameters)))
    throw new Error(
      `The tool ${name} needs TypeBox or JSON Schema as its parameters. For Zod, give z.toJSONSchema(schema)`,
    );
}

export function checkFlag(name: string, { type, default: value }: FlagOptions): void {
  checkName(name, "flag");
  if (value !== undefined && typeof value !== type) throw new Error(`The default of --${name} must be a ${type}`);
}

export function checkMcpServer(name: string, config: McpServerConfig): void {
  if (!/^[\w-]+$/.test(name)) throw new Error(`The MCP server name "${name}" may hold only letters, digits, _ and -`);
  const { command, url } = Object(config);
  if (typeof command !== "string" && !(URL.canParse(url) && /^https?:/i.test(url))) {
    throw new Error(`The MCP server ${name} needs a command, or an http or https url`);
  }
}
