import { isAbsolute, join, relative } from "node:path";
import picomatch from "picomatch";
import type { AgentToolResult } from "../../protocol/tools.ts";
import { locate } from "../files/locate.ts";
import { textResult } from "../result.ts";
import type { FindToolDetails, FindToolInput, ToolCallContext } from "../types.ts";
import { limitOf, listing, moreThan } from "./listing.ts";
import { ripgrep } from "./ripgrep.ts";

type FindResult = AgentToolResult<FindToolDetails | undefined>;

export const findLimit = (asked?: number): number => limitOf(asked, 1000);

export async function find(input: FindToolInput, call: ToolCallContext): Promise<FindResult> {
  const { path, info } = await locate(input.path || ".", call.host);
  if (info.kind !== "folder") throw new Error(`${input.path} is not a directory.`);
  const limit = findLimit(input.limit);
  const pattern = (isAbsolute(input.pattern) ? relative(path, input.pattern) : input.pattern).replace(/^\.\/|\/$/g, "");
  // ripgrep's own --glob would overrule .gitignore, and never names a folder.
  const matches = picomatch(`**/${pattern || "*"}`, { dot: true, nocase: pattern === pattern.toLowerCase() });
  const folders = new Set<string>();
  const found: string[] = [];
  const consider = (name: string, ending = ""): void => {
    if (matches(name) && !call.host.environment.hides?.(join(path, name))) found.push(name + ending);
  };
  await ripgrep(["--files", "--null", "--glob=!.git"], { cwd: path, separator: "\0" }, call, (file) => {
    consider(file);
    for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1)) {
      const folder = file.slice(0, end);
      if (folders.has(folder)) break;
      folders.add(folder);
      consider(folder, "/");
    }
    return found.length <= limit;
  });
  return foundFiles(found, limit);
}

export function foundFiles(found: string[], limit: number): FindResult {
  if (found.length === 0) return textResult("No files found", undefined);
  const more = found.length > limit;
  const details: FindToolDetails = more ? { resultLimitReached: limit } : {};
  return listing(found.sort().slice(0, limit), details, more ? [moreThan(limit, "results")] : []);
}
