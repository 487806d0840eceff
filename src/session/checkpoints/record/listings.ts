import { sep } from "node:path";
import { isWithin } from "../../../disk/folders.ts";
import { type FolderNames, watchedFolders } from "../../../env/watched-folders.ts";
import { parentPath } from "../paths.ts";
import { isFolder } from "../state.ts";
import type { Workspace } from "../workspace.ts";
import type { Directory } from "./directory.ts";

/** Spares others the listing of folders for as long as nothing has changed. Gives a function that ends this. */
export function shareListings({ root, own }: Workspace, top: Directory, watcher: { isQuiet: boolean }): () => void {
  const incomplete = new Set(Array.from(own, parentPath));
  /** `undefined` where the tree does not have all of the folder's names. */
  function list(place: string): FolderNames | undefined {
    if (!watcher.isQuiet || !isWithin(place, root)) return undefined;
    const directory = place === root ? top : top.descend(place.slice(root.length + 1).split(sep));
    if (!directory || directory.repository || incomplete.has(directory.path)) return undefined;
    const names: FolderNames = { folders: [], others: directory.entries.namesInTable() };
    directory.entries.states.forEach((state, name) => void (isFolder(state) ? names.folders : names.others).push(name));
    return names;
  }
  watchedFolders.set(root, list);
  return () => void (watchedFolders.get(root) === list && watchedFolders.delete(root));
}
