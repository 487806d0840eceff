// A copied file such as `.env` may be renamed, or copied again, to a name that git does not ignore.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Worktree } from "../../disk/worktrees.ts";
import { realOf } from "../../env/links.ts";
import { infoOf } from "../../env/look.ts";
import { isEnvTemplate } from "../../env/secrets/definitions.ts";
import { MAX_FILE_BYTES } from "../../env/secrets/sources.ts";
import { entriesSince, inBatches, type Reach } from "../diff.ts";
import type { Git } from "../git.ts";
import { copiedFilesIn, HARMLESS_COPY, isCopied } from "./copies.ts";

/** A copied file, in the project or in the worktree. */
interface Original {
  path: string;
  place: string;
  size: number;
}

/** The other paths that were given a copy's content or one of its secrets. What `base` has already does not count. */
export async function strayCopies(git: Git, worktree: Worktree, base: string, reach: Reach): Promise<string[]> {
  if (!worktree.copied.length) return [];
  const written = (await entriesSince(git, base, reach)).filter(
    ({ mode, path }) => mode.startsWith("100") && !isCopied(worktree, path),
  );
  const blobs = [...new Set(written.map(({ id }) => id))];
  if (!blobs.length) return [];
  const originals = [worktree.project, worktree.path].flatMap((root) =>
    originalsIn(root, copiedFilesIn(root, worktree.copied)),
  );
  const same = new Set(await sameAs(git, worktree, originals, blobs));
  const telling = new Set(await withSecretsOf(git, originals, blobs, base));
  // `.env` is often made from its template, and equal to it.
  const found = written.filter(({ id, path }) => telling.has(id) || (same.has(id) && !isEnvTemplate(path)));
  if (!found.length) return [];
  // A subagent's worktree starts from the parent's uncommitted files.
  const old = `${await git(["ls-tree", "-r", base])}${await git(["ls-tree", "-r", worktree.start])}`;
  return [...new Set(found.flatMap(({ id, path }) => (old.includes(id) ? [] : path)))];
}

/** Git's names for the small files among fresh copies, by which they are known once the project's own have changed. */
export const blobsOfCopies = (worktree: Worktree, copied: string[]): string[] =>
  originalsIn(worktree.path, copied).flatMap((one) => (one.size > MAX_FILE_BYTES ? [] : blobsOf(worktree, one)));

function originalsIn(root: string, paths: string[]): Original[] {
  return paths.flatMap((path) => {
    const place = realOf(join(root, path));
    const info = infoOf(place);
    return info?.isFile() && info.size ? { path, place, size: info.size } : [];
  });
}

/** What Rein cannot read, it has not copied. */
function contentOf({ place }: Original): Buffer {
  try {
    return readFileSync(place);
  } catch {
    return Buffer.alloc(0);
  }
}

/** None for a file that gives nothing away, such as `{}`, which any new file may equal. */
function blobsOf({ start }: Worktree, one: Original): string[] {
  const content = contentOf(one);
  if (HARMLESS_COPY.test(one.path) || !/[^\s[\]{}-]/.test(content.toString("latin1", 0, MAX_FILE_BYTES))) return [];
  const hash = process.getBuiltinModule("node:crypto").createHash(start.length === 40 ? "sha1" : "sha256");
  return [hash.update(`blob ${one.size}\0`).update(content).digest("hex")];
}

async function sameAs(git: Git, worktree: Worktree, originals: Original[], blobs: string[]): Promise<string[]> {
  const sizesOf = (lines: string[]): Promise<string> => git(["cat-file", "--batch-check=%(objectsize)"], { lines });
  const sizes = new Set((await inBatches(blobs, sizesOf)).join("\n").split("\n").map(Number));
  const present = originals.flatMap((one) => (sizes.has(one.size) ? blobsOf(worktree, one) : []));
  const ids = new Set([...(worktree.copiedBlobs ?? []), ...present]);
  return blobs.filter((id) => ids.has(id));
}

async function withSecretsOf(git: Git, originals: Original[], blobs: string[], base: string): Promise<string[]> {
  const { secretsOf } = await import("../../env/secrets/telling.ts");
  const small = originals.filter(({ size }) => size <= MAX_FILE_BYTES);
  const secrets = small.flatMap((one) => secretsOf(one.path, contentOf(one)));
  async function holding(some: typeof secrets): Promise<string[]> {
    const texts = some.flatMap(({ telling }) => telling);
    return (await inBatches(blobs, (batch) => search(git, "-l", texts, batch))).flat();
  }
  if (!(await holding(secrets)).length) return [];
  // A partial clone may lack some of these files.
  const forms = secrets.flatMap(({ published }) => published);
  const committed = (await search(git, "-aoh", forms, [base]).catch(() => [])).join("\n");
  return holding(secrets.filter(({ published }) => !published.some((form) => committed.includes(form))));
}

/** The lines that `git grep` prints for any of the values. */
async function search(git: Git, flags: string, values: string[], objects: string[]): Promise<string[]> {
  const plain = ["--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
  const found = await inBatches([...new Set(values)], async (lines) => {
    const { code, output, error } = await git.attempt(["grep", flags, ...plain, "-Ff-", ...objects, "--"], { lines });
    if (code > 1) throw new Error(`Git says: ${error}`);
    return output.split("\n").filter(Boolean);
  });
  return found.flat();
}
