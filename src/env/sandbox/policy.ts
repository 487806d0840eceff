// The one policy. The file tools ask it about each path, and the mounts and the Seatbelt profile are derived from it.
import { basename, dirname, join } from "node:path";
import { CONFIG_DIR_NAME } from "../../disk/paths.ts";
import { isWithin } from "./backend.ts";
import { infoOf, nearest, resolveNoting } from "./paths.ts";
import { TOOL_GRANTS } from "./places.ts";
import { gitFilesOf, outsideGitFolder, subfolders, workspaceOf } from "./repository.ts";
import { type Access, expand, type Survey } from "./survey.ts";

export interface Rules {
  cwd: string;
  /** Granted paths, and names of tools. */
  allow: string[];
  attached: string[];
  /** Skills, packages and this project's sessions. */
  readable: string[];
  /** Folders that are hidden but for what is `readable` in them. */
  private: string[];
  hide: string[];
  protect: string[];
  /** Present while the session is read-only. */
  onlyWrite?: string[];
}

export interface Verdict {
  access: Access;
  /** What keeps the access from being greater. */
  limit?: "outside" | "hidden" | "protected" | "sealed" | "read-only";
}

export interface Policy {
  survey: Survey;
  workspace: string;
  /** Takes a real path. With `mounts`, what is only put back afterwards counts as writable. */
  judge(path: string, mounts?: boolean): Verdict;
  /** Every path where the verdict may change. */
  points(): string[];
  granted: Set<string>;
  /** By the names that programs use, which may be links. */
  guarded: string[];
  repositories: string[];
  gitFolders: string[];
  gitConfigs: string[];
  links: Map<string, string>;
}

/** Deeper in the workspace than a command can be watched, the file tools still know these by name. */
const RUNS_OUTSIDE = /[\\/](\.pi|\.git[\\/](hooks|commondir))([\\/]|$)|[\\/]\.git$/i;
const MAX_REPOSITORIES = 50;

export function createPolicy(survey: Survey, rules: Rules): Policy {
  const links = new Map<string, string>();
  const real = (path: string): string => resolveNoting(path, links);
  const { home, temporary } = survey;
  const cwd = real(rules.cwd);
  const workspace = workspaceOf(cwd, home, temporary);
  const toolPaths = (grant: string): string[] =>
    TOOL_GRANTS[grant]?.paths.flatMap((one) => expand(one, home)) ?? [grant];
  const granted = new Set(rules.allow.flatMap(toolPaths).map(real));
  const attached = new Set(rules.attached.map(real));
  const onlyWrite =
    rules.onlyWrite && new Set(rules.onlyWrite.map((path) => join(real(dirname(path)), basename(path))));

  const work = new Set([workspace, outsideGitFolder(workspace) ?? workspace]);
  const places = new Map<string, Access>();
  for (const folder of rules.private.map(real))
    if (!isWithin(workspace, folder) && !isWithin(folder, workspace) && !temporary.includes(folder))
      places.set(folder, "none");
  for (const folder of work) places.set(folder, "write");
  const shown = new Set(rules.readable.map(real).filter((path) => !isWithin(home, path)));
  const hidden = new Set(rules.hide.map(real));

  const repositories = [...new Set([workspace, ...[...granted].filter(isRepository), ...repositoriesIn(workspace)])];
  const git = repositories.map((root) => gitFilesOf(root, home));
  const mounted = [
    ...[cwd, ...repositories].map((folder) => join(folder, CONFIG_DIR_NAME)),
    ...git.slice(0, 1).flatMap(({ code }) => code),
    ...rules.protect,
  ];
  const watched = git.flatMap(({ code, watched }, index) => (index ? [...code, ...watched] : watched));
  // Rein itself may lie in a cache, as under npx; in the workspace it is the user's to change.
  const program = isWithin(survey.program, workspace) ? [] : [survey.program];
  const protectedPaths = new Set(
    [...mounted, ...program].map(real).filter((path) => !isWithin(cwd, path) || rules.protect.includes(path)),
  );
  const watchedPaths = new Set(watched.map(real));

  const both = (one: { has(path: string): boolean }, other: { has(path: string): boolean }) => ({
    has: (path: string): boolean => one.has(path) || other.has(path),
  });
  const [allPlaces, allShown] = [both(places, survey.places), both(shown, survey.shown)];
  const [allHidden, allProtected] = [both(hidden, survey.hidden), both(protectedPaths, survey.protected)];
  // ~/.pi is protected as a whole, but a workspace that the user chose inside it is only where it holds code.
  const isChosen = (folder: string): boolean =>
    folder === join(home, CONFIG_DIR_NAME) && isWithin(dirname(cwd), folder);

  function judge(path: string, mounts = false): Verdict {
    // Commands have a /proc of their own. The file tools would see this machine's processes, and their variables.
    if (/^\/proc\/\d/.test(path)) return { access: "none", limit: "hidden" };
    /** Of two rules above one path, the longer is the nearer. */
    const depth = (paths: { has(path: string): boolean }): number => nearest(paths, path)?.length ?? -1;
    const grant = depth(granted);
    const opened = Math.max(grant, depth(attached));

    const secret = nearest(allHidden, path);
    if (secret && secret.length > opened && (hidden.has(secret) || survey.hidden.get(secret)))
      return { access: "none", limit: "hidden" };
    const place = nearest(allPlaces, path) ?? "";
    const given = places.get(place) ?? survey.places.get(place) ?? "read";
    const access = opened >= (given === "none" ? place.length : 0) ? "write" : given;
    if (access === "none") {
      const isShown = depth(allShown) >= place.length || secret !== undefined;
      return { access: isShown ? "read" : "none", limit: "outside" };
    }
    if (nearest(survey.sealed, path)) return { access: "read", limit: "sealed" };
    if (access === "read") return { access, limit: "outside" };

    const guard = nearest(allProtected, path);
    const isNamed = (): boolean =>
      grant < 0 && isWithin(path, workspace) && RUNS_OUTSIDE.test(path.slice(workspace.length));
    if ((guard && guard.length > grant && !isChosen(guard)) || (!mounts && (depth(watchedPaths) > grant || isNamed())))
      return { access: "read", limit: "protected" };
    if (onlyWrite && (work.has(place) || opened >= 0) && !nearest(onlyWrite, path))
      return { access: "read", limit: "read-only" };
    return { access };
  }

  const own = [places, shown, hidden, protectedPaths, granted, attached, onlyWrite ?? new Set<string>()];
  const shared = [survey.places, survey.shown, survey.hidden, survey.protected, survey.sealed];
  return {
    survey,
    workspace,
    judge,
    points: () => [...new Set([...own, ...shared].flatMap((paths) => [...paths.keys()]))],
    granted,
    guarded: [...mounted, ...watched],
    repositories,
    gitFolders: git.slice(0, 1).flatMap(({ folders }) => folders),
    gitConfigs: git.flatMap(({ configs }) => configs),
    links,
  };

  /** A workspace that is no repository may be a folder of them. */
  function repositoriesIn(folder: string): string[] {
    if (isRepository(folder) || temporary.includes(folder)) return [];
    return subfolders(folder).filter(isRepository).slice(0, MAX_REPOSITORIES);
  }
}

const isRepository = (folder: string): boolean => infoOf(join(folder, ".git")) !== undefined;
