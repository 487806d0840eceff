import type { Git, GitOptions } from "./git.ts";

export interface ChangedFile {
  path: string;
  change: "created" | "changed" | "deleted";
}

export interface FilePatch extends ChangedFile {
  /** A unified diff, or one line where there is no text to compare. */
  patch: string;
}

/** Gives what git prints, without its last line break. */
type RunGit = (args: string[]) => Promise<string>;

const CHANGES: Record<string, ChangedFile["change"]> = { A: "created", D: "deleted" };
/** The patch of an empty file that was created or deleted. */
export const emptyFilePatch = (path: string): string => `${path} is empty.\n`;

/** Why git's part for a file has no lines. */
function whyNoLines(path: string, part: string): string {
  if (part.includes("\nBinary files ")) return `${path} is binary or too large to compare.\n`;
  return part.includes("\nold mode ") ? `${path} changed only in its mode.\n` : emptyFilePatch(path);
}

/** Takes two commits or trees. */
export async function changedFiles(git: RunGit, from: string, to: string): Promise<ChangedFile[]> {
  const fields = (await git(["diff-tree", "-r", "-z", "--no-renames", "--name-status", from, to])).split("\0");
  return fields.flatMap((path, at) => (at % 2 ? { path, change: CHANGES[fields[at - 1] ?? ""] ?? "changed" } : []));
}

export async function patchesOf(git: RunGit, from: string, to: string): Promise<FilePatch[]> {
  const files = await changedFiles(git, from, to);
  const text = await git(["-c", "core.bigFileThreshold=4m", "diff-tree", "-r", "-p", "--no-renames", from, to]);
  // In the same order. A file that became a link has two parts under one heading.
  const partsByFile = new Map<string | undefined, string[]>();
  for (const part of `\n${text}`.split("\ndiff --git ").slice(1)) {
    const [heading] = part.split("\n", 1);
    partsByFile.set(heading, [...(partsByFile.get(heading) ?? []), part]);
  }
  const linesOf = (part: string): string =>
    part.includes("\n--- ") ? `${part.slice(part.indexOf("\n--- ") + 1)}\n` : "";
  const inOrder = [...partsByFile.values()];
  return files.map((file, at) => {
    const parts = inOrder[at] ?? [];
    return { ...file, patch: parts.map(linesOf).join("") || whyNoLines(file.path, parts.join("\n")) };
  });
}

/** A path as a change left it. One that was deleted has zeros. */
export interface Entry {
  path: string;
  oldMode: string;
  mode: string;
  id: string;
}

export const SUBMODULE = "160000";

export interface Reach {
  /** Each of its commits counts. */
  head?: string;
  /** Only its difference from the base counts. */
  tree?: string;
}

/** Every version of a path that was written since `base`. */
export async function entriesSince(git: Git, base: string, { head, tree }: Reach): Promise<Entry[]> {
  const diff = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const commits = head ? (await git(["rev-list", head, `^${base}`, "--"])).split("\n").filter(Boolean) : [];
  const ofEach = (lines: string[]): Promise<string[]> =>
    git.list([...diff, "--stdin", "-m", "--root", "--no-commit-id"], { lines });
  const fields = [...(await inBatches(commits, ofEach)), tree ? await git.list([...diff, base, tree]) : []].flat();
  return fields.flatMap((path, at) => {
    if (at % 2 === 0) return [];
    const [oldMode = "", mode = "", , id = ""] = (fields[at - 1] ?? "").slice(1).split(" ");
    return { path, oldMode, mode, id };
  });
}

/** The system limits the length of an argument and of a variable. */
const BATCH_LENGTH = 50_000;

export async function inBatches<Result>(all: string[], work: (some: string[]) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let [from, to, length] = [0, 1, 0]; to <= all.length; to++) {
    length += (all[to - 1]?.length ?? 0) + 1;
    if (length < BATCH_LENGTH && to < all.length) continue;
    results.push(await work(all.slice(from, to)));
    [from, length] = [to, 0];
  }
  return results;
}

/** The untracked folders that are repositories of their own. Git would add only a link to one, or fail if it has no commit. */
export async function nestedRepositories(git: Git): Promise<string[]> {
  const untracked = await git.list(["ls-files", "-z", "--others", "--exclude-standard", ":/"]);
  return untracked.flatMap((path) => (path.endsWith("/") ? path.slice(0, -1) : []));
}

/** Outside a sparse checkout's folders, git would refuse a new file and pass over a changed one. */
async function beyondSparse(git: Git, command: string[], args: string[], options: GitOptions): Promise<void> {
  const { code, error } = await git.attempt([...command, "--sparse", ...args], options);
  // Git before 2.34 lacks the option.
  if (code === 129) await git([...command, ...args], options);
  else if (code) throw new Error(`Git says: ${error}`);
}

/** The files as they are now, as a tree, without nested repositories and the paths in `except`. The index stays as it is. */
export function treeOfFiles(git: Git, except: string[] = []): Promise<string> {
  return git.withIndexCopy(async (copy) => {
    const nested = (await nestedRepositories(git)).map((path) => `:(exclude,literal)${path}`);
    await beyondSparse(git, ["add"], ["-A", ...(nested.length ? [":/", ...nested] : [])], copy);
    const remove = ["-rqf", "--cached", "--ignore-unmatch", ...PATHS_FROM_INPUT];
    if (except.length) await beyondSparse(git, ["--literal-pathspecs", "rm"], remove, { ...copy, paths: except });
    return git(["write-tree"], copy);
  });
}

export const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** A few paths, for a sentence. */
export const somePaths = (paths: string[], most = 5): string =>
  paths.slice(0, most).join(", ") + (paths.length > most ? ` and ${paths.length - most} more` : "");
