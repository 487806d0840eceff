// Checkpoints watch the whole workspace, so a search of it need not list each folder again.

export interface FolderNames {
  folders: string[];
  others: string[];
}

/** By workspace: what one of its folders holds, or `undefined` unless that is known to be up to date. */
export const watchedFolders: Map<string, (folder: string) => FolderNames | undefined> = new Map();
