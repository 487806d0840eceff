// A database server's files only make sense together, and with what it holds in memory. Putting some back corrupts it.
import { join } from "node:path";
import { namesIn, pathsBelow, statInside } from "../files.ts";
import { below, parentPath } from "../paths.ts";
import { slackOf } from "../state.ts";
import type { RestoreReport } from "../types.ts";
import type { History } from "./history.ts";
import type { Action } from "./steps.ts";

/** What the data folders of Postgres, MySQL and MongoDB hold. */
const MARKERS = ["global/pg_control", "ibdata1", "WiredTiger"];
/** Absent or empty once the server has stopped. */
const LOCK = /\.pid$|^mongod\.lock$/;
const SETTINGS = /\.(conf|cnf)$/;

/** Leaves out each data folder whose server runs, or that has changed other than by the session's tools. */
export function withoutServerData(
  root: string,
  actions: Action[],
  history: Omit<History, "leftOut">,
  isNamed: (path: string) => boolean,
  report: RestoreReport,
): Action[] {
  const verdicts = new Map<string, boolean>();
  function folderStays(folder: string): boolean {
    let verdict = verdicts.get(folder);
    if (verdict !== undefined) return verdict;
    const isData = MARKERS.some((name) => statInside(join(root, folder, name))?.isFile());
    const reason = isData && whyItStays(root, folder, history, report);
    if (reason) report.leftOut.push({ path: `${folder}/`, reason });
    verdict = isData ? !!reason : liesInOne(folder);
    verdicts.set(folder, verdict);
    return verdict;
  }
  // The workspace itself never counts, or a stray marker would end all undo.
  const liesInOne = (path: string): boolean => !!parentPath(path) && folderStays(parentPath(path));
  const isFree = (path: string): boolean => SETTINGS.test(path) || isNamed(path) || !liesInOne(path);
  const rest = actions.filter(({ path }) => isFree(path));
  // No flag puts these back, so none may be offered for them.
  [report.edited, report.unsure] = [report.edited.filter(isFree), report.unsure.filter(isFree)];
  return rest;
}

function whyItStays(
  root: string,
  folder: string,
  { paths, since, commands = [] }: Omit<History, "leftOut">,
  { edited, leftOut }: RestoreReport,
): string | undefined {
  const place = join(root, folder);
  if (namesIn(place)?.some((name) => LOCK.test(name) && statInside(join(place, name))?.size))
    return "the data of a database server that has not been stopped";
  const isData = (path: string): boolean => path.startsWith(`${folder}/`) && !SETTINGS.test(path);
  function isUnrecorded(file: string): boolean {
    const [path, stats] = [below(root, file), statInside(file)];
    if (!isData(path) || paths.has(path) || !stats?.isFile() || stats.ctimeMs <= since) return false;
    return !commands.some(({ from, to }) => from - slackOf(stats.ctimeMs) <= stats.ctimeMs && stats.ctimeMs <= to + 1);
  }
  const isSplit =
    [...edited, ...leftOut.map(({ path }) => path)].some(isData) ||
    [...paths].some(([path, steps]) => isData(path) && steps.some(({ by }) => by === "other")) ||
    pathsBelow(place).some(isUnrecorded);
  return isSplit ? "a database server's data, of which only a part could go back" : undefined;
}
