// The built-in tools as values for the `tools` option. They act in the folder of the session that calls them.
import type { AgentTool } from "../../protocol/tools.ts";
import { createBashTool } from "../../tools/factories/command-tools.ts";
import {
  createEditTool,
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadTool,
  createWriteTool,
} from "../../tools/factories/file-tools.ts";

export const readTool: AgentTool = createReadTool();
export const bashTool: AgentTool = createBashTool();
export const editTool: AgentTool = createEditTool();
export const writeTool: AgentTool = createWriteTool();
export const grepTool: AgentTool = createGrepTool();
export const findTool: AgentTool = createFindTool();
export const lsTool: AgentTool = createLsTool();

export const codingTools: AgentTool[] = [readTool, bashTool, editTool, writeTool];
export const readOnlyTools: AgentTool[] = [readTool, grepTool, findTool, lsTool];
export const allBuiltInTools: AgentTool[] = [...codingTools, grepTool, findTool, lsTool];
