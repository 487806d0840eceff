// Which store a workspace writes to, and which stores are deleted.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dataDir } from "../../disk/paths.ts";
import { digest, Store } from "./store.ts";
import type { Workspace } from "./workspace.ts";

const HOUR = 3_600_000;
const WRITE_FOR_MS = 7 * 24 * HOUR;
const KEEP_FOR_MS = 30 * 24 * HOUR;

const shelf = (): string => join(dataDir(), "checkpoints");
const prefixOf = ({ root }: Workspace): string => `${digest(root)}.`;
const lastChange = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** A store is named by its workspace and the time at which it was started. */
export const storeOf = (workspace: Workspace, started: number): Store =>
  new Store(join(shelf(), prefixOf(workspace) + started));

/** When the store to write to was started. A new one follows one that is a week old or has used its share. */
export function currentStore(workspace: Workspace): number {
  mkdirSync(shelf(), { recursive: true, mode: 0o700 });
  const prefix = prefixOf(workspace);
  const names = readdirSync(shelf()).filter((name) => name.startsWith(prefix));
  const starts = names.map((name) => Number(name.slice(prefix.length)) || 0);
  const newest = Math.max(0, ...starts);
  const isFit =
    Date.now() - newest < WRITE_FOR_MS && sizeOf(storeOf(workspace, newest).folder) < workspace.maxBytes / 2;
  const started = isFit ? newest : Math.max(Date.now(), newest + 1);
  const { folder } = storeOf(workspace, started);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isFit || Date.now() - lastChange(join(shelf(), "pruned")) > HOUR) prune(workspace.maxBytes, folder);
  return started;
}

/** Deletes the stores that were used longest ago, leaving room for `inUse` to grow. */
function prune(maxBytes: number, inUse: string): void {
  writeFileSync(join(shelf(), "pruned"), "", { mode: 0o600 });
  const stores = readdirSync(shelf(), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ folder: join(shelf(), name), used: lastChange(join(shelf(), name)) }))
    .sort((a, b) => b.used - a.used);
  let total = Math.max(sizeOf(inUse), maxBytes / 4);
  for (const { folder, used } of stores) {
    if (folder === inUse) continue;
    total += sizeOf(folder);
    if (total <= maxBytes && Date.now() - used < KEEP_FOR_MS && !folder.endsWith(".old")) continue;
    try {
      // Renamed first, so that nobody uses half a store.
      renameSync(folder, `${folder}.old`);
      rmSync(`${folder}.old`, { recursive: true, force: true });
    } catch {
      // Another session is pruning too.
    }
  }
}

function sizeOf(folder: string): number {
  try {
    const sizes = readdirSync(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
    return sizes.reduce((sum, size) => sum + size, 0);
  } catch {
    return 0;
  }
}
