import { join } from "node:path";
import type { AgentToolResult } from "../../protocol/tools.ts";
import { locate } from "../files/locate.ts";
import { textResult } from "../result.ts";
import type { LsToolDetails, LsToolInput, ToolCallContext } from "../types.ts";
import { limitOf, listing, moreThan } from "./listing.ts";

export async function ls(
  input: LsToolInput,
  { host }: ToolCallContext,
): Promise<AgentToolResult<LsToolDetails | undefined>> {
  const { path, info } = await locate(input.path || ".", host);
  if (info.kind !== "folder") throw new Error(`${input.path} is not a directory.`);
  const limit = limitOf(input.limit, 500);
  const entries = (await host.environment.list(path))
    .filter(({ name }) => !host.environment.hides?.(join(path, name)))
    .map(({ name, isFolder }) => ({ key: name.toLowerCase(), line: isFolder ? `${name}/` : name }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  if (entries.length === 0) return textResult("(empty directory)", undefined);
  const more = entries.length > limit;
  const details: LsToolDetails = more ? { entryLimitReached: limit } : {};
  return listing(
    entries.slice(0, limit).map(({ line }) => line),
    details,
    more ? [moreThan(limit, "entries")] : [],
  );
}
