import { type FSWatcher, readFileSync, statSync, watch } from "node:fs";
import { join, resolve } from "node:path";
import { ancestors } from "../../../disk/folders.ts";

function findGitFolder(cwd: string): string | undefined {
  for (const folder of ancestors(cwd)) {
    const path = join(folder, ".git");
    const info = statSync(path, { throwIfNoEntry: false });
    if (info?.isDirectory()) return path;
    // In a worktree or a submodule, `.git` is a file that names the folder.
    if (info?.isFile()) return resolve(folder, readFileSync(path, "utf8").replace("gitdir:", "").trim());
  }
  return undefined;
}

/** A folder's git branch, read from HEAD so that no process is started. */
export class Branch {
  /** `null` outside a repository. */
  name: string | null = null;
  readonly listeners: Set<() => void> = new Set();
  #cwd = "";
  #watcher?: FSWatcher;

  follow(cwd: string): void {
    this.stop();
    this.#cwd = cwd;
    this.check();
  }

  /** Also finds a repository that was made since. */
  check(): void {
    const before = this.name;
    try {
      const folder = findGitFolder(this.#cwd);
      const head = folder && readFileSync(join(folder, "HEAD"), "utf8");
      this.name = head ? (/^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? "detached") : null;
      if (folder) this.#watcher ??= this.#watch(folder);
    } catch {
      // A repository that cannot be read or watched only costs the footer a word.
    }
    if (this.name !== before) for (const listener of this.listeners) listener();
  }

  /** The folder is watched because git replaces the file. */
  #watch(folder: string): FSWatcher {
    const watcher = watch(folder, { persistent: false }, (_, file) => file === "HEAD" && this.check());
    return watcher.on("error", () => this.stop());
  }

  stop(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }
}
