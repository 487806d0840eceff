import { join } from "node:path/posix";
import type { FilePatch } from "../../../git/diff.ts";
import { wrapTextWithAnsi } from "../../../tui/text/wrap.ts";
import { counted, oneLine } from "../../../util/text.ts";
import { describeUnshown, listed } from "../../restore-report.ts";
import { getLanguageFromPath } from "../views/code/grammars.ts";
import { drawDiff } from "../views/diff/draw.ts";
import { type DiffRow, parsePatch } from "../views/diff/rows.ts";
import { bold, fg } from "../views/themes.ts";
import type { HostWith } from "./host.ts";

const MOST_LINES = 3000;
/** A lock file must not bury the changes around it. */
const MOST_LINES_BESIDE_OTHERS = 500;

export async function diff(app: HostWith<"transcript">, argument: string): Promise<void> {
  const [, last, path] = /^\s*(last(?:\s+|$))?@?(.*?)\s*$/is.exec(argument) ?? [];
  const changes = await app.session.checkpoints.diff(last ? "prompt" : "session");
  const wanted = changes.files.filter((file) => !path || `/${file.path}/`.includes(join("/", path, "/")));
  if (path && !wanted.length) throw new Error(`No changed file matches ${path}. /diff takes "last", a path, or both.`);
  const isCut = showPatches(app, wanted);
  const summary = wanted.length
    ? listed(`${counted(wanted.length, "file")} changed.`, wanted.map(withCounts))
    : [`No file has been changed${changes.hasMoved ? " here" : ""}.`];
  const rest = isCut ? ['/diff PATH shows one file, and "rein undo --diff" prints all of it.'] : [];
  app.say([...summary, ...rest, ...describeUnshown(changes)].join("\n"));
}

function withCounts({ path, patch }: FilePatch): string {
  const rows = parsePatch(patch);
  const count = (kind: DiffRow["kind"]): number => rows.filter((row) => row.kind === kind).length;
  return rows.length ? `${path}  +${count("added")} -${count("removed")}` : path;
}

/** Gives whether there was too much to show. */
export function showPatches(app: HostWith<"transcript">, files: FilePatch[]): boolean {
  let room = MOST_LINES;
  let isCut = false;
  for (const { path, change, patch } of files) {
    const rows = parsePatch(patch);
    const isFolded = files.length > 1 && rows.length > MOST_LINES_BESIDE_OTHERS;
    const shown = isFolded ? [] : rows.slice(0, Math.max(0, room));
    // A patch without hunks is a sentence, as for a binary file.
    const note = isFolded ? `(${counted(rows.length, "line")}, not shown)` : rows.length ? "" : oneLine(patch);
    const title = `${bold(oneLine(path))} ${fg("dim", `${change} ${note}`)}`;
    const look = { language: getLanguageFromPath(path), rowsPerLine: 6 };
    if (room > 0)
      app.transcript.report((width) => [...wrapTextWithAnsi(title, width), ...drawDiff(shown, width, look)]);
    isCut ||= room <= 0 || shown.length < rows.length;
    room -= shown.length + 2;
  }
  return isCut;
}
