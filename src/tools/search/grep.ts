import { basename, dirname, join } from "node:path";
import type { AgentToolResult } from "../../protocol/tools.ts";
import { locate, requireRegularFile } from "../files/locate.ts";
import { textResult } from "../result.ts";
import { DEFAULT_MAX_BYTES, truncateLine } from "../truncate.ts";
import type { GrepToolDetails, GrepToolInput, ToolCallContext } from "../types.ts";
import { limitOf, listing, moreThan } from "./listing.ts";
import { ripgrep } from "./ripgrep.ts";

const AS_RECORDS = ["--null", "--line-number", "--with-filename", "--no-heading", "--crlf"];
/** `path NUL number`, then `:` for a match or `-` for context. */
const RECORD = /^(?:\.\/)?([^\0]*)\0(\d+)([:-])(.*?)\r?$/s;

export async function grep(
  input: GrepToolInput,
  call: ToolCallContext,
): Promise<AgentToolResult<GrepToolDetails | undefined>> {
  const typed = input.path || ".";
  const { path, info } = await locate(typed, call.host);
  if (info.kind !== "folder") requireRegularFile(typed, info);
  const [cwd, target] = info.kind === "folder" ? [path, "."] : [dirname(path), `./${basename(path)}`];
  const limit = limitOf(input.limit, 100);
  const args = [
    ...AS_RECORDS,
    ...["--max-columns=2000", "--max-columns-preview"],
    `--context=${limitOf(input.context, 0)}`,
    ...(input.ignoreCase ? ["--ignore-case"] : []),
    ...(input.literal ? ["--fixed-strings"] : []),
    ...(input.glob ? onlyFiles(input.glob) : []),
    ...(info.kind === "file" ? ["--text"] : []),
    ...["--glob=!.git", "--regexp", input.pattern, target],
  ];

  const details: GrepToolDetails = {};
  const files = new Map<string, string[] | undefined>();
  let matches = 0;
  let size = 0;
  await ripgrep(args, { cwd, separator: "\n" }, call, (record) => {
    const [, file, number, sign, line = ""] = RECORD.exec(record) ?? [];
    if (!file) return true;
    if (!files.has(file)) files.set(file, call.host.environment.hides?.(join(cwd, file)) ? undefined : []);
    const lines = files.get(file);
    if (!lines) return true;
    if (sign === ":" && ++matches > limit) {
      details.matchLimitReached = limit;
      return false;
    }
    const { text, wasTruncated } = truncateLine(line);
    if (wasTruncated) details.linesTruncated = true;
    lines.push(`${file}${sign}${number}${sign} ${text}`);
    size += lines.at(-1)?.length ?? 0;
    return size <= DEFAULT_MAX_BYTES;
  });

  if (matches === 0) return textResult("No matches found", undefined);
  const notes = [
    ...(details.matchLimitReached ? [moreThan(limit, "matches")] : []),
    ...(details.linesTruncated ? ["Long lines were cut; read shows them whole."] : []),
  ];
  // ripgrep's threads finish files in any order.
  return listing(
    [...files.keys()].sort().flatMap((file) => files.get(file) ?? []),
    details,
    notes,
  );
}

/** `--glob` overrules .gitignore. A file type does not, but can only speak of names. */
function onlyFiles(glob: string): string[] {
  const pattern = glob.replace(/^(\.\/|\*\*\/(?=[^/]*$))/, "");
  return /[/:!]/.test(pattern) ? [`--glob=${pattern}`] : [`--type-add=wanted:${pattern}`, "--type=wanted"];
}
