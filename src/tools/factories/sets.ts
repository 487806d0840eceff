import type { AgentTool } from "../../protocol/tools.ts";
import { type BashToolOptions, createBashTool, type PowerShellToolOptions } from "./command-tools.ts";
import {
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadTool,
  createWriteTool,
  type EditToolOptions,
  type FindToolOptions,
  type GrepToolOptions,
  type LsToolOptions,
  type ReadToolOptions,
  type WriteToolOptions,
} from "./file-tools.ts";

export interface ToolsOptions {
  read?: ReadToolOptions;
  bash?: BashToolOptions;
  powershell?: PowerShellToolOptions;
  edit?: EditToolOptions;
  write?: WriteToolOptions;
  grep?: GrepToolOptions;
  find?: FindToolOptions;
  ls?: LsToolOptions;
}

export function createCodingTools(cwd?: string, { read, bash, edit, write }: ToolsOptions = {}): AgentTool[] {
  return [createReadTool(cwd, read), createBashTool(cwd, bash), createEditTool(cwd, edit), createWriteTool(cwd, write)];
}

export function createReadOnlyTools(cwd?: string, { read, grep, find, ls }: ToolsOptions = {}): AgentTool[] {
  return [createReadTool(cwd, read), createGrepTool(cwd, grep), createFindTool(cwd, find), createLsTool(cwd, ls)];
}
