// What a project is linked to, and so can read: its other worktrees, git's alternates, and the packages that it links.
import { basename, dirname, join, resolve } from "node:path";
import { ancestors, inFolder, isWithin } from "../../../disk/folders.ts";
import { resolvePath } from "../../../disk/paths.ts";
import { realOf } from "../../links.ts";
import { entriesOf, fileText, infoOf, subfolders } from "../../look.ts";
import { PERSONAL_FOLDERS } from "./places.ts";
import { gitFilesOf, outsideGitFolder } from "./repository.ts";

const MAX_PROJECTS = 100;
/** The members of a monorepo are looked for this deep, in this many folders. */
const [MAX_DEPTH, MAX_FOLDERS] = [2, 300];
const NOT_A_MEMBER = /^(\..*|node_modules|target|vendor|dist|build|venv)$/;

const PACKAGE_SIGNS = ["package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml"];
const NPM_PATH = /\b(?:file|link|portal):([^"'\r\n]+)|"(\.\.\/[^"]*)"/g;
const TOML_PATH = /\bpath\s*=\s*["']([^"']+)|@ *file:\/\/([^"']+)/g;
const GO_PATH = /(?:^|=>|\buse)[ \t]*"?(\.{0,2}\/[^\s"]*)/gm;
const PIP_PATH = /^[ \t]*(?:-e[ \t]*|--editable[ =]+|\S+ *@ *)?(?:file:(?:\/\/)?)?((?:\.\.)?\/[^\s#[]+)/gm;
const MANIFESTS: [name: RegExp, path: RegExp][] = [
  [/^(package\.json|pnpm-workspace\.yaml)$/, NPM_PATH],
  [/^(Cargo\.toml|pyproject\.toml|Pipfile)$/, TOML_PATH],
  [/^go\.(mod|work)$/, GO_PATH],
  [/^requirements.*\.txt$/, PIP_PATH],
];
/** What an editable install leaves in site-packages. */
const EDITABLE = /\.(pth|egg-link)$|^__editable__.*\.py$/;
const ABSOLUTE_PATH = /^(\/.+)|["'](\/[^"']+)["']/gm;

const pathsIn = (file: string, pattern: RegExp): string[] =>
  Array.from(fileText(file).matchAll(pattern), ([, one, other]) => resolvePath(one ?? other ?? "", dirname(file)));

function npmLinks(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink() || entry.name.startsWith("@"))
    .flatMap((entry) =>
      entry.isSymbolicLink() ? inFolder(folder, entry.name) : npmLinks(inFolder(folder, entry.name)),
    );
}

const editableInstalls = (environment: string): string[] =>
  subfolders(join(environment, "lib"))
    .map((python) => join(python, "site-packages"))
    .flatMap((site) => entriesOf(site).flatMap(({ name }) => (EDITABLE.test(name) ? join(site, name) : [])))
    .flatMap((file) => pathsIn(file, ABSOLUTE_PATH));

/** Every path that the packages in these folders, and not far below, name. */
function namedPaths(tops: string[], maxDepth: number): string[] {
  const depths = new Map(tops.map((top) => [top, 0]));
  const named: string[] = [];
  for (const [folder, depth] of depths)
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      const path = inFolder(folder, name);
      const pattern = MANIFESTS.find(([manifest]) => manifest.test(name))?.[1];
      if (pattern) named.push(...pathsIn(path, pattern));
      else if (name === "node_modules") named.push(...npmLinks(path));
      else if (/^\.?v?env/.test(name) && entry.isDirectory()) named.push(...editableInstalls(path));
      else if (entry.isDirectory() && depth < maxDepth && depths.size < MAX_FOLDERS && !NOT_A_MEMBER.test(name))
        depths.set(path, depths.get(path) ?? depth + 1);
    }
  return named;
}

/** The repository around a path, or else its package: what that imports may lie anywhere in the repository. */
export function projectAround(path: string, home: string): string | undefined {
  const isTooMuch = (folder: string): boolean =>
    isWithin(home, folder) || (dirname(folder) === home && PERSONAL_FOLDERS.includes(basename(folder)));
  const folders = ancestors(path).filter((folder) => folder !== dirname(folder) && !isTooMuch(folder));
  const having = (signs: string[]): string | undefined =>
    folders.find((folder) => signs.some((sign) => infoOf(join(folder, sign))));
  return having([".git"]) ?? having(PACKAGE_SIGNS);
}

/** The projects in the home folder that this one links, and those that they link in turn. */
export function linkedPackages(workspace: string, cwd: string, home: string): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const active = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((folder) => (folder ? editableInstalls(folder) : []));
  const goWork = ancestors(dirname(workspace)).flatMap((folder) => pathsIn(join(folder, "go.work"), GO_PATH));
  const queue = [...active, ...goWork, ...namedPaths([cwd, workspace], MAX_DEPTH)];
  const found = new Set<string>();
  for (const named of queue) {
    const path = realOf(named);
    const isKnown = [workspace, ...found].some((project) => isWithin(path, project));
    const project = !isKnown && isWithin(path, home) && infoOf(path) && projectAround(path, home);
    if (!project || found.size === MAX_PROJECTS) continue;
    found.add(project);
    queue.push(...namedPaths([path, project], 0));
  }
  return [...found].sort();
}

/** Where a path under `node_modules` led through a `file:` link, which npm takes away again when an install fails. */
export function throughFileLink(path: string): string {
  const [, owner = "", name = "", rest = ""] = /^(.*)\/node_modules\/((?:@[^/]+\/)?[^/]+)(.*)/.exec(path) ?? [];
  const links =
    name && !infoOf(path)
      ? fileText(join(owner, "package.json")).matchAll(/"([^"]+)"\s*:\s*"(?:file|link):([^"]+)"/g)
      : [];
  const target = Array.from(links).find((link) => link[1] === name)?.[2];
  return target ? realOf(resolvePath(target, owner) + rest) : path;
}

export interface GitLinks {
  /** Other worktrees, and the object folders that this repository borrows from. */
  folders: string[];
  /** The worktrees' `.git` files. Git deletes what it knows of a worktree whose file it cannot see. */
  pointers: string[];
  /** It changes when a worktree is added. */
  list: string;
}

export function gitLinks(workspace: string, home: string): GitLinks {
  const { folder } = gitFilesOf(workspace);
  const list = join(folder, "worktrees");
  const pointers = subfolders(list)
    .map((one) => realOf(resolve(one, fileText(join(one, "gitdir")).trim())))
    .filter((path) => basename(path) === ".git" && infoOf(path)?.isFile());
  // Commands can write the repository's half of each link, so the other half has to agree.
  const worktrees = pointers.map(dirname).filter((root) => outsideGitFolder(root) === folder);
  const main = outsideGitFolder(workspace) === folder ? projectAround(dirname(folder), home) : undefined;
  const stores = new Set([join(folder, "objects")]);
  for (const store of stores)
    for (const line of fileText(join(store, "info/alternates")).split("\n")) {
      const path = line && realOf(resolve(store, line.trim()));
      if (basename(path) === "objects" && infoOf(join(dirname(path), "HEAD"))) stores.add(path);
    }
  const borrowed = [...stores].slice(1).flatMap((store) => {
    const owner = dirname(store);
    return projectAround(owner, home) || basename(owner) !== ".git" ? owner : [];
  });
  return { folders: [...worktrees, ...(main ? [main] : []), ...borrowed], pointers, list };
}
